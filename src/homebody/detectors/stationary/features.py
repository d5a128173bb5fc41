"""Pose-indexed features: a measure of two windows, each placed by the head, or by the head and the body."""

import numpy as np

from homebody.detectors.stationary.channels import (
    ALL_EDGES,
    BINS,
    FIRST_EXTRA,
    GREY_BINS,
    LANE_BITS,
    LANES,
    LARGEST_WINDOW_CELLS,
    SCALES,
)
from homebody.detectors.stationary.compiling import inlined, kernel
from homebody.detectors.stationary.view import BODY_WINDOW_REACH, Samples, View

# The paper's three families, then two of single channels, through which further planes are read.
EDGE_PROPORTION, ORIENTATION_DISTANCE, GREY_DISTANCE, MEAN, CONTRAST = range(5)
FAMILY_SHARES = (0.45, 0.15, 0.05, 0.1, 0.25)

# A feature is a row of int16: its family, its channel, and two windows. A window is left, top, width and
# height in cells, from a point that lies some eighths of the way from the head to the body.
FAMILY, CHANNEL, FIRST, SECOND, COLUMNS = 0, 1, 2, 7, 12
LEFT, TOP, WIDTH, HEIGHT, EIGHTHS = range(5)
SMALLEST_WINDOW_CELLS = 2
FAINT = 8.0  # of a cell's 255: keeps ratios steady where there is next to nothing


def draw_features(view: View, count: int, rng: np.random.Generator) -> np.ndarray:
    family = rng.choice(len(FAMILY_SHARES), count, p=FAMILY_SHARES)
    edge = rng.integers(GREY_BINS, size=count)
    plain = rng.integers(ALL_EDGES, FIRST_EXTRA + view.extra_channels, size=count)
    channel = np.select(
        [family == EDGE_PROPORTION, family == ORIENTATION_DISTANCE, family == GREY_DISTANCE],
        [edge, edge // BINS * BINS, GREY_BINS],
        np.where(rng.random(count) < SCALES / (2 * SCALES + view.extra_channels), edge, plain),
    )
    first, second = _draw_windows(view, count, rng), _draw_windows(view, count, rng)
    kinship = rng.random(count)[:, None]
    second = np.select([kinship < 0.4, kinship < 0.6], [_beside(view, first, rng), _mirrored(first)], second)
    alone = (family == MEAN) | (family == EDGE_PROPORTION)
    return np.column_stack([family, channel, first, np.where(alone[:, None], first, second)]).astype(np.int16)


def within_view(features: np.ndarray, view: View) -> bool:
    """Whether the features read only inside the view's patches, which the compiled code takes on trust."""
    windows = features[:, FIRST:].reshape(-1, 5).astype(int)
    corner, size, eighths = windows[:, :WIDTH], windows[:, WIDTH:EIGHTHS], windows[:, EIGHTHS]
    reach = _reach_cells(view, eighths)
    family, channel = features[:, FAMILY], features[:, CHANNEL]
    last_channel = np.where(family < MEAN, GREY_BINS, FIRST_EXTRA + view.extra_channels - 1)
    return bool(
        ((corner >= -reach) & (size > 0) & (corner + size <= reach)).all()
        and ((eighths >= 0) & (eighths <= (8 if view.body_reach else 0))).all()
        and ((family >= 0) & (channel >= 0) & (channel <= last_channel)).all()
    )


def _reach_cells(view: View, eighths: np.ndarray) -> np.ndarray:
    return np.where(eighths > 0, view.cells(BODY_WINDOW_REACH), view.cells(view.reach))[:, None]


def _draw_windows(view: View, count: int, rng: np.random.Generator) -> np.ndarray:
    eighths = rng.integers(1, 9, count) * (rng.random(count) < (0.5 if view.body_reach else 0))
    reach = _reach_cells(view, eighths)
    largest = np.minimum(LARGEST_WINDOW_CELLS, reach)
    size = np.exp(rng.uniform(np.log(SMALLEST_WINDOW_CELLS), np.log(largest + 1), (count, 2))).astype(int)
    return np.column_stack([rng.integers(-reach, reach - size + 1), size, eighths])


def _beside(view: View, windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size, reach = windows[:, WIDTH:EIGHTHS], _reach_cells(view, windows[:, EIGHTHS])
    steps = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y])
    corner = windows[:, :WIDTH] + rng.choice(steps, len(windows)) * size
    return np.column_stack([corner.clip(-reach, reach - size), windows[:, WIDTH:]])


