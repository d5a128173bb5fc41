"""The whole `homebody reason` command on a simulated day of two people, at 10 instants a second.

A few simulated minutes of depth observations are repeated to fill the day, so both people are busy for all
of it. That gives far more events than a real day does.
"""

import subprocess
import sys
import time
from dataclasses import replace
from multiprocessing import get_context
from os import wait4
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from homebody.core.joints import JOINT_COLUMNS
from homebody.core.observations import Observations
from homebody.pipeline.reason import Reasoner
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Recording, Setup, Study

RATE_HZ = 10
SCRIPT = """
room 5.6 5
camera at 0.15 0.15 height 2.45 facing 44 pitch 25 view 78
counter at 2.2 4.7
medicine_cabinet at 4.1 4.77
telephone at 0.7 3.4 facing 340
tablet at 5.3 3
armchair at 3.5 0.9 facing 120
person ann at 2.5 2.5
person bob on armchair
ann: drink for 40
ann: pills for 40
ann: phone for 40
ann: go to 2.5 2.5
bob: wait for 70
bob: pay for 30
bob: sit on armchair for 30
"""


def repeated(short, hours):
    stored = dict.fromkeys(short.people.select_dtypes(float).columns, np.float32)  # as by perception
    period, count = len(short.instants), round(hours * 3600 * RATE_HZ)
    instants = pd.DataFrame({"time_s": np.arange(count) / RATE_HZ, "frame": np.arange(count), "blind": ""})
    repeats = [
        rows.assign(instant=rows["instant"] + start)
        for _, rows in short.people.astype(stored).groupby("person")
        for start in range(0, count, period)
    ]
    people = pd.concat(repeats).query(f"instant < {count}").reset_index(drop=True)
    joints = np.random.default_rng(0).random((len(people), len(JOINT_COLUMNS)), np.float32)  # for their bulk
    people = pd.concat([people, pd.DataFrame(joints, columns=JOINT_COLUMNS)], axis=1)
    scene = replace(short.scene, duration_s=count / RATE_HZ)
    return Observations(scene, instants, people, instants["time_s"].to_numpy())


def write_study(path, hours):
    simulation = Simulation(Script(SCRIPT))
    short = simulation.observations(RATE_HZ, missed=0.0)
    day = repeated(short, hours)
    recording = Recording("day", (), "", "", day.scene, Setup(simulation.room))
    with Study.edit(path) as study:
        study.save(recording, Reasoner(simulation.room).reason(short), day)


def run(data, quick):
    hours = 1 if quick else 24
    with TemporaryDirectory() as folder:
        study = Path(folder, "study")
        # In a process of its own, because a child's peak memory starts from its parent's.
        writer = get_context("spawn").Process(target=write_study, args=(study, hours))
        writer.start()
        writer.join()
        command = [sys.executable, "-c", "from homebody.cli import main; main()", "reason", study]
        started_s = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = wait4(process.pid, 0)
        wall_s = time.perf_counter() - started_s
        if status:
            raise subprocess.CalledProcessError(status, command)
        events = len((study / "events.csv").read_text(encoding="utf-8").splitlines()) - 1
    return {
        "simulated_hours": hours,
        "events": events,
        "wall_s": wall_s,
        "cpu_s": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3),
    }
