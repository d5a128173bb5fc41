"""Where in the picture something may stand in front of people: sections 3.1, 3.3 and 3.4 of Howe's paper."""

from collections.abc import Iterable

import cv2
import numpy as np

from homebody.core.camera import Intrinsics
from homebody.pose.capsules import body_mask

IN_FRONT_SHARE = 0.12  # somebody with this much of their silhouette over a drawn occluder is in front of it
CORE_THICKNESS = 0.7  # of a recovered body, whose outer edge is not to be trusted
CONFIRMED_S = 0.5  # for which moving bodies must have passed behind a pixel
LONGEST_STEP_S = 0.2
_SPECK = np.ones((3, 3), np.uint8)


class OcclusionMap:
    """At the size of `lens`. `drawn` are the user's polygons, in picture units."""

    def __init__(self, lens: Intrinsics, drawn: Iterable[np.typing.ArrayLike] = ()) -> None:
        self._lens, shape = lens, (lens.height, lens.width)
        self._drawn = []
        for polygon in drawn:
            corners = np.rint(np.asarray(polygon) * shape[::-1] - 0.5).astype(np.int32)
            self._drawn.append(cv2.fillPoly(np.zeros(shape, np.uint8), [corners], 1).view(bool))
        self.unvisited = np.ones(shape, bool)  # an occluder, or only a place where nobody has been yet
        self._swept_s = np.zeros(shape, np.float32)

    @property
    def confirmed(self) -> np.ndarray:
        """Where bodies have been, by their recovered poses, and yet nobody was ever seen."""
        return self.unvisited & (self._swept_s >= CONFIRMED_S)

    def hiding(self, mask: np.ndarray) -> np.ndarray:
        """The pixels that may hide part of the person with this silhouette."""
        hidden = self.confirmed
        for occluder in self._drawn:
            if np.count_nonzero(mask & occluder) < IN_FRONT_SHARE * np.count_nonzero(mask):
                hidden |= occluder
        return hidden & ~mask

    def note_silhouette(self, mask: np.ndarray) -> None:
        """Specks are left out: to take an occluder for open view is the costlier mistake."""
        self.unvisited &= ~cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _SPECK).view(bool)

    def note_body(self, joints_m: np.ndarray, stature_m: float, step_s: float) -> None:
        self._swept_s[body_mask(joints_m, stature_m, self._lens, CORE_THICKNESS)] += min(
            step_s, LONGEST_STEP_S
        )
