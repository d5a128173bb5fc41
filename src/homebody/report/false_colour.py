"""Depth as a picture that people can read."""

import cv2
import numpy as np

LEAST_RANGE_MM = 3000
BRIGHTNESS = 0.75  # dimmed, so that what is drawn on it stands out
OUTLINE_GAIN = 5  # grey levels darker for each level of depth that a step spans
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class FalseColour:
    """Near is red, far is blue and no reading is black. The first picture with readings sets the range."""

    def __init__(self) -> None:
        self._range_mm = 0.0
        ramp = np.arange(255, -1, -1, dtype=np.uint8)[:, None]
        self._palette = (cv2.applyColorMap(ramp, cv2.COLORMAP_TURBO)[..., ::-1] * BRIGHTNESS).astype(np.uint8)
        self._palette[0] = 0

    def paint(self, depth_mm: np.ndarray) -> np.ndarray:
        if not self._range_mm and depth_mm.any():
            self._range_mm = max(float(np.percentile(depth_mm[depth_mm > 0], 98)), LEAST_RANGE_MM)
        farness = cv2.convertScaleAbs(depth_mm, alpha=230 / (self._range_mm or LEAST_RANGE_MM))
        steps = cv2.subtract(
            cv2.dilate(farness, _NEIGHBOURS), farness
        )  # outlines a person against a near wall
        outlines = cv2.cvtColor(cv2.convertScaleAbs(steps, alpha=OUTLINE_GAIN), cv2.COLOR_GRAY2RGB)
        return cv2.subtract(cv2.LUT(cv2.cvtColor(farness, cv2.COLOR_GRAY2RGB), self._palette), outlines)
