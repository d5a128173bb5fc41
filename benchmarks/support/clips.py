"""The real clips as a user would bring them, cached outside the repository, and their studies."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pandas as pd

import homebody
from homebody.study import Study

CACHE = Path(os.environ.get("HOMEBODY_BENCHMARK_CACHE", Path.home() / ".cache" / "homebody-benchmarks"))
URFD_FPS, URFD_WIDTH = 30, 320
NEAREST_MM = 700  # anything nearer is the preview's codec noise around "no reading"
DARKENING, DARK_NOISE_LEVELS = 6, 3.0
QUICK_STEP = 4


def urfd(data: Path, kind: str, quick: bool) -> list[Path]:
    """`kind` is depth, colour or dark. The set's previews hold depth on the left and colour on the right."""
    sequences = pd.read_csv(data / "urfd/sequences.csv")[:: QUICK_STEP if quick else 1]
    paths = []
    for number, sequence in sequences.iterrows():
        path = CACHE / "urfd" / kind / f"{sequence.sequence}.{'mkv' if kind == 'depth' else 'mp4'}"
        if not path.exists():
            with av.open(data / f"urfd/video/{sequence.sequence}-cam0.mp4") as preview:
                pictures = [frame.to_ndarray(format="rgb24") for frame in preview.decode(video=0)]
            rng = np.random.default_rng(number)
            _write(path, (_unpack(picture, kind, sequence.full_scale_mm, rng) for picture in pictures))
        paths.append(path)
    return paths


@contextmanager
def analysed(inputs: Iterable[Path], **options: object) -> Iterator[Study]:
    """A study made afresh, with default settings."""
    with tempfile.TemporaryDirectory() as folder:
        yield homebody.analyze(inputs, Path(folder) / "study", **options)


def scores(prefix: str, truth: np.ndarray, found: np.ndarray) -> dict[str, float]:
    hits = int(np.sum(truth & found))
    return {
        f"{prefix}_f1": 2 * hits / int(truth.sum() + found.sum()),
        f"{prefix}_precision": hits / max(int(found.sum()), 1),
        f"{prefix}_recall": hits / int(truth.sum()),
    }


def _unpack(picture: np.ndarray, kind: str, full_scale_mm: int, rng: np.random.Generator) -> np.ndarray:
    if kind == "depth":
        depth_mm = np.rint(picture[:, :URFD_WIDTH, 1] * (full_scale_mm / 255)).astype(np.uint16)
        return depth_mm * (depth_mm >= NEAREST_MM)
    colour = np.ascontiguousarray(picture[:, URFD_WIDTH:])
    if kind == "colour":
        return colour
    noise = DARK_NOISE_LEVELS * rng.standard_normal(colour.shape, np.float32)
    return np.rint(colour / np.float32(DARKENING) + noise).clip(0, 255).astype(np.uint8)


def _write(path: Path, pictures: Iterable[np.ndarray]) -> None:
    depth = path.suffix == ".mkv"
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_stem("partial")
    with av.open(partial, "w") as container:
        options = {} if depth else {"crf": "16", "preset": "veryfast"}
        stream = container.add_stream("ffv1" if depth else "libx264", URFD_FPS, options)
        stream.cctx.width, stream.cctx.height = URFD_WIDTH, 240
        stream.cctx.pix_fmt = "gray16le" if depth else "yuv420p"
        for picture in pictures:
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(picture, "gray16le" if depth else "rgb24"))
            )
        container.mux(stream.encode())
    partial.rename(path)
