"""Between the fixed view that observations are in and the frames as they were filmed.

The fixed view is the first frame's, with any distortion removed. Where the camera moved, each instant has a
homography from that view to its own, in picture units.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from homebody.core.observations import BOX_COLUMNS, DOING, Observations

VIEW_COLUMNS = [f"view_{index}" for index in range(8)]  # of `instants`: the homography by rows, less its 1
CAMERA_MOVED = "camera moved"  # why an instant is blind, if its view is not recognised

type Mapping = Callable[[np.ndarray], np.ndarray]  # of points (n, 2)


def transformed(homography: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Points (..., 2) through one homography (3, 3), or each through its own (..., 3, 3)."""
    rays = (homography[..., :2] @ xy[..., None])[..., 0] + homography[..., 2]
    return rays[..., :2] / rays[..., 2:]


def camera_moved(observations: Observations) -> bool:
    return VIEW_COLUMNS[0] in observations.instants


def homographies(instants: pd.DataFrame) -> np.ndarray:
    entries = instants[VIEW_COLUMNS].to_numpy(float)
    return np.column_stack([entries, np.ones(len(entries))]).reshape(-1, 3, 3)


def describe_move(views: np.ndarray, aspect: float) -> str:
    """The greatest shift and roll among homographies (n, 3, 3), in words."""
    middle, beside = (transformed(views, np.array([x, 0.5])) for x in (0.5, 0.51))
    across, down = ((beside - middle) * (aspect, 1)).T
    shift, roll_deg = np.abs(middle - 0.5).max(), np.abs(np.degrees(np.arctan2(down, across))).max()
    return f"a shift of {100 * shift:.0f} % of the picture and a roll of {roll_deg:.0f}°"


def to_source(observations: Observations, time_s: float, xy: np.ndarray) -> np.ndarray:
    """Where the frame at that time shows points (..., 2) of the fixed view."""
    if camera_moved(observations):
        instant = max(int(observations.instants["time_s"].searchsorted(time_s + 1e-6, "right")) - 1, 0)
        xy = transformed(homographies(observations.instants.iloc[[instant]])[0], xy)
    distortion = observations.scene.distortion
    return distortion.bend(xy) if distortion else xy


def as_filmed(observations: Observations) -> Observations:
    """With each person's box, points and joints where the frame of that instant shows them."""
    people = observations.people
    if camera_moved(observations):
        own = homographies(observations.instants)[people["instant"].to_numpy()]
        people = with_places_mapped(people, partial(transformed, own))
    if distortion := observations.scene.distortion:
        people = with_places_mapped(people, distortion.bend)
    return replace(observations, people=people)


def with_places_mapped(table: pd.DataFrame, mapping: Mapping) -> pd.DataFrame:
    """A table's box, and each pair of columns that end in `_x` and `_y`."""
    columns = dict(zip(BOX_COLUMNS, mapped_boxes(table[BOX_COLUMNS].to_numpy(float), mapping).T, strict=True))
    across = [name for name in table.columns if name.endswith("_x") and not name.startswith(DOING)]
    for pair in ([name, f"{name[:-1]}y"] for name in across):
        columns |= zip(pair, mapping(table[pair].to_numpy(float)).T, strict=True)
    return table.assign(**{name: values.astype(np.float32) for name, values in columns.items()})


def mapped_boxes(boxes: np.ndarray, mapping: Mapping) -> np.ndarray:
    """Through the middles of their sides, since a body does not reach the corners of its box."""
    x0, y0, x1, y1 = boxes.T
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    middles = ((x0, y), (x, y0), (x1, y), (x, y1))
    return np.column_stack([mapping(np.column_stack(xy))[:, side % 2] for side, xy in enumerate(middles)])
