"""Running one camera: warming up on each new view, and saying so whenever it cannot see."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from threading import Event, Lock, Thread
from typing import Any

from homebody.core.detection import Box
from homebody.core.errors import HomebodyError
from homebody.core.frame import Frame
from homebody.core.view import CAMERA_MOVED
from homebody.live.analyst import BLINK_S, Analyst, Footage
from homebody.live.outlook import Outlook
from homebody.live.problems import log
from homebody.live.reading import Reading
from homebody.live.receiver import Receiver
from homebody.people.visibility import Visibility
from homebody.pipeline.perceive import Perception
from homebody.pipeline.recorder import KEPT_JOINTS
from homebody.sources import Source
from homebody.sources.streams.capture import Clip, Shape

WARM_UP_S = 1.0
NEW_VIEW_S = 30.0  # for which a moved camera is waited for, before its new view is taken up
BLIND_READING_S = 1.0
RETRY_S = 10.0  # after a fault
VIEWED_S = 3.0  # for which figures are drawn after they were last asked for
FIGURES_S = 0.19
RATE_FRAMES = 50
_BEGINNING = Lock()  # so that two cameras load one detector


def wall_time(monotonic_s: float) -> float:
    return monotonic_s + time.time() - time.monotonic()


class Sentry:
    def __init__(
        self,
        outlook: Outlook,
        receiver: Receiver,
        on_reading: Callable[[Reading], float],
        on_footage: Callable[[Footage], None],
        get_alert_positions: Callable[[], Sequence[Box]] = tuple,
    ) -> None:
        self.outlook, self.receiver = outlook, receiver
        self.wants_saving, self.finished = Event(), Event()
        self._on_reading, self._on_footage = on_reading, on_footage
        self._get_alert_positions = get_alert_positions
        self._stale_positions: set[Box] = set()  # of an earlier view, so no check may find them empty
        self._analyst: Analyst | None = None
        self._shape: Shape | None = None
        self._warm_up: list[Frame] = []
        self._fault, self._fault_s = "", -math.inf
        self._seen_s = time.monotonic()
        self._told_s = self._viewed_s = self._drawn_s = -math.inf
        self._times_s: deque[float] = deque(maxlen=RATE_FRAMES)
        self._analysed = 0  # frames
        self._figures: list[dict[str, Any]] = []

    def run(self, stop: Event) -> None:
        Thread(target=self.receiver.run, args=[stop], daemon=True).start()  # which may be stuck in a read
        while not stop.is_set():
            try:
                self._step()
            except Exception as error:  # nothing here knows the camera's address
                known = isinstance(error, HomebodyError)
                if (fault := str(error) if known else f"analysis failed: {error!r}") != self._fault:
                    log.error("%s: %s", self.outlook.name, fault, exc_info=not known)
                self._fault, self._fault_s = fault, time.monotonic()
                self._end_view(flush=False)
        self._end_view()

    def view(self, figures: bool = True) -> dict[str, Any]:
        """For the live page. Figures are kept fresh only while they are asked for."""
        now_s = time.monotonic()
        self._viewed_s = now_s if figures else self._viewed_s
        times_s, fresh = list(self._times_s), now_s - self._seen_s < BLINK_S
        return {
            "size": self._shape and self._shape.size,
            "rate_hz": (len(times_s) - 1) / (times_s[-1] - times_s[0]) if fresh and len(times_s) > 1 else 0,
            "frames": self._analysed,
            "zones": {name: zone.polygon for name, zone in self.outlook.setup.room.zones.items()},
            "edges": self._analyst.perception.edges if self._analyst else (),
            "figures": self._figures if fresh else [],
        }

    def _step(self) -> None:
        taken, now_s = self.receiver.take(BLIND_READING_S / 2), time.monotonic()
        if taken and now_s - self._fault_s > RETRY_S:
            self._see(*taken)
        elif not taken and self.receiver.ended:
            self._end_view()
            self.finished.set()
        if self._analyst:
            self._analyst.keep_up(now_s if not taken else taken[1].time_s)
        if self.wants_saving.is_set():
            self.wants_saving.clear()
            if self._analyst:
                self._analyst.save(now_s)
        if now_s - self._seen_s > BLINK_S and now_s - self._told_s >= BLIND_READING_S:
            self._told_s, since_s = now_s, wall_time(self._seen_s)
            cause = self.receiver.problem or self._fault or "no picture is coming"
            self._on_reading(Reading.unseeing(self.outlook.name, since_s, wall_time(now_s), cause))

    def _see(self, shape: Shape, frame: Frame) -> None:
        analyst = self._analyst
        moved = analyst and analyst.blind == CAMERA_MOVED and frame.time_s - analyst.blind_s > NEW_VIEW_S
        if shape is not self._shape or moved:
            if moved:
                log.warning("%s: the camera has moved; watching its new view", self.outlook.name)
                self._stale_positions = set(self._get_alert_positions())
            self._end_view()
            self._shape = shape
        if not self._analyst:
            return self._warm(shape, frame)
        self._analyst.see(frame)
        self._seen_s, self._fault = time.monotonic(), ""
        self._times_s.append(frame.time_s)
        self._analysed += 1
        if frame.time_s - self._viewed_s < VIEWED_S and frame.time_s - self._drawn_s > FIGURES_S:
            self._drawn_s, self._figures = frame.time_s, _figures(self._analyst)
        return None

    def _get_current_positions(self) -> list[Box]:
        return [box for box in self._get_alert_positions() if box not in self._stale_positions]

    def _warm(self, shape: Shape, frame: Frame) -> None:
        """The empty room is learnt from pictures that show it, and not from a dark start."""
        if blind := Visibility().update(frame):
            self._fault, self._warm_up = f"its picture is {blind}", []
            return
        self._warm_up.append(frame)
        if frame.time_s - self._warm_up[0].time_s < WARM_UP_S:
            return
        frames, self._warm_up = self._warm_up, []
        with _BEGINNING:
            perception = Perception(
                Source([Clip(shape, frames)]), self.outlook.perception, self.outlook.setup.room
            )
        self._analyst = Analyst(
            self.outlook,
            perception,
            wall_time,
            self._on_reading,
            self._on_footage,
            self._get_current_positions,
        )
        for each in frames:
            self._analyst.see(each)
        self._seen_s = time.monotonic()
        self.receiver.catch_up()

    def _end_view(self, flush: bool = True) -> None:
        analyst, self._analyst, self._warm_up = self._analyst, None, []
        try:
            if analyst:
                analyst.finish()
        except Exception:
            if flush:
                log.exception("%s: the last minutes could not be stored", self.outlook.name)


def _figures(analyst: Analyst) -> list[dict[str, Any]]:
    perception = analyst.perception
    poses = perception.poses.latest() if perception.poses else []
    joints = {pose.person: pose.joints[KEPT_JOINTS].ravel().tolist() for pose in poses}
    return [
        {
            "person": f"{analyst.run}:{person}",
            "box": [float(each) for each in found.box],
            "seen": bool(found.seen),
            "joints": joints.get(person),
        }
        for person, found in perception.latest.items()
    ]
