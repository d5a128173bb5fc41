"""The stretches whose coding would teach most: those of whose actions the model is least sure."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from homebody.core.events import PersonCurves
from homebody.facts.coverage import NOTABLE_S

STRETCH_S = 5.0
LEAST_DOUBT = 0.3  # a probability between 0.15 and 0.85
MOST_LISTED = 12


class Stretch(NamedTuple):
    doubt: float  # 1 for a probability of a half throughout
    person: int
    start_s: float
    end_s: float
    action: str
    probability: float


def doubtful_stretches(people: Mapping[int, PersonCurves], actions: Collection[str]) -> list[Stretch]:
    """The most doubtful first. None touches another of its person, since that would teach the same twice."""
    found = [
        stretch
        for person, curves in people.items()
        for action in curves.probabilities.keys() & {*actions}
        for stretch in _peaks(person, action, curves)
    ]
    chosen: list[Stretch] = []
    for stretch in sorted(found, reverse=True):
        if not any(_touch(stretch, other) for other in chosen):
            chosen.append(stretch)
        if len(chosen) == MOST_LISTED:
            break
    return chosen


def most_doubtful(found: Mapping[str, Iterable[Sequence[Any]]]) -> list[tuple[Stretch, str]]:
    """Of a study, each with its recording's name, from each recording's stretches as they were stored."""
    return nlargest(MOST_LISTED, ((Stretch(*row), name) for name, rows in found.items() for row in rows))


def _peaks(person: int, action: str, curves: PersonCurves) -> Iterator[Stretch]:
    """Of stretches that start on each second. One in which the person was only briefly there counts less."""
    times_s, probability = curves.times_s, curves.probabilities[action].astype(float)
    steps_s = np.diff(times_s, append=times_s[-1:]).clip(max=NOTABLE_S)
    starts_s = np.unique(np.floor(times_s))
    firsts, ends = np.searchsorted(times_s, [starts_s, starts_s + STRETCH_S])

    def total_s(values: np.ndarray | float) -> np.ndarray:
        totals = np.append(0.0, np.cumsum(values * steps_s))
        return totals[ends] - totals[firsts]

    doubts = total_s(1 - abs(2 * probability - 1)) / STRETCH_S
    means = total_s(probability) / np.maximum(total_s(1.0), 1e-9)
    ends_s = np.minimum(starts_s + STRETCH_S, (times_s + steps_s)[ends - 1])
    enough = MOST_LISTED * round(2 * STRETCH_S + 1)
    for at in nlargest(enough, np.flatnonzero(doubts >= LEAST_DOUBT), doubts.__getitem__):
        yield Stretch(
            float(doubts[at]), person, float(starts_s[at]), float(ends_s[at]), action, float(means[at])
        )


def _touch(one: Stretch, other: Stretch) -> bool:
    return one.person == other.person and one.start_s <= other.end_s and other.start_s <= one.end_s
