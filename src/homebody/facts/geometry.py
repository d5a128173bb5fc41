"""Where a body is in relation to polygons and boxes, and how fast it travels."""

import numpy as np

from homebody.core.detection import Box
from homebody.facts.soft import above, in_pieces, smooth

EDGE_SOFTNESS = 0.55  # of a standard deviation: the logistic curve that is nearest the normal one
JITTER_REACH = 0.04  # picture heights outside a zone that a point may stray without having left
JITTER_WINDOW_S = 5.0
LONGEST_STRAY_S = 20.0
AWAY_S = 1.0  # beyond that reach for this long, the person has left
STRAYING_PROBABILITY = 0.8
STRIDE_S = 0.7
STEADYING_S = 0.4


def depth_inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    """The distance from each point (n, 2) to the outline: positive inside, negative outside."""
    return in_pieces(lambda piece: _depth_inside(piece, polygon), points)


def _depth_inside(points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
    x, y = np.ascontiguousarray(points.T, dtype=np.float32)
    nearest_squared, inside = np.full(len(x), np.inf, np.float32), np.zeros(len(x), bool)
    for (x0, y0), (x1, y1) in zip(polygon.tolist(), np.roll(polygon, -1, axis=0).tolist(), strict=True):
        across, down, side_x, side_y = x - x0, y - y0, x1 - x0, y1 - y0
        along = np.clip((across * side_x + down * side_y) / (side_x**2 + side_y**2 or 1), 0, 1)
        nearest_squared = np.minimum(
            nearest_squared, (across - along * side_x) ** 2 + (down - along * side_y) ** 2
        )
        inside ^= ((y < y0) != (y < y1)) & ((across * side_y < down * side_x) == (side_y > 0))
    return np.fmax(
        np.copysign(np.sqrt(nearest_squared), inside - np.float32(0.5)), -1e3
    )  # NaN is far outside


def open_at_borders(polygon: np.ndarray, reach: float = 0.01) -> np.ndarray:
    """A zone drawn up to the picture's edge goes on beyond it, where hidden feet may be."""
    return np.where(abs(polygon) <= reach, -1.0, np.where(abs(polygon - 1) <= reach, 2.0, polygon))


def stays_inside(depth: np.ndarray, sd: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """The probability of being in a zone. A point that only strays over the edge and back has not left.

    Entering and leaving keep their times, since nothing changes before the first stray or after the last.
    """
    probability = above(depth / sd, 0.0, EDGE_SOFTNESS)
    crossings = np.flatnonzero(np.diff(depth > 0)) + 1
    exits = crossings[depth[crossings] <= 0]
    returns = crossings[crossings > exits[0]][::2] if len(exits) else exits
    if not len(returns):
        return probability
    exits = exits[: len(returns)]
    brief = times_s[returns] - times_s[exits] <= LONGEST_STRAY_S
    if not brief.any():
        return probability
    jitter = smooth(np.pad(abs(np.diff(depth, 2)), 1, mode="edge"), times_s, JITTER_WINDOW_S)
    reach = np.clip(np.maximum(jitter, 1.5 * sd), JITTER_REACH, 2.5 * JITTER_REACH)
    away_s = np.append(0, np.cumsum((depth < -reach)[:-1] * np.diff(times_s)))
    strays = brief & (away_s[returns] - away_s[exits] <= AWAY_S)
    next_exits = np.append(exits[1:], returns[-1])
    marks = np.zeros(len(depth) + 1, int)
    np.add.at(marks, exits[strays], 1)
    np.add.at(marks, np.where(np.append(strays[1:], False), next_exits, returns)[strays], -1)
    return np.maximum(probability, np.float32(STRAYING_PROBABILITY) * (marks.cumsum()[:-1] > 0))


def box_polygon(box: Box) -> np.ndarray:
    x0, y0, x1, y1 = box
    return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])


def travel_speed(
    position_m: np.ndarray,
    times_s: np.ndarray,
    middles_s: np.ndarray,
    limits_s: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """In metres a second: the lesser of the speeds just before and just after each of `middles_s`.

    That keeps the start and end of a walk sharp, and a jump of the position is only a blip.
    `limits_s` are the first and last time of the unbroken stretch that each instant is in.
    """
    steady_m = smooth(position_m, times_s, STEADYING_S)
    track_m = steady_m[:, 0] + 1j * steady_m[:, 1]
    middles_s = np.minimum(middles_s, limits_s[1])
    here_m = np.interp(middles_s, times_s, track_m)
    speed = np.full(len(times_s), np.inf)
    for step_s in (-STRIDE_S, STRIDE_S):
        other_s = np.clip(middles_s + step_s, *limits_s)
        span_s = abs(other_s - middles_s)
        one_way = abs(np.interp(other_s, times_s, track_m) - here_m) / np.maximum(span_s, STEADYING_S)
        speed = np.where(span_s >= STEADYING_S, np.minimum(speed, one_way), speed)
    return np.where(np.isfinite(speed), speed, 0.0).astype(np.float32)
