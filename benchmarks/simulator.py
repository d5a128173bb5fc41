"""The simulator's speed, its depth faults beside a real sensor's, and its motion-capture reader.

The sensor's constants were set on the `filinha` clip of `ist-piv`; the `real_` figures are from its other
clip. The simulated classroom only resembles the real one. A perfect camera would score 0 on every fault.
"""

import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pandas as pd

from homebody.body.mocap import read_capture
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

FRAMES = 12
RANGES_M = (3, 5, 7)
EDGE_MM = 700
CLASSROOM = """
room 8 9
camera at 2 0.2 height 2.36 facing 78 pitch 27 roll 13 size 640 480
table a at 3.6 3.2 facing 270 size 1.6 0.7
table b at 4 4.9 facing 270 size 2.4 0.7 dark
table c at 4.4 6.6 facing 270 size 2.4 0.7
table d at 0.7 3.6 facing 270
chair e at 3.3 2.5 facing 90
chair f at 4.1 2.5 facing 90 dark
chair g at 3.5 4.2 facing 90
chair h at 4.2 5.9 facing 90 dark
television at 3 8.7
cupboard at 5.5 8.7 dark
person sitter on h
person walker at 2.2 3.6 facing 90
sitter: wait for 5 still
walker: wait for 5 still
"""


def run(data, quick):
    real = np.stack([cv2.imread(str(data / f"ist-piv/imgseq1/{n + 1}.png"), -1) for n in range(FRAMES)])
    frames = Simulation(Script(CLASSROOM)).frames(2 + np.arange(FRAMES) / 10, colour=False)
    faults = {"real": sensor_faults(real), "simulated": sensor_faults(np.stack([f.depth_mm for f in frames]))}
    figures = {f"{source}_{key}": faults[source][key] for key in faults["real"] for source in faults}
    return {**speed(20 if quick else 120), **figures, **capture_errors(data, quick)}


def speed(duration_s):
    """Seconds of the demo for each CPU second, from reading the script to the last file, once compiled."""
    script = Script(f"{Script.load('demo').text}\nrecording for {duration_s}")
    next(Simulation(script).frames())
    jobs = {
        "times_real_time": lambda out: write_simulation(Simulation(script), out),
        "times_real_time_depth_only": lambda out: write_simulation(Simulation(script), out, "depth"),
        "times_real_time_depth_unwritten": lambda _: sum(1 for _ in Simulation(script).frames(colour=False)),
    }
    figures = {}
    for name, job in jobs.items():
        with TemporaryDirectory() as folder:
            start_s = time.process_time()
            job(Path(folder))
            figures[name] = duration_s / (time.process_time() - start_s)
    return figures


def sensor_faults(frames_mm):
    """Statistics of consecutive frames of a mostly still scene."""
    depth = frames_mm.astype(float)
    holes, mean = depth == 0, depth.mean(axis=0)
    steady = ~holes.any(axis=0) & (np.ptp(depth, axis=0) < 0.1 * mean)
    levels, figures = np.unique(depth), {}
    for range_m in RANGES_M:
        band = steady & (np.abs(mean - 1000 * range_m) < 300)
        level = np.searchsorted(levels, 1000 * range_m)
        figures[f"step_mm_at_{range_m}_m"] = float(levels[level + 1] - levels[level])
        figures[f"noise_mm_at_{range_m}_m"] = float(np.sqrt(depth[:, band].var(axis=0, ddof=1).mean()))
    noise = (depth - mean) / np.maximum(mean, 1) ** 2
    pairs = steady[:, :-2] & steady[:, 2:]
    figures["noise_correlation_2_px"] = np.corrcoef(
        noise[..., :-2][:, pairs].ravel(), noise[..., 2:][:, pairs].ravel()
    )[0, 1]
    figures["changing_share"] = (np.diff(depth, axis=0) != 0)[:, steady].mean()
    figures["hole_share"] = holes.mean()
    figures["flickering_share_of_holes"] = (holes[:-1] & ~holes[1:]).sum() / holes[:-1].sum()
    figures["shadowed_left_edges"] = _shadowed_edges(depth)
    figures["shadowed_right_edges"] = _shadowed_edges(depth[..., ::-1])
    return {key: float(value) for key, value in figures.items()}


def _shadowed_edges(depth, reach_px=12):
    """Where a row steps much nearer from left to right, how often a short hole lies between."""
    shadowed = edges = 0
    for row in depth[:, ::4].reshape(-1, depth.shape[-1]):
        columns = np.flatnonzero(row)
        gaps = np.diff(columns)[(np.diff(row[columns]) < -EDGE_MM) & (row[columns[1:]] < 5000)]
        shadowed += np.count_nonzero((gaps > 1) & (gaps <= reach_px))
        edges += np.count_nonzero(gaps <= reach_px)
    return shadowed / edges


def capture_errors(data, quick):
    """The head's lowest and highest point in each trial, against the sets' index (rounded to 0.01 m)."""
    errors_m, listed_m = [], []
    for name in ("cmu-mocap", "hdm05"):
        with TemporaryDirectory() as folder, tarfile.open(data / name / "motions.tar.xz") as archive:
            archive.extractall(folder, filter="data")
            for trial in pd.read_csv(data / name / "index.csv")[:: 10 if quick else 1].itertuples():
                head_m = read_capture(
                    Path(folder, trial.skeleton), Path(folder, f"{trial.trial}.amc")
                ).ends_m["head"][:, 1]
                listed_m.append((trial.head_min_m, trial.head_max_m))
                errors_m.append(np.abs(np.subtract((head_m.min(), head_m.max()), listed_m[-1])).max())
    return {
        "capture_trials": len(errors_m),
        "capture_worst_head_error_m": float(max(errors_m)),
        "capture_constant_guess_error_m": float(np.abs(listed_m - np.mean(listed_m, axis=0)).max()),
    }
