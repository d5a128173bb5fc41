"""Puts people into the seats that rules were compiled for, and evaluates the rules over a timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import time

import numpy as np
from problog.logic import Constant

from homebody.facts.coverage import NOTABLE_S, Coverage, Timeline
from homebody.facts.finds import FindFacts
from homebody.facts.person import PersonFacts
from homebody.facts.rulebook import SUBJECT, Rulebook, seat_name
from homebody.logic import Rules
from homebody.logic.program import Node, text_of

PIECE = 16_384  # instants whose answers are held in double precision at once


@dataclass(frozen=True)
class Occupant:
    person: PersonFacts
    shared: np.ndarray  # the instants of the timeline at which they are there, as indices into it
    rows: np.ndarray  # the same instants, as indices into their own rows


@dataclass(frozen=True)
class Answer:
    query: str
    activity: str
    partner: int | None
    span: slice  # of the timeline
    probability: np.ndarray


@dataclass(frozen=True)
class Excerpt:
    """An added instant with no facts stands for each absence: between stretches, and before an arrival."""

    facts: dict[str, np.ndarray]
    times_s: np.ndarray
    observed: np.ndarray
    real: np.ndarray  # false for the added instants


def _occupants(timeline: Timeline, people: Sequence[PersonFacts]) -> Iterator[Occupant]:
    for person in people:
        theirs = person.timeline
        if theirs.instants[0] > timeline.instants[-1] or theirs.instants[-1] < timeline.instants[0]:
            continue
        first, stop = np.searchsorted(timeline.instants, (theirs.instants[0], theirs.instants[-1] + 1))
        rows = np.searchsorted(theirs.instants, timeline.instants[first:stop], side="right") - 1
        there = timeline.times_s[first:stop] < theirs.ends_s[rows]
        if there.any():
            yield Occupant(person, first + np.flatnonzero(there), rows[there])


def _share_seats(occupants: list[Occupant], times_s: np.ndarray, memory_s: float) -> list[list[Occupant]]:
    """A seat is taken again only once the rules have forgotten its last occupant."""
    seats: list[list[Occupant]] = []
    for occupant in sorted(occupants, key=lambda occupant: occupant.shared[0]):
        arrives_s = times_s[occupant.shared[0]]
        free = next((seat for seat in seats if times_s[seat[-1].shared[-1] + 1] + memory_s < arrives_s), None)
        if free is None:
            seats.append([occupant])
        else:
            free.append(occupant)
    return seats


class Seating:
    """The timeline of one subject, or of the room if there is none, with whoever else the rules ask about."""

    def __init__(
        self,
        rulebook: Rulebook,
        subject: PersonFacts | None,
        people: Sequence[PersonFacts],
        coverage: Coverage,
        finds: FindFacts,
        start_time: str | None,
    ) -> None:
        self.rulebook, self.subject = rulebook, subject
        self._coverage, self._finds, self._start_time = coverage, finds, start_time
        self.timeline = subject.timeline if subject else coverage.timeline(np.flatnonzero(coverage.sighted))
        self.rules: Rules = rulebook.compiled(subject is not None, 1)
        self._seats: dict[str, list[Occupant]] = {}
        if len(self.timeline.instants) and any(
            seat_name(1) in name for name in (*self.rules.inputs, *self.rules.queries)
        ):
            others = list(_occupants(self.timeline, [person for person in people if person is not subject]))
            seats = _share_seats(others, np.append(self.timeline.times_s, np.inf), self.rules.memory_s)
            self._seats = {seat_name(index): seat for index, seat in enumerate(seats, start=1)}
            self.rules = rulebook.compiled(subject is not None, self.others)
        self.activities = rulebook.activities(self.rules)
        self._facts: dict[str, np.ndarray] = {}

    @property
    def others(self) -> int:
        """How many seats the rules were compiled with, besides the subject's."""
        return max(len(self._seats), 1)

    def excerpt(self, rules: Rules, chosen: np.ndarray) -> Excerpt:
        """What `rules` need at these instants of the timeline, which are in order."""
        line = self.timeline
        earlier, later = line.lasts[:-1], line.firsts[1:]
        between = (chosen[0] <= later) & (later <= chosen[-1])
        at, gaps_s = np.searchsorted(chosen, later[between]), line.ends_s[earlier[between]]
        observed = ~self._coverage.interrupted(line.times_s[earlier[between]], line.times_s[later[between]])
        if chosen[0] == 0:
            since_s = self._coverage.watched_since(line.times_s[0])
            if line.times_s[0] - since_s > NOTABLE_S:  # or else they may have been there all along
                at, gaps_s, observed = np.append(0, at), np.append(since_s, gaps_s), np.append(True, observed)
        for name in rules.inputs.keys() - self._facts.keys():
            self._facts[name] = self._fact(rules.inputs[name])
        unbroken = chosen[-1] - chosen[0] == len(chosen) - 1
        rows = slice(chosen[0], chosen[-1] + 1) if unbroken else chosen  # a slice is much the faster
        return Excerpt(
            {name: np.insert(self._facts[name][rows], at, 0) for name in rules.inputs},
            np.insert(line.times_s[chosen], at, gaps_s),
            np.insert(np.ones(len(chosen), bool), at, observed),
            np.insert(np.ones(len(chosen), bool), at, False),
        )

    def _fact(self, term: Node) -> np.ndarray:
        if term.functor == "clock_between":
            return self._clock_between(*(float(hour) for hour in term.args))
        if term.functor in ("spotted", "spotted_in"):
            return getattr(self._finds, term.functor)(self.timeline.times_s, *map(text_of, term.args))
        values = np.zeros(len(self.timeline.instants), np.float32)
        if term.functor in ("near_person", "facing_person"):
            self._fill_pair(values, term.functor, *term.args)
        elif str(term.args[0]) == SUBJECT and self.subject:
            own = 1.0 if term.functor == "present" else self._probability(self.subject, term)
            if 0 <= np.min(own) <= np.max(own) <= 1:  # shared, since a day's facts are large
                return np.broadcast_to(np.asarray(own, np.float32), values.shape)
            values[:] = own
        else:
            for occupant in self._in_seat(term.args[0]):
                values[occupant.shared] = self._probability(occupant.person, term)[occupant.rows]
        return np.nan_to_num(values, copy=False).clip(0, 1, out=values)

    def answers(self) -> Iterator[Answer]:
        count, stream = len(self.timeline.times_s), self.rules.stream()
        curves = {query: np.empty(count, np.float32) for query in self.activities}
        for start in range(0, count, PIECE):
            piece = self.excerpt(self.rules, np.arange(start, min(start + PIECE, count)))
            results = stream.update(piece.facts, piece.times_s, piece.observed)
            for query, curve in curves.items():
                curve[start : start + PIECE] = results[query][piece.real]
        for query, curve in curves.items():
            yield from self._attribute(query, curve)

    def seated_at(self, index: int) -> dict[str, PersonFacts]:
        """Who has each seat at one instant of the timeline."""
        others = {
            seat: each.person for seat, own in self._seats.items() for each in own if index in each.shared
        }
        return others | ({SUBJECT: self.subject} if self.subject else {})

    def _attribute(self, query: str, values: np.ndarray) -> Iterator[Answer]:
        activity = self.activities[query]
        subject = [self.subject.number] if self.subject else []
        if len(activity.seats) < 2 and activity.is_asked_of(subject):
            yield Answer(query, activity.name, None, slice(0, len(values)), values)
        for partner in self._seats.get(activity.seats[1], ()) if len(activity.seats) == 2 else ():
            if activity.is_asked_of([*subject, partner.person.number]):
                span = slice(partner.shared[0], partner.shared[-1] + 1)
                together = np.zeros_like(values[span])
                together[partner.shared - span.start] = values[partner.shared]
                yield Answer(query, activity.name, partner.person.number, span, together)

    def _in_seat(self, seat: Node) -> list[Occupant]:
        if str(seat) == SUBJECT and self.subject:
            everything = np.arange(len(self.timeline.instants))
            return [Occupant(self.subject, everything, everything)]
        return self._seats.get(str(seat), [])

    def _fill_pair(self, values: np.ndarray, name: str, seat: Node, other_seat: Node, *numbers: Node) -> None:
        for first in self._in_seat(seat):
            for second in self._in_seat(other_seat):
                start, stop = np.searchsorted(first.shared, (second.shared[0], second.shared[-1] + 1))
                both, own, theirs = np.intersect1d(first.shared[start:stop], second.shared, True, True)
                rows = first.rows[start + own], second.rows[theirs]
                values[both] = getattr(first.person, name)(second.person, *rows, *map(float, numbers))

    def _probability(self, person: PersonFacts, term: Node) -> np.ndarray:
        if term.functor == "beside":
            return self._finds.beside(person, text_of(term.args[1]))
        arguments = (float(a) if isinstance(a, Constant) or a.arity else text_of(a) for a in term.args[1:])
        return person.probability(term.functor, *arguments)

    def _clock_between(self, from_hour: float, to_hour: float) -> np.ndarray:
        start = time.fromisoformat(str(self._start_time))  # the rulebook has made sure of it
        hours = start.hour + start.minute / 60 + (start.second + self.timeline.times_s) / 3600
        return ((hours - from_hour) % 24 < ((to_hour - from_hour) % 24 or 24)).astype(np.float32)
