"""From a table of observations to the people who were really in the room."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from homebody.core.detection import box_areas
from homebody.core.observations import BOX_COLUMNS
from homebody.facts.coverage import NOTABLE_S, Coverage, Timeline
from homebody.facts.person import PersonFacts, Setting
from homebody.facts.places import of_class

MISSED_IN_PLACE_S = 10.0  # somebody found again on the same spot within this time never left
SAME_SPOT = 0.25  # of the box's size
IGNORED_SHARE = 0.8  # of a track's life
IGNORED_MARGIN = 0.03  # picture heights
WALKED_IN_S = 1.5  # a picture never gets out of its frame for this long


def find_people(people: pd.DataFrame, coverage: Coverage, setting: Setting) -> Iterator[PersonFacts]:
    """`people` is ordered by person and instant, so each person's rows are a slice, which costs no memory."""
    numbers, firsts = np.unique(people["person"].to_numpy(), return_index=True)
    for number, first, stop in zip(numbers, firsts, np.append(firsts, len(people))[1:], strict=True):
        rows = people.iloc[first:stop]
        rows = _where(rows, coverage.sighted[rows["instant"].to_numpy()])
        if len(rows) and of_class(setting.places, "ignore"):
            rows = _where(rows, ~_ignored(rows, _timeline(rows, coverage), setting))
        if len(rows):
            yield PersonFacts(int(number), rows.reset_index(drop=True), _timeline(rows, coverage), setting)


def _where(rows: pd.DataFrame, kept: np.ndarray) -> pd.DataFrame:
    return rows if kept.all() else rows[kept]


def _timeline(rows: pd.DataFrame, coverage: Coverage) -> Timeline:
    boxes = rows[BOX_COLUMNS].to_numpy(np.float32)
    in_place = abs(np.diff(boxes, axis=0)).max(axis=1) ** 2 < SAME_SPOT**2 * box_areas(boxes[1:])
    at_border = (boxes[1:, 0] < 0.01) | (boxes[1:, 2] > 0.99)  # where people leave and come back
    bridged_s = np.where(in_place & ~at_border, MISSED_IN_PLACE_S, NOTABLE_S)
    return coverage.timeline(rows["instant"].to_numpy(), bridged_s)


def _ignored(rows: pd.DataFrame, timeline: Timeline, setting: Setting) -> np.ndarray:
    """The stretches that live inside an ignored zone. Somebody in front sticks out, or walked there."""
    outlines = [place.polygon for place in of_class(setting.places, "ignore")]

    def inside(part: str) -> np.ndarray:
        points = rows[[f"{part}_x", f"{part}_y"]].to_numpy()
        return (
            np.max([setting.depth_inside(points, outline) for outline in outlines], axis=0) > -IGNORED_MARGIN
        )

    def seconds(chosen: np.ndarray | bool) -> np.ndarray:
        return np.add.reduceat((timeline.ends_s - timeline.times_s) * chosen, timeline.firsts)

    hips = inside("hips")
    framed = seconds(hips & inside("head") & inside("feet")) >= IGNORED_SHARE * seconds(True)
    return timeline.spread(framed & (seconds(~hips) < WALKED_IN_S))
