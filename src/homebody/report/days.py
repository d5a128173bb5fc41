"""The study page's first table: how each participant spent each visit or day."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from homebody.core.wording import count_of, format_duration
from homebody.report.activities import UNOBSERVED, activity_colour
from homebody.report.event_list import Event, grouped
from homebody.study import Recording

OCCASION_LABELS = ("visit", "date", "day", "night")  # the first that the manifest has names a column
SHOWN = ("walking", "standing", "bending", "sitting", "lying", UNOBSERVED)
DAY_S = 86_400.0
MOST_COLUMNS = 120  # the latest are kept


@dataclass
class Day:
    """One participant's recordings of one occasion."""

    recordings: list[str] = field(default_factory=list)
    recorded_s: float = 0.0
    times_s: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    falls: int = 0

    @property
    def alarming(self) -> bool:
        return bool(self.falls or self.times_s["on_floor"])

    @property
    def stripes(self) -> str:
        """The colour stops of a CSS gradient. What is left is time with nobody in view."""
        whole_s, reached, stops = (
            max(sum(self.times_s[name] for name in SHOWN), self.recorded_s, 1e-6),
            0.0,
            [],
        )
        for name in SHOWN:
            if self.times_s[name]:
                reached += 100 * self.times_s[name] / whole_s
                stops.append(f"{activity_colour(name)} 0 {reached:.0f}%")
        return ",".join([*stops, "transparent 0 100%"])

    @property
    def summary(self) -> str:
        times = (
            f"{name} {format_duration(self.times_s[name])}"
            for name in (*SHOWN, "on_floor")
            if self.times_s[name]
        )
        falls = [count_of(self.falls, "fall")] * bool(self.falls)
        return ", ".join([f"{format_duration(self.recorded_s)} recorded", *times, *falls])


@dataclass(frozen=True)
class Calendar:
    occasions: list[str]
    participants: dict[str, dict[str, Day]]
    left_out: int  # earlier occasions


def occasion_of(labels: Mapping[str, object]) -> str:
    return next((str(labels[name]) for name in OCCASION_LABELS if isinstance(labels.get(name), str)), "")


def in_order(occasions: Iterable[str]) -> list[str]:
    """By their numbers where those surely give the order, as in V2 or 2026-03-01. Else as they are listed."""
    distinct = list(dict.fromkeys(occasions))
    named = [each for each in distinct if each]
    sortable = all(re.fullmatch(r"\D*(\d+|\d{4}-\d\d-\d\d.*)\D*", each) for each in named)
    if not sortable or len({re.sub(r"\d+", "", each) for each in named}) > 1:
        return distinct
    return sorted(distinct, key=lambda each: [int(number) for number in re.findall(r"\d+", each)])


def view_days(recordings: Mapping[str, Recording], events: list[Event]) -> Calendar | None:
    """Of the recordings that have a participant, or that last more than a day."""
    participants: dict[str, dict[str, Day]] = {}
    by_recording, unnamed = grouped(events, lambda event: event.recording), Counter[str]()
    for name, recording in recordings.items():
        if "participant" not in recording.labels and recording.scene.duration_s <= DAY_S:
            continue
        whose = recording.labels.get("participant", name)
        for occasion, start_s, end_s in _days(recording):
            unnamed[whose] += not occasion
            day = participants.setdefault(whose, {}).setdefault(occasion or f"#{unnamed[whose]}", Day())
            _add(day, name, by_recording[name], start_s, end_s)
    occasions = in_order(occasion for days in participants.values() for occasion in days)
    left_out = max(len(occasions) - MOST_COLUMNS, 0)
    return Calendar(occasions[left_out:], participants, left_out) if participants else None


def _days(recording: Recording) -> Iterator[tuple[str, float, float]]:
    """A long recording is cut every 24 hours."""
    occasion, duration_s = occasion_of(recording.labels), recording.scene.duration_s
    if duration_s <= DAY_S:
        yield occasion, 0.0, duration_s
        return
    for index, start_s in enumerate(range(0, int(duration_s), int(DAY_S)), start=1):
        yield f"{occasion} day {index}".strip(), start_s, min(start_s + DAY_S, duration_s)


def _add(day: Day, name: str, events: list[Event], start_s: float, end_s: float) -> None:
    day.recordings.append(name)
    day.recorded_s += end_s - start_s
    for event in events:
        day.times_s[event.activity] += max(min(event.end_s, end_s) - max(event.start_s, start_s), 0.0)
        day.falls += event.activity == "fall" and start_s <= event.start_s < end_s
