"""Training a detector of whatever a user marked, and running it on pictures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from homebody.core.errors import InputError
from homebody.detectors.stationary.detector import StationaryDetector
from homebody.detectors.stationary.training import RECIPE, train_hierarchy
from homebody.detectors.stationary.validation import Curve
from homebody.formats.marked_images import read_marked_images
from homebody.formats.marks import MarkedImage
from homebody.pipeline.detector_examples import Material, gather
from homebody.pipeline.outcome import Listener
from homebody.study.files import replacing


@dataclass(frozen=True, slots=True)
class Trained:
    detector: StationaryDetector
    curve: Curve  # on the pictures kept out, with probabilities for scores
    material: Material


def train_detector(
    data: Sequence[str | PathLike[str]],
    out: str | PathLike[str],
    label: str | None = None,
    listener: Listener | None = None,
) -> Trained:
    """`out` may replace an earlier detector, but no other file."""
    out = Path(out)
    _check_replaceable(out)
    images = _each_once([image for path in data for image in read_marked_images(Path(path))])
    with replacing(out) as partial:
        partial.touch()  # fails now if the folder cannot be written, and not after the work
        trained = learn(images, label, listener)
        trained.detector.save(partial)
    return trained


def learn(
    images: Sequence[MarkedImage], label: str | None = None, listener: Listener | None = None
) -> Trained:
    rng, listener = np.random.default_rng(0), listener or Listener()
    material = gather(images, label, rng, listener)
    hierarchy = train_hierarchy(material.training, RECIPE, rng, listener)
    listener.began("Checking it on the pictures kept out")
    curve = Curve.of(hierarchy.search, material.validation.marked, material.validation.searched)
    detector = StationaryDetector(hierarchy, material.aspect, curve.calibration())
    hits = np.where(np.isfinite(curve.hits), detector.probabilities(curve.hits), -np.inf)
    curve = replace(curve, hits=hits, false_alarms=detector.probabilities(curve.false_alarms))
    return Trained(detector, curve, material)


def _each_once(images: list[MarkedImage]) -> list[MarkedImage]:
    """A picture may come both from a COCO file and, as if empty, from the folder that holds it."""
    by_path: dict[Path, MarkedImage] = {}
    for image in images:
        earlier = by_path.get(path := image.path.resolve(), image)
        fuller = earlier if earlier.marks else image
        by_path[path] = replace(fuller, marks=tuple(dict.fromkeys(earlier.marks + image.marks)))
    return list(by_path.values())


def _check_replaceable(out: Path) -> None:
    if out.exists() and (out.is_dir() or out.stat().st_size):
        try:
            StationaryDetector.load(out)
        except InputError:
            raise InputError(out, "is already there and is not a detector; choose another --out") from None
