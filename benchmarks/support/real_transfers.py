"""Real people who rise and sit, for want of real films of the tests."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from benchmarks.support.clips import CACHE, URFD_FPS, urfd
from benchmarks.support.clips import _write as write_pictures

# Frames of `urfd`, model-labelled from the colour pictures: well into the room where there is a walk, upright
# before the seat, and sitting upright on it. `adl-09` is from the side, and the others from the front.
SITTINGS = {
    "adl-07": (15, 85, 140),
    "adl-08": (20, 95, 152),
    "adl-09": (24, 88, 144),
    "adl-25": (None, 20, 72),
    "adl-27": (None, 40, 74),
    "adl-29": (None, 35, 82),
}
SETTLED_FRAMES = 25


def spliced(data: Path, kind: str) -> Iterator[tuple[str, Path, float]]:
    """Each test, its clip and its true time, made of a walk to a chair played backwards and forwards."""
    for path in urfd(data, kind, quick=False):
        if path.stem not in SITTINGS:
            continue
        far, upright, seated = SITTINGS[path.stem]
        rest = np.arange(seated, seated + SETTLED_FRAMES)
        sit = np.arange(upright, seated)
        tests = {"chair-stand": [sit[::-1], sit] * 5}
        if far is not None:
            tests["tug"] = [np.arange(far, seated)[::-1], np.arange(far, seated)]
        for test, parts in tests.items():
            clip = CACHE / "measures" / "spliced" / f"{test}-{path.stem}-{kind}{path.suffix}"
            if not clip.exists():
                with av.open(path) as container:
                    pixels = "gray16le" if kind == "depth" else "rgb24"
                    pictures = [frame.to_ndarray(format=pixels) for frame in container.decode(video=0)]
                order = np.concatenate([rest[::-1], *parts, rest]).clip(max=len(pictures) - 1)
                write_pictures(clip, (pictures[n] for n in order))
            timed = parts if test == "tug" else parts[:-1]
            yield test, clip, sum(map(len, timed)) / URFD_FPS
