"""Simulated ordinary life with staged floor events, through the live path and all four default alerts."""

import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.replay import Remembered, Replay
from homebody.core.frame import Frame
from homebody.pipeline.perceive import Perception
from homebody.room import Room
from homebody.room.file import format_room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.sources import Source
from homebody.sources.streams.capture import Clip, Shape

MIDNIGHT_S = datetime.fromisoformat("2026-03-10T00:00+01:00").timestamp()
HOUR = 3600
LATE_S = 10.0  # after a staged event, within which an alert is still its own
HOME = """seed {seed}
room 6 5
camera at 0.15 0.15 height {height}
door at 6 1.2
bed at 1.6 4
armchair at 5.4 3.6
sofa at 4 4.5
table at 4.2 0.6
chair at 4.2 1.3
{pet} pet at 3 3
person visitor
"""
STAGED = (
    "fall backward at 3.2 2.2 for 40",
    "fall forward at 2.6 1.8 for 25",
    "lie on floor at 3.4 2.6 side for 30",
    "sit for 15\nann: slide over 20\nann: wait for 30",
    "fall faint at 2.4 2.2 for 60",
    "sit_on_floor for 30",
)
ORDINARY = (
    "tie_shoes for 20",
    "sit on sofa for 25",
    "crouch for 15",
    "lie on sofa for 30",
    "drop_coat",
    "bend for 12",
    "eat at table for 25",
    "lie on bed for 30",
    "kneel for 15",
)
RENDERED = ((4201, 2.4, "cat"), (4202, 1.9, "dog"), (4203, 2.2, "dog"))


def false_alerts(_: Path, quick: bool) -> dict[str, float]:
    day = Simulation(Script(_day(3 if quick else 24)))
    counts = {"day": _count(day, *_remembered(day), 0)}
    for track in ("depth", "colour"):
        rooms = [Simulation(Script(_minutes(index))) for index in range(1 if quick else len(RENDERED))]
        counts[track] = np.sum(
            [_count(room, None, _filmed(room, track), 14 * HOUR) for room in rooms], axis=0
        )
    false, found, staged = np.sum(list(counts.values()), axis=0).tolist()
    figures = {"false_alerts": false, "floor_events_found": found, "floor_events": staged}
    for name, own in counts.items():
        figures |= {
            f"{name}_{what}": int(n) for what, n in zip(("false", "found", "staged"), own, strict=True)
        }
    return figures


def _day(hours: int) -> str:
    """From midnight: asleep, with two trips out of the room; then about, with three visits."""
    lines = [
        HOME.format(seed=4200, height=2.4, pet="cat"),
        f"recording for {hours * HOUR} rate 5",
        "person ann on bed lying",
    ]
    for hour, minutes in ((1.5, 6), (4.2, 14)):
        lines += [
            f"at {hour * HOUR:.0f} ann: leave",
            f"at {hour * HOUR + minutes * 60:.0f} ann: enter",
            "ann: lie on bed for 5",
        ]
    for index, hour in enumerate(np.arange(7, 22, 0.5)):
        lines += [f"at {hour * HOUR:.0f} ann: potter for 90", f"ann: {ORDINARY[index % len(ORDINARY)]}"]
        if index % 5 == 2:
            lines += [f"ann: {STAGED[index // 5]}", "ann: get_up"]
        if index % 10 == 7:
            lines += [f"at {hour * HOUR:.0f} visitor: enter", "visitor: potter for 240", "visitor: leave"]
        lines += ["ann: leave", "ann: wait for 900", "ann: enter"] * (index % 7 == 5) + [
            "ann: read on armchair for 60"
        ]
    return "\n".join([*lines, f"at {22.3 * HOUR:.0f} ann: lie on bed for 5"])


def _minutes(index: int) -> str:
    seed, height, pet = RENDERED[index]
    lines = [
        HOME.format(seed=seed, height=height, pet=pet),
        "recording for 600",
        "person ann",
        "pet: potter for 600",
    ]
    lines += [
        "at 5 ann: enter",
        "ann: potter for 30",
        "at 200 visitor: enter",
        "visitor: potter for 120",
        "visitor: leave",
    ]
    for half in range(2):
        lines += [f"ann: {each}" for each in np.roll(ORDINARY, -4 * (2 * index + half))[:4]]
        lines += [f"ann: {STAGED[2 * index + half]}", "ann: get_up", "ann: potter for 20"]
    return "\n".join([*lines, "ann: potter until 600"])


def _remembered(simulation: Simulation) -> tuple[Remembered, Iterator[Frame]]:
    perception = Remembered(simulation.observations(rate_hz=5, missed=0.05))
    return perception, perception.frames()


def _filmed(simulation: Simulation, track: str) -> Iterator[Frame]:
    return simulation.frames(colour=track == "colour", depth=track == "depth")


def _count(simulation: Simulation, perception: object, frames: Iterator[Frame], start_s: float) -> list[int]:
    """False alerts of any kind, the floor events that raised one, and all floor events."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lens, zones = simulation.camera.intrinsics, simulation.room.zones
        (folder / "room.toml").write_text(format_room(Room(zones=zones)))  # and no camera
        camera = '[cameras.room]\naddress = 0\nroom = "room.toml"'
        (folder / "watch.toml").write_text(f'study = "study"\ntimezone = "Europe/Paris"\n{camera}')
        replay = Replay(folder / "watch.toml", MIDNIGHT_S + start_s)
        if perception is None:
            first, outlook = list(islice(frames, 11)), replay.outlooks["room"]
            has_depth = first[0].depth_mm is not None
            clip = Clip(Shape((lens.width, lens.height), has_depth, lens if has_depth else None), first)
            perception = Perception(Source([clip]), outlook.perception, outlook.setup.room)
            frames = chain(first, frames)
        replay.play(replay.analyst(perception, stores=not isinstance(perception, Remembered)), frames)
    raised = [(time_s, each.alert) for time_s, each in replay.sent if each.event_type == "raised"]
    print(simulation.name, "alerts:", [(round(time_s), alert) for time_s, alert in raised], file=sys.stderr)
    return _match(raised, simulation.truth.query("activity == 'on_floor'"))


def _match(raised: list[tuple[float, str]], staged: pd.DataFrame) -> list[int]:
    """A second alert for one event counts as false."""
    found = sum(
        any(alert == "on_floor" and start_s <= time_s <= end_s + LATE_S for time_s, alert in raised)
        for start_s, end_s in zip(staged["start_s"], staged["end_s"], strict=True)
    )
    return [len(raised) - found, found, len(staged)]
