"""Depth: people counted in `ist-piv`, floors against the data sets' own fits, and CPU time against MOG2."""

import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd

from benchmarks.support.classroom import Clip, best_constant_errors, count_errors, track
from homebody.calibration.floor import fit_floor
from homebody.core.camera import Intrinsics, Mount
from homebody.core.frame import Frame

IST_MOUNT = Mount(2.36, 27.0, 13.0)
URFD_LENS = Intrinsics(320, 240, 285.6, 285.6, 159.5, 119.5)
URFD_FLOORS = {  # height and pitch
    "bedroom-1": (0.69, -1.0),
    "office-bare": (0.98, 0.0),
    "office-desks": (0.99, -4.0),
    "office-falls-1": (0.96, 3.0),
}
REPEATS = 3


def run(data: Path, quick: bool) -> dict[str, float]:
    cv2.setNumThreads(1)
    clip, truth = Clip.load(data, "filinha"), pd.read_csv(data / "ist-piv/filinha-counts.csv")
    errors, constant, mount = count_errors(clip, truth), best_constant_errors(truth), clip.mount
    ours_ms = _least_ms(lambda: track(clip)[1]) / len(clip.frames)
    mog2_ms = _least_ms(lambda: _mog2_s(clip.frames)) / len(clip.frames)
    figures = {
        "count_right_share": float(np.mean(errors == 0)),
        "count_mean_error": float(errors.mean()),
        "best_constant_right_share": float(np.mean(constant == 0)),
        "best_constant_mean_error": float(constant.mean()),
        "finder_and_tracker_cpu_ms": ours_ms,
        "mog2_cpu_ms": mog2_ms,
        "cpu_share_of_mog2": ours_ms / mog2_ms,
        "ist_floor_height_error_m": abs(mount.height_m - IST_MOUNT.height_m),
        "ist_floor_tilt_error_deg": float(np.degrees(np.arccos(mount.axes[2] @ IST_MOUNT.axes[2]))),
    }
    return figures if quick else figures | _urfd_floors(data / "urfd")


def _least_ms(measure_s: Callable[[], float]) -> float:
    return 1000 * min(measure_s() for _ in range(REPEATS))


def _mog2_s(frames: list[Frame]) -> float:
    subtractor = cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    started_s = time.process_time()
    for frame in frames:
        mask = subtractor.apply(np.asarray(frame.depth_mm, np.float32))
        cv2.connectedComponentsWithStats(cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)))
    return time.process_time() - started_s


def _urfd_floors(folder: Path) -> dict[str, float]:
    """From each clip's first frame alone, people and all."""
    fitted, stated = [], []
    for clip in pd.read_csv(folder / "sequences.csv").itertuples():
        with av.open(folder / f"video/{clip.sequence}-cam0.mp4") as video:
            grey = next(video.decode(video=0)).to_ndarray(format="rgb24")[:, : URFD_LENS.width, 1]
        depth_mm = grey * (clip.full_scale_mm / 255)
        mount = fit_floor(np.where(depth_mm < 700, 0, depth_mm).astype(np.uint16), URFD_LENS)
        fitted.append((mount.height_m, mount.pitch_deg) if mount else (np.inf, np.inf))
        stated.append(URFD_FLOORS[clip.view])
    worst, typical = np.abs(np.subtract(fitted, stated)).max(axis=0), np.median(stated, axis=0)
    worst_constant = np.abs(stated - typical).max(axis=0)
    return {
        "urfd_floor_worst_height_error_m": float(worst[0]),
        "urfd_floor_worst_pitch_error_deg": float(worst[1]),
        "constant_floor_worst_height_error_m": float(worst_constant[0]),
        "constant_floor_worst_pitch_error_deg": float(worst_constant[1]),
    }
