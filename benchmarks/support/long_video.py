"""Long, mostly quiet recordings at 1080p and 30 fps, put together from `one-by-one`."""

import subprocess
from pathlib import Path

from benchmarks.support.clips import CACHE

VISIT_S, QUIET_S = (1, 21), 10  # the first visitor, with the empty room before and after
AS_A_CAMERA = ["-c:v", "libx264", "-preset", "veryfast", "-b:v", "4M", "-g", "60", "-bf", "0"]
SENSOR = "scale=1920:1080,fps=30,noise=c0s=4:c0f=t"


def mostly_quiet(data: Path, minutes: int) -> Path:
    """One visit of 20 s in every 2 minutes. The rest is the empty room, with a sensor's noise."""
    folder, source = CACHE / "long", next((data / "one-by-one").glob("*.mp4"))
    if not (path := folder / f"{minutes}.mp4").exists():
        folder.mkdir(parents=True, exist_ok=True)
        pieces = {
            "visit.mp4": ["-ss", VISIT_S[0], "-to", VISIT_S[1], "-vf", SENSOR],
            "quiet.mp4": ["-vf", f"trim=end_frame=1,loop=-1:1,{SENSOR}", "-t", QUIET_S],
        }
        for name, options in pieces.items():
            _make(folder / name, "-i", source, *options, *AS_A_CAMERA)
        turn = ["quiet.mp4"] * 5 + ["visit.mp4"] + ["quiet.mp4"] * 5
        (folder / "list.txt").write_text("".join(f"file {name}\n" for name in turn * (minutes // 2)))
        _make(path, "-f", "concat", "-i", folder / "list.txt", "-c", "copy")
    return path


def _make(path: Path, *arguments: object) -> None:
    if not path.exists():
        partial = path.with_stem("partial")
        subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments), partial], check=True)
        partial.rename(path)
