"""How many cameras two cores keep up with, and whether memory grows, on the real `one-by-one`."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import chain, count, cycle, islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from benchmarks.support import servers
from benchmarks.support.peers import run_peer
from benchmarks.support.replay import Replay
from homebody.core.frame import Frame
from homebody.live import hatch
from homebody.pipeline.perceive import Perception
from homebody.sources import Source, open_source
from homebody.sources.streams.capture import Clip, Shape

CORES, RATE_HZ = 2, 10
KEPT_UP_HZ = 9.5  # on every camera
SETTLE_S, MEASURE_S = 15, 30
CYCLE_S = 1200  # in which the recording is played once, and the empty room for the rest
EMPTY_FRAMES = 10


def streams(data: Path, quick: bool) -> dict[str, float]:
    """Each camera replays the parts of the recording in which somebody walks, from a different moment."""
    source = next((data / "one-by-one").glob("*.mp4"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        walks = pd.read_csv(source.with_name("activities.csv")).query("activity.str.startswith('walk')")
        spans = "+".join(f"between(t,{each.start_s},{each.end_s})" for each in walks.itertuples())
        moving = f"select='{spans}',setpts=N/10/TB,scale=640:480"
        video = servers.as_camera_sends(source, folder / "moving.mp4", "-vf", moving, "-r", "10")
        theirs = _mediapipe_streams(video)
        low, high = 0, 33
        trying = round(2 * theirs + 0.5)
        while high - low > 1 and not (quick and low):
            low, high = (trying, high) if _keeps_up(video, trying) else (low, trying)
            trying = min(low + 3, (low + high) // 2) if low else high // 2
    return {"streams": low, "mediapipe_streams": theirs, "vs_mediapipe": low / theirs}


def _mediapipe_streams(video: Path) -> float:
    """Its frames a second on both cores, less its start-up, as streams. It is not rounded down."""
    run_peer("mediapipe_pose")
    seconds = []
    for videos in ([], [video]):
        with ThreadPoolExecutor(CORES) as pool:
            began_s = time.perf_counter()
            answers = list(pool.map(lambda _, own=videos: run_peer("mediapipe_pose", *own), range(CORES)))
            seconds.append(time.perf_counter() - began_s)
    return sum(len(each[0]) for each in answers) / (seconds[1] - seconds[0]) / RATE_HZ


def _keeps_up(video: Path, cameras: int) -> bool:
    folder = Path(tempfile.mkdtemp(dir=video.parent))
    tables = []
    for index in range(cameras):
        looped = [
            "-stream_loop",
            3,
            "-i",
            video,
            "-ss",
            1 + 2 * index,
            "-t",
            120,
            "-c",
            "copy",
            f"{index}.mp4",
        ]
        servers.Process(["ffmpeg", "-v", "error", *looped], folder / "ffmpeg.log").start().process.wait()
        tables.append(f'[cameras.c{index}]\naddress = "{index}.mp4"')
    (folder / "watch.toml").write_text("\n".join(['study = "study"', *tables]))

    def analysed() -> np.ndarray:
        status = hatch.ask(folder / "study", {"figures": False})
        return np.array([each["frames"] for each in status["cameras"].values()] if status else [])

    with servers.watching(folder / "watch.toml"):
        servers.wait_for(lambda: np.count_nonzero(analysed()) == cameras)
        time.sleep(SETTLE_S)
        before, began_s = analysed(), time.monotonic()
        time.sleep(MEASURE_S)
        return bool((analysed() - before).min() / (time.monotonic() - began_s) >= KEPT_UP_HZ)


def memory(data: Path, quick: bool) -> dict[str, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        peaks = fresh.submit(_peaks_mb, next((data / "one-by-one").glob("*.mp4")), 3 if quick else 6).result()
    return {"memory_growth": peaks[-1] / peaks[1] - 1, "second_hour_mb": peaks[1], "last_hour_mb": peaks[-1]}


def _peaks_mb(video: Path, hours: int) -> list[float]:
    """The most resident memory in each hour, with the study stored as usual."""
    frames, process = _endless(video), psutil.Process()
    with tempfile.TemporaryDirectory() as name:
        (file := Path(name, "watch.toml")).write_text('study = "study"\n[cameras.room]\naddress = 0')
        replay = Replay(file, time.time() - hours * 3600)
        first, outlook = list(islice(frames, EMPTY_FRAMES)), replay.outlooks["room"]
        clip = Clip(Shape(first[0].colour.shape[1::-1], False), first)
        analyst = replay.analyst(
            Perception(Source([clip]), outlook.perception, outlook.setup.room), stores=True
        )
        frames, sizes = chain(first, frames), []
        for _ in range(hours * 360):
            replay.play(analyst, islice(frames, 10 * RATE_HZ))
            sizes.append(process.memory_info().rss / 1e6)
    return np.reshape(sizes, (hours, -1)).max(axis=1).tolist()


def _endless(video: Path) -> Iterator[Frame]:
    """The empty room is its first second, back and forth, with fresh noise so that it is never frozen."""
    rng, indices = np.random.default_rng(0), count()
    empty = [frame.colour for frame in islice(open_source([video]).frames(RATE_HZ, 640), EMPTY_FRAMES)]
    noisy = [(empty[0] + rng.integers(-2, 3, empty[0].shape)).clip(0, 255).astype(np.uint8) for _ in range(7)]
    while True:
        pictures = chain((frame.colour for frame in open_source([video]).frames(RATE_HZ, 640)), cycle(noisy))
        for picture, index in zip(islice(pictures, CYCLE_S * RATE_HZ), indices, strict=False):
            yield Frame(index / RATE_HZ, index, picture)
