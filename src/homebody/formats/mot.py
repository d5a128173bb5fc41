"""MOTChallenge text: `frame,id,left,top,width,height,conf,x,y,z`, in pixels, with frames counted from 1."""

import csv
import math
from pathlib import Path

import numpy as np

from homebody.core.detection import Detection
from homebody.core.errors import InputError
from homebody.core.frame import Frame
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.core.text import read_text
from homebody.people.appearance import describe

FIELDS = ("frame", "id", "left", "top", "width", "height", "conf")
NEEDED = {"frame", "left", "top", "width", "height"}
SYNONYMS = {"confidence": "conf", "score": "conf", "w": "width", "h": "height"}
LAYOUT = f"each line should be {','.join(FIELDS)}"
MAX_BYTES, MAX_IN_FRAME = 500_000_000, 500
UNUSED = -1.0
SMALLEST_PIXELS = 1.5  # boxes that are all smaller are in 0–1 units
MOST_OUTSIDE = 0.2  # the share of boxes that may lie wholly beyond the picture


class GivenDetections:
    """A finder that reads the user's detections. `width` and `height` are the source picture's."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        rows = _read_rows(path)
        rows = rows[
            (rows[:, 4] > 0) & (rows[:, 5] > 0)
        ]  # detectors clip boxes outside the picture to nothing
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        self._frames = rows[:, 0]
        if len(crowded := np.flatnonzero(self._frames[MAX_IN_FRAME:] == self._frames[:-MAX_IN_FRAME])):
            frame = self._frames[crowded[0]]
            raise InputError(path, f"frame {frame:.0f} has more boxes than the limit of {MAX_IN_FRAME}")
        self._boxes = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]]) / (width, height, width, height)
        _check_units(path, rows, width, height)
        self._scores = _probabilities(rows[:, 6])

    def update(self, frame: Frame) -> list[Detection]:
        first, last = np.searchsorted(self._frames, [frame.index + 1, frame.index + 2])
        detections = []
        for (x0, y0, x1, y1), score in zip(
            self._boxes[first:last].tolist(), self._scores[first:last].tolist(), strict=True
        ):
            box = x0, y0, x1, y1
            head, hips, feet = (((x0 + x1) / 2, y, math.nan) for y in (y0, (y0 + y1) / 2, y1))
            histogram = None if frame.colour is None else describe(frame.colour, box)
            detections.append(Detection(box, score, head, hips, feet, histogram=histogram))
        return detections


def format_tracks(observations: Observations) -> str:
    """A line for each person in each source frame, interpolated between the analysed instants."""
    scene, instants = observations.scene, observations.instants
    frames = instants["frame"].to_numpy()
    frame_times_s = observations.frame_times_s
    if not len(frame_times_s):
        frame_times_s = np.arange(frames.max(initial=-1) + 1.0)
    ends = np.append(frames[1:], len(frame_times_s))  # an instant stands for the frames up to the next
    scale = np.array([scene.width, scene.height, scene.width, scene.height, 1])
    lines = []
    for person, rows in observations.people.groupby("person"):
        values = rows[[*BOX_COLUMNS, "score"]].to_numpy(float) * scale
        at = rows["instant"].to_numpy()
        for stay in np.split(np.arange(len(at)), np.flatnonzero(np.diff(at) > 1) + 1):
            covered = np.arange(frames[at[stay[0]]], ends[at[stay[-1]]])
            known_s = frame_times_s[frames[at[stay]]]
            columns = [np.interp(frame_times_s[covered], known_s, column) for column in values[stay].T]
            for frame, x0, y0, x1, y1, score in zip(covered + 1, *columns, strict=True):
                box = f"{x0:.2f},{y0:.2f},{x1 - x0:.2f},{y1 - y0:.2f}"
                lines.append((frame, f"{frame},{person},{box},{score:.3f},-1,-1,-1\n"))
    return "".join(line for _, line in sorted(lines, key=lambda entry: entry[0]))


def _read_rows(path: Path) -> np.ndarray:
    """The numbers (n, len(FIELDS)) of a file that may have passed through a spreadsheet."""
    lines = read_text(path, MAX_BYTES, "a file of detections").split("\n")
    rows: list[list[float]] = []
    names = list(FIELDS)
    for number, line in enumerate(lines, start=1):
        try:
            cells = _split(line)
            if not any(cells) or cells[0].startswith("#"):
                continue
            if rows or _is_number(cells[0]) or sum(map(_is_number, cells)) > len(FIELDS) // 2:
                rows.append(_parse(dict(zip(names, cells, strict=False))))
            else:
                names = _column_names(cells) or names
        except (ValueError, csv.Error) as error:
            raise InputError(path, str(error), number) from error
    if not rows:
        raise InputError(path, f"holds no detections; {LAYOUT}")
    return np.array(rows)


def _split(line: str) -> list[str]:
    """Commas separate cells only where nothing else does; otherwise they are decimal marks."""
    line = line.strip()
    separator = next((mark for mark in ";|\t" if mark in line), ",")
    if separator == "," and len(words := line.split()) > line.count(",") + 1:
        cells = words
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip().strip(",").replace(",", ".") for cell in cells]


def _is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def _column_names(cells: list[str]) -> list[str] | None:
    """The order of the columns, if this line names them. Any other line above the numbers is a title."""
    names = [cell.lower().removeprefix("bb_") for cell in cells]
    names = [SYNONYMS.get(name, name) for name in names]
    if {"x2", "xmax", "x_max", "right"} & set(names):
        raise ValueError(f"boxes are given by their corners; {LAYOUT}")
    return names if set(names) >= NEEDED else None


def _parse(cells: dict[str, str]) -> list[float]:
    if not cells.keys() >= NEEDED:
        raise ValueError(f"too few values; {LAYOUT}")
    given = cells | {"id": str(UNUSED), "conf": cells.get("conf") or str(UNUSED)}
    given = {name: given[name] for name in FIELDS}
    for name, cell in given.items():
        if not _is_number(cell):
            raise ValueError(f"{name} is {cell[:20]!r}, which is not a number")
    frame, _, _, _, width, height, _ = values = [float(cell) for cell in given.values()]
    if frame < 1 or not frame.is_integer():
        raise ValueError(f"frame is {frame:g}, but MOT counts whole frames from 1")
    if width < 0 or height < 0:
        raise ValueError(f"the box's width and height are {width:g} and {height:g}; neither may be negative")
    return values


def _check_units(path: Path, rows: np.ndarray, width: int, height: int) -> None:
    if not len(rows):
        return
    if rows[:, 4:6].max() < SMALLEST_PIXELS:
        raise InputError(path, "every box is about a pixel or less; MOT boxes are in pixels, not 0–1 units")
    if (rows[:, 2:4] >= (width, height)).any(axis=1).mean() > MOST_OUTSIDE:
        raise InputError(
            path, f"many boxes lie outside the {width}×{height} picture; are they for another size?"
        )


def _probabilities(scores: np.ndarray) -> np.ndarray:
    """Scores as they are if they can be probabilities, and otherwise their ranks, from a half to 1."""
    given = scores != UNUSED
    if not scores[given].any():
        return np.ones_like(scores)
    if scores[given].min() >= 0 and scores[given].max() <= 1:
        return np.where(given, scores, 1.0)
    return 0.5 + 0.5 * np.searchsorted(np.sort(scores), scores, side="right") / len(scores)
