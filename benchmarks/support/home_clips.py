"""The labelled home clips, altered copies of them, and their analysis with held-out classifiers."""

import runpy
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.support.clips import CACHE
from homebody.detectors.appearance import CLASSIFIER_FILE
from homebody.networks.siglip import WEIGHTS

SET_NAMES = ("gmdcsa24", "tapaswi", "intel")
FOLDS_DIRECTORY = Path(__file__).parents[1] / "folds"
LOOP_FPS, LOOP_FRAME_COUNT = 15, 15
ENCODER_OPTIONS = ("-an", "-c:v", "libx264", "-preset", "ultrafast", "-crf", "20", "-pix_fmt", "yuv420p")
# ffmpeg's filters for each change of lighting. `{t}` is the time of the change.
LIGHTING_FILTERS = {
    "infrared": "hue=s=0:{after},eq=contrast=0.7:gamma=1.5:{after},vignette={after},"
    "eq=brightness='0.6*max(0,1-(t-{t})/1.5)':eval=frame:{after}",
    "flash": "eq=brightness=0.8:enable='between(t,{t},{t}+0.3)'",
    "lamp": "vignette=x0=w/3:y0=h/3:{after},eq=brightness=0.12:gamma_r=1.3:gamma_b=0.8:{after}",
    "dimming": "colorchannelmixer=rr=0.25:gg=0.25:bb=0.25:{after},noise=alls=6:allf=t:{after}",
}
# The file suffix and ffmpeg's filter for each encoding.
ENCODINGS = {
    "6fps": (".mp4", "fps=6"),
    "1080p": (".mp4", "scale='if(gt(iw,ih),-2,1080)':'if(gt(iw,ih),1080,-2)'"),
    "mpegts": (".ts", "null"),
    "mirrored": (".mp4", "hflip"),
    "rotated": (".mp4", "transpose=clock"),
}


@dataclass(frozen=True)
class FloorClip:
    """A clip in which somebody lies on the floor from `start_s` to `end_s`."""

    set_name: str
    path: Path
    start_s: float
    end_s: float


@cache
def load_scorer(data: Path) -> dict[str, Any]:
    """Return the functions of the data's own scoring script, which is independent of the product."""
    return runpy.run_path(str(data.parent / "tools/score_study.py"))


def list_floor_clips(data: Path) -> list[FloorClip]:
    return [
        FloorClip(name, data / "home-clips" / name / f"{row.recording}.mp4", row.start_s, row.end_s)
        for name in SET_NAMES
        for row in pd.read_csv(data / f"home-clips/{name}.csv").query("label == 'on_floor'").itertuples()
    ]


def prepare_held_out_model(set_name: str) -> Path:
    """Return a directory for `--appearance-model` whose classifier was fitted without `set_name`."""
    directory = CACHE / "appearance-folds" / set_name
    directory.mkdir(parents=True, exist_ok=True)
    (directory / WEIGHTS.name).unlink(missing_ok=True)
    (directory / WEIGHTS.name).symlink_to(WEIGHTS.fetch())
    shutil.copy(FOLDS_DIRECTORY / f"without-{set_name}.npz", directory / CLASSIFIER_FILE)
    return directory


def analyze_clips(study_name: str, set_name: str, paths: Sequence[Path]) -> Path:
    """Run `homebody analyze` on `paths` and return the study, which is kept for incremental reruns."""
    study_directory = CACHE / "floor-studies" / study_name / set_name
    options = ["--out", study_directory, "--appearance-model", prepare_held_out_model(set_name)]
    subprocess.run(
        [sys.executable, "-m", "homebody", "analyze", *paths, *options], check=True, stdout=subprocess.DEVNULL
    )
    return study_directory


def write_looped_clip(clip: FloorClip, duration_s: float) -> Path:
    """Return a video of the last second on the floor, played forwards and backwards for `duration_s`."""
    start_s = max(clip.end_s - 1, clip.start_s)
    filters = f"fps={LOOP_FPS},trim={start_s}:{clip.end_s},{_build_loop_filter()}"
    return _transcode_clip(clip.path, "looped", ".mp4", filters, duration_s)


def write_relit_clip(clip: FloorClip, lighting: str, change_s: float, duration_s: float) -> Path:
    """Return the clip, prolonged by looping its last second on the floor, with a change at `change_s`."""
    change = LIGHTING_FILTERS[lighting].format(t=change_s, after=f"enable='gte(t,{change_s})'")
    filters = (
        f"fps={LOOP_FPS},trim=end={clip.end_s},split[whole][end];"
        f"[end]trim=start={max(clip.end_s - 1, clip.start_s)},reverse,{_build_loop_filter()}[tail];"
        f"[whole][tail]concat,{change}"
    )
    return _transcode_clip(clip.path, lighting, ".mp4", filters, duration_s)


def write_encoded_clip(path: Path, encoding: str) -> Path:
    output_path = _transcode_clip(path, encoding, *ENCODINGS[encoding])
    if encoding != "rotated":
        return output_path
    tagged_path = CACHE / "floor-clips/tagged" / path.name
    _run_ffmpeg(output_path, tagged_path, "-c", "copy", "-metadata:s:v", "rotate=90")
    return tagged_path


def _build_loop_filter() -> str:
    return f"split[a][b];[b]reverse[r];[a][r]concat,loop=-1:{2 * LOOP_FRAME_COUNT},setpts=N/{LOOP_FPS}/TB"


def _transcode_clip(path: Path, variant: str, suffix: str, filters: str, duration_s: float = 3600) -> Path:
    output_path = CACHE / "floor-clips" / variant / f"{path.stem}{suffix}"
    _run_ffmpeg(
        path,
        output_path,
        "-filter_complex",
        filters,
        "-t",
        str(duration_s),
        "-vsync",
        "vfr",
        *ENCODER_OPTIONS,
    )
    return output_path


def _run_ffmpeg(input_path: Path, output_path: Path, *options: str) -> None:
    if not output_path.exists():
        output_path.parent.mkdir(parents=True, exist_ok=True)
        partial_path = output_path.with_stem("partial")
        subprocess.run(
            ["ffmpeg", "-nostdin", "-v", "error", "-y", "-i", input_path, *options, partial_path], check=True
        )
        partial_path.rename(output_path)
