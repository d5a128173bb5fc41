"""A coding from BORIS, ELAN or a spreadsheet, as the corrections that turn a recording's events into it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from homebody.core.coding import NONE, UNOBSERVED, CodedEvent, Coding
from homebody.core.errors import InputError
from homebody.core.wording import count_of, format_clock
from homebody.events.agreement import spans
from homebody.events.agreement.people import match_people
from homebody.formats.truth_names import fit_names
from homebody.pipeline.review import subject_name
from homebody.pipeline.review_editor import Editor, Step
from homebody.study import Study
from homebody.study.review.changes import Change, Describe
from homebody.study.review.result import Review
from homebody.study.review.spells import SAME_TIME_S, Spell

EXPORTED_EVENTS, EXPORTED_SHARE = 3, 0.25  # a coding with this many of our own events began as an export


def import_coding(study: Study, coding: Coding, only: str | None = None) -> dict[str, int | None]:
    """The new correction of each coded recording, or None where it already agrees. A fault changes nothing.

    With `only`, rows about other recordings are passed over.
    """
    recordings = study.recordings if only is None else {only: study.recording(only)}
    rows = defaultdict(list)
    for row in _fitted(study, coding, only).events:
        rows[row.recording].append(row)
    if not rows.keys() & recordings.keys():
        raise InputError(coding.path, f"has no events of the recording '{only}'")
    steps = {
        name: _differences(study, name, recording.scene.duration_s, rows[name], coding.path)
        for name, recording in recordings.items()
        if name in rows
    }
    return {name: study.correct(name, *step) if step[1] else None for name, step in steps.items()}


def _fitted(study: Study, coding: Coding, only: str | None) -> Coding:
    """A coding of one recording that the study does not know by that name is taken to be of `only`."""
    fit = partial(fit_names, recordings=study.revisions, activities=set(study.events["activity"]))
    try:
        return fit(coding)
    except InputError:
        if only is None or len({row.recording for row in (*coding.events, *coding.unpaired)}) > 1:
            raise
    events, unpaired = (
        tuple(replace(row, recording=only) for row in rows) for rows in (coding.events, coding.unpaired)
    )
    return fit(Coding(coding.path, events, unpaired))


def _differences(study: Study, name: str, duration_s: float, rows: Sequence[CodedEvent], path: str) -> Step:
    if late := next((row for row in rows if row.start_s > duration_s + SAME_TIME_S), None):
        cause = f"{late.activity} starts at {format_clock(late.start_s)}, after the end of '{name}'"
        raise InputError(path, cause, late.line or None)
    editor, rows = Editor(study.snapshot(name), duration_s), [row for row in rows if row.activity != NONE]
    cast = _Cast(editor, rows)
    coded = [cast.spell(row, min(row.end_s, duration_s)) for row in rows]
    exported = any(row.probability is not None for row in rows)
    removed, added = _compare(editor.review, coded, exported)
    edits = [edit for spell in removed for edit in editor.edit([spell], [], "imported")]
    edits += [edit for spell in added for edit in editor.edit([], [spell], "imported")]
    counts = f"{count_of(len(added), 'event')} added, {len(removed)} removed"
    return f"Imported {Path(path).name}: {counts}", [*cast.introductions, *edits]


class _Cast:
    """Subjects are known by name, else by what they do and when. One whom no track fits is a new person."""

    def __init__(self, editor: Editor, rows: Sequence[CodedEvent]) -> None:
        review = editor.review
        numbers = sorted({spell.person for spell in review.spells if spell.person} | review.names.keys())
        self._found = {n: _conduct(spell for spell in review.spells if spell.person == n) for n in numbers}
        known = {
            name.casefold(): [number]
            for number in numbers
            for name in (str(number), subject_name({}, number), subject_name(review.names, number))
        }
        subjects = dict.fromkeys(name for row in rows for name in (row.person, row.partner) if name)
        self._numbers = {name: known[name.casefold()] for name in subjects if name.casefold() in known}
        taken = {number for own in self._numbers.values() for number in own}
        unknown = {
            name: _conduct(row for row in rows if row.person == name)
            for name in subjects
            if name not in self._numbers
        }
        free = {number: own for number, own in self._found.items() if own and number not in taken}
        self.introductions: list[Change] = []
        for name, matched in match_people(unknown, free).items():
            self._numbers[name] = matched or [editor.admit(name)]
            self.introductions += [Describe(editor.who(number), name) for number in self._numbers[name]]
        self._numbers[""] = [] if subjects else [n for n in numbers if n not in review.examiners]
        self._of_the_room = {UNOBSERVED} | {spell.activity for spell in review.spells if not spell.person}

    def spell(self, row: CodedEvent, end_s: float) -> Spell:
        person = (
            None if row.activity in self._of_the_room and not row.person else self._number(row.person, row)
        )
        partner = self._number(row.partner, row) if row.partner else None
        return Spell(person, row.activity, row.start_s, max(row.start_s, end_s), partner=partner)

    def _number(self, subject: str, row: CodedEvent) -> int | None:
        """Of those whom the subject may be, the one who was most at this activity then, or most there."""
        span = np.array([[row.start_s, row.end_s + SAME_TIME_S]])

        def fit(number: int) -> tuple[float, float]:
            own = self._found.get(number, {})
            return spans.shared(own.get(row.activity, spans.NEVER), span), spans.shared(
                spans.union(own.values()), span
            )

        numbers = self._numbers[subject]
        return numbers[0] if len(numbers) == 1 else max(numbers, key=fit, default=None)


def _conduct(events: Iterable[Spell | CodedEvent]) -> dict[str, np.ndarray]:
    times_s = defaultdict(list)
    for event in events:
        times_s[event.activity].append((event.start_s, event.end_s))
    return {activity: spans.union([own]) for activity, own in times_s.items()}


def _compare(review: Review, coded: Sequence[Spell], exported: bool) -> tuple[list[Spell], list[Spell]]:
    """The events to remove, and those to add.

    A coding that began as an export speaks of everything. Another, only of what it codes for each person.
    """
    left = defaultdict(list)
    for spell in review.spells:
        left[spell.person, spell.activity].append(spell)
    added, ours = [], 0
    for new in coded:
        alike = left[new.person, new.activity]
        if same := next((old for old in alike if _is_same(old, new)), None):
            alike.remove(same)
            ours += same.review != "imported"  # or a coder's own file would pass for one the second time
        else:
            added.append(new)
    people, lanes = {spell.person for spell in coded}, {(spell.person, spell.activity) for spell in coded}
    exported |= ours >= max(EXPORTED_EVENTS, EXPORTED_SHARE * len(coded))

    def is_spoken_of(person: int | None, activity: str) -> bool:
        if exported:
            return person in people or person not in review.examiners  # whom events.csv leaves out
        return (person, activity) in lanes

    return [spell for key, own in left.items() if is_spoken_of(*key) for spell in own], added


def _is_same(old: Spell, new: Spell) -> bool:
    apart_s = max(abs(old.start_s - new.start_s), abs(old.end_s - new.end_s))
    return apart_s <= SAME_TIME_S and new.partner in (None, old.partner)
