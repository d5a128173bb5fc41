"""All that the classifier knows of a picture. It sees it grey and square, so no source gives itself away."""

from collections.abc import Callable, Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from homebody.room.stages.edges import mirrored_edges, straight_edges
from homebody.room.stages.perspective import line_features, vanishing_features
from homebody.room.stages.weibull import weibull_features

SIDE = 224  # pixels
DINO_CELLS = 4  # a side
COMMON_SHARE = 0.5  # of the mean token, which is taken out: it tells the subject more than the layout

type Features = dict[str, np.ndarray]  # for each cue, a row for the picture and one for its mirror image


def describe(rgb: np.ndarray, cues: Iterable[str]) -> Features:
    """`cues` are among weibull, lines, vanishing and dino."""
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    both, edges = np.stack([grey, grey[:, ::-1]]), straight_edges(grey)
    makers: dict[str, Callable[[], ArrayLike]] = {
        "weibull": lambda: [weibull_features(each) for each in both],
        "lines": lambda: [line_features(edges), line_features(mirrored_edges(edges))],
        "vanishing": lambda: [vanishing_features(edges, SIDE, SIDE)] * 2,
        "dino": lambda: _layout(both),
    }
    return {cue: np.array(makers[cue](), np.float32) for cue in cues}


def _layout(greys: np.ndarray) -> np.ndarray:
    """DINOv2's patch tokens, averaged on a grid."""
    from homebody.networks.dino import embed

    tokens = embed(np.repeat(greys[..., None], 3, axis=-1)).patches
    count, side, _, width = tokens.shape
    cells = tokens.reshape(count, DINO_CELLS, side // DINO_CELLS, DINO_CELLS, -1, width).mean(axis=(2, 4))
    return (cells - COMMON_SHARE * cells.mean(axis=(1, 2), keepdims=True)).reshape(count, -1)
