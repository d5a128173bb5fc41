"""Everything that is drawn is a stretched ball, box or tube, held as one row of numbers."""

from typing import NamedTuple

import numpy as np

BALL, BOX, TUBE = 0, 1, 2  # each spans -1 to 1 along its own axes; a tube runs along z

KIND, TAPER, REFLECTANCE, PATTERN, LABEL = 0, 1, 2, 3, 4
COLOUR, CENTRE, AXES = 5, 8, 11  # the first of 3, 3 and 9 columns
SOLID_SIZE = 20

type Colour = tuple[float, float, float]


class Surface(NamedTuple):
    colour: Colour  # RGB from 0 to 1
    reflectance: float = 0.6  # in the infrared of a depth sensor
    pattern: float = 0.05  # the contrast of its mottling


def solid(
    kind: int, centre: np.ndarray, axes: np.ndarray, surface: Surface, taper: float = 0.0
) -> np.ndarray:
    """Rows (..., SOLID_SIZE) from centres (..., 3) and half-axes (..., 3, 3), which are columns.

    A tube's radius is 1 + `taper` × z.
    """
    rows = np.empty((*centre.shape[:-1], SOLID_SIZE))
    rows[..., :CENTRE] = (kind, taper, surface.reflectance, surface.pattern, 0, *surface.colour)
    rows[..., CENTRE:AXES] = centre
    rows[..., AXES:] = axes.reshape(*axes.shape[:-2], 9)
    return rows


def block(
    low: np.typing.ArrayLike, high: np.typing.ArrayLike, surface: Surface, kind: int = BOX
) -> np.ndarray:
    """The solid that fills the upright box between two corners."""
    first, second = np.asarray(low, float), np.asarray(high, float)
    return solid(kind, (first + second) / 2, np.diag(np.abs(second - first) / 2), surface)


def transformed(solids: np.ndarray, matrix: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """The solids with each point p moved to `matrix` p + `shift`."""
    moved = solids.copy()
    moved[..., CENTRE:AXES] = solids[..., CENTRE:AXES] @ matrix.T + shift
    axes = solids[..., AXES:].reshape(*solids.shape[:-1], 3, 3)
    moved[..., AXES:] = (matrix @ axes).reshape(*solids.shape[:-1], 9)
    return moved


def labelled(solids: np.ndarray, label: int) -> np.ndarray:
    marked = solids.copy()
    marked[..., LABEL] = label
    return marked
