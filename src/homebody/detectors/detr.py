"""The default neural detector."""

from pathlib import Path

import cv2
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from homebody.core.errors import InputError
from homebody.detectors.objects import COCO_IDS, Objects, corners
from homebody.networks.detr import build_detr, position_code
from homebody.networks.layers import imagenet_input
from homebody.networks.runtime import compile_network


class DetrDetector:
    def __init__(self, weights: Path) -> None:
        try:
            self._network = compile_network(build_detr(load_file(weights)))
        except (SafetensorError, KeyError) as error:
            raise InputError(weights, f"these are not the weights of DETR ResNet-50 ({error})") from error

    def detect(self, rgb: np.ndarray, size: tuple[int, int]) -> Objects:
        outputs = self._network([normalised_picture(rgb, size), position_code(size[1], size[0])])
        return read_detr_outputs(outputs[0][0], outputs[1][0], rgb)


def normalised_picture(rgb: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    method = cv2.INTER_AREA if size[0] < rgb.shape[1] else cv2.INTER_CUBIC
    return imagenet_input(cv2.resize(rgb, size, interpolation=method)[None])


def read_detr_outputs(logits: np.ndarray, boxes: np.ndarray, rgb: np.ndarray) -> Objects:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    scores = odds[:, COCO_IDS] / odds.sum(axis=1, keepdims=True)
    return Objects.from_scores(corners(boxes).clip(0, 1) * np.tile(rgb.shape[1::-1], 2), scores)
