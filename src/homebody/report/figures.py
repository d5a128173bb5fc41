"""Stick figures of a recording's most telling events."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np
import pandas as pd

from homebody.core.errors import InputError
from homebody.core.joints import JOINT_COLUMNS, has_joints, stick_figure
from homebody.core.observations import Scene
from homebody.report.activities import URGENT
from homebody.report.event_list import Event
from homebody.report.shapes import svg_path

SIDE, MARGIN = 120, 12  # SVG units
TYPICAL = (0.3, 0.7)  # the part of an event from which its figure is taken
LONGEST_SEARCH_S = 60.0

type MomentReader = Callable[[Sequence[tuple[int, float, float]]], list[pd.DataFrame]]  # as `Study.moments`


@dataclass(frozen=True, slots=True)
class Figure:
    event: Event
    time_s: float
    sure: str  # a path
    guessed: str
    head: tuple[int, int, int]  # its centre and radius


def draw_figures(read: MomentReader, scene: Scene, events: list[Event], limit: int) -> list[Figure]:
    """Of falls and time on the floor, then each person's longest event of each activity, in order of time."""
    own = (event for event in events if event.person is not None and event.activity != "present")
    longest = {(event.person, event.activity): event for event in sorted(own, key=lambda e: e.duration_s)}
    chosen = nlargest(limit, longest.values(), lambda event: (event.activity in URGENT, event.duration_s))
    try:
        moments = read([_middle(event) for event in chosen]) if chosen else []
    except InputError:  # damaged observations cost only the stick figures
        return []
    drawn = (
        _draw(rows, scene, event) for rows, event in zip(moments, chosen, strict=True) if has_joints(rows)
    )
    return sorted((figure for figure in drawn if figure), key=lambda figure: figure.time_s)


def _middle(event: Event) -> tuple[int, float, float]:
    from_s, to_s = (event.start_s + share * event.duration_s for share in TYPICAL)
    return event.person or 0, from_s, min(to_s, from_s + LONGEST_SEARCH_S)


def _draw(rows: pd.DataFrame, scene: Scene, event: Event) -> Figure | None:
    """The surest pose in these rows."""
    errors_m = rows[JOINT_COLUMNS[3::4]].dropna().mean(axis=1)
    if errors_m.empty:
        return None
    row = rows.loc[[errors_m.idxmin()]]
    sticks, sure, head, radius = stick_figure(row[JOINT_COLUMNS].to_numpy()[0], (scene.width, scene.height))
    points = np.vstack([*sticks, head - radius, head + radius])
    scale = (SIDE - 2 * MARGIN) / max(np.ptp(points, axis=0).max(), 1.0)
    shift = SIDE / 2 - scale * (points.min(axis=0) + points.max(axis=0)) / 2
    paths = ("".join(svg_path(scale * stick + shift) for stick in sticks[kept]) for kept in (sure, ~sure))
    x, y = np.rint(scale * head + shift).astype(int).tolist()
    time_s = float(row["time_s"].iloc[0])
    return Figure(event, time_s, next(paths), next(paths), (x, y, round(scale * radius)))
