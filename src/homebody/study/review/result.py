"""A recording as its corrections leave it."""

from dataclasses import dataclass, field
from typing import Any

from homebody.core.trial import Trial
from homebody.study.review.pieces import Piece
from homebody.study.review.spells import Spell


@dataclass
class Review:
    spells: list[Spell]  # in order of time, the examiners' too
    pieces: list[Piece]
    names: dict[int, str] = field(default_factory=dict)
    examiners: set[int] = field(default_factory=set)
    trials: dict[str, Trial] = field(default_factory=dict)
    untracked: dict[str, int] = field(default_factory=dict)  # people whom no track followed, by their label
    unmatched: list[int] = field(default_factory=list)  # corrections about a spot at which nobody now is
    judged: list[tuple[str, float, float]] = field(default_factory=list)  # each activity and span ruled on
    finished: bool = False

    def rows(self, recording: str, examiners: bool = False) -> list[tuple[Any, ...]]:
        """As in the database's table of events."""
        shown = (spell for spell in self.spells if examiners or spell.person not in self.examiners)
        return [spell.to_row(recording, self.names.get(spell.person or 0)) for spell in shown]

    def pieces_of(self, person: int) -> list[Piece]:
        return [piece for piece in self.pieces if piece.person == person]
