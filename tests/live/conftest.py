import os
import shutil
from datetime import datetime

import pytest

from benchmarks.support.replay import Remembered, Replay
from homebody.room import Room
from homebody.room.file import format_room
from tests.scripted import Stage

NOON = "2026-06-10T12:00+02:00"


class Home:
    """Watches scripted observations through the real rules, alerts and archive."""

    def __init__(self, folder):
        self.folder, self.study = folder, folder / "study"

    def watch(self, settings="", zones=None, at=NOON, began_s=0.0, top="", cameras=("lounge",)):
        (self.folder / "room.toml").write_text(format_room(Room(zones=zones or {})))
        tables = "".join(f'[cameras.{name}]\naddress = 0\nroom = "room.toml"\n' for name in cameras)
        file = self.folder / "watch.toml"
        file.write_text(f'study = "study"\ntimezone = "Europe/Paris"\n{top}\n{tables}{settings}')
        return Replay(file, datetime.fromisoformat(at).timestamp(), began_s)

    def play(self, replay, observations, orders=(), stores=False):
        """`orders` are pairs of a time and an order."""
        perception = Remembered(observations)
        analyst, frames = replay.analyst(perception, stores=stores), list(perception.frames())
        for time_s, order in orders:
            replay.play(analyst, [frame for frame in frames if frame.time_s < time_s])
            frames = [frame for frame in frames if frame.time_s >= time_s]
            replay.board.obey(order, replay.epoch_s + time_s)
        replay.play(analyst, frames)
        analyst.finish()
        return replay


@pytest.fixture
def home(monkeypatch, tmp_path):
    Stage(monkeypatch, tmp_path)
    return Home(tmp_path)


@pytest.fixture(scope="session")
def needs():
    def check(*programs):
        if missing := [each for each in programs if not shutil.which(each)]:
            assert not os.environ.get("CI"), f"{missing} should be installed"
            pytest.skip(f"{' and '.join(missing)} is not installed")

    return check
