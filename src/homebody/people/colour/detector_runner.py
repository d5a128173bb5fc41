"""Calls to the object detector, each of which costs as much as a hundred frames of background subtraction."""

import numpy as np

from homebody.core.token_bucket import TokenBucket
from homebody.detectors.crops import compute_crop_region, extract_crop
from homebody.detectors.objects import Detector, Objects

CROP_INPUT_AREA_PX, FRAME_INPUT_AREA_PX = 256 * 256, 384 * 288
INPUT_SIDE_STEP_PX = 32
CONTEXT_RATIO, MIN_CROP_FRACTION = 1.7, 0.4
MAX_TOKEN_COUNT, REFILL_INTERVAL_S = 5.0, 3.0


class RateLimitedDetector:
    """Runs `detector` on a frame or a crop. Boxes are in normalized frame coordinates.

    `rotation_quarters` turns the image anticlockwise, which helps the detector to find a lying person.
    """

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self.budget = TokenBucket(MAX_TOKEN_COUNT, REFILL_INTERVAL_S)

    def detect_in_frame(self, rgb: np.ndarray, rotation_quarters: int = 0) -> Objects:
        input_area_px = CROP_INPUT_AREA_PX if rotation_quarters else FRAME_INPUT_AREA_PX
        return self._detect_in_region(
            rgb, np.array([0, 0, *rgb.shape[1::-1]]), input_area_px, rotation_quarters
        )

    def detect_near_box(
        self, rgb: np.ndarray, box: np.ndarray, rotation_quarters: int = 0
    ) -> tuple[Objects, np.ndarray]:
        """Return the objects in a crop around `box`, and the crop's own box."""
        height, width = rgb.shape[:2]
        scale = np.array([width, height, width, height])
        region = compute_crop_region(box * scale, (width, height), CONTEXT_RATIO, MIN_CROP_FRACTION)
        return self._detect_in_region(rgb, region, CROP_INPUT_AREA_PX, rotation_quarters), region / scale

    def _detect_in_region(
        self, rgb: np.ndarray, region: np.ndarray, input_area_px: int, rotation_quarters: int
    ) -> Objects:
        self.budget.consume_token()
        crop = np.ascontiguousarray(np.rot90(extract_crop(rgb, region), rotation_quarters))
        height, width = crop.shape[:2]
        input_size = np.sqrt(input_area_px / (height * width)) * np.array([width, height])
        input_size = np.rint(input_size / INPUT_SIDE_STEP_PX).clip(1).astype(int) * INPUT_SIDE_STEP_PX
        objects = self._detector.detect(crop, (int(input_size[0]), int(input_size[1])))
        boxes = objects.boxes
        for _ in range(rotation_quarters):
            boxes = np.column_stack([height - boxes[:, 3], boxes[:, 0], height - boxes[:, 1], boxes[:, 2]])
            height, width = width, height
        boxes = (boxes + np.tile(region[:2], 2)) / np.tile(rgb.shape[1::-1], 2)
        return Objects(boxes, objects.scores, objects.kinds)
