"""Events and probabilities laid out along a time axis."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from homebody.core.events import PersonCurves
from homebody.core.wording import count_of, format_clock, format_duration, format_range
from homebody.report.activities import URGENT, activity_rank
from homebody.report.event_list import Event, by_activity
from homebody.report.shapes import svg_area, thin

CURVE_WIDTH = 1000  # SVG units
MAX_TICKS = 8
TICK_STEPS_S = (
    *(0.5, 1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30)),
    *(3600 * hours for hours in (1, 2, 3, 6, 12, 24)),
)
TOUCHING_S = 1e-6
NEAR_MISS = 0.2  # an activity without events still gets a lane if its probability reached this


@dataclass(frozen=True, slots=True)
class Axis:
    start_s: float
    end_s: float

    @property
    def span_s(self) -> float:
        return max(self.end_s - self.start_s, 1e-3)

    def percent(self, time_s: float) -> float:
        return round(100 * (time_s - self.start_s) / self.span_s, 2)

    def across(self, times_s: np.ndarray) -> np.ndarray:
        return CURVE_WIDTH * (times_s - self.start_s) / self.span_s

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """Round times, each with its place in per cent."""
        least_s = self.span_s / MAX_TICKS
        days_s = TICK_STEPS_S[-1] * np.ceil(least_s / TICK_STEPS_S[-1])
        step_s = next((step_s for step_s in TICK_STEPS_S if step_s >= least_s), days_s)
        times_s = np.arange(np.ceil(self.start_s / step_s) * step_s, self.end_s + 1e-6, step_s)
        return [
            (self.percent(time_s), format_clock(time_s, tenths=step_s < 1)) for time_s in times_s.tolist()
        ]


@dataclass(frozen=True, slots=True)
class Bar:
    left: float  # per cent
    width: float
    tip: str
    merged: bool  # stands for several events and the gaps between them


@dataclass(frozen=True, slots=True)
class Lane:
    activity: str
    bars: list[Bar]
    duration_s: float
    curve: str = ""  # an SVG path


@dataclass(frozen=True, slots=True)
class Timeline:
    """One person, over the time that they were there."""

    person: int
    axis: Axis
    lanes: list[Lane]
    absent: list[str]  # activities that were looked for and never came near


def lay_lane(activity: str, events: list[Event], axis: Axis, max_bars: int, curve: str = "") -> Lane:
    """Events that overlap share a bar, as do the closest together where there would be too many."""
    events = sorted(events, key=lambda event: event.start_s)
    spans_s = np.array([(event.start_s, event.end_s) for event in events]).reshape(-1, 2)
    gaps_s = spans_s[1:, 0] - np.maximum.accumulate(spans_s[:-1, 1])
    widest = np.argsort(-gaps_s, kind="stable")[: max(max_bars - 1, 0)]
    cuts = [0, *sorted(widest[gaps_s[widest] > -TOUCHING_S] + 1), len(events)]
    bars = [_bar(events[first:end], axis) for first, end in pairwise(cuts) if events]
    return Lane(activity, bars, sum(event.duration_s for event in events), curve)


def lay_timeline(
    person: int,
    events: list[Event],
    unobserved: list[Event],
    curves: PersonCurves,
    max_bars: int,
    curve_points: int,
) -> Timeline:
    start_s = min([*curves.times_s[:1].tolist(), *(event.start_s for event in events)])
    end_s = max([*curves.times_s[-1:].tolist(), *(event.end_s for event in events)])
    blind = [
        gap._replace(start_s=max(gap.start_s, start_s), end_s=min(gap.end_s, end_s)) for gap in unobserved
    ]
    happened = by_activity([*events, *(gap for gap in blind if gap.duration_s > TOUCHING_S)])
    near = {name for name, values in curves.probabilities.items() if (values >= NEAR_MISS).any()}
    shown, axis = sorted({*happened, *near}, key=activity_rank), Axis(start_s, end_s)
    lanes = [
        lay_lane(name, happened[name], axis, max_bars // len(shown), _curve(name, curves, axis, curve_points))
        for name in shown
    ]
    return Timeline(person, axis, lanes, sorted({*curves.probabilities} - {*shown}, key=activity_rank))


def _bar(events: list[Event], axis: Axis) -> Bar:
    first, end_s = events[0], max(event.end_s for event in events)
    title, length = first.activity, format_duration(sum(event.duration_s for event in events))
    if len(events) > 1:
        figures = f"{count_of(len(events), 'event')}, {length} in all"
    else:
        title += f" with person {first.other_person}" if first.other_person else ""
        likely = format_range(first.duration_low_s, first.duration_high_s)
        figures = f"{length}{likely and f' (90 % range: {likely})'}\nprobability {first.probability:.2f}"
    tip = f"{title}\n{format_clock(first.start_s)} to {format_clock(end_s)}\n{figures}"
    left = axis.percent(first.start_s)
    return Bar(left, round(axis.percent(end_s) - left, 2), tip, merged=len(events) > 1)


def _curve(activity: str, curves: PersonCurves, axis: Axis, points: int) -> str:
    if activity not in curves.probabilities:
        return ""
    values = curves.probabilities[activity][:, None]
    runs = thin(curves.times_s, values, axis.span_s / points, peaks=activity in URGENT)  # a fall is brief
    return "".join(svg_area(times_s, run[:, 0], axis.across) for times_s, run in runs)
