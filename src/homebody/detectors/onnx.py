"""The user's own detector, as an ONNX file trained on COCO's classes."""

from pathlib import Path

import cv2
import numpy as np

from homebody.core.errors import InputError
from homebody.detectors.detr import normalised_picture, read_detr_outputs
from homebody.detectors.objects import COCO_INDICES, Objects, corners
from homebody.networks.runtime import compile_network

COCO_CLASSES, DETR_CLASSES = 80, 92
FINISHED_COLUMNS = 6  # x0, y0, x1, y1, score, class
PADDING = 114
TRIAL_SIZE = (256, 256)


class OnnxDetector:
    """Reads three layouts: DETR's logits and boxes, YOLO's raw (84, n) table, and (n, 6) finished boxes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._network = compile_network(str(path))
        except RuntimeError as error:
            raise InputError(path, "cannot be read as an ONNX model") from error
        shape = self._network.inputs[0].partial_shape
        if len(shape) != 4:
            raise InputError(path, "its first input is not a picture of shape (1, 3, height, width)")
        fixed = shape[2].is_static and shape[3].is_static
        self._size = (shape[3].get_length(), shape[2].get_length()) if fixed else None
        try:
            self.detect(np.zeros((*TRIAL_SIZE, 3), np.uint8), TRIAL_SIZE)
        except RuntimeError as error:
            raise InputError(path, "does not run on a picture of shape (1, 3, height, width)") from error

    def detect(self, rgb: np.ndarray, size: tuple[int, int]) -> Objects:
        size = self._size or size
        return self._as_detr(rgb, size) if len(self._network.outputs) > 1 else self._as_yolo(rgb, size)

    def _as_detr(self, rgb: np.ndarray, size: tuple[int, int]) -> Objects:
        inputs = [normalised_picture(rgb, size)]
        for mask in self._network.inputs[1:]:
            shape = mask.partial_shape
            inputs.append(
                np.ones(shape.get_min_shape()[1:] if shape[1].is_static else size[::-1], np.int64)[None]
            )
        outputs = {output.shape[-1]: output[0] for output in self._network(inputs).values()}
        if not {DETR_CLASSES, 4} <= outputs.keys():
            raise self._unknown_layout()
        return read_detr_outputs(outputs[DETR_CLASSES], outputs[4], rgb)

    def _as_yolo(self, rgb: np.ndarray, size: tuple[int, int]) -> Objects:
        scale = min(size[0] / rgb.shape[1], size[1] / rgb.shape[0])
        fitted = cv2.resize(rgb, (round(rgb.shape[1] * scale), round(rgb.shape[0] * scale)))
        padded = np.full((size[1], size[0], 3), PADDING, np.float32)
        padded[: fitted.shape[0], : fitted.shape[1]] = fitted
        table = self._network([padded.transpose(2, 0, 1)[None] / 255])[0][0]
        if table.ndim == 2 and len(table) == 4 + COCO_CLASSES:
            boxes, scores = corners(table[:4].T), table[4:].T[:, COCO_INDICES]
        elif table.ndim == 2 and table.shape[1] == FINISHED_COLUMNS:
            boxes, scores = table[:, :4], table[:, 4:5] * (table[:, 5:] == COCO_INDICES)
        else:
            raise self._unknown_layout()
        return Objects.from_scores(
            (boxes / scale).clip(0, np.tile(rgb.shape[1::-1], 2)), on_detr_scale(scores)
        )

    def _unknown_layout(self) -> InputError:
        return InputError(self._path, "its outputs are neither DETR's nor YOLO's, for the classes of COCO")


def on_detr_scale(scores: np.ndarray) -> np.ndarray:
    """YOLO scores a plain sighting at about 0.7 and a doubtful one at 0.3, where DETR gives 0.99 and 0.6."""
    odds = 12 * (scores / np.maximum(1 - scores, 1e-6)) ** 2.5
    return odds / (1 + odds)
