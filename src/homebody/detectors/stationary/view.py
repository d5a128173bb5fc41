"""Poses, and how one level of a detector looks at them."""

from dataclasses import dataclass
from math import cos, log2, sin
from typing import Self

import cv2
import numpy as np

from homebody.detectors.stationary.channels import CELL_PX, integrate

# A pose is a row: the head's centre and width in pixels, a turn in radians (from x towards y), and the
# body's offset from the head, in head widths along the turned axes.
X, Y, SIZE, TURN, BODY_X, BODY_Y = range(6)
BODY = slice(BODY_X, BODY_Y + 1)
BODY_WINDOW_REACH = 0.75  # head widths, around the line from head to body
CACHE_BYTES, FEWEST_AT_ONCE = 500_000, 16


def make_poses(
    x: np.ndarray,
    y: np.ndarray,
    size: np.ndarray | float,
    turn: np.ndarray | float = 0.0,
    body_x: np.ndarray | float = 0.0,
    body_y: np.ndarray | float = 0.0,
) -> np.ndarray:
    poses = np.empty((len(x), BODY_Y + 1))
    for column, values in enumerate((x, y, size, turn, body_x, body_y)):
        poses[:, column] = values
    return poses


def nudged(poses: np.ndarray, nudges: np.ndarray) -> np.ndarray:
    """Each pose with each nudge in turn: a shift right and down in head widths, a growth and a turn."""
    moved = np.repeat(poses[:, None], len(nudges), axis=1)
    moved[..., :SIZE] += nudges[:, :SIZE] * moved[..., [SIZE]]
    moved[..., SIZE] *= nudges[:, SIZE]
    moved[..., TURN] += nudges[:, TURN]
    return moved.reshape(-1, poses.shape[1])


@dataclass(frozen=True, slots=True)
class Samples:
    """Poses on integral images. A spot is a row: which image, the head's x and y, the body's offset."""

    sums: np.ndarray
    spots: np.ndarray  # (n, 5) int32, in cells

    def __len__(self) -> int:
        return len(self.spots)

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.sums, self.spots[rows])

    @property
    def flat(self) -> tuple[np.ndarray, tuple[int, int], np.ndarray]:
        """The sums in one row; the steps right and down in it; each head's place in it, and body's offset."""
        _, rows, columns, words = self.sums.shape
        places = self.spots[:, 2:].astype(np.int64)
        places[:, 0] = self.spots[:, :3] @ np.array([rows * columns * words, words, columns * words])
        return self.sums.reshape(-1), (words, columns * words), places

    @property
    def block(self) -> int:
        """How many samples to work on at once, so that their sums stay in the processor's cache."""
        return max(CACHE_BYTES * len(self) // max(self.sums.nbytes, 1), FEWEST_AT_ONCE)


class Pyramid:
    """A picture and its halvings, made as they are needed, so that shrinking does not alias."""

    def __init__(self, picture: np.ndarray) -> None:
        self.shape = picture.shape
        self._octaves = [picture]

    def resampled(self, matrix: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        """`matrix` takes the centres of the new pixels to those of the picture's."""
        octave = max(0, round(log2(np.hypot(*matrix[:, 0]))))
        while len(self._octaves) <= octave:
            self._octaves.append(cv2.pyrDown(self._octaves[-1]))
        return _warped(self._octaves[octave], matrix / 2**octave, size, cv2.INTER_LINEAR)


@dataclass(frozen=True, slots=True)
class View:
    """Pictures are scaled until the head is `head_px` wide, so a feature means the same at every size."""

    head_px: int = 32
    reach: float = 0.75  # of windows registered to the head, in head widths from its centre
    body_reach: float = 0.0  # the body's largest offset along either axis; 0 for a level of the head alone
    signed: bool = False  # whether an edge's polarity matters, as it does in depth
    extra_channels: int = 0

    def cells(self, head_widths: float) -> int:
        return round(head_widths * self.head_px / CELL_PX)

    @property
    def radius_cells(self) -> int:
        """Half a patch: every window, and two cells more, in which edges cannot be measured."""
        body = self.cells(self.body_reach) + self.cells(BODY_WINDOW_REACH) if self.body_reach else 0
        return max(self.cells(self.reach), body) + 2

    def cut(self, picture: np.ndarray | Pyramid, poses: np.ndarray) -> np.ndarray:
        """A square patch for each of one or more poses. A plain array gives its nearest pixels, unmixed."""
        side = 2 * self.radius_cells * CELL_PX
        middle = (side - 1) / 2
        patches = []
        for x, y, size, turn in poses[:, :BODY_X].tolist():
            along, across = size / self.head_px * cos(turn), size / self.head_px * sin(turn)
            left, top = x - 0.5 - middle * (along - across), y - 0.5 - middle * (along + across)
            matrix = np.array([[along, -across, left], [across, along, top]])
            patches.append(
                picture.resampled(matrix, (side, side))
                if isinstance(picture, Pyramid)
                else _warped(picture, matrix, (side, side), cv2.INTER_NEAREST)
            )
        return np.stack(patches)

    def samples(
        self, patches: np.ndarray, extra: np.ndarray | None = None, bodies: np.ndarray | None = None
    ) -> Samples:
        """From uint8 patches (n, side, side), and further planes (n, side, side, extra_channels).

        `bodies` gives each patch one offset (n, 2) or several (n, m, 2), and there is a sample for each.
        """
        count = len(patches)
        bodies = np.zeros((count, 1, 2)) if bodies is None else bodies.reshape(count, -1, 2)
        limit = self.cells(self.body_reach)
        spots = np.full((*bodies.shape[:2], 5), self.radius_cells, np.int32)
        spots[..., 0] = np.arange(count)[:, None]
        spots[..., 3:] = np.rint(np.nan_to_num(bodies) * self.head_px / CELL_PX).clip(-limit, limit)
        return Samples(integrate(patches, extra, self.signed), spots.reshape(-1, 5))


def _warped(picture: np.ndarray, matrix: np.ndarray, size: tuple[int, int], method: int) -> np.ndarray:
    flags = method | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
