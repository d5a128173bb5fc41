"""Events summed by activity."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from homebody.report.activities import activity_rank
from homebody.report.event_list import Event, by_activity


@dataclass(frozen=True, slots=True)
class Total:
    activity: str
    people: int
    events: int
    duration_s: float  # summed over people, so it may pass the recording's length
    probability: float  # the mean over that time


def activity_totals(events: Iterable[Event]) -> dict[str, Total]:
    groups = by_activity(events)
    return {activity: _total(activity, groups[activity]) for activity in sorted(groups, key=activity_rank)}


def _total(activity: str, events: list[Event]) -> Total:
    people = {(event.recording, event.person) for event in events if event.person is not None}
    durations_s = [event.duration_s for event in events]
    probability = fmean([event.probability for event in events], durations_s if any(durations_s) else None)
    return Total(activity, len(people), len(events), sum(durations_s), probability)
