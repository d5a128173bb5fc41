"""Fitting the numbers in the rules to a coding."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from homebody.core.coding import NONE, PRESENT, UNOBSERVED, Coding
from homebody.core.errors import InputError
from homebody.events.agreement import Agreement, Scope, compare
from homebody.events.agreement.subjects import Pairing
from homebody.events.teaching import choose_prior_s, choose_step_s, list_examples, outside
from homebody.facts.rewriting import list_changes, rewrite
from homebody.facts.rulebook import Rulebook
from homebody.formats.truth_names import fit_names
from homebody.logic.grounding import Parameter
from homebody.logic.learning import Example, fit
from homebody.pipeline.lesson import DEFAULT_NAME, CannotTeach, Lesson
from homebody.pipeline.outcome import Listener
from homebody.pipeline.scoring import Scoring
from homebody.study import RuleFile, Study
from homebody.study.files import write_text

FOLDS = 5

type Fold = dict[str, tuple[float, float]]  # the part of each recording that is held out, in seconds


class RulesCourse:
    """The coded recordings of a study, and what their rules can learn. Only `teach` raises `CannotTeach`."""

    def __init__(self, study: Study, coding: Coding, scoring: Scoring, coded_people_only: bool) -> None:
        self._study, self._scoring, recordings = study, scoring, study.recordings
        self._durations_s = {name: recording.scene.duration_s for name, recording in recordings.items()}
        named = {row.recording for row in fit_names(coding, recordings, []).events}
        self._setups = {
            name: scoring.setup(recording) for name, recording in recordings.items() if name in named
        }
        if len({tuple(file.text for file in setup.rules) for setup in self._setups.values()}) > 1:
            raise InputError(
                study.path, "its recordings have different rules; name those to teach with --rules"
            )
        rulebooks = [scoring.reasoner(setup).rulebook for setup in self._setups.values()]
        self._rulebook = rulebooks[0]
        numbered = [pair for rulebook in set(rulebooks) for pair in _numbered_activities(rulebook)]
        self._known = sorted({name for name, _ in numbered})
        self.coding = fit_names(coding, recordings, self._known)
        timed = {
            row.activity
            for row in self.coding.events
            if row.end_s > row.start_s and row.recording in self._setups
        }
        self._scope = Scope(tuple(sorted({name for name, has in numbered if has} & timed)), coded_people_only)
        self._teachable = sorted({name for name, has in numbered if has})
        taught = {name for setup in self._setups.values() if setup.actions for name in setup.actions.names}
        self.uncovered = sorted(timed - ({*self._known} - taught) - {NONE, PRESENT, UNOBSERVED})
        coded = {row.activity for row in self.coding.events} - {NONE, UNOBSERVED}
        self.untaught = sorted(coded & {*self._known} - {*self._scope.activities, *self.uncovered})
        self._coded_s = sum(self._durations_s[name] for name in self._setups)
        self._examples: dict[str, list[Example]] = {}

    def teach(self, place: Callable[[str], Path], listener: Listener) -> Lesson:
        """`place` gives the file for the rules' text."""
        if not self._scope.activities:
            raise CannotTeach(self.coding.path, _nothing_to_teach(self._teachable))
        listener.began("Reading the study")
        before = self._compare(self._gather())
        held_out: list[pd.DataFrame] = []
        for number, fold in enumerate(folds := self._folds(), start=1):
            listener.began(f"Fitting fold {number} of {len(folds)}")
            held_out += self._hold_out(fold)
        listener.began("Fitting to the whole coding")
        changes, text = self._learn([example for own in self._examples.values() for example in own])
        write_text(path := place(text), text)
        after = self._compare(held_out)
        return Lesson(path, changes, self.untaught, len(folds), len(self._setups) > 1, before, after)

    def _gather(self) -> Iterator[pd.DataFrame]:
        """Fills `_examples`, and yields each recording's events under the rules as they are."""
        step_s = choose_step_s(self._coded_s)
        for name, setup in self._setups.items():
            reasoner, observations = self._scoring.reasoner(setup), self._study.observations(name)
            events = reasoner.reason(observations).events
            rows = [row for row in self.coding.events if row.recording == name]
            pairing, scope = Pairing(name, self._durations_s[name], rows, events), self._scope
            seatings = reasoner.seatings(observations)
            self._examples[name] = [
                *list_examples(seatings, pairing, scope.activities, step_s, scope.coded_people_only)
            ]
            yield events.assign(recording=name)
        if not any(self._examples.values()):
            raise InputError(
                self._study.path, "nobody was found in the coded recordings, so there is nothing to fit"
            )

    def _folds(self) -> list[Fold]:
        names = list(self._setups)
        if len(names) > 1:
            return [
                dict.fromkeys(names[first::FOLDS], (0.0, np.inf)) for first in range(min(FOLDS, len(names)))
            ]
        edges_s = np.linspace(0, self._durations_s[names[0]], FOLDS + 1).tolist()
        return [{names[0]: span_s} for span_s in pairwise(edges_s)]

    def _hold_out(self, fold: Fold) -> Iterator[pd.DataFrame]:
        """The fold's events, by the rules file that the rest of the coding gives."""
        rest = [
            outside(example, *fold[name]) if name in fold else example
            for name, own in self._examples.items()
            for example in own
        ]
        taught = (RuleFile(f"{DEFAULT_NAME}.pl", self._learn(rest)[1]),)
        for name, (start_s, end_s) in fold.items():
            reasoner = self._scoring.reasoner(replace(self._setups[name], rules=taught))
            events = reasoner.reason(self._study.observations(name)).events
            events = events[(events["end_s"] > start_s) & (events["start_s"] < end_s)]
            ends = {column: events[column].clip(start_s, end_s) for column in ("start_s", "end_s")}
            yield events.assign(recording=name, **ends)

    def _learn(self, examples: Sequence[Example]) -> tuple[dict[Parameter, float], str]:
        """The fitted numbers that change, and the text of the rules with them."""
        rulebook = self._rulebook
        parameters = rulebook.compiled(True, 1).parameters
        telling = [example for example in examples if any(map(np.any, example.weights.values()))]
        prior_s = choose_prior_s(self._coded_s)
        changes = list_changes(parameters, fit(telling, prior_s).tolist()) if telling else {}
        fitted = {parameters[number] for example in telling for number in example.rules.used_parameters}
        shown = {replace(old, file=Path(old.file).name): new for old, new in changes.items() if old in fitted}
        return shown, rewrite(rulebook, changes, Path(self.coding.path).name)

    def _compare(self, events: Iterable[pd.DataFrame]) -> Agreement:
        return compare(self.coding, pd.concat(events), self._durations_s, self._known, self._scope)


def _numbered_activities(rulebook: Rulebook) -> Iterator[tuple[str, bool]]:
    """Each activity's name, and whether it depends on a probability that is written as a number."""
    for rules in (rulebook.compiled(personal, 1) for personal in (True, False)):
        for query, activity in rulebook.activities(rules).items():
            yield activity.name, bool(rules.about([query]).used_parameters)


def _nothing_to_teach(teachable: list[str]) -> str:
    how = "write a number before a rule, as in 0.9::tea(P) :- ..."
    hint = f"code a span of {', '.join(teachable)}, or {how}" if teachable else how
    return f"none of its activities has a probability to fit: {hint}"
