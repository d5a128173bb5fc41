"""Events as plain tuples: a report takes many small slices, which is slow with DataFrames."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import pandas as pd

from homebody.study.event_rows import plain_columns


class Event(NamedTuple):
    activity: str
    start_s: float
    end_s: float
    probability: float
    person: int | None = None
    other_person: int | None = None
    duration_low_s: float | None = None
    duration_high_s: float | None = None
    recording: str | None = None

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def list_events(table: pd.DataFrame) -> list[Event]:
    given = plain_columns(table)
    columns = [given.get(name, [None] * len(table)) for name in Event._fields]
    return list(map(Event._make, zip(*columns, strict=True)))


def grouped[Item, Key: Hashable](
    items: Iterable[Item], key: Callable[[Item], Key]
) -> defaultdict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def by_activity(events: Iterable[Event]) -> defaultdict[str, list[Event]]:
    return grouped(events, lambda event: event.activity)
