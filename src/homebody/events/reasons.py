"""The explanations that are kept with a recording's events."""

from collections import Counter

import numpy as np

from homebody.core.explanation import Explanation
from homebody.events.explanation import Moments
from homebody.events.table import POSTURES, Columns
from homebody.facts.rulebook import EVERYDAY_FILE
from homebody.facts.seating import Answer, Seating

MOST_EXPLAINED = 50  # events of one activity in one recording


class Reasons:
    """Postures, presence and zones are seen directly, so only what rules conclude from them is explained."""

    def __init__(self) -> None:
        self.of_events: list[Explanation] = []
        self._nearest: dict[str, Explanation] = {}
        self._explained: Counter[str] = Counter()

    @property
    def of_misses(self) -> list[Explanation]:
        return [miss for activity, miss in self._nearest.items() if not self._explained[activity]]

    def add(self, seating: Seating, answer: Answer, events: Columns | None) -> None:
        carriers = seating.rulebook.carriers(seating.rules.queries[answer.query].signature)
        everyday = all(carrier.citation.file == EVERYDAY_FILE for carrier in carriers)
        if not carriers or (everyday and answer.activity in POSTURES):
            return
        if events:
            self._add_events(seating, answer, events)
        elif not (everyday or self._explained[answer.activity]):
            self._add_miss(seating, answer)

    def _add_events(self, seating: Seating, answer: Answer, events: Columns) -> None:
        room = MOST_EXPLAINED - self._explained[answer.activity]
        spans_s = np.column_stack([events["start_s"], events["end_s"]])[:room]
        spans = np.searchsorted(seating.timeline.times_s[answer.span], spans_s)
        indices = [
            answer.span.start + first + typical_instant(answer.probability[first:stop])
            for first, stop in spans
            if stop > first
        ]
        if indices:
            self.of_events += Moments(seating, answer.query, indices).explain()
            self._explained[answer.activity] += len(indices)

    def _add_miss(self, seating: Seating, answer: Answer) -> None:
        index = (
            len(answer.probability) - 1 - int(answer.probability[::-1].argmax())
        )  # the latest has most past
        earlier = self._nearest.get(answer.activity)
        if earlier is None or answer.probability[index] > earlier.probability + 0.01:
            [self._nearest[answer.activity]] = Moments(
                seating, answer.query, [answer.span.start + index]
            ).explain()


def typical_instant(probability: np.ndarray) -> int:
    """Of the instants at which the activity is likely, the one with the median probability."""
    order = np.argsort(probability, kind="stable")
    return int(order[len(order) - 1 - np.count_nonzero(probability > 0.5) // 2])
