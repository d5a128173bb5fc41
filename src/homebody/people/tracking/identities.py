"""The people seen so far: whether a newly confirmed track is one of them, and how doubtful that is."""

import math
from collections import deque
from dataclasses import dataclass, field

from homebody.core.observations import IdentityDoubt
from homebody.people.tracking.summary import Summary
from homebody.people.tracking.track import Track

REMEMBERED_PEOPLE = 50
REMEMBERED_DOUBTS = 10_000
SURE, CLEAR, PLAUSIBLE = 0.98, 0.9, 0.1  # of being the same person: join silently, join, flag a doubt
NAMED_IN_DOUBT = 2  # the likeliest earlier people, for each newcomer
REVIEW_S = 6.0  # by when a newcomer has been seen well enough to judge the doubt again

# Prior odds that somebody who appears is the person who was lost without being seen to leave.
IN_PLACE_ODDS = 60.0
ELSEWHERE_ODDS = 4.0
IN_PLACE_SIZES = 0.6
ODDS_FADE_S = 30.0
LASTING_SHARE = 0.25  # of those odds, for somebody long gone or lost walking: there may be a door

# Histogram distances. Plain clothes must match more closely, and prove little even then.
NEUTRAL_DISTANCE = (0.5, 0.2)  # for colourful and for wholly plain clothes
OWN_DISTANCE = 0.33  # anybody may differ this much from themselves
MOST_EVIDENCE = (6.0, 0.0)
LEAST_EVIDENCE = -6.0
EVIDENCE_SLOPE = 22.0

STATURE_M = (0.05, 0.12)  # how far two measurements differ: of one person, of two
STATURE_LIMITS = (-2.0, 1.0)  # bounded, as somebody seated or half hidden measures short


@dataclass(eq=False)
class Person:
    number: int
    track: Track
    visits: int = 1
    aliases: dict[int, float] = field(default_factory=dict)  # the probability of being each earlier number


@dataclass(frozen=True)
class _Review:
    person: Person
    start: Summary
    candidates: list[Person]


class Identities:
    def __init__(self) -> None:
        self.count = 0
        self.people: list[Person] = []
        self.doubts: deque[IdentityDoubt] = deque(maxlen=REMEMBERED_DOUBTS)
        self._reviews: list[_Review] = []

    def recognise(self, track: Track, absent: list[Person]) -> Person | None:
        """The absent person whom `track` clearly is, if any."""
        for person in absent:
            if track.trace is not None and person.track.trace == track.trace:
                return person
        probabilities = self._probabilities(track.start, track.end, absent)
        best = max(probabilities, key=probabilities.__getitem__, default=None)
        if best is None or probabilities[best] < CLEAR:
            return None
        best.visits += 1
        self.flag(track.start.last.moment.time_s, best.number, best.number, probabilities[best])
        return best

    def enrol(self, track: Track, absent: list[Person]) -> Person:
        """Give the next number, and judge later whether it belongs to one of the absent after all."""
        self.count += 1
        person = Person(self.count, track)
        if absent:
            self._reviews.append(_Review(person, track.start, absent))
        if len(self.people) == REMEMBERED_PEOPLE:
            self.people.remove(min(self.people, key=lambda each: each.track.ended_s))
        self.people.append(person)
        return person

    def review(self, now_s: float) -> None:
        """People often enter with only head and shoulders showing, so their doubts wait for a better view."""
        while self._reviews and now_s - self._reviews[0].start.last.moment.clock_s > REVIEW_S:
            review = self._reviews.pop(0)
            began, person = review.start.last.moment, review.person
            absent = [each for each in review.candidates if each.track.seen_s < began.clock_s]
            probabilities = self._probabilities(review.start, person.track.end, absent)
            person.aliases = {other.number: probability for other, probability in probabilities.items()}
            for other in sorted(probabilities, key=probabilities.__getitem__)[-NAMED_IN_DOUBT:]:
                self.flag(began.time_s, person.number, other.number, probabilities[other])

    def flag(self, time_s: float, person: int, other: int, probability: float) -> None:
        if probability >= PLAUSIBLE and (person != other or probability < SURE):
            self.doubts.append(IdentityDoubt(time_s, person, other, probability))

    def _probabilities(self, start: Summary, end: Summary, absent: list[Person]) -> dict[Person, float]:
        odds = {}
        for person in absent:
            known = person.track.end
            prior = person.visits / len(absent) + _lost_odds(person.track, start)
            odds[person] = prior * math.exp(_colour_evidence(known, end) + _stature_evidence(known, end))
        total = 1 + sum(odds.values())
        return {
            person: sum(odds[other] * _sameness(person, other) for other in absent) / total
            for person in absent
        }


def _sameness(first: Person, second: Person) -> float:
    """Two numbers that are probably one person must not split the vote, or neither could win it."""
    if first is second:
        return 1.0
    return first.aliases.get(second.number) or second.aliases.get(first.number, 0.0)


def in_place(end: Summary, start: Summary) -> float:
    """From 1 for a path that begins just where another was lost, down to 0."""
    if end.leaving:
        return 0.0
    sizes = math.hypot(end.last.x - start.last.x, end.last.y - start.last.y) / max(end.size, start.size)
    return math.exp(-0.5 * (sizes / IN_PLACE_SIZES) ** 2)


def _lost_odds(lost: Track, start: Summary) -> float:
    odds = IN_PLACE_ODDS * in_place(lost.end, start)
    if not lost.end.leaving and not start.leaving:
        odds += ELSEWHERE_ODDS
    absence_s = max(start.last.moment.clock_s - lost.ended_s, 0.0)
    fresh = 0.0 if lost.end.walking else math.exp(-absence_s / ODDS_FADE_S)
    return odds * (LASTING_SHARE + (1 - LASTING_SHARE) * fresh)


def _colour_evidence(first: Summary, second: Summary) -> float:
    if not (first.look and second.look and (differences := first.look.differences(second.look))):
        return 0.0
    plainness = max(first.look.plainness, second.look.plainness)
    neutral, most = (
        vivid + plainness * (plain - vivid) for vivid, plain in (NEUTRAL_DISTANCE, MOST_EVIDENCE)
    )
    distance = differences[0]
    if distance < neutral:
        return min(EVIDENCE_SLOPE * (neutral - distance), most)
    return max(-EVIDENCE_SLOPE * max(distance - max(neutral, OWN_DISTANCE), 0.0), LEAST_EVIDENCE)


def _stature_evidence(first: Summary, second: Summary) -> float:
    if first.stature_m is None or second.stature_m is None:
        return 0.0
    same, strangers = STATURE_M
    difference = first.stature_m - second.stature_m
    evidence = math.log(strangers / same) - difference**2 / 2 * (same**-2 - strangers**-2)
    return min(max(evidence, STATURE_LIMITS[0]), STATURE_LIMITS[1])
