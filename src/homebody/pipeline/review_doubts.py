"""Where a person's look is worth most: the stretches about which the machine is least sure."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from homebody.core.events import PersonCurves
from homebody.events.agreement import spans
from homebody.facts.coverage import NOTABLE_S
from homebody.report.activities import URGENT
from homebody.study.review.replay import are_rivals
from homebody.study.review.result import Review

LEAST_DOUBT = 0.5  # a probability between 0.25 and 0.75
BRIDGED_S = 0.5
SHORTEST_S = 0.3
URGENT_WORTH = 10.0  # a doubtful second of a fall, against one of anything else
MOST_DOUBTS = 100


@dataclass(frozen=True, slots=True)
class Doubt:
    person: int
    activity: str
    start_s: float
    end_s: float
    weight_s: float


def find_doubts(curves: dict[int, PersonCurves], review: Review) -> list[Doubt]:
    """The weightiest first, less those of examiners and those that a correction has mostly settled."""
    found = [
        doubt
        for person, own in curves.items()
        for activity in (own.probabilities if person not in review.examiners else ())
        for doubt in nlargest(MOST_DOUBTS, _stretches(person, activity, own), lambda doubt: doubt.weight_s)
    ]
    judged = defaultdict(list)
    for activity, start_s, end_s in review.judged:
        judged[activity].append((start_s, end_s))
    settled = {
        activity: spans.union(own for other, own in judged.items() if _is_one_question(activity, other))
        for activity in {doubt.activity for doubt in found}
    }
    chosen: list[Doubt] = []
    for doubt in sorted(found, key=lambda doubt: -doubt.weight_s):
        span_s = np.array([[doubt.start_s, doubt.end_s]])
        if 2 * spans.shared(settled[doubt.activity], span_s) < spans.length(span_s) and not any(
            _repeats(doubt, other) for other in chosen
        ):
            chosen.append(doubt)
        if len(chosen) == MOST_DOUBTS:
            break
    return chosen


def _stretches(person: int, activity: str, curves: PersonCurves) -> Iterator[Doubt]:
    doubt = 1 - abs(2 * curves.probabilities[activity] - 1)
    doubtful = np.flatnonzero(doubt >= LEAST_DOUBT)
    if not len(doubtful):
        return
    steps_s = np.diff(curves.times_s, append=curves.times_s[-1])[doubtful].clip(max=NOTABLE_S)
    starts_s = curves.times_s[doubtful]
    ends_s = starts_s + steps_s
    firsts = np.flatnonzero(np.append(True, starts_s[1:] - ends_s[:-1] > BRIDGED_S))
    weights_s = np.add.reduceat(doubt[doubtful] * steps_s, firsts) * (
        URGENT_WORTH if activity in URGENT else 1
    )
    stretches = np.column_stack([starts_s[firsts], np.maximum.reduceat(ends_s, firsts), weights_s])
    for start_s, end_s, weight_s in stretches[weights_s >= LEAST_DOUBT * SHORTEST_S].tolist():
        yield Doubt(person, activity, start_s, end_s, weight_s)


def _is_one_question(activity: str, other: str) -> bool:
    return activity == other or are_rivals(activity, other)


def _repeats(doubt: Doubt, other: Doubt) -> bool:
    overlaps = doubt.start_s < other.end_s and other.start_s < doubt.end_s
    return overlaps and doubt.person == other.person and _is_one_question(doubt.activity, other.activity)
