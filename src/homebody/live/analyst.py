"""One view of one camera: frames go in, and readings and recordings come out. It has no clock of its own."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from uuid import uuid4

from homebody.calibration.result import Calibration
from homebody.core.detection import Box
from homebody.core.frame import Frame
from homebody.core.observations import Observations
from homebody.live.outlook import Outlook
from homebody.live.position_monitor import PositionMonitor
from homebody.live.reading import Reading, read_events
from homebody.pipeline.perceive import DEFAULT_RATE_HZ, Perception

BUSY_S, QUIET_S = 2.0, 10.0  # between readings
SOONEST_S = 0.25
STIR = 0.02  # picture units, by which a box must have moved for the room to be busy
CALM_S = 6.0  # after a stir, for which the room is still busy
BLINK_S = 2.0  # a shorter blindness changes nothing
RECORDING_S, OVERTIME_S = 3600.0, 600.0  # a recording ends at its first calm moment after the hour
SAVE_S = (30.0, 300.0)  # between saves, which rewrite the recording and so grow rarer with it
SAVE_SHARE = 0.25
STEP_S = 1 / DEFAULT_RATE_HZ


@dataclass(frozen=True)
class Footage:
    """A recording, as far as it has got."""

    outlook: Outlook
    observations: Observations
    calibrated: Callable[[Calibration], Calibration]  # offers one, and gives the best so far


class Analyst:
    """`on_reading` gives the time at which it next wants one. `wall` takes a frame's time to the epoch."""

    def __init__(
        self,
        outlook: Outlook,
        perception: Perception,
        wall: Callable[[float], float],
        on_reading: Callable[[Reading], float],
        on_footage: Callable[[Footage], None],
        get_alert_positions: Callable[[], Sequence[Box]] = tuple,
    ) -> None:
        self.perception, self.run = perception, uuid4().hex[:6]
        self.blind, self.blind_s = "", math.inf
        self._outlook, self._wall, self._on_reading, self._on_footage = outlook, wall, on_reading, on_footage
        self._first_s = self._began_s = self._saved_s = math.nan
        self._time_s = self._read_s = self._stirred_s = -math.inf
        self._due_s, self._started = math.inf, ""
        self._boxes: dict[int, Box] = {}
        self._walkers: frozenset[str] = frozenset()
        self._get_alert_positions, self._position_monitor = get_alert_positions, PositionMonitor(perception)
        self._empty_positions: frozenset[Box] = frozenset()
        self._calibration: Calibration | None = None

    def see(self, frame: Frame) -> None:
        time_s = frame.time_s
        if math.isnan(self._first_s):
            self._first_s = self._read_s = time_s  # nobody is found at once, so the first reading waits
            self._begin(time_s)
        blind = self.perception.update(frame)
        positions = () if blind else self._get_alert_positions()
        self._empty_positions = self._position_monitor.find_empty_positions(positions, time_s)
        has_changed = bool(blind) != bool(self.blind) or bool(self._empty_positions)
        if has_changed or time_s - self._time_s > BLINK_S or self._has_stirred():
            self._stirred_s = time_s
        self.blind, self.blind_s = blind, min(self.blind_s, time_s) if blind else math.inf
        self._time_s = time_s
        waited_s = time_s - self._read_s
        wanted_s = BUSY_S if blind or time_s - self._stirred_s < CALM_S else QUIET_S
        if waited_s >= wanted_s or (waited_s >= SOONEST_S and time_s >= self._due_s):
            self._read()
        self.keep_up(time_s + STEP_S)

    def keep_up(self, time_s: float) -> None:
        """Saves the recording when it is time to, with or without frames."""
        length_s, calm = time_s - self._began_s, time_s - self._stirred_s > CALM_S
        if length_s >= RECORDING_S + (0 if calm else OVERTIME_S):
            self.save(time_s)
            self._begin(time_s)
            self.perception.forget(time_s - self._outlook.window_s)
        elif time_s - self._saved_s >= min(max(SAVE_SHARE * length_s, SAVE_S[0]), SAVE_S[1]):
            self.save(time_s)

    def save(self, time_s: float) -> None:
        self._saved_s = time_s
        if self._time_s >= self._began_s:
            observations = self.perception.observations(self._began_s, time_s)
            self._on_footage(Footage(self._outlook, _dated(observations, self._started), self._calibrated))

    def finish(self, time_s: float | None = None) -> None:
        """No more frames will come. Without a time, the recording ends with its last."""
        self.perception.flush()
        self.save(max(time_s or 0, self._time_s + STEP_S))

    def _begin(self, time_s: float) -> None:
        self._began_s = self._saved_s = time_s
        self._started = self._local(time_s)

    def _has_stirred(self) -> bool:
        boxes = {person: found.box for person, found in self.perception.latest.items()}
        if boxes.keys() == self._boxes.keys() and all(
            math.dist(box, self._boxes[person]) < STIR for person, box in boxes.items()
        ):
            return False
        self._boxes = boxes
        return True

    def _read(self) -> None:
        outlook, time_s = self._outlook, self._time_s
        now_s, self._read_s = self._wall(time_s), time_s
        if not self.blind:
            from_s = max(time_s - outlook.window_s, self._first_s)
            joints = outlook.reasoner.needs_joints(self.perception.sensor)
            recent = _dated(
                self.perception.observations(from_s, time_s + STEP_S, joints), self._local(from_s)
            )
            calibration = self._calibration or self._calibrated(outlook.reasoner.calibrate(recent))
            events = outlook.reasoner.events(recent, calibration)
            reading = read_events(
                outlook.name, events, (now_s - time_s + from_s, now_s), self.run, self._walkers
            )
            self._walkers = reading.walkers
            people = self.perception.latest.items()
            reading = replace(
                reading,
                boxes={f"{self.run}:{number}": person.box for number, person in people if person.seen},
                empty_positions=self._empty_positions,
                warnings=self.perception.warnings,
            )
        elif time_s - self.blind_s >= BLINK_S:
            reading = Reading.unseeing(outlook.name, self._wall(self.blind_s), now_s, _told(self.blind))
        else:
            return
        self._due_s = time_s + self._on_reading(reading) - now_s

    def _calibrated(self, offered: Calibration) -> Calibration:
        """An hour in which nobody walks says little of the camera, so the surest estimate is kept."""
        kept = self._calibration
        self._calibration = offered if kept is None or _doubt(offered) <= _doubt(kept) else kept
        return self._calibration

    def _local(self, time_s: float) -> str:
        return datetime.fromtimestamp(self._wall(time_s), self._outlook.zone).isoformat(
            timespec="milliseconds"
        )


def _dated(observations: Observations, started: str) -> Observations:
    return replace(observations, scene=replace(observations.scene, started=started))


def _doubt(calibration: Calibration) -> float:
    return float(calibration.covariance.trace())


def _told(blind: str) -> str:
    return {"dark": "the room is too dark", "glare": "it is dazzled"}.get(blind) or (
        f"its picture is {blind}" if " " not in blind else blind
    )
