"""How well a cloud has the size of a whole adult, for when no head shows. Each score is from 0 to 1."""

from dataclasses import dataclass

import numpy as np

from homebody.people.depth.background import tolerance_m
from homebody.people.depth.cloud import Cloud

HEAD_DEPTH_M = 0.17  # from the crown to about the mouth
BUST_M2 = 0.11  # head and chest
DOOR_TOP_M, DOOR_WIDTH_M, DOOR_AREA_M2 = 1.3, 0.5, 0.3  # the least that shows of one
LARGEST_FLAT_BODY_M2 = 0.85
SLICES = 6
TAPER = 0.8
LEVEL_M = 0.015
SHORTEST_LYING_M = 0.8


@dataclass(frozen=True)
class LyingBodyConfig:
    """Arguments of `plateau` for the dimensions of a body that lies stretched out."""

    # From a large dog, to a person of 1.3 m with bent knees, to the tallest adult.
    length_plateau_m: tuple[float, float, float, float] = (1.05, 1.15, 2.0, 2.2)
    area_plateau_m2: tuple[float, float, float, float] = (0.06, 0.12, 0.8, 1.1)


LYING_BODY_CONFIG = LyingBodyConfig()


def plateau(value: float, zero: float, low: float, high: float, zero_again: float) -> float:
    """1 between `low` and `high`, falling in a straight line to 0 on either side."""
    return max(0.0, min(1.0, (value - zero) / (low - zero), (zero_again - value) / (zero_again - high)))


def upright_body(cloud: Cloud) -> float:
    """Taller than a chair or a dog on a sofa, and lower, narrower and thicker than a door."""
    length_m, breadth_m = cloud.spans_m
    return (
        plateau(cloud.top_m, 1.1, 1.28, 1.9, 2.0)
        * plateau(cloud.area_m2, 0.08, 0.18, 1.0, 1.3)
        * plateau(length_m, 0.15, 0.25, 0.8, 1.0)
        * plateau(breadth_m, 0.09, 0.16, 0.6, 0.8)
    )


def lying_body(cloud: Cloud) -> float:
    """Longer or bulkier than a dog, thicker than a coat, narrower than a mattress."""
    score = plateau(cloud.top_m, 0.13, 0.19, 1.0, 1.2) * plateau(cloud.spans_m[1], 0.08, 0.14, 0.65, 0.85)
    if not score or cloud.spans_m[0] < SHORTEST_LYING_M:
        return 0.0
    length_m = float(np.ptp(np.quantile(_along_m(cloud), (0.02, 0.98))))  # a tail adds little
    length_m = max(length_m, cloud.spans_m[0] - 0.05)  # for a body of which only the ends show
    stretched = plateau(length_m, *LYING_BODY_CONFIG.length_plateau_m)
    stretched *= plateau(cloud.area_m2, *LYING_BODY_CONFIG.area_plateau_m2)
    curled = plateau(length_m, 0.85, 1.0, 2.0, 2.2) * plateau(cloud.area_m2, 0.28, 0.36, 0.8, 1.1)
    return score * max(stretched, curled) * plateau(float(np.ptp(cloud.heights_m)), 0.07, 0.12, 0.45, 0.6)


def slab(cloud: Cloud) -> bool:
    """Whether it is a door: upright, too thin for a body, and square at the top or too large."""
    length_m, breadth_m = cloud.spans_m
    if cloud.top_m < DOOR_TOP_M or length_m < DOOR_WIDTH_M or cloud.area_m2 < DOOR_AREA_M2:
        return False
    scatter_m = float(tolerance_m(np.hypot(*cloud.centre_m[:2])))
    square_top = cloud[cloud.heights_m > cloud.top_m - HEAD_DEPTH_M].spans_m[0] > TAPER * length_m
    return breadth_m < scatter_m and (square_top or cloud.area_m2 > LARGEST_FLAT_BODY_M2)


def uneven(cloud: Cloud) -> bool:
    """Whether a long thing is rounded, and bulkier at the trunk than along the legs, as a bench, a mattress
    or a rolled rug is not.
    """
    along_m = _along_m(cloud)
    areas_m2 = np.histogram(along_m, SLICES, weights=cloud.areas_m2)[0][1:-1]
    level = np.abs(cloud.heights_m - np.quantile(cloud.heights_m, 0.75)) < LEVEL_M
    return bool(areas_m2.min() < TAPER * areas_m2.max() and cloud.areas_m2 @ level < cloud.area_m2 / 2)


def _along_m(cloud: Cloud) -> np.ndarray:
    return np.linalg.eigh(cloud.covariance_m2[:2, :2])[1][:, 1] @ cloud.points_m[:2]
