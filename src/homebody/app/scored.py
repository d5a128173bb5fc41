"""A recording's probability curves and the reasons for them, held while it is being looked at."""

import base64
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from homebody.core.events import PersonCurves
from homebody.events.explanation import explain_instant
from homebody.events.reasons import typical_instant
from homebody.facts.coverage import NOTABLE_S
from homebody.facts.seating import Seating
from homebody.report.activities import URGENT
from homebody.report.reasons import state, wish
from homebody.study import Study
from homebody.study.review.pieces import renumber_curves, renumber_explanations
from homebody.study.review.result import Review
from homebody.study.review.spells import Spell

LEVELS = 254
ABSENT = 255


class Scored:
    """What lasts until the recording is scored again."""

    def __init__(self, study: Study, name: str, seat: Callable[[], list[Seating]]) -> None:
        self._findings, self._seatings = study.machine_findings(name), cache(seat)
        self.notices = self._findings.notices

    def curves(self, review: Review) -> dict[int, PersonCurves]:
        return renumber_curves(self._findings.people, review.pieces, ())

    def why(self, review: Review, spell: Spell) -> list[dict[str, Any]]:
        """One for each partner. There is none for somebody who was not found then, or if no rule names it."""
        person, activity = spell.person, spell.activity
        time_s = _telling_moment(self.curves(review).get(person or 0), spell)
        tracks = {piece.track for piece in review.pieces_of(person or 0)} if person else {None}
        found = (
            why
            for seating in self._seatings()
            if (seating.subject and seating.subject.number) in tracks
            for why in explain_instant(seating, time_s)
            if why.activity == activity
        )
        return [
            {
                "time_s": why.time_s,
                "partner": why.other_person,
                "probability": why.probability,
                "supports": [
                    {
                        "text": state(cause),
                        "probability": cause.probability,
                        "otherwise": float(cause.otherwise),
                    }
                    for cause in why.supports
                ],
                "missing": wish(why) if why.probability <= 0.5 else "",
                "rule": why.rule and {"file": why.rule.file, "line": why.rule.line, "text": why.rule.text},
            }
            for why in renumber_explanations(found, review.pieces)
            if why.person == person
        ]


def _telling_moment(curves: PersonCurves | None, spell: Spell) -> float:
    if curves and spell.activity in curves.probabilities:
        during = slice(*np.searchsorted(curves.times_s, [spell.start_s, spell.end_s]))
        if len(probability := curves.probabilities[spell.activity][during]):
            return float(curves.times_s[during][typical_instant(probability)])
    return (spell.start_s + spell.end_s) / 2


def pack_curves(curves: PersonCurves, start_s: float, end_s: float, points: int) -> dict[str, str]:
    """A byte for each of `points` equal steps, in Base64: the mean or, for what is urgent, the peak."""
    times_s, edges_s = curves.times_s, np.linspace(start_s, end_s, points + 1)
    if not len(times_s) or times_s[-1] + NOTABLE_S < start_s or times_s[0] > end_s:
        return {}
    bounds = np.searchsorted(times_s, edges_s)
    counts, latest = np.diff(bounds), np.maximum(bounds[1:] - 1, 0)
    steps_s = np.diff(times_s, append=np.inf)
    lasting_s = np.where(steps_s > NOTABLE_S, np.median(steps_s).clip(max=NOTABLE_S), steps_s)[latest]
    there = (counts > 0) | ((bounds[1:] > 0) & (edges_s[:-1] <= times_s[latest] + lasting_s))
    packed = {}
    for activity, values in curves.probabilities.items():
        padded = np.append(np.nan_to_num(values), 0)
        if activity in URGENT:
            binned = np.maximum.reduceat(padded, bounds)[:-1]
        else:
            binned = np.add.reduceat(padded, bounds)[:-1] / np.maximum(counts, 1)
        levels = np.where(counts > 0, binned, padded[latest]).clip(0, 1) * LEVELS
        content = np.where(there, levels.round(), ABSENT).astype(np.uint8).tobytes()
        packed[activity] = base64.b64encode(content).decode()
    return packed
