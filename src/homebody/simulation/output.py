"""A simulation as a folder: the video, the room file and the truth."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
import pandas as pd

from homebody.body.skeleton import Joint
from homebody.core.errors import InputError
from homebody.room.file import format_room
from homebody.simulation.filming import Figure
from homebody.simulation.simulation import Simulation
from homebody.simulation.video import COLOUR, DEPTH, VideoWriter

Tracks = Literal["both", "depth", "colour"]

ROOM_FILE, TRUTH_FILE, BOXES_FILE, JOINTS_FILE = "room.toml", "truth.csv", "gt.txt", "joints.parquet"
CHECKSUMS_FILE = ".simulated"
_TITLES = {"both": (DEPTH, COLOUR), "depth": (DEPTH,), "colour": (COLOUR,)}


def write_simulation(
    simulation: Simulation,
    out: Path,
    tracks: Tracks = "both",
    progress: Callable[[float], None] | None = None,
) -> Path:
    """Returns the video's path. Only an untouched earlier run of the same script is ever replaced.

    `progress` is given the seconds done.
    """
    video = f"{simulation.name}.mkv"
    names = (video, ROOM_FILE, TRUTH_FILE, BOXES_FILE, JOINTS_FILE)
    _refuse_to_replace_others(out, names)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".homebody-partial-", dir=out) as temporary:
        folder = Path(temporary)
        figures = _film(simulation, folder / video, _TITLES[tracks], progress)
        (folder / ROOM_FILE).write_text(format_room(simulation.room), encoding="utf-8")
        simulation.truth.to_csv(folder / TRUTH_FILE, index=False)
        (folder / BOXES_FILE).write_text(_format_boxes(simulation, figures), encoding="utf-8")
        _joints_table(simulation, figures).to_parquet(folder / JOINTS_FILE, index=False)
        (folder / CHECKSUMS_FILE).write_text(
            "".join(_checksum(folder / name) for name in names), encoding="utf-8"
        )
        for name in (CHECKSUMS_FILE, *names):
            (folder / name).replace(out / name)
    return out / video


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"


def _refuse_to_replace_others(out: Path, names: tuple[str, ...]) -> None:
    if out.is_file():
        raise InputError(out, "is a file, not a folder")
    record = out / CHECKSUMS_FILE
    written = record.read_text(encoding="utf-8") if record.is_file() else ""
    same_script = f"  {names[0]}\n" in written
    for path in (out / name for name in names):
        if path.exists() and not (same_script and _checksum(path) in written):
            raise InputError(path, "was edited, or is not from this script; move it or choose another folder")


def _film(
    simulation: Simulation, path: Path, titles: tuple[str, ...], progress: Callable[[float], None] | None
) -> list[tuple[int, int, Figure]]:
    """Writes the video. Returns each figure with its frame's index and its person's number."""
    figures = []
    with closing(VideoWriter(path, titles, simulation.camera.intrinsics, simulation.rate_hz)) as writer:
        for shot in simulation.shots(colour=COLOUR in titles, depth=DEPTH in titles):
            writer.write(shot.frame)
            figures += [(shot.frame.index, number, figure) for number, figure in shot.figures.items()]
            if progress:
                progress(shot.frame.time_s + 1 / simulation.rate_hz)
    return figures


def _format_boxes(simulation: Simulation, figures: list[tuple[int, int, Figure]]) -> str:
    """MOTChallenge ground truth: `frame,id,left,top,width,height,1,1,visibility`."""
    lens, lines = simulation.camera.intrinsics, []
    for index, number, figure in figures:
        x0, y0, x1, y1 = np.clip(figure.box, 0, 1) * (lens.width, lens.height, lens.width, lens.height)
        box = f"{x0:.2f},{y0:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
        lines.append(f"{index + 1},{number},{box},1,1,{figure.visible.mean():.2f}\n")
    return "".join(lines)


def _joints_table(simulation: Simulation, figures: list[tuple[int, int, Figure]]) -> pd.DataFrame:
    indices, numbers = np.array([entry[:2] for entry in figures], int).reshape(-1, 2).T
    joints_m = np.array([figure.joints_m for *_, figure in figures], np.float32).reshape(-1, len(Joint), 3)
    visible = np.array([figure.visible for *_, figure in figures], bool).reshape(-1, len(Joint))
    columns = {"frame": indices, "time_s": indices / simulation.rate_hz, "person": numbers}
    for joint in Joint:
        name = joint.name.lower()
        columns |= {f"{name}_{axis}_m": joints_m[:, joint, index] for index, axis in enumerate("xyz")}
        columns[f"{name}_visible"] = visible[:, joint]
    return pd.DataFrame(columns)
