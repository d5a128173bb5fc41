"""The cues that the poster names as missing: perspective lines, vanishing points and the horizon."""

import numpy as np

from homebody.core.camera import Intrinsics
from homebody.room.stages.vanishing import find_views

CELLS, DIRECTIONS = 3, 8
FOCALS = np.geomspace(0.7, 2.2, 7)  # half diagonals: views of 110° to 49°
STRIPS = 3
SQUARE_DEG = np.array([0.0, 6.0, 14.0, 27.0, 45.0])  # how far a view is from facing a wall squarely


def line_features(edges: np.ndarray) -> np.ndarray:
    """How much edge runs in each direction in each cell."""
    across, down = (edges[:, 2:] - edges[:, :2]).T
    x, y = (edges[:, :2] + edges[:, 2:]).T / 2
    turns = np.arctan2(down, across)[:, None] - np.arange(DIRECTIONS) * np.pi / DIRECTIONS
    directions = np.cos(turns) ** 40 * np.hypot(across, down)[:, None]
    return np.sqrt(np.einsum("nr,nc,nd->rcd", _shares(y, CELLS), _shares(x, CELLS), directions)).ravel()


def vanishing_features(edges: np.ndarray, width: int, height: int) -> np.ndarray:
    """Of the room's axes that best explain the edges. All are alike in a picture and its mirror image."""
    views = find_views(edges, Intrinsics.from_field_of_view(width, height), FOCALS)
    best = np.argmax(views.support)
    axes, focal = views.axes[best], views.focal[best]
    depthwise, sideways = np.argsort(-np.abs(axes[:2, 2]))
    lengths = np.hypot(*(edges[:, 2:] - edges[:, :2]).T)
    along = views.memberships[best, [depthwise, sideways, 2]] * lengths / max(lengths.sum(), 1)
    x = (edges[:, 0] + edges[:, 2]) / 2
    # With the depthwise vanishing point on the right, so that a mirror image gives the same.
    strips = along @ _shares(x if axes[depthwise, 0] * axes[depthwise, 2] > 0 else 1 - x, STRIPS)
    yaw_deg = np.degrees(np.arctan2(abs(axes[sideways, 2]), abs(axes[depthwise, 2])))
    sureness = np.tanh(max(views.support[best], 0) / 100)
    squareness = [np.interp(yaw_deg, SQUARE_DEG, knot) for knot in np.eye(len(SQUARE_DEG))]
    horizon = np.tanh(focal * np.tan(views.pitch[best]))
    sided = np.sqrt(strips[0, 0] * strips[0, -1])  # lines recede on both sides, as in a box
    return np.hstack(
        [np.sqrt(strips).ravel(), np.sqrt(sided), sureness * np.hstack([1, horizon, squareness])]
    )


def _shares(places: np.ndarray, count: int) -> np.ndarray:
    """Each place's share in each of `count` overlapping bands."""
    return (
        1 - np.abs(places.clip(0.5 / count, 1 - 0.5 / count)[:, None] * count - 0.5 - np.arange(count))
    ).clip(0)
