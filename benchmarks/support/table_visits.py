"""Simulated people who eat, read and sit idle on one chair, and then do things that nobody taught."""

import hashlib
from pathlib import Path

import numpy as np

from benchmarks.support.clips import CACHE
from homebody.simulation.output import Tracks, write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

ROOM = """seed {seed}
room 4.5 4
camera at 0.3 0.3 height 2.1 facing 45 pitch 25
door at 4.5 1
table at 2.2 2.1 facing 90
chair at 2.2 2.75 facing 270
person ann
ann: enter
ann: sit on chair for 2
"""
EXAMPLE_S, IDLE_S = 14, 5
STRANGE = "ann: phone here for 10\nann: stand\nann: reach for 2\nann: tie_shoes for 5\n"
STRANGE_ACTIVITIES = ("phone", "reach", "tie_shoes")


def film_visit(seed: int, tracks: Tracks, rounds: int = 1, strange: bool = False) -> Path:
    """The video, with `truth.csv` beside it. The seed draws the person, the colours and the order."""
    rng = np.random.default_rng(seed)
    verbs = [verb for _ in range(rounds) for verb in rng.permutation(["eat", "read"])]
    lines = [f"ann: {verb} for {EXAMPLE_S}\nann: wait for {IDLE_S}\n" for verb in verbs]
    text = ROOM.format(seed=seed) + "".join(lines) + STRANGE * strange
    simulation = Simulation(Script(text, f"visit{seed}"))
    digest = hashlib.sha256(f"{text}{tracks}{simulation.truth.to_csv()}".encode()).hexdigest()[:16]
    video = CACHE / "table-visits" / digest / f"{simulation.name}.mkv"
    return video if video.exists() else write_simulation(simulation, video.parent, tracks)
