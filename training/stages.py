"""Fit `homebody/models/stages.npz`: python -m training.stages DATA_DIR"""

import sys
import zipfile
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

import homebody
from homebody.room.stages.classifier import MODEL, MODELS, StageClassifier
from homebody.room.stages.features import Features, describe


def read_pictures(data: Path) -> tuple[pd.DataFrame, list[np.ndarray]]:
    labels = pd.read_csv(data / "stages/labels.csv")
    with zipfile.ZipFile(data / "stages/images.zip") as archive:
        files = [np.frombuffer(archive.read(name), np.uint8) for name in labels["image"]]
    return labels, [cv2.imdecode(file, cv2.IMREAD_COLOR_RGB) for file in files]


def only(described: Sequence[Features], cues: Sequence[str]) -> list[Features]:
    return [{cue: features[cue] for cue in cues} for features in described]


def main(data: Path) -> None:
    labels, pictures = read_pictures(data)
    described, arrays = [describe(picture, MODELS["dino"]) for picture in pictures], {}
    for name, cues in MODELS.items():
        arrays |= StageClassifier.fit(only(described, cues), list(labels["stage"])).arrays(name)
    np.savez_compressed(Path(homebody.__file__).parent / "models" / MODEL, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
