"""The live path without its threads and clocks, so that hours pass in seconds."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from homebody.core.detection import Box
from homebody.core.frame import Frame
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.live.analyst import Analyst
from homebody.live.archive import Archive
from homebody.live.board import Board
from homebody.live.journal import Journal
from homebody.live.messages import Message
from homebody.live.outlook import Outlook, plan_alerts
from homebody.live.settings_file import load_settings

CHANNEL = "replay"
TICK_S = 1.0


class Remembered:
    """Stands in for `Perception`, from observations that are known already. It never shows their future."""

    def __init__(self, observations: Observations) -> None:
        self._all, self.sensor = observations, observations.scene.sensor
        self._people = observations.people.sort_values("instant", kind="stable")
        self._times_s, self._blind = (
            observations.instants["time_s"].to_numpy(),
            [*observations.instants["blind"]],
        )
        self._firsts = np.searchsorted(self._people["instant"], np.arange(len(self._times_s) + 1))
        self._numbers, self._boxes = self._people["person"].tolist(), self._people[BOX_COLUMNS].to_numpy()
        self._seen, self.warnings = self._people["seen"].tolist(), observations.scene.warnings

    def check_position(self, box: Box) -> bool:
        return False  # Observations have no pixels in which to check.

    def frames(self) -> Iterable[Frame]:
        return (Frame(time_s, index) for index, time_s in enumerate(self._times_s.tolist()))

    def update(self, frame: Frame) -> str:
        rows = range(*self._firsts[frame.index : frame.index + 2])
        self.latest = {
            self._numbers[row]: SimpleNamespace(box=tuple(self._boxes[row].tolist()), seen=self._seen[row])
            for row in rows
        }
        self._stop = frame.index + 1
        return self._blind[frame.index]

    def observations(self, from_s: float, until_s: float, joints: bool = True) -> Observations:
        first, stop = np.searchsorted(self._times_s, [from_s, until_s]).clip(max=self._stop)
        instants = self._all.instants.iloc[first:stop].reset_index(drop=True)
        people = self._people.iloc[self._firsts[first] : self._firsts[stop]].sort_values(
            "person", kind="stable"
        )
        return Observations(
            replace(self._all.scene, duration_s=until_s - from_s),
            instants.assign(time_s=instants["time_s"] - from_s),
            people.assign(instant=people["instant"] - first).reset_index(drop=True),
        )

    def flush(self) -> None:
        pass

    def forget(self, before_s: float) -> None:
        pass


class Replay:
    """The board and archive of a watch file. Frames are timed from `epoch_s`, and messages kept in `sent`."""

    def __init__(self, file: Path, epoch_s: float, began_s: float = 0.0) -> None:
        settings, self.epoch_s = load_settings(file), epoch_s
        self.outlooks = {name: Outlook(name, settings) for name in settings.cameras}
        settings.study.mkdir(exist_ok=True)
        dwells, journal = plan_alerts(file, settings, self.outlooks), Journal(settings.study)
        self.board = Board(
            dwells, [CHANNEL], journal, settings.timezone, settings.snooze_s, epoch_s + began_s
        )
        self.archive = Archive(settings.study, settings.keep_days, self.board.problems)
        self.sent: list[tuple[float, Message]] = []
        self._ticked_s = -np.inf

    def analyst(self, perception: object, camera: str | None = None, stores: bool = False) -> Analyst:
        def store(footage: object) -> None:
            if stores:
                self.archive.put(footage)
                self.archive.store()

        outlook = self.outlooks[camera or next(iter(self.outlooks))]
        get_positions = partial(self.board.get_alert_positions, outlook.name)
        return Analyst(
            outlook, perception, lambda time_s: self.epoch_s + time_s, self.board.take, store, get_positions
        )

    def play(self, analyst: Analyst, frames: Iterable[Frame]) -> None:
        for frame in frames:
            analyst.see(frame)
            if frame.time_s - self._ticked_s >= TICK_S:
                self._ticked_s = frame.time_s
                self.board.tick([], self.epoch_s + frame.time_s)
            for message in self.board.waiting(CHANNEL):
                self.sent.append((frame.time_s, message))
                self.board.delivered(CHANNEL, message)

    def told(self, kind: str, alert: str = "on_floor") -> list[tuple[float, Message]]:
        return [each for each in self.sent if (each[1].event_type, each[1].alert) == (kind, alert)]
