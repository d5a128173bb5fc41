"""The whole command beside its peers, with caches warm. It needs ffmpeg, to make its long recordings."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import av

from benchmarks import depth
from benchmarks.support.long_video import mostly_quiet
from benchmarks.support.peers import run_peer

SHORT_MINUTES, LONG_MINUTES = 2, 20


def run(data: Path, quick: bool) -> dict[str, float]:
    video = next((data / "one-by-one").glob("*.mp4"))
    analyze = partial(_analyze, video, "--room", video.with_name("room.toml"))
    analyze()
    run_peer("mediapipe_pose")  # installs it
    repeats = range(1 if quick else 3)
    ours_s = median(_wall_s(analyze) for _ in repeats)
    theirs_s = median(_wall_s(partial(run_peer, "mediapipe_pose", video)) for _ in repeats)
    figures = {"colour_s": ours_s, "mediapipe_s": theirs_s, "colour_vs_mediapipe": theirs_s / ours_s}
    figures["help_s"] = median(_wall_s(partial(_homebody, "--help")) for _ in range(5))
    figures |= _long_recordings(data, 2 * SHORT_MINUTES if quick else LONG_MINUTES)
    return figures | {"depth_vs_mog2": 1 / depth.run(data, quick=True)["cpu_share_of_mog2"]}


def _long_recordings(data: Path, minutes: int) -> dict[str, float]:
    short, long = mostly_quiet(data, SHORT_MINUTES), mostly_quiet(data, minutes)
    peaks_mb = [_analyze(short)]
    long_s = _wall_s(lambda: peaks_mb.append(_analyze(long)))
    decode_s = _wall_s(partial(_decode, long))
    return {
        "long_s": long_s,
        "decode_s": decode_s,
        "time_over_decode": long_s / decode_s,
        "long_peak_mb": peaks_mb[1],
        "memory_ratio": peaks_mb[1] / peaks_mb[0],
    }


def _decode(video: Path) -> None:
    """On all cores, with no conversion of the pictures."""
    with av.open(video) as container:
        container.streams.video[0].cctx.thread_type = "AUTO"
        for _ in container.decode(video=0):
            pass


def _analyze(*arguments: str | Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        return _homebody("analyze", *arguments, "--out", Path(folder) / "study")


def _homebody(*arguments: str | Path) -> float:
    """Gives its peak memory in megabytes."""
    process = subprocess.Popen([sys.executable, "-m", "homebody", *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"homebody {arguments[0]} failed")
    return usage.ru_maxrss / 1000


def _wall_s(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
