"""What is stored of a body: a few landmarks and sizes, in picture and camera coordinates."""

# mypy: allow-untyped-decorators

import numpy as np
from numba import njit

from homebody.core.detection import Detection, Point
from homebody.people.depth.arms import read_arms
from homebody.people.depth.blob import DOWN_TOP_M, Blob
from homebody.people.depth.body_shapes import HEAD_DEPTH_M
from homebody.people.depth.cloud import Cloud, View
from homebody.people.depth.supports import Supports

CAP_M = 0.05  # of height, that counts as the very top or bottom
CHEST_BAND_M = (0.25, 0.55)  # below the top
LAP_BAND_M = (0.28, 0.68)  # above the floor
TRUNK_REACH_M = 0.3
KNEES_OUT_M = 0.24  # from the chest
HAND_M = 0.08
WELL_SEEN_M2 = 0.1
IN_FRONT_M = 0.1
END_SHARE = 0.05  # of the picture
PROBE = 3  # pixels beyond the outline, past its ragged edge


def measure(blob: Blob, view: View, supports: Supports, depth_m: np.ndarray) -> Detection:
    """The blob as last seen. `docs/depth.md` lists the shape measures."""
    cloud, (height, width) = blob.cloud, view.shape
    rows, columns = np.divmod(cloud.pixels, width)
    left, top, right, bottom = int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())
    below_m = cloud.top_m - cloud.heights_m
    highest, lowest = below_m < CAP_M, below_m >= below_m.max() - CAP_M
    crown = cloud[below_m < HEAD_DEPTH_M]
    chest = _within(below_m, CHEST_BAND_M)
    chest_m = _centre_m(cloud, chest)
    lap = _within(cloud.heights_m, LAP_BAND_M) & (cloud.reach_m(chest_m) > KNEES_OUT_M)

    def hidden(edge: np.ndarray, down: int, across: int) -> float:
        return _hidden(rows, columns, edge, down * PROBE, across * PROBE, depth_m)

    shape = {
        "area_m2": cloud.area_m2,
        "length_m": cloud.spans_m[0],
        "rise_sd_m": float(cloud.covariance_m2[2, 2]) ** 0.5,
        "crown_m": crown.spans_m[0],
        "chest_m2": float(cloud.areas_m2 @ (chest & (cloud.reach_m(crown.centre_m) < TRUNK_REACH_M))),
        "lap_m2": float(cloud.areas_m2 @ lap),
        "seat_gap_m": supports.seat_gap_m(chest_m),
        "raised_share": supports.raised_share(cloud),
        "head_score": blob.head_score,
        "cut_above": float(
            view.at_edge(cloud.pixels[highest]) and _may_go_higher(cloud, rows[highest], height)
        ),
        "cut_below": hidden(lowest, 1, 0),
        "cut_beside": max(hidden(columns == left, 0, -1), hidden(columns == right, 0, 1)),
        **read_arms(cloud, view.camera.mount.height_m),
    }
    head_m = np.append(crown.centre_m[:2], cloud.top_m)
    hand_m = _hand_m(cloud, (chest_m + head_m) / 2)
    landmarks = view.landmarks(np.array([head_m, cloud.centre_m, _centre_m(cloud, lowest), chest_m, hand_m]))
    points: list[Point] = [(x, y, depth) for x, y, depth in landmarks.tolist()]
    head, hips, feet, *others = points
    for name, point in zip(("chest", "hand"), others, strict=True):
        shape |= dict(zip((f"{name}_x", f"{name}_y", f"{name}_depth_m"), point, strict=True))
    box = left / width, top / height, (right + 1) / width, (bottom + 1) / height
    seen = min(1.0, cloud.area_m2 / WELL_SEEN_M2)
    return Detection(box, blob.evidence.probability, head, hips, feet, seen, blob.trace, shape=shape)


def _within(values: np.ndarray, band: tuple[float, float]) -> np.ndarray:
    return (values > band[0]) & (values < band[1])


def _centre_m(cloud: Cloud, chosen: np.ndarray) -> np.ndarray:
    weights = cloud.areas_m2 * chosen
    total = weights.sum()
    return cloud.points_m.dot(weights) / total if total else cloud.centre_m


def _hand_m(cloud: Cloud, trunk_m: np.ndarray) -> np.ndarray:
    """The end of whatever sticks out farthest from the upper body, above the knees."""
    lowest_m = min(max(LAP_BAND_M[1], cloud.top_m / 2), cloud.top_m - CAP_M)
    tip_m = cloud.points_m[:, (cloud.reach_m(trunk_m) * (cloud.heights_m >= lowest_m)).argmax(), None]
    return _centre_m(cloud, ((cloud.points_m - tip_m) ** 2).sum(axis=0) < HAND_M**2)


def _may_go_higher(cloud: Cloud, top_rows: np.ndarray, height: int) -> bool:
    """Whether a top at the picture's edge may be cut off. A lying body's is not, unless at the upper edge."""
    row = top_rows.min() / height
    return bool(row < END_SHARE or (cloud.top_m > DOWN_TOP_M and row < 1 - END_SHARE))


@njit(cache=True)
def _hidden(
    rows: np.ndarray, columns: np.ndarray, edge: np.ndarray, down: int, across: int, depth_m: np.ndarray
) -> float:
    """The share of the `edge` pixels that have the picture's edge or something nearer a step away."""
    height, width = depth_m.shape
    hidden = count = 0
    for point in range(len(edge)):
        if edge[point]:
            row, column = rows[point] + down, columns[point] + across
            outside = row >= height - 1 or not 0 < column < width - 1
            hidden += outside or 0 < depth_m[row, column] < depth_m[rows[point], columns[point]] - IN_FRONT_M
            count += 1
    return hidden / count
