"""Choosing the neural detector: the default from the hub, the same from a folder, or the user's ONNX file."""

from functools import lru_cache
from pathlib import Path

from homebody.core.errors import InputError
from homebody.detectors.objects import Detector
from homebody.networks.hub import HubFile

DEFAULT_WEIGHTS = HubFile(
    "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "model.safetensors"
)


def detector_file(choice: Path) -> Path:
    """The file that holds the network, given that file or its folder."""
    if choice.is_file():
        return choice
    if not choice.is_dir():
        raise InputError(choice, "no such detector file or folder")
    files = sorted(choice.glob(DEFAULT_WEIGHTS.name)) or sorted(choice.glob("*.onnx"))
    if len(files) != 1:
        raise InputError(choice, f"a detector's folder must hold {DEFAULT_WEIGHTS.name} or one .onnx file")
    return files[0]


def load_detector(choice: Path | None) -> Detector:
    return _load(DEFAULT_WEIGHTS.fetch() if choice is None else detector_file(choice))


@lru_cache(maxsize=1)
def _load(path: Path) -> Detector:
    if path.suffix.lower() == ".onnx":
        from homebody.detectors.onnx import OnnxDetector

        return OnnxDetector(path)
    from homebody.detectors.detr import DetrDetector

    return DetrDetector(path)
