"""The bullseye score on MPEG-7 shapes, whole and with a third of each query hidden. No re-ranking.

The set has no training split. The fragments' lengths and weights were chosen on one query in twenty.
"""

import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from homebody.pose import ShapeIndex

NEAREST, CLASS_SIZE = 40, 20
HIDDEN_SHARE = 1 / 3  # of the area, behind a straight edge that comes from a random side
QUICK_STEP = 10


def run(data: Path, quick: bool) -> dict[str, float]:
    labels = pd.read_csv(data / "mpeg7-shape-b/labels.csv")
    with zipfile.ZipFile(data / "mpeg7-shape-b/shapes.zip") as archive:
        masks = [cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), 0) > 0 for name in labels.file]
    classes, queries = labels.label.to_numpy(), range(0, len(masks), QUICK_STEP if quick else 1)
    covers = {query: _cover(masks[query], np.random.default_rng(query)) for query in queries}

    def bullseye(search: Callable[[int], np.ndarray]) -> float:
        return float(
            np.mean([np.sum(classes[search(query)] == classes[query]) for query in queries]) / CLASS_SIZE
        )

    def partial(index: ShapeIndex) -> float:
        return bullseye(lambda query: index.search(masks[query] & ~covers[query], NEAREST, covers[query]))

    ours, papers = ShapeIndex(masks), ShapeIndex(masks, method="embedding")
    start_s = time.process_time()
    whole = bullseye(lambda query: ours.search(masks[query], NEAREST))
    search_ms = 1000 * (time.process_time() - start_s) / len(queries)
    moments = np.array([_hu_moments(mask) for mask in masks])

    def by_moments(mask: np.ndarray) -> np.ndarray:
        return np.argsort(np.abs(moments - _hu_moments(mask)).sum(axis=1))[:NEAREST]

    return {
        "bullseye": whole,
        "bullseye_hidden": partial(ours),
        "paper_recipe_bullseye": bullseye(lambda query: papers.search(masks[query], NEAREST)),
        "paper_recipe_bullseye_hidden": partial(papers),
        "hu_moments_bullseye": bullseye(lambda query: by_moments(masks[query])),
        "hu_moments_bullseye_hidden": bullseye(lambda query: by_moments(masks[query] & ~covers[query])),
        "chance_bullseye": NEAREST / len(masks),
        "search_cpu_ms": search_ms,
    }


def _cover(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    along = np.add.outer(np.sin(angle) * np.arange(mask.shape[0]), np.cos(angle) * np.arange(mask.shape[1]))
    return along > np.quantile(along[mask], 1 - HIDDEN_SHARE)


def _hu_moments(mask: np.ndarray) -> np.ndarray:
    """The first four, each brought to the same power of length."""
    return cv2.HuMoments(cv2.moments(mask.view(np.uint8)))[:4, 0] ** (1, 1 / 2, 1 / 3, 1 / 3)
