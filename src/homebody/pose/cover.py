"""Which places the camera cannot see, and which it sees to be empty."""

from dataclasses import dataclass

import numpy as np

from homebody.core.camera import Intrinsics
from homebody.core.detection import Silhouette

IN_FRONT_M = 0.1
NEAREST_M = 0.1  # to the camera, that a joint is projected from


@dataclass(frozen=True, eq=False)
class Cover:
    """All that surrounds one silhouette. `blocked` are the pixels of occluders and of the picture's edge."""

    silhouette: Silhouette
    lens: Intrinsics
    blocked: np.ndarray

    def at(self, points_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For points (..., 3) in camera coordinates: whether each is hidden, and whether it is in plain air.

        A point on the silhouette is neither, and nor is one where nothing is known.
        """
        lens, depths_m = self.lens, np.maximum(points_m[..., 2], NEAREST_M)
        columns = (points_m[..., 0] / depths_m * lens.fx + (lens.cx + 0.5)).astype(int)
        rows = (points_m[..., 1] / depths_m * lens.fy + (lens.cy + 0.5)).astype(int)
        pixels = np.ravel_multi_index((rows, columns), self.blocked.shape, mode="clip")
        outside, hidden = ~self.silhouette.mask.take(pixels), self.blocked.take(pixels)
        if self.silhouette.depth_m is None:
            return hidden & outside, np.zeros_like(hidden)
        seen_m = self.silhouette.depth_m.take(pixels)
        hidden |= (seen_m > 0) & (seen_m < depths_m - IN_FRONT_M)
        return hidden & outside, outside & ~hidden & (seen_m > depths_m)
