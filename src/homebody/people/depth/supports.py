"""Where the room has something to sit or lie on."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.people.depth.background import MAX_RANGE_M
from homebody.people.depth.cloud import Cloud

CELL_M = 0.1
CELLS = round(2 * MAX_RANGE_M / CELL_M)
HIGHEST_SEAT_M = 0.68  # below a table
SINKS_M = 0.05
FAR_M = 1.0


@dataclass(frozen=True)
class SupportConfig:
    """Which background surfaces can support a seated or lying body."""

    min_height_m: float = 0.25  # A low sofa.
    max_height_m: float = 0.85  # A raised care bed.
    # A lower surface counts only if it is wider than clutter or a body on the floor.
    min_mattress_height_m: float = 0.15
    min_mattress_width_m: float = 0.7
    max_gap_m: float = 0.5  # Between rows of readings, on a surface that is seen at a grazing angle.


SUPPORT_CONFIG = SupportConfig()


class Supports:
    """A plan of the background's low surfaces."""

    def __init__(self, room: Cloud, config: SupportConfig = SUPPORT_CONFIG) -> None:
        tops_m = np.zeros((CELLS, CELLS), np.float32)
        np.maximum.at(tops_m.ravel(), _cells(room.points_m), room.heights_m)
        tops_m[(tops_m < config.min_mattress_height_m) | (tops_m > config.max_height_m)] = 0
        wide_tops_m = _filter_grid(tops_m, cv2.MORPH_CLOSE, config.max_gap_m)
        wide_tops_m = _filter_grid(wide_tops_m, cv2.MORPH_OPEN, config.min_mattress_width_m)
        tops_m = np.where(tops_m < config.min_height_m, wide_tops_m * (tops_m > 0), tops_m)
        tops_m = _filter_grid(tops_m, cv2.MORPH_CLOSE, config.max_gap_m)
        no_seat = (tops_m == 0) | (tops_m > HIGHEST_SEAT_M)
        self._seat_gaps_m = cv2.distanceTransform(no_seat.view(np.uint8), cv2.DIST_L2, 3).ravel() * CELL_M
        self._tops_m = np.where(tops_m > 0, tops_m, np.inf).ravel()

    def raised_share(self, body: Cloud) -> float:
        """How much of a body is above such a surface, and not beside or beneath it."""
        raised = body.heights_m > self._tops_m[_cells(body.points_m)] - SINKS_M
        return float(body.areas_m2 @ raised / body.area_m2)

    def seat_gap_m(self, spot_m: np.ndarray) -> float:
        """The distance along the floor to the nearest surface at the height of a seat."""
        return min(float(self._seat_gaps_m[_cells(spot_m)]), FAR_M)


def _filter_grid(tops_m: np.ndarray, operation: int, size_m: float) -> np.ndarray:
    """Apply the morphological `operation` to `tops_m`, with a square kernel of side `size_m`."""
    cell_count = round(size_m / CELL_M)
    return cv2.morphologyEx(tops_m, operation, np.ones((cell_count, cell_count), np.uint8))


def _cells(points_m: np.ndarray) -> np.ndarray:
    across, along = np.minimum(np.maximum((points_m[:2] + MAX_RANGE_M) / CELL_M, 0), CELLS - 1).astype(
        np.intp
    )
    return across * CELLS + along
