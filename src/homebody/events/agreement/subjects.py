"""One recording's coded and found events, side by side for each person."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.core.coding import PRESENT, UNOBSERVED, CodedEvent
from homebody.events.agreement import spans
from homebody.events.agreement.people import Conduct, match_people

STEP_S = 0.1
ROOM = 0  # the number of events that are nobody's


@dataclass(frozen=True)
class Subject:
    """Spans are in whole steps of a clock that stops in unobserved time, so an event across it is one."""

    recording: str
    person: str | None  # empty for anybody, and None for a number whom the coding lacks
    numbers: list[int]
    coded: Conduct
    found: Conduct
    stay: np.ndarray  # the time for which the coding speaks of them
    whole: np.ndarray  # the recording
    missed_stay_s: float  # the part of each of these that only Homebody did not observe
    missed_whole_s: float


class Pairing:
    """The two sides of one recording. Times are in seconds."""

    def __init__(
        self, name: str, duration_s: float, coded: Sequence[CodedEvent], found: pd.DataFrame
    ) -> None:
        self.name, self.duration_s = name, duration_s
        self.coded = self._gather((row.person, row.activity, row.start_s, row.end_s) for row in coded)
        people = found["person"].fillna(ROOM).tolist()
        self.found = self._gather(
            zip(people, found["activity"], found["start_s"], found["end_s"], strict=True)
        )
        self.uncoded = anybodys(self.coded.values(), UNOBSERVED)
        self._unseen = spans.union([self.uncoded, anybodys(self.found.values(), UNOBSERVED)])
        self.observed_s = duration_s - spans.length(self._unseen)

    def missed_s(self, times: np.ndarray) -> float:
        """How much of these spans Homebody did not observe, though the coder did."""
        return spans.shared(self._unseen, times) - spans.shared(self.uncoded, times)

    def subjects(self) -> list[Subject]:
        coded = {who: own for who, own in self.coded.items() if own.keys() != {UNOBSERVED}}
        if coded.keys() <= {""}:
            return [self._subject("", list(self.found))]
        matched = match_people(coded, {who: own for who, own in self.found.items() if who != ROOM})
        taken = {ROOM, *(number for numbers in matched.values() for number in numbers)}
        return [
            *(self._subject(who, numbers + [ROOM] * (who == "")) for who, numbers in matched.items()),
            *(self._subject(None, [number]) for number in sorted(self.found.keys() - taken)),
        ]

    def _subject(self, person: str | None, numbers: list[int]) -> Subject:
        coded = {} if person is None else self.coded.get(person, {})
        tracks = [self.found.get(number, {}) for number in numbers]
        found = {name: anybodys(tracks, name) for name in {name for track in tracks for name in track}}
        whole = spans.NEVER if person is None else np.array([[0.0, self.duration_s]])
        stay = coded.get(PRESENT, whole)
        return Subject(
            self.name,
            person,
            sorted(set(numbers) - {ROOM}),
            {name: self._steps(times) for name, times in coded.items()},
            {name: self._steps(times) for name, times in found.items()},
            self._steps(stay),
            self._steps(whole),
            self.missed_s(stay),
            self.missed_s(whole),
        )

    def _steps(self, times: np.ndarray) -> np.ndarray:
        steps = np.rint(np.round((times - spans.elapsed(self._unseen, times)) / STEP_S, 6))
        return spans.union([steps[steps[:, 1] > steps[:, 0]]])

    def _gather[Who: (str, int)](self, rows: Iterable[tuple[Who, str, float, float]]) -> dict[Who, Conduct]:
        people: dict[Who, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
        for who, activity, start_s, end_s in rows:
            if start_s <= self.duration_s:
                people[who][activity].append((start_s, min(end_s, self.duration_s)))
        return {
            who: {name: spans.union([times]) for name, times in own.items()} for who, own in people.items()
        }


def anybodys(people: Iterable[Conduct], activity: str) -> np.ndarray:
    return spans.union(conduct.get(activity, spans.NEVER) for conduct in people)