def _mirrored(windows: np.ndarray) -> np.ndarray:
    return np.column_stack([-windows[:, LEFT] - windows[:, WIDTH], windows[:, TOP:]])


def responses(samples: Samples, features: np.ndarray) -> np.ndarray:
    """(samples, features), as float32."""
    values = np.empty((len(features), len(samples)), np.float32)
    rows = np.arange(len(samples), dtype=np.uint32)
    _respond_all(*samples.flat, samples.block, rows, features, values)
    return values.T


type Steps = tuple[int, int]  # in flat sums: right, and down
# In flat sums: its corner, across and down; its area and eighths.
type Window = tuple[int, int, int, int, int]
type Corners = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


@kernel
def _respond_all(
    sums: np.ndarray,
    steps: Steps,
    places: np.ndarray,
    block: int,
    rows: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
) -> None:
    for start in range(0, len(rows), block):
        for feature in range(len(features)):
            span = slice(start, start + block)
            respond(sums, steps, places, rows[span], features[feature], values[feature, span])


@kernel
def respond(
    sums: np.ndarray,
    steps: Steps,
    places: np.ndarray,
    rows: np.ndarray,
    feature: np.ndarray,
    values: np.ndarray,
) -> None:
    """One feature at many places, which is several times faster than many features at one."""
    family, channel = feature[FAMILY], np.int64(feature[CHANNEL])
    first, second = _window(steps, feature, FIRST), _window(steps, feature, SECOND)
    area, other_area, edges = first[3], second[3], ALL_EDGES + channel // BINS
    if family == EDGE_PROPORTION:
        for n in range(len(rows)):
            at = _corners(first, steps, places, rows[n])
            values[n] = _sum(sums, at, channel) / (_sum(sums, at, edges) + FAINT * area)
    elif family == MEAN:
        for n in range(len(rows)):
            values[n] = _sum(sums, _corners(first, steps, places, rows[n]), channel) / area
    elif family == CONTRAST:
        for n in range(len(rows)):
            one = _sum(sums, _corners(first, steps, places, rows[n]), channel) * other_area
            other = _sum(sums, _corners(second, steps, places, rows[n]), channel) * area
            values[n] = (one - other) / (one + other + FAINT * area * other_area)
    else:
        for n in range(len(rows)):
            at, other_at = _corners(first, steps, places, rows[n]), _corners(second, steps, places, rows[n])
            total, other_total = 255 * area, 255 * other_area
            if family == ORIENTATION_DISTANCE:
                total, other_total = _sum(sums, at, edges) + area, _sum(sums, other_at, edges) + other_area
            distance = 0
            for half in range(BINS // LANES):
                word = channel // LANES + half
                ones, others = _word(sums, at, word), _word(sums, other_at, word)
                for lane in range(LANES):
                    distance += abs(_lane(ones, lane) * other_total - _lane(others, lane) * total)
            values[n] = distance / (total * other_total)


@inlined
def _window(steps: Steps, feature: np.ndarray, column: int) -> Window:
    right, down = steps
    width, height = feature[column + WIDTH], feature[column + HEIGHT]
    corner = feature[column + TOP] * down + feature[column + LEFT] * right
    return corner, width * right, height * down, width * height, feature[column + EIGHTHS]


@inlined
def _corners(window: Window, steps: Steps, places: np.ndarray, row: int) -> Corners:
    corner, across, down, _, eighths = window
    upper = places[row, 0] + corner
    if eighths:
        upper += ((eighths * places[row, 1] + 4) >> 3) * steps[0] + (
            (eighths * places[row, 2] + 4) >> 3
        ) * steps[1]
    return (
        np.uint64(upper),
        np.uint64(upper + across),
        np.uint64(upper + down),
        np.uint64(upper + down + across),
    )


@inlined
def _sum(sums: np.ndarray, corners: Corners, channel: int) -> np.int64:
    return _lane(_word(sums, corners, channel // LANES), channel % LANES)


@inlined
def _word(sums: np.ndarray, corners: Corners, word: int) -> np.uint64:
    at = np.uint64(word)
    return sums[corners[0] + at] - sums[corners[1] + at] - sums[corners[2] + at] + sums[corners[3] + at]


@inlined
def _lane(word: np.uint64, lane: int) -> np.int64:
    return np.int64(np.uint16(word >> lane * LANE_BITS))
