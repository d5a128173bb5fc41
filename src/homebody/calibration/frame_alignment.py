"""The camera's motion between consecutive frames, by direct alignment of their intensities."""

import cv2
import numpy as np

DOWNSCALE_FACTOR = 4
MIN_CORRELATION = 0.8
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3)


def estimate_frame_shift(
    previous: np.ndarray, current: np.ndarray, size: tuple[int, int]
) -> np.ndarray | None:
    """Return the translation from the grey image `previous` to `current`, or None if they do not match.

    The result is a 3 × 3 matrix for images of `size`. It maximizes the enhanced correlation coefficient
    (Evangelidis and Psarakis, 2008), which needs no corners and so works in a bare room.
    """
    small_size = size[0] // DOWNSCALE_FACTOR, size[1] // DOWNSCALE_FACTOR
    template, image = (
        cv2.resize(grey, small_size, interpolation=cv2.INTER_AREA) for grey in (previous, current)
    )
    try:
        correlation, matrix = cv2.findTransformECC(
            template, image, np.eye(2, 3, dtype=np.float32), cv2.MOTION_TRANSLATION, _CRITERIA
        )
    except cv2.error:  # It did not converge.
        return None
    shift = np.eye(3)
    shift[:2, 2] = matrix[:, 2] * DOWNSCALE_FACTOR
    return shift if correlation >= MIN_CORRELATION else None
