"""Finding the shapes that are most like a whole or partly hidden one."""

from collections.abc import Iterable
from typing import Literal

import cv2
import numpy as np

from homebody.pose.chains import ChainedShapes
from homebody.pose.embedding import EmbeddedShapes
from homebody.pose.fragments import Curve, outlines, visible_stretches

CORNERS = 200  # of the polygon that stands for an outline, whose pixels' staircase would add to its length
VISIBILITIES = (0.45, 0.55, 0.67, 0.8, 0.9)  # tried in turn where it is not known
LEAST_PIECE = 0.1  # of the largest one's perimeter
_METHODS: dict[str, type[ChainedShapes | EmbeddedShapes]] = {
    "chains": ChainedShapes,
    "embedding": EmbeddedShapes,
}


class ShapeIndex:
    """After Howe, "Boundary Fragment Matching and Articulated Pose Under Occlusion".

    `masks` are 2D arrays of any sizes, nonzero on the shape; the largest piece of each counts, without its
    holes. Size and place never matter. Rotation and mirroring matter only if `oriented`, as is right for
    people seen by an upright camera. `method="embedding"` is the paper's own: faster, less accurate, and not
    the same for a mirror image.
    """

    def __init__(
        self,
        masks: Iterable[np.typing.ArrayLike],
        oriented: bool = False,
        method: Literal["chains", "embedding"] = "chains",
    ) -> None:
        if method not in _METHODS:
            raise ValueError(f"method should be 'chains' or 'embedding', not {method!r}")
        whole = [_pieces(_binary(mask, f"mask {n}"), f"mask {n}")[0] for n, mask in enumerate(masks)]
        if not whole:
            raise ValueError("there are no masks to index")
        self._shapes = _METHODS[method]([_polygon(each, each.length) for each in whole], oriented)

    def search(
        self,
        mask: np.typing.ArrayLike,
        k: int = 40,
        hidden: np.typing.ArrayLike | None = None,
        visibility: float | None = None,
    ) -> np.ndarray:
        """The indices of the `k` nearest shapes, best first. The other arguments are those of `distances`."""
        if k < 0:
            raise ValueError(f"k should not be negative, but is {k}")
        return np.argsort(self.distances(mask, hidden, visibility), kind="stable")[:k]

    def distances(
        self,
        mask: np.typing.ArrayLike,
        hidden: np.typing.ArrayLike | None = None,
        visibility: float | None = None,
    ) -> np.ndarray:
        """From `mask` to each shape. Each distance depends on that pair alone.

        `hidden` marks the pixels that are undefined: what `mask` holds there is ignored, and so is the cut.
        `visibility` is the paper's alpha, the share of the whole outline that is then left, if that is known.
        """
        if visibility is not None and not 0 < visibility <= 1:
            raise ValueError(f"visibility should be above 0 and at most 1, not {visibility}")
        shape = _binary(mask, "the mask")
        covered = np.zeros_like(shape) if hidden is None else _binary(hidden, "hidden")
        if covered.shape != shape.shape:
            raise ValueError(f"hidden is {covered.shape}, but the mask is {shape.shape}")
        pieces = _pieces(shape & ~covered, "the visible part of the mask")
        rim = cv2.dilate(covered.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
        curves = [curve for piece in pieces for curve in visible_stretches(piece, rim) if not curve.closed]
        if visible_stretches(pieces[0], rim) == pieces[:1]:
            whole = _polygon(pieces[0], pieces[0].length)
            return self._shapes.distances([whole], whole.length)
        if not curves:
            raise ValueError("none of the mask's outline is visible")
        curves = [_polygon(curve, pieces[0].length) for curve in curves]
        visible = sum(curve.length for curve in curves)
        starts, ends = (np.array([curve.points[end] for curve in curves]) for end in (0, -1))
        most = visible / (
            visible + np.abs(ends[:, None] - starts).min(axis=1).sum()
        )  # if the gaps are straight
        shares = [visibility] if visibility else [most, *(share for share in VISIBILITIES if share < most)]
        return np.min([self._shapes.distances(curves, visible / share) for share in shares], axis=0)


def _binary(mask: np.typing.ArrayLike, name: str) -> np.ndarray:
    binary = np.asarray(mask) != 0
    if binary.ndim != 2 or not binary.size:
        raise ValueError(f"{name} should be a 2D array, but its shape is {binary.shape}")
    return binary


def _pieces(mask: np.ndarray, name: str) -> list[Curve]:
    pieces = outlines(mask)
    if not pieces:
        raise ValueError(f"{name} holds no shape")
    return [piece for piece in pieces if piece.length >= LEAST_PIECE * pieces[0].length]


def _polygon(curve: Curve, perimeter: float) -> Curve:
    corners = max(round(CORNERS * curve.length / perimeter), 2)
    return Curve(curve.at(np.linspace(0, curve.length, corners + 1)), curve.closed)
