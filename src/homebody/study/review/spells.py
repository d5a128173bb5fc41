"""Events as plain records, and how a correction cuts and joins them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from homebody.study.review.changes import Verdict

SAME_TIME_S = 0.0015  # ELAN and BORIS keep milliseconds
_RANGE = ("duration_low_s", "duration_high_s")


@dataclass(frozen=True, slots=True)
class Spell:
    """One event. `review` is None while it is the machine's word."""

    person: int | None
    activity: str
    start_s: float
    end_s: float
    probability: float | None = 1.0
    partner: int | None = None
    review: Verdict | None = None
    more: dict[str, Any] = field(default_factory=dict)  # the table's further columns

    @classmethod
    def from_row(cls, row: Sequence[Any]) -> Self:
        _, person, activity, start_s, end_s, _, probability, text = row
        more = json.loads(text)
        return cls(person, activity, start_s, end_s, probability, more.get("other_person"), None, more)

    def to_row(self, recording: str, name: str | None) -> tuple[Any, ...]:
        stated = dict.fromkeys(_RANGE, self.duration_s) if self.review else {}
        more = self.more | stated | {"other_person": self.partner, "person_name": name, "review": self.review}
        times_s = self.start_s, self.end_s, self.duration_s
        return recording, self.person, self.activity, *times_s, self.probability, json.dumps(more)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def lasting(self, start_s: float, end_s: float) -> Self:
        """The machine's range for the duration does not hold of other ends."""
        more = self.more | dict.fromkeys(self.more.keys() & _RANGE)
        return replace(self, start_s=start_s, end_s=end_s, more=more)


def cut(spell: Spell, start_s: float, end_s: float, shortest_s: float = SAME_TIME_S) -> list[Spell]:
    """What is left of it outside a span, less any part that is no longer than `shortest_s`."""
    if start_s - SAME_TIME_S <= spell.start_s and spell.end_s <= end_s + SAME_TIME_S:
        return []
    if min(spell.end_s, end_s) - max(spell.start_s, start_s) <= SAME_TIME_S:
        return [spell]
    parts = ((spell.start_s, start_s), (end_s, spell.end_s))
    return [spell.lasting(first_s, last_s) for first_s, last_s in parts if last_s - first_s > shortest_s]


def outside(spells: Iterable[Spell], spans_s: Iterable[Sequence[float]]) -> list[Spell]:
    left = list(spells)
    for start_s, end_s in spans_s:
        left = [part for spell in left for part in cut(spell, start_s, end_s)]
    return left


def join_across(spells: Iterable[Spell], seams_s: Sequence[Sequence[float]]) -> Iterator[Spell]:
    """An event that ends where a seam starts is one with its like that starts where the seam ends."""
    latest: dict[tuple[str, int | None, Verdict | None], Spell] = {}
    for spell in sorted(spells, key=lambda spell: spell.start_s):
        earlier = latest.get(key := (spell.activity, spell.partner, spell.review))
        if earlier and any(
            abs(earlier.end_s - start_s) + abs(spell.start_s - end_s) < SAME_TIME_S
            for start_s, end_s in seams_s
        ):
            sure_s = sum((part.probability or 0.0) * part.duration_s for part in (earlier, spell))
            probability = sure_s / max(earlier.duration_s + spell.duration_s, SAME_TIME_S)
            spell = replace(earlier.lasting(earlier.start_s, spell.end_s), probability=probability)
        elif earlier:
            yield earlier
        latest[key] = spell
    yield from latest.values()
