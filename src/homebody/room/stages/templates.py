"""Each stage's depth template, and its fit to a picture.

One form serves all twelve. Walls stand on a floor, below the sky or a ceiling. The foot of a wall lies below
the horizon by an amount that is inversely proportional to its depth, and that grows steadily along a wall
that comes nearer. A person may stand in front.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Literal, NamedTuple

import cv2
import numpy as np

from homebody.room.stages.edges import straight_edges
from homebody.room.stages.weibull import gaussian_derivatives

CELLS = 24  # a side, of the grid on which regions are compared
TRIALS, SPREADS = 400, (0.15, 0.06, 0.025)  # a wide draw, then ever closer to the best so far
KEPT_TRIALS = 10
SLOPE_SD, OUTLINE_SD = 0.09, 0.02  # radians; picture units
STEEPEST_LEVEL_EDGE = 2.0  # slope
OUTLINE_WEIGHT = 0.5  # of an edge along the whole width, against regions that explain every cell
PERSON_DEPTH = 0.4  # of the wall's

Side = Literal["left", "right"]


class Region(IntEnum):
    FLOOR, SKY, LEFT_WALL, BACK_WALL, RIGHT_WALL, PERSON = range(6)


class Shape(NamedTuple):
    """In picture units. Each field is a number, or a column of them for many shapes at once."""

    horizon: np.ndarray
    drop: np.ndarray  # from the horizon to the foot of the back wall
    rise: np.ndarray  # from the horizon to the top of a wall, as a multiple of the drop to its foot
    left: np.ndarray  # where the back wall begins
    width: np.ndarray  # of the back wall
    left_slope: np.ndarray  # how fast the drop grows along a side wall
    right_slope: np.ndarray
    person_x: np.ndarray
    person_y: np.ndarray  # the top of the head
    person_width: np.ndarray

    def drops(self, x: np.ndarray) -> np.ndarray:
        beyond_left, beyond_right = self.left - x, x - self.left - self.width
        return self.drop + self.left_slope * beyond_left.clip(0) + self.right_slope * beyond_right.clip(0)

    def regions(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        drops, below = self.drops(x), y - self.horizon
        walls = Region.BACK_WALL - (x < self.left) + (x > self.left + self.width).astype(np.int8)
        behind = np.where(below < -self.rise * drops, np.int8(Region.SKY), walls)
        half_width = np.minimum(self.person_width, y - self.person_y + self.person_width / 3) / 2
        person = (y > self.person_y) & (np.abs(x - self.person_x) < half_width)
        return np.where(
            below > drops, np.int8(Region.FLOOR), np.where(person, np.int8(Region.PERSON), behind)
        )


_FLAT = {"horizon": (0.1, 0.7), "drop": (0.03, 0.5), "rise": (99, 99), "width": (1, 1)}
_ROOM = {"horizon": (-0.4, 0.65), "drop": (0.08, 0.8), "rise": (0.1, 2.5), "width": (1, 1)}
_DIAGONAL = {"horizon": (0.1, 0.85), "left": (0.55, 1), "rise": (0.5, 12), "width": (1, 1)}
_PERSON = {"person_x": (0.25, 0.75), "person_y": (0, 0.35), "person_width": (0.2, 0.8)}
_NO_FLOOR = _FLAT | {"horizon": (0.5, 0.5), "drop": (1, 1)}
# The range of each field, which is otherwise 0. Those with one side wall are given with it on the left.
RANGES: dict[str, dict[str, tuple[float, float]]] = {
    "sky+bkg+gnd": _FLAT | {"horizon": (0.2, 0.8), "drop": (0.02, 0.15), "rise": (1, 10)},
    "gnd+bkg": _FLAT,
    "sky+gnd": _FLAT | {"horizon": (0.1, 0.9), "drop": (0.001, 0.001), "rise": (0, 0)},
    "gnd": _FLAT | {"horizon": (-0.5, -0.5), "drop": (0.1, 0.1)},
    "gnd+diagBkg": _DIAGONAL | {"drop": (0.01, 0.15), "left_slope": (0.05, 0.5)},
    "diagBkg": _DIAGONAL | {"drop": (0.1, 0.6), "left_slope": (0.15, 1.2)},
    "box": _ROOM | {"drop": (0.02, 0.5), "rise": (0.1, 6), "left": (0.1, 0.5), "width": (0.05, 0.7)}
    | {"left_slope": (0.2, 1.6), "right_slope": (0.2, 1.6)},
    "1 side-wall": _ROOM | {"left": (0.08, 0.5), "left_slope": (0.3, 2.0)},
    "corner": _ROOM | {"left": (0.1, 0.9), "width": (0, 0)}
    | {"left_slope": (0.05, 0.9), "right_slope": (0.05, 0.9)},
    "tab+pers+bkg": _FLAT | _PERSON | {"horizon": (0.3, 0.3), "drop": (0.25, 0.62)},
    "pers+bkg": _NO_FLOOR | _PERSON,
    "no depth": _NO_FLOOR,
}  # fmt: skip
SIDED = ("gnd+diagBkg", "diagBkg", "1 side-wall")


@dataclass(frozen=True, slots=True)
class Template:
    """A stage as it lies in one picture."""

    stage: str
    shape: Shape
    mirrored: bool
    score: float

    @property
    def side(self) -> Side | None:
        """Where the near end of the one receding wall is."""
        return None if self.stage not in SIDED else "right" if self.mirrored else "left"

    @property
    def horizon(self) -> float | None:
        """How far down the picture it is, if receding walls or the sky show that."""
        shown = self.shape.left_slope or self.stage.startswith("sky")
        return float(self.shape.horizon) if shown else None

    @property
    def floor_edge(self) -> tuple[float, float] | None:
        """The farthest point of the floor, if a wall ends the floor within the picture."""
        x = min(float(self.shape.left + self.shape.width / 2), (1 + float(self.shape.left)) / 2)
        y = float(self.shape.horizon + self.shape.drop)
        ends_at_wall = self.shape.rise > 0 and not self.shape.person_width
        return (1 - x if self.mirrored else x, y) if ends_at_wall and 0 < y < 1 else None

    def regions(self, width: int, height: int) -> np.ndarray:
        """The `Region` of each pixel."""
        regions = self.shape.regions(*self._grid(width, height))
        wall = np.isin(regions, (Region.LEFT_WALL, Region.RIGHT_WALL))
        return np.where(wall & self.mirrored, 2 * Region.BACK_WALL - regions, regions)

    def depth(self, width: int, height: int) -> np.ndarray:
        """Of each pixel, relative to the nearest. The sky, and a ceiling, are infinitely far."""
        x, y = self._grid(width, height)
        regions, drops = self.shape.regions(x, y), self.shape.drops(x)
        nearness = np.maximum(
            drops / np.where(regions == Region.PERSON, PERSON_DEPTH, 1), y - self.shape.horizon
        )
        return np.where(regions == Region.SKY, np.inf, nearness.max() / nearness)

    def _grid(self, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
        x, y = _centres(width), _centres(height)[:, None]
        return 1 - x if self.mirrored else x, y


def fit_template(stage: str, rgb: np.ndarray) -> Template:
    """The shape whose regions differ most in colour and texture, and whose walls run as the edges do."""
    plain = _search(stage, rgb)
    if stage not in SIDED:
        return plain
    mirrored = _search(stage, cv2.flip(rgb, 1))  # afresh, since the edges that are found differ a little
    return plain if plain.score >= mirrored.score else replace(mirrored, mirrored=True)


def _centres(count: int) -> np.ndarray:
    return (np.arange(count, dtype=np.float32) + 0.5) / count


def _describe_cells(rgb: np.ndarray) -> np.ndarray:
    """Colour and contrast, scaled so that their squares add up to 1."""
    small = cv2.resize(rgb, (6 * CELLS, 6 * CELLS), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(small.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    contrast = np.abs(np.dstack(gaussian_derivatives(lab[..., 0].copy(), 1.0)))
    colour, contrast = (
        cv2.resize(each, (CELLS, CELLS), interpolation=cv2.INTER_AREA) for each in (lab, contrast)
    )
    cells = np.dstack([colour * (1, 3, 3), 10 * np.log(contrast + 0.2)])
    cells -= cells.mean(axis=(0, 1))
    return (cells / (np.linalg.norm(cells) + 1e-6)).astype(np.float32)


def _search(stage: str, rgb: np.ndarray) -> Template:
    cells, edges = _describe_cells(rgb), straight_edges(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
    low, high = np.array([RANGES[stage].get(name, (0, 0)) for name in Shape._fields], np.float32).T
    random = np.random.default_rng(0)
    trials = random.uniform(low, high, (2 * TRIALS, len(low))).astype(np.float32)
    for spread in SPREADS:
        best = trials[np.argsort(-_scores(trials, cells, edges))[:KEPT_TRIALS]]
        steps = random.normal(0, spread, (TRIALS // KEPT_TRIALS, *best.shape)) * (high - low)
        trials = np.vstack([best, *(best + steps).clip(low, high)], dtype=np.float32)
    scores = _scores(trials, cells, edges)
    return Template(stage, Shape(*trials[scores.argmax()]), False, float(scores.max()))


def _scores(trials: np.ndarray, cells: np.ndarray, edges: np.ndarray) -> np.ndarray:
    regions = Shape(*trials.T[..., None, None]).regions(_centres(CELLS), _centres(CELLS)[:, None])
    regions, flat = regions.reshape(len(trials), -1), cells.reshape(CELLS**2, -1)
    counted = np.column_stack([flat, np.ones(len(flat), np.float32)])
    sums = np.array([(regions == np.int8(region)).astype(np.float32) @ counted for region in Region])
    explained = ((sums[..., :-1] ** 2).sum(axis=-1) / np.maximum(sums[..., -1], 1)).sum(axis=0)
    return explained + _edge_scores(Shape(*trials.T[..., None]), edges.astype(np.float32))


def _edge_scores(shape: Shape, edges: np.ndarray) -> np.ndarray:
    """Level edges count where they run as their wall does, more so on its outline, and not in the sky."""
    across, down = (edges[:, 2:] - edges[:, :2]).T
    level = np.abs(down) < STEEPEST_LEVEL_EDGE * np.abs(across)
    x, y = (edges[level, :2] + edges[level, 2:]).T / 2
    lengths, angles = np.abs(across[level]), np.arctan(down[level] / across[level])
    drops, below = shape.drops(x), y - shape.horizon
    slopes = shape.right_slope * (x > shape.left + shape.width) - shape.left_slope * (x < shape.left)
    along = np.exp(-0.5 * ((np.arctan(slopes * below / drops) - angles) / SLOPE_SD) ** 2)
    gaps = np.minimum(np.abs(below - drops), np.abs(below + shape.rise * drops))
    outline = np.exp(-0.5 * (gaps / OUTLINE_SD) ** 2)
    in_sky = below < -shape.rise * drops - 2 * OUTLINE_SD
    return ((along - in_sky) / max(lengths.sum(), 1) + OUTLINE_WEIGHT * along * outline) @ lengths
