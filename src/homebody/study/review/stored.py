"""A recording's corrections and the machine's output, read as of one moment."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import pandas as pd

from homebody.core.errors import InputError
from homebody.core.events import Findings
from homebody.core.observations import PEOPLE_COLUMNS, Observations, Scene
from homebody.core.wording import count_of
from homebody.study import event_rows, folder, tables
from homebody.study.review import log
from homebody.study.review.changes import Correction
from homebody.study.review.pieces import renumber_curves, renumber_explanations
from homebody.study.review.result import Review
from homebody.study.review.spells import Spell
from homebody.study.review.whereabouts import Whereabouts

DIGEST = ("corrected", "1")  # its kind and version among derived texts: raise it when replaying changes
_ANY_SCENE = Scene("boxes", 1, 1, 0.0)


@dataclass(frozen=True)
class Snapshot:
    study: Path
    observations: str  # the tokens of its tables
    findings: str
    latest: int  # the number of the last row of its log, or 0
    machine: list[Spell]
    corrections: list[Correction]

    @classmethod
    def read(cls, study: Path, name: str, until: int | None = None) -> Self:
        with folder.transaction(study) as database:
            database.execute("BEGIN")
            query = "SELECT observations, findings FROM recordings WHERE name = ?"
            observations, findings = database.execute(query, (name,)).fetchone()
            rows = database.execute("SELECT * FROM events WHERE recording = ? ORDER BY rowid", (name,))
            machine = list(map(Spell.from_row, rows))
            latest = log.latest(database, name).get(name, 0) if until is None else until
            return cls(study, observations, findings, latest, machine, log.read(database, name, until))

    @property
    def revision(self) -> str:
        return revision(self.findings, self.latest)

    @property
    def whereabouts(self) -> Whereabouts:
        with suppress(InputError):  # damaged: no correction finds its person, and each says so
            return _read_whereabouts(self.study, self.observations)
        instants, people = pd.DataFrame({"time_s": []}), pd.DataFrame(columns=PEOPLE_COLUMNS)
        return Whereabouts(Observations(_ANY_SCENE, instants, people))

    @cached_property
    def review(self) -> Review:
        from homebody.study.review.replay import replay  # slow to import

        return replay(self.machine, self.corrections, self.whereabouts)

    def digest(self, name: str) -> str:
        review = self.review
        spells = [spell for spell in review.spells if spell.person not in review.examiners]
        tally = {
            "people": len({spell.person for spell in spells} - {None}),
            "events": len(spells),
            "falls": sum(spell.activity == "fall" for spell in spells),
            "corrections": sum(not correction.undone for correction in self.corrections),
            "unmatched": len(review.unmatched),
            "finished": review.finished,
        }
        return json.dumps({"tally": tally, "rows": review.rows(name)})


def revision(findings: str, correction: int | None) -> str:
    return f"{findings}+{correction}" if correction else findings


@lru_cache(maxsize=4)  # a token's tables never change
def _read_whereabouts(study: Path, token: str) -> Whereabouts:
    return Whereabouts(tables.read_observations(study, token, _ANY_SCENE, joints=False))


def correct_findings(findings: Findings, review: Review) -> Findings:
    """Without the examiners."""
    events = event_rows.from_rows(review.rows("")).drop(columns="recording")
    pieces = [piece for piece in review.pieces if piece.person not in review.examiners]
    return replace(
        findings,
        events=events if len(events) else findings.events.iloc[:0],
        people=renumber_curves(findings.people, pieces, set(events["person"].dropna().tolist())),
        notices=(*findings.notices, *review_notices(review)),
        reasons=tuple(renumber_explanations(findings.reasons, pieces)),
        misses=tuple(
            miss
            for miss in renumber_explanations(findings.misses, pieces)
            if not (events["activity"] == miss.activity).any()
        ),
    )


def review_notices(review: Review) -> list[str]:
    notices = [f"Number {person} is {name}." for person, name in sorted(review.names.items())]
    notices += [f"Number {person} is an examiner, and is left out." for person in sorted(review.examiners)]
    if review.judged:
        notices.append("These events include a person's corrections.")
    if review.unmatched:
        count = count_of(len(review.unmatched), "correction")
        notices.append(f"Nobody is now found at the time and place of {count}: see homebody serve.")
    return notices
