"""Which person each stretch of a track is, and the machine's tables under those numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from homebody.core.events import PersonCurves
from homebody.core.explanation import Cause, Explanation
from homebody.core.observations import Observations

_NUMBER = re.compile(r"(?<=\bperson )\d+")

type Moment = tuple[int, float, float]  # a person, and a start and end in seconds


@dataclass(frozen=True, slots=True)
class Piece:
    """The machine's number `track` is this person from `start_s` until just before `end_s`."""

    person: int
    track: int
    start_s: float
    end_s: float

    def holds(self, times_s: np.ndarray) -> np.ndarray:
        return (self.start_s <= times_s) & (times_s < self.end_s)


def owner(pieces: Iterable[Piece], track: int | None, time_s: float) -> int | None:
    during = (piece for piece in pieces if piece.track == track and piece.start_s <= time_s < piece.end_s)
    return next((piece.person for piece in during), None)


def renumber_observations(observations: Observations, pieces: Sequence[Piece]) -> Observations:
    """Rows that no piece covers are left out, and so are the tracker's doubts that the pieces settle."""
    people, scene = observations.people, observations.scene
    tracks, instants = people["person"].to_numpy(), people["instant"].to_numpy(int)
    times_s, numbers = observations.instants["time_s"].to_numpy()[instants], np.zeros_like(tracks)
    for piece in pieces:
        own = slice(*np.searchsorted(tracks, [piece.track, piece.track + 1]))
        numbers[own][piece.holds(times_s[own])] = piece.person
    if np.array_equal(numbers, tracks):
        return observations
    order = np.lexsort((instants, numbers))
    people = people.assign(person=numbers).iloc[order[numbers[order] > 0]].reset_index(drop=True)
    changed = {*tracks[numbers != tracks].tolist()}
    doubts = tuple(doubt for doubt in scene.doubts if not {doubt.person, doubt.other} & changed)
    return replace(observations, people=people, scene=replace(scene, doubts=doubts))


def renumber_curves(
    curves: dict[int, PersonCurves], pieces: Iterable[Piece], people: Collection[int]
) -> dict[int, PersonCurves]:
    """Each of `people` gets curves, which are empty for somebody whom no track followed."""
    parts: dict[int, list[tuple[PersonCurves, np.ndarray]]] = {person: [] for person in sorted(people)}
    for piece in sorted(pieces, key=lambda piece: piece.start_s):
        if own := curves.get(piece.track):
            parts.setdefault(piece.person, []).append((own, piece.holds(own.times_s)))
    return {person: _join_curves(own) for person, own in parts.items()}


def _join_curves(parts: Sequence[tuple[PersonCurves, np.ndarray]]) -> PersonCurves:
    times_s = np.concatenate([np.empty(0), *(own.times_s[kept] for own, kept in parts)])
    order = np.argsort(times_s, kind="stable")
    feet = np.concatenate([np.empty((0, 2)), *(own.feet[kept] for own, kept in parts)])
    probabilities = {
        name: np.concatenate(
            [own.probabilities.get(name, np.zeros(len(kept), np.float32))[kept] for own, kept in parts]
        )[order]
        for name in dict.fromkeys(name for own, _ in parts for name in own.probabilities)
    }
    return PersonCurves(times_s[order], feet[order], probabilities)


def renumber_explanations(
    explanations: Iterable[Explanation], pieces: Sequence[Piece]
) -> Iterator[Explanation]:
    for why in explanations:
        person, partner = (owner(pieces, track, why.time_s) for track in (why.person, why.other_person))
        if person or not why.person:
            supports, missing = (
                tuple(_renumber_cause(cause, pieces, why.time_s) for cause in causes)
                for causes in (why.supports, why.missing)
            )
            yield replace(why, person=person, other_person=partner, supports=supports, missing=missing)


def _renumber_cause(cause: Cause, pieces: Sequence[Piece], time_s: float) -> Cause:
    text = _NUMBER.sub(lambda found: str(owner(pieces, int(found[0]), time_s) or found[0]), cause.text)
    return replace(cause, text=text)


def renumber_moments(
    read: Callable[[Sequence[Moment]], list[pd.DataFrame]], moments: Sequence[Moment], pieces: Sequence[Piece]
) -> list[pd.DataFrame]:
    """`read` knows only the machine's numbers."""
    asked = [
        (index, (piece.track, max(start_s, piece.start_s), min(end_s, piece.end_s)))
        for index, (person, start_s, end_s) in enumerate(moments)
        for piece in pieces
        if piece.person == person and piece.start_s <= end_s and start_s < piece.end_s
    ]
    empty, *tables = read([(0, 0.0, 0.0), *(moment for _, moment in asked)])
    parts = defaultdict(list)
    for (index, _), rows in zip(asked, tables, strict=True):
        parts[index].append(rows)
    return [
        pd.concat(parts[index] or [empty]).assign(person=person).sort_values("time_s", ignore_index=True)
        for index, (person, _, _) in enumerate(moments)
    ]
