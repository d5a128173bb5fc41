"""Points grouped into things, as seen from above: a head and the legs beneath a table share a spot."""

import cv2
import numpy as np

from homebody.people.depth.background import NEIGHBOURS
from homebody.people.depth.body_shapes import BUST_M2
from homebody.people.depth.cloud import Cloud
from homebody.people.depth.heads import Head, heads_on

CELL_M = 0.07
CROWDING_RANGE_M = 6.0  # far cells are deeper, since far readings come in coarse steps
MIN_CELL_AREA_M2 = 0.0007
MIN_AREA_M2 = 0.01  # a hand
MIN_POINTS = 8
LAYER_M = 0.12
ABOVE_HEAD_M, ABOVE_HEAD_COST = 0.1, 2.0  # what is higher than a head is rather a taller neighbour's


def cluster(cloud: Cloud) -> list[Cloud]:
    """The groups of points that touch or stand above one another, less specks."""
    if len(cloud) < MIN_POINTS:
        return []
    cells, shape = _plan(cloud)
    filled = np.bincount(cells, cloud.areas_m2, shape[0] * shape[1]).reshape(shape) > MIN_CELL_AREA_M2
    labels = cv2.connectedComponents(filled.view(np.uint8))[1].ravel()[cells]
    large = (np.bincount(labels, cloud.areas_m2) > MIN_AREA_M2) & (np.bincount(labels) >= MIN_POINTS)
    return [_trim(cloud[labels == label]) for label in np.flatnonzero(large) if label]


def split_by_heads(cloud: Cloud, heads: list[Head]) -> list[Cloud]:
    """People who touch, each with the points nearest to their own head and torso."""
    heads = heads_on(cloud, heads) if len(heads) > 1 else []
    while len(heads) > 1:
        parts = _share_out(cloud, heads)
        smallest = min(range(len(parts)), key=lambda index: parts[index].area_m2)
        if parts[smallest].area_m2 > BUST_M2 / 2:
            return parts
        del heads[smallest]
    return [cloud]


def lower_than(cloud: Cloud, top_m: float) -> Cloud:
    """What is left once everything that reaches higher is taken away, down to the floor."""
    cells, shape = _plan(cloud)
    tops_m = np.zeros(shape, np.float32)
    np.maximum.at(tops_m.ravel(), cells, cloud.heights_m)
    return cloud[cv2.dilate(tops_m, NEIGHBOURS).ravel()[cells] < top_m]


def _trim(cloud: Cloud) -> Cloud:
    """Without a speck that hovers over it, which would pass for its top."""
    layers = (cloud.heights_m / LAYER_M).astype(np.intp)
    areas_m2 = np.bincount(layers, cloud.areas_m2).tolist()
    over_m2, cut = 0.0, None
    for layer in reversed(range(len(areas_m2))):
        over_m2 += areas_m2[layer]
        if over_m2 > MIN_AREA_M2 * 0.9:
            break
        if not areas_m2[layer]:
            cut = layer
    return cloud if cut is None else cloud[layers < cut]


def _share_out(cloud: Cloud, heads: list[Head]) -> list[Cloud]:
    def cost_m(head: Head) -> np.ndarray:
        above_m = np.maximum(cloud.heights_m - head.centre_m[2] - ABOVE_HEAD_M, 0)
        return (
            np.minimum(cloud.reach_m(head.centre_m), cloud.reach_m(head.torso_m)) + ABOVE_HEAD_COST * above_m
        )

    nearest = np.argmin([cost_m(head) for head in heads], axis=0)
    return [cloud[nearest == index] for index in range(len(heads))]


def _plan(cloud: Cloud) -> tuple[np.ndarray, tuple[int, int]]:
    """Each point's cell in a flattened plan of the floor, and the plan's shape."""
    ranges = np.hypot(cloud.points_m[0], cloud.points_m[1]) / CROWDING_RANGE_M + 1e-6
    cells = np.floor(cloud.points_m[:2] * (np.arctan(ranges) / ranges / CELL_M)).astype(np.intp)
    cells -= cells.min(axis=1, keepdims=True)
    rows, columns = (cells.max(axis=1) + 1).tolist()
    return cells[0] * columns + cells[1], (rows, columns)
