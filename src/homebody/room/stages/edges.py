"""The straight edges of a picture."""

import cv2
import numpy as np

MOST_EDGES = 200
LONGEST_SIDE = 640  # pixels
SHORTEST_EDGE = 0.025  # of the picture's diagonal
BORDER = 0.02  # picture units: black bars are not the room's


def straight_edges(grey: np.ndarray) -> np.ndarray:
    """The ends (n, 4) of the longest, in picture units. `grey` may be dark, and of any type."""
    shrink = min(LONGEST_SIDE / max(grey.shape), 1)
    size = np.maximum(np.rint(np.multiply(grey.shape[::-1], shrink)), 1).astype(int)
    lifted = np.sqrt(cv2.resize(grey.astype(np.float32), size.tolist(), interpolation=cv2.INTER_AREA))
    found = cv2.createLineSegmentDetector().detect((lifted * 255 / max(lifted.max(), 1)).astype(np.uint8))[0]
    pixels = np.empty((0, 2, 2)) if found is None else found.reshape(-1, 2, 2) + 0.5
    lengths = np.linalg.norm(pixels[:, 1] - pixels[:, 0], axis=1) / np.hypot(*size)
    ends = pixels / size
    along_border = ((ends < BORDER).all(axis=1) | (ends > 1 - BORDER).all(axis=1)).any(axis=1)
    kept = (lengths > SHORTEST_EDGE) & ~along_border
    return ends[kept][np.argsort(-lengths[kept])[:MOST_EDGES]].reshape(-1, 4)


def mirrored_edges(edges: np.ndarray) -> np.ndarray:
    return edges * (-1, 1, -1, 1) + (1, 0, 1, 0)
