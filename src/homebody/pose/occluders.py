"""Occluders as outlines for the room file, from stored observations: section 3.4 of Howe's paper."""

from collections.abc import Iterable

import cv2
import numpy as np
import pandas as pd

from homebody.core.joints import JOINT_COLUMNS, has_joints, stick_figure
from homebody.core.observations import BOX_COLUMNS, Observations

MAP_ROWS = 120
STEP = 0.02  # picture units by which a box moves before it is a new view, so that a still person counts once
MOST_VIEWS = 3000  # of one recording
LEAST_VIEWS, HIDDEN_SHARE = 4, 0.7  # of the views in which a body covers a pixel, those that do not show it
LEAST_AREA = 0.004  # of the picture
LIMB_WIDTH = 2.5  # radii of the head; it closes the gap between the legs
OUTLINE_TOLERANCE = 1.5  # map pixels
_NOTCH = np.ones((1, 13), np.uint8)  # between the places where legs happened to be

type Polygon = list[tuple[float, float]]


def learn_occlusions(recordings: Iterable[Observations]) -> list[Polygon]:
    """Where people's recovered bodies passed and did not show, largest first, in picture units.

    The recordings are of one camera that has not moved. Only the part of a thing that hid somebody is found,
    and nothing where there are no joints.
    """
    counts = None
    for recording in recordings:
        if counts is None:
            columns = round(MAP_ROWS * recording.scene.width / recording.scene.height)
            counts = np.zeros((2, MAP_ROWS, columns), np.int32)
        if has_joints(recording.people):
            _count(_views(recording.people), *counts)
    if counts is None:
        return []
    shown, hidden = counts
    mostly_hidden = hidden >= HIDDEN_SHARE * (hidden + shown)
    found = mostly_hidden & (hidden >= LEAST_VIEWS)
    return _outlines(
        mostly_hidden & cv2.morphologyEx(found.view(np.uint8), cv2.MORPH_CLOSE, _NOTCH).view(bool)
    )


def _views(people: pd.DataFrame) -> pd.DataFrame:
    """The rows that show one whole person, once for each place at which they were."""
    usable = people.loc[(people["seen"] == 1) & people[JOINT_COLUMNS[0]].notna(), BOX_COLUMNS]
    places = (usable // STEP).drop_duplicates().index
    return people.loc[places[:: len(places) // MOST_VIEWS + 1]]


def _count(views: pd.DataFrame, shown: np.ndarray, hidden: np.ndarray) -> None:
    size = shown.shape[::-1]
    boxes = np.rint(views[BOX_COLUMNS].to_numpy().clip(0, 1) * np.tile(size, 2)).astype(int)
    for (x0, y0, x1, y1), joints in zip(boxes, views[JOINT_COLUMNS].to_numpy(), strict=True):
        sticks, _, _, radius = stick_figure(joints, size)
        body = np.zeros(shown.shape, np.uint8)
        cv2.polylines(body, list(np.rint(sticks).astype(np.int32)), False, 1, int(LIMB_WIDTH * radius) + 1)
        shown[y0:y1, x0:x1] += body[y0:y1, x0:x1]
        if sticks[..., 1].max() > y1 + LIMB_WIDTH * radius:  # less is within the error of a whole body
            hidden[y1:] += body[y1:]


def _outlines(mask: np.ndarray) -> list[Polygon]:
    found, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = (each for each in found if cv2.contourArea(each) >= LEAST_AREA * mask.size)
    corners = (
        cv2.approxPolyDP(each, OUTLINE_TOLERANCE, closed=True)[:, 0]
        for each in sorted(large, key=cv2.contourArea, reverse=True)
    )
    return [
        [(x, y) for x, y in ((each + 0.5) / mask.shape[::-1]).round(3).tolist()]
        for each in corners
        if len(each) >= 3
    ]
