"""A study as a person has corrected it, for measures, exports and teaching."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from homebody.core.coding import NONE, CodedEvent, Coding
from homebody.core.observations import Observations
from homebody.core.trial import Trial
from homebody.study import Study, event_rows
from homebody.study.review.pieces import Piece, renumber_observations
from homebody.study.review.result import Review


@dataclass(frozen=True)
class Reviewed:
    """One recording. People have the same numbers throughout, and examiners are among them."""

    study: Study
    name: str
    events: pd.DataFrame  # as `Findings.events`, and if corrected with `person_name` and `review`
    names: dict[int, str]
    examiners: frozenset[int]
    trials: tuple[Trial, ...]  # those marked in the app
    pieces: tuple[Piece, ...] | None  # None if never corrected

    def observations(self, joints: bool = True) -> Observations:
        observations = self.study.observations(self.name, joints)
        return observations if self.pieces is None else renumber_observations(observations, self.pieces)

    def subject(self, person: int | None) -> str:
        return subject_name(self.names, person)


def subject_name(names: dict[int, str], person: int | None) -> str:
    """What a coding calls somebody: `person 1`, or their name, with the number if two have that name."""
    if person is None:
        return ""
    name = names.get(person, f"person {person}")
    return f"{name} ({person})" if list(names.values()).count(name) > 1 else name


def reviewed(study: Study, name: str) -> Reviewed:
    snapshot = study.snapshot(name)
    if not snapshot.corrections:
        return Reviewed(study, name, _table(study.machine_rows(name)), {}, frozenset(), (), None)
    review = snapshot.review
    events, trials = _table(review.rows(name, examiners=True)), tuple(review.trials.values())
    return Reviewed(study, name, events, review.names, frozenset(review.examiners), trials, (*review.pieces,))


def reviewed_coding(study: Study) -> Coding | None:
    """All the events of each recording in which one was corrected, or that is marked as finished."""
    reviews = {name: study.snapshot(name).review for name in study.corrected}
    events = [
        event
        for name, review in reviews.items()
        if review.judged or review.finished
        for event in _code(name, review)
    ]
    return Coding(str(study.path), tuple(events)) if events else None


def _code(name: str, review: Review) -> Iterator[CodedEvent]:
    for spell in review.spells:
        yield CodedEvent(
            name, subject_name(review.names, spell.person), spell.activity, spell.start_s, spell.end_s
        )
    if not review.spells:  # which still says that nothing happened
        yield CodedEvent(name, "", NONE, 0.0, 0.0)


def _table(rows: list[tuple]) -> pd.DataFrame:
    return event_rows.from_rows(rows).drop(columns="recording")
