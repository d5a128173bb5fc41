"""What a room's straight edges say of a camera's pitch, roll and focal length."""

import numpy as np

from homebody.calibration.sampling import Belief, Candidates, log_student
from homebody.core.camera import Intrinsics
from homebody.core.detection import Box
from homebody.room.stages.vanishing import find_views, focal_of

FOCALS = np.geomspace(0.45, 3.7, 24)  # half diagonals: views of 130° to 30°
FEWEST_EDGES = 3
# Edges share their errors, so their evidence is divided: by the first at least, and down to the second.
LEAST_DISCOUNT, MOST_SUPPORT = 1.5, 40.0
# No lens is a centred pinhole, and no room is quite square: pitch, roll and log focal length.
MODEL_SDS = np.array([np.radians(0.7), np.radians(0.35), 0.05])
MISLED = -14.0  # the log likelihood, against the best peak, of the edges agreeing on something else


class Lines:
    """A likelihood with a peak for each way of turning the camera that lines the edges up."""

    def __init__(self, edges: tuple[Box, ...], lens: Intrinsics, lens_known: bool) -> None:
        views = find_views(np.array(edges), lens, np.array([focal_of(lens)]) if lens_known else FOCALS)
        discount = max(LEAST_DISCOUNT, views.support.max() / MOST_SUPPORT)
        heights = views.support / discount
        self._floor = max(heights.max() + MISLED, 0)
        order = np.argsort(-heights)[: max(np.count_nonzero(heights > self._floor), 1)]
        self._heights = heights[order]
        self._peaks = np.column_stack([views.pitch, views.roll, np.log(views.focal)])[order]
        self._covariances = np.tile(np.diag(MODEL_SDS**2), (len(order), 1, 1))
        self._covariances[:, :2, :2] += discount * views.tilt_covariance[order]
        self._whitenings = np.linalg.cholesky(np.linalg.inv(self._covariances))

    def guesses(self) -> list[Belief]:
        """The best peak, and all of them as one."""
        weights = np.exp((self._heights - self._heights[0]) / 2)
        spread = np.cov(self._peaks.T, aweights=weights, bias=True) + self._covariances[0]
        return [
            Belief(self._peaks[0], self._covariances[0]),
            Belief(np.average(self._peaks, axis=0, weights=weights), spread),
        ]

    def __call__(self, cameras: Candidates) -> np.ndarray:
        distances = (((cameras.values - self._peaks[:, None]) @ self._whitenings) ** 2).sum(axis=-1)
        nearest = (self._heights[:, None] + log_student(distances, 3)).max(axis=0)
        return np.logaddexp(nearest, self._floor)[:, None]
