"""The lie-down test: the real alert's judgement of one spot after another, with nothing sent to anybody."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from homebody.core.coding import PRESENT
from homebody.core.errors import HomebodyError, InputError, suggest
from homebody.live.dwell import While
from homebody.live.messages import local_time
from homebody.live.outlook import Outlook
from homebody.live.reading import Reading
from homebody.live.receiver import Receiver
from homebody.live.rehearsal import gives_depth, rehearse_depth
from homebody.live.sentry import Sentry
from homebody.live.settings_file import load_settings
from homebody.room.toml_lines import normal_name

Light = Literal["day", "night"]
GETTING_DOWN_S = 30.0  # allowed besides the alert's dwell
STARTING_S = 60.0
POLL_S = 0.25
POSTURES = {
    "on_floor": "seen on the floor, but not for long enough",
    "lying": "seen lying, but taken to be on furniture",
    "sitting": "taken to be sitting",
    "bending": "taken to be bending",
    PRESENT: "taken to be upright",
}


@dataclass(frozen=True)
class Spot:
    name: str
    light: Light
    time: str
    fault: str  # empty if an alert would have been raised
    box: tuple[float, ...] | None  # where the person was last seen


class FloorTest:
    def __init__(self, path: Path, camera: str) -> None:
        self.settings, self.camera = load_settings(path), normal_name(camera)
        if self.camera not in self.settings.cameras:
            raise InputError(path, f"no camera has that name{suggest(camera, self.settings.cameras)}")
        receiver = Receiver(self.camera, self.settings.cameras[self.camera].address)
        self.sentry = Sentry(Outlook(self.camera, self.settings), receiver, self._take, lambda _: None)
        self._rule = self.settings.alerts["on_floor"]
        self.longest_s = self._rule.after_s + GETTING_DOWN_S
        self._dwell: While | None = None
        self._reading = Reading(self.camera, 0.0, blind="it has not sent a picture yet")

    @contextmanager
    def looking(self) -> Iterator[None]:
        """Begins once the room is seen."""
        if gives_depth(self.settings.cameras[self.camera].address):
            rehearse_depth()
        stop, given_up_s = Event(), time.monotonic() + STARTING_S
        thread = Thread(target=self.sentry.run, args=[stop], daemon=True)
        thread.start()
        try:
            while self._reading.blind:
                if time.monotonic() > given_up_s or self.sentry.finished.is_set():
                    raise HomebodyError(f"{self.camera} cannot see the room: {self._reading.blind}")
                time.sleep(POLL_S)
            yield
        finally:
            stop.set()
            thread.join()

    def try_spot(self, name: str, light: Light) -> Spot:
        self._dwell = dwell = While("on_floor", self._rule, (self.camera,), self.settings.timezone)
        until_s, box, alerted = time.monotonic() + self.longest_s, None, False
        while not alerted and time.monotonic() < until_s and not self.sentry.finished.is_set():
            time.sleep(POLL_S)
            down = self._reading.doing("on_floor")
            seen = [each for each in self.sentry.view()["figures"] if each["seen"]]
            if seen:  # a helper may stand by, so the one on the floor, or else the lowest in shape
                box = tuple(
                    max(seen, key=lambda each: (each["person"] in down, _flatness(each["box"])))["box"]
                )
            alerted = dwell.is_due and bool(down)
        now = local_time(time.time(), self.settings.timezone)
        return Spot(name, light, now, "" if alerted else self._fault(box is not None), box)

    def _take(self, reading: Reading) -> float:
        self._reading = reading
        if not (dwell := self._dwell):
            return math.inf
        dwell.count(reading)
        return dwell.due_s

    def _fault(self, was_seen: bool) -> str:
        if self._reading.blind:
            return f"the camera could not see: {self._reading.blind}"
        faults = (fault for activity, fault in POSTURES.items() if self._reading.doing(activity))
        return next(faults, "lost from sight" if was_seen else "not seen at all")


def _flatness(box: list[float]) -> float:
    return (box[2] - box[0]) / max(box[3] - box[1], 1e-6)
