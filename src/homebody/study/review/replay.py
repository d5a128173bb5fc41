"""Corrections, applied in their order to whatever the machine now says."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from homebody.events.agreement import spans
from homebody.events.table import POSTURES
from homebody.facts.coverage import NOTABLE_S
from homebody.study.review.changes import (
    Change,
    Correction,
    Describe,
    Edit,
    Finish,
    MarkTrial,
    Merge,
    Span,
    Split,
    Who,
)
from homebody.study.review.pieces import Piece, owner
from homebody.study.review.result import Review
from homebody.study.review.spells import SAME_TIME_S, Spell, cut, join_across, outside
from homebody.study.review.whereabouts import Whereabouts

# A fresh analysis moves an event's ends a little. What then sticks out of a removed span goes with it.
SLIVER_S, SLIVER_SHARE = 1.0, 0.1
FOREVER_S = 1e9  # JSON has no infinity


def replay(spells: Iterable[Spell], corrections: Iterable[Correction], whereabouts: Whereabouts) -> Review:
    state = _Replay(spells, whereabouts)
    for correction in corrections:
        state.matched = True
        for change in () if correction.undone else correction.changes:
            state.apply(change)
        if not state.matched:
            state.review.unmatched.append(correction.number)
    return state.conclude()


def are_rivals(activity: str, other: str) -> bool:
    """Whether one person cannot do both at once."""
    return activity != other and activity in POSTURES and other in POSTURES


class _Replay:
    def __init__(self, spells: Iterable[Spell], whereabouts: Whereabouts) -> None:
        self._whereabouts = whereabouts
        self._spells: defaultdict[int | None, list[Spell]] = defaultdict(list)
        for spell in spells:
            self._spells[spell.person].append(spell)
        self.review = Review([], [Piece(track, track, 0.0, FOREVER_S) for track in whereabouts.tracks])
        self._last_number = max([0, *whereabouts.tracks, *filter(None, self._spells)])
        self.matched = True

    def conclude(self) -> Review:
        spells = (spell for own in self._spells.values() for spell in own)
        return replace(self.review, spells=sorted(spells, key=lambda spell: spell.start_s))

    def apply(self, change: Change) -> None:
        match change:
            case Edit():
                self._edit(change)
            case Describe():
                for person in self._find(change.who):
                    self._describe(person, change)
            case Merge(who, other):
                kept, *absorbed = sorted({*self._find(who), *self._find(other)})
                for person in absorbed:
                    self._merge(kept, person)
            case Split(before, after, time_s):
                if (person := self._find(before)[0]) == self._find(after)[0]:
                    self._split(person, time_s)
            case MarkTrial(key, None):
                self.review.trials.pop(key, None)
            case MarkTrial(key, trial, who) if trial:
                self.review.trials[key] = replace(trial, person=self._find(who)[0] if who else None)
            case Finish(finished):
                self.review.finished = finished

    def _find(self, who: Who) -> list[int]:
        """The likeliest first: each who is at most of the spots that fall in their time in the room."""
        hits: Counter[int | None] = Counter()
        chances: Counter[int | None] = Counter()
        pieces = self.review.pieces
        for found, present in map(self._whereabouts.look, who.spots):
            hits.update([owner(pieces, *found)] if found else [])
            chances.update({owner(pieces, *sighting) for sighting in present})
        if people := [person for person, own in hits.most_common() if person and 2 * own > chances[person]]:
            return people
        self.matched &= not who.spots
        if who.label not in self.review.untracked:
            self.review.untracked[who.label] = self._new_number()
        return [self.review.untracked[who.label]]

    def _new_number(self) -> int:
        self._last_number += 1
        return self._last_number

    def _edit(self, edit: Edit) -> None:
        people: Sequence[int | None] = self._find(edit.who) if edit.who else [None]
        removed, added = (
            [self._spell(people[0], span, edit) for span in own] for own in (edit.removed, edit.added)
        )
        for person in people:
            for gone in removed:
                self._clear(person, gone, removed=True)
            for new in added:
                self._clear(person, new, removed=False)
        self._spells[people[0]] += added
        self.review.judged += [(spell.activity, spell.start_s, spell.end_s) for spell in (*removed, *added)]

    def _spell(self, person: int | None, span: Span, edit: Edit) -> Spell:
        partner = self._find(span.partner)[0] if span.partner else None
        return Spell(person, span.activity, span.start_s, span.end_s, partner=partner, review=edit.verdict)

    def _clear(self, person: int | None, span: Spell, removed: bool) -> None:
        """Of its activity and, to make room for an added event, of those that cannot go with it."""
        sliver_s = min(max(SLIVER_S, SLIVER_SHARE * span.duration_s), span.duration_s)
        left = []
        for spell in self._spells[person]:
            if (spell.activity, spell.partner) == (span.activity, span.partner) or (
                not removed and are_rivals(spell.activity, span.activity)
            ):
                shortest_s = sliver_s if removed and not spell.review else SAME_TIME_S
                left += cut(spell, span.start_s, span.end_s, shortest_s)
            else:
                left.append(spell)
        self._spells[person] = left

    def _describe(self, person: int, change: Describe) -> None:
        if change.name:
            self.review.names[person] = change.name
        elif change.name is not None:
            self.review.names.pop(person, None)
        if change.examiner:
            self.review.examiners.add(person)
        elif change.examiner is not None:
            self.review.examiners.discard(person)

    def _merge(self, kept: int, absorbed: int) -> None:
        """While both are in the room, what was found of the kept one stands."""
        stay, other_stay = self._stay(kept), self._stay(absorbed)
        added = [
            replace(part, person=kept)
            for spell in self._spells.pop(absorbed)
            for part in ([spell] if spell.review else outside([spell], stay.tolist()))
        ]
        for spell in added:
            if spell.review:
                self._clear(kept, spell, removed=False)
        self._spells[kept] = list(join_across(self._spells[kept] + added, _seams(stay, other_stay)))
        self._hand_over(absorbed, kept, 0.0)
        self._spells[kept] = [spell for spell in self._spells[kept] if spell.partner != kept]
        review = self.review
        pieces = [part for piece in review.pieces_of(absorbed) for part in self._beside(piece, kept)]
        review.pieces = [piece for piece in review.pieces if piece.person != absorbed] + pieces
        if name := review.names.pop(absorbed, None):
            review.names.setdefault(kept, name)
        review.examiners = {kept if person == absorbed else person for person in review.examiners}
        review.untracked = {key: kept if own == absorbed else own for key, own in review.untracked.items()}

    def _stay(self, person: int) -> np.ndarray:
        return spans.union([[(spell.start_s, spell.end_s) for spell in self._spells[person]]])

    def _beside(self, piece: Piece, person: int) -> list[Piece]:
        """The parts of a piece in which the person has no other track, as theirs."""
        times_s = self._whereabouts.times_s(self.review.pieces_of(person))
        runs = np.split(times_s, np.flatnonzero(np.diff(times_s) > NOTABLE_S) + 1) if len(times_s) else []
        edges_s = [0.0, *(float(s) for run in runs for s in (run[0], run[-1] + SAME_TIME_S)), FOREVER_S]
        free_s = zip(edges_s[::2], edges_s[1::2], strict=True)
        parts = (Piece(person, piece.track, max(piece.start_s, a), min(piece.end_s, b)) for a, b in free_s)
        return [part for part in parts if part.start_s < part.end_s]

    def _split(self, person: int, time_s: float) -> None:
        new, spells, review = self._new_number(), self._spells[person], self.review
        self._spells[person] = outside(spells, [(time_s, FOREVER_S)])
        self._spells[new] = [replace(spell, person=new) for spell in outside(spells, [(-1.0, time_s)])]
        self._hand_over(person, new, time_s)
        own = review.pieces_of(person)
        review.pieces = [
            *(piece for piece in review.pieces if piece.person != person),
            *(replace(piece, end_s=min(piece.end_s, time_s)) for piece in own if piece.start_s < time_s),
            *(
                replace(piece, person=new, start_s=max(piece.start_s, time_s))
                for piece in own
                if time_s < piece.end_s
            ),
        ]

    def _hand_over(self, old: int, new: int, start_s: float) -> None:
        """Their part in others' events, and their trials, from this time on."""
        for person, spells in self._spells.items():
            shared = [spell for spell in spells if spell.partner == old]
            self._spells[person] = [
                *(spell for spell in spells if spell.partner != old),
                *outside(shared, [(start_s, FOREVER_S)]),
                *(replace(spell, partner=new) for spell in outside(shared, [(-1.0, start_s)])),
            ]
        for key, trial in self.review.trials.items():
            if trial.person == old and start_s <= (trial.go_s or trial.start_s or 0.0):
                self.review.trials[key] = replace(trial, person=new)


def _seams(stay: np.ndarray, other: np.ndarray) -> list[tuple[float, float]]:
    """Where one of two tracks takes over from the other: at once, or after a gap too short to matter."""
    both = spans.union([stay, other]).tolist()
    gaps = [(first[1], second[0]) for first, second in pairwise(both) if second[0] - first[1] < NOTABLE_S]
    return gaps + [(edge_s, edge_s) for edge_s in stay.ravel().tolist()]
