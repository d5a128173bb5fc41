"""The appearance model: where the people in a crop are, their postures, and what supports them.

One pass of SigLIP's image tower feeds two small heads, which `models/appearance.md` describes. Boxes are in
normalized frame coordinates.
"""

import hashlib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from homebody.core.errors import HomebodyError, InputError
from homebody.detectors.crops import compute_crop_region, compute_patch_coverage, extract_crop, resize_crop
from homebody.detectors.objects import KINDS, Objects
from homebody.networks.localizer import Localizer
from homebody.networks.siglip import GRID_SIDE, IMAGE_SIDE, WEIGHTS, WEIGHTS_SHA256, ImageEncoder

CONTEXT_RATIO = 1.4  # The side of a crop, relative to the longer side of its box.
MIN_CROP_FRACTION = 0.3  # Of the frame's shorter side, so that a head or a leg is seen with its surroundings.
CLASSIFIER_FILE, LOCALIZER_FILE = "appearance_classifier.npz", "appearance_localizer.npz"
MISSING_MODEL_EFFECT = (
    "Without the appearance model, postures are less accurate and a person on the floor may be missed"
)
DOWNLOAD_ADVICE = "save {address} in a directory and give that as --appearance-model or appearance_model"


@dataclass(frozen=True, eq=False)
class EncodedCrop:
    region: np.ndarray
    tokens: np.ndarray
    people: Objects  # Each score estimates the IoU of its box with a person's.


class AppearanceModel:
    """Threads may share an instance."""

    def __init__(self, weights_path: Path, classifier_path: Path | None = None) -> None:
        models_directory = files("homebody") / "models"
        with (models_directory / LOCALIZER_FILE).open("rb") as file:
            self._localizer = Localizer(np.load(file))
        with (classifier_path or models_directory / CLASSIFIER_FILE).open("rb") as file:
            self._classifier = dict(np.load(file))
        try:
            self._encoder = ImageEncoder(weights_path)
        except (KeyError, RuntimeError, ValueError) as error:
            raise InputError(weights_path, f"not the weights of {WEIGHTS.repository}") from error

    def encode_around_box(self, rgb: np.ndarray, box: np.ndarray) -> EncodedCrop:
        height, width = rgb.shape[:2]
        scale = np.array([width, height, width, height])
        region = compute_crop_region(box * scale, (width, height), CONTEXT_RATIO, MIN_CROP_FRACTION)
        return self.encode_region(rgb, region / scale)

    def encode_region(self, rgb: np.ndarray, region: np.ndarray) -> EncodedCrop:
        """Run the image tower on `region` of `rgb`. This is the expensive call."""
        crop = extract_crop(rgb, np.rint(region * np.tile(rgb.shape[1::-1], 2)).astype(int))
        tokens, features = self._encoder.encode_image(resize_crop(crop, (IMAGE_SIDE, IMAGE_SIDE)))
        boxes, scores = self._localizer.predict_boxes(features)
        boxes = boxes * np.tile(region[2:] - region[:2], 2) + np.tile(region[:2], 2)
        scores = np.outer(scores, np.array(KINDS) == "person")
        return EncodedCrop(region, tokens, Objects.from_scores(boxes, scores))

    def classify_body(self, crop: EncodedCrop, box: np.ndarray) -> np.ndarray:
        """Return the probabilities of `APPEARANCE_CLASSES` for `box`, which should lie within `crop`."""
        return softmax(
            self._classifier["body_weights"] @ self._embed_box(crop, box) + self._classifier["body_biases"]
        )

    def classify_resting_place(self, crop: EncodedCrop, box: np.ndarray) -> float:
        """Return the probability that `box` shows a bed or a sofa, and not a floor, a rug or a mat."""
        return float(expit(self._classifier["resting_place_weights"] @ self._embed_box(crop, box)))

    def _embed_box(self, crop: EncodedCrop, box: np.ndarray) -> np.ndarray:
        """Return the embedding of `box` alone, so that a bystander in `crop` does not count."""
        region = crop.region
        crop_box = (box - np.tile(region[:2], 2)) / np.tile(region[2:] - region[:2], 2)
        coverage = compute_patch_coverage(crop_box[None], GRID_SIDE)
        return self._encoder.pool_tokens(crop.tokens, coverage).ravel()


def find_model_files(path: Path) -> list[Path]:
    """Return the weights at `path`, a file or its directory, and the directory's classifier if it has one."""
    if path.is_file():
        return [path]
    if not (path / WEIGHTS.name).is_file():
        raise InputError(path, f"expected the file {WEIGHTS.name} of {WEIGHTS.repository}, or its directory")
    return [file for file in (path / WEIGHTS.name, path / CLASSIFIER_FILE) if file.is_file()]


@cache
def hash_custom_files(path: Path) -> list[str]:
    """Return the SHA-256 of each model file at `path`, except a copy of the hub's weights."""
    digests = []
    for file_path in find_model_files(path):
        with file_path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return [digest for digest in digests if digest != WEIGHTS_SHA256]


@lru_cache(maxsize=1)
def load_appearance_model(path: Path | None) -> AppearanceModel:
    """Return the model at `path`, or by default the hub's, which is downloaded on first use."""
    return AppearanceModel(*(find_model_files(path) if path else [WEIGHTS.fetch(DOWNLOAD_ADVICE)]))


def load_available_model(path: Path | None) -> tuple[AppearanceModel | None, str]:
    """Return the model and an empty string, or None and a warning if the default cannot be downloaded."""
    try:
        return load_appearance_model(path), ""
    except InputError:
        raise
    except HomebodyError as error:
        return None, f"{MISSING_MODEL_EFFECT}: {error}"
