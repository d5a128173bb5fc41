"""From what a person does to numbered people and their events, to corrections tied to time and place."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from uuid import uuid4

from homebody.core.errors import HomebodyError
from homebody.core.trial import Trial
from homebody.core.wording import format_clock
from homebody.pipeline.review import subject_name
from homebody.study.review.changes import Change, Describe, Edit, MarkTrial, Merge, Span, Split, Verdict, Who
from homebody.study.review.replay import FOREVER_S, are_rivals
from homebody.study.review.spells import SAME_TIME_S, Spell
from homebody.study.review.stored import Snapshot

EVENT_SPOTS, PERSON_SPOTS = 5, 15
AROUND_SPLIT_S = 3.0

type Step = tuple[str, list[Change]]  # a correction's summary and changes


class Editor:
    """Numbers mean what they did in the snapshot, which is what the person was looking at."""

    def __init__(self, snapshot: Snapshot, duration_s: float) -> None:
        self.review, self._duration_s = snapshot.review, duration_s
        self._token, self._whereabouts = snapshot.observations, snapshot.whereabouts
        self._labels = {person: label for label, person in self.review.untracked.items()}

    def who(
        self, person: int, start_s: float = 0.0, end_s: float = FOREVER_S, spots: int = PERSON_SPOTS
    ) -> Who:
        found = self._whereabouts.spots(self.review.pieces_of(person), start_s, end_s, spots)
        if not found and person not in self._labels:
            raise HomebodyError(f"there is no person {person}")
        return Who(found, self._labels.get(person, f"{self._token[:8]}:{person}"))

    def admit(self, name: str) -> int:
        """A number, for use with this editor only, for somebody who was never found."""
        number = min([0, *self._labels]) - 1
        self._labels[number] = f"named {name}"
        return number

    def edit(self, removed: Sequence[Spell], added: Sequence[Spell], verdict: Verdict) -> Iterator[Edit]:
        """One for each person concerned."""
        for person in dict.fromkeys(spell.person for spell in (*removed, *added)):
            own = [[spell for spell in spells if spell.person == person] for spells in (removed, added)]
            told = own[0] or own[1]
            span_s = min(spell.start_s for spell in told), max(spell.end_s for spell in told)
            who = self.who(person, *span_s, EVENT_SPOTS) if person else None
            yield Edit(who, tuple(map(self.span, own[0])), tuple(map(self.span, own[1])), verdict)

    def span(self, spell: Spell) -> Span:
        partner = self.who(spell.partner, spell.start_s, spell.end_s, EVENT_SPOTS) if spell.partner else None
        return Span(spell.activity, spell.start_s, spell.end_s, partner)

    def replace_event(self, old: Spell | None, new: Sequence[Spell]) -> Step:
        """Accepts, rejects, adds, splits or changes an event, according to what takes its place."""
        if not (old or new):
            raise HomebodyError("no event was given")
        for spell in new:
            if not 0 <= spell.start_s <= spell.end_s <= self._duration_s + SAME_TIME_S:
                raise HomebodyError("an event must lie within the recording, and not end before it starts")
        if old is None:
            return f"Added {', '.join(map(self._tell, new))}", [*self.edit([], new, "added")]
        if list(new) == [old]:
            return f"Accepted {self._tell(old)}", [*self.edit([old], new, "accepted")]
        if len(new) == 1:
            summary = f"Changed {self._tell(old)} to {self._tell(new[0])}"
            return summary, [*self.edit([old], new, "corrected"), *self._follow(old, new[0])]
        return f"{'Split' if new else 'Rejected'} {self._tell(old)}", [*self.edit([old], new, "corrected")]

    def _follow(self, old: Spell, new: Spell) -> Iterator[Edit]:
        """Where one posture gave way to another, moving that boundary leaves no gap between them."""
        if (old.person, old.activity) != (new.person, new.activity):
            return
        for spell in self.review.spells:
            if spell.person == old.person and are_rivals(spell.activity, old.activity):
                if abs(spell.end_s - old.start_s) < SAME_TIME_S and old.start_s < new.start_s < old.end_s:
                    yield from self.edit([spell], [replace(spell, end_s=new.start_s)], "corrected")
                if abs(spell.start_s - old.end_s) < SAME_TIME_S and old.start_s < new.end_s < old.end_s:
                    yield from self.edit([spell], [replace(spell, start_s=new.end_s)], "corrected")

    def name_person(self, person: int | None, name: str) -> Step:
        """Without a number, this is somebody who was never found."""
        if person is None:
            return f"Added the person {name}", [Describe(self.who(self.admit(uuid4().hex)), name)]
        return f"Named person {person} {name or 'nothing'}", [Describe(self.who(person), name)]

    def mark_examiner(self, person: int, examiner: bool) -> Step:
        summary = f"Marked {self._called(person)} as {'an' if examiner else 'no'} examiner"
        return summary, [Describe(self.who(person), examiner=examiner)]

    def merge_people(self, person: int, other: int) -> Step:
        if person == other:
            raise HomebodyError("choose two different people to merge")
        summary = f"Merged {self._called(person)} with {self._called(other)}"
        return summary, [Merge(self.who(person), self.who(other))]

    def split_person(self, person: int, time_s: float) -> Step:
        times_s = self._whereabouts.times_s(self.review.pieces_of(person))
        earlier_s, later_s = times_s[times_s < time_s], times_s[times_s >= time_s]
        if not (len(earlier_s) and len(later_s)):
            raise HomebodyError(
                f"{self._called(person)} is not seen both before and after {format_clock(time_s)}"
            )
        before = self.who(person, earlier_s[-1] - AROUND_SPLIT_S, time_s, EVENT_SPOTS)
        after = self.who(person, time_s, later_s[0] + AROUND_SPLIT_S, EVENT_SPOTS)
        split = Split(before, replace(after, label=uuid4().hex), time_s)
        return f"Split {self._called(person)} at {format_clock(time_s)}", [split]

    def mark_trial(self, key: str, trial: Trial | None) -> Step:
        if trial is None:
            return "Removed a trial", [MarkTrial(key, None)]
        if max(trial.go_s or 0, trial.start_s or 0, trial.end_s or 0) > self._duration_s + SAME_TIME_S:
            raise HomebodyError("a trial must lie within the recording")
        span_s = trial.go_s or trial.start_s or 0.0, trial.end_s or FOREVER_S
        who = self.who(trial.person, *span_s) if trial.person else None
        verb = "Changed" if key in self.review.trials else "Marked"
        return f"{verb} a trial{f' of {trial.test}' if trial.test else ''}", [
            MarkTrial(key, replace(trial, person=None), who)
        ]

    def _called(self, person: int | None) -> str:
        return subject_name(self.review.names, person) or "the room"

    def _tell(self, spell: Spell) -> str:
        span = f"{format_clock(spell.start_s)}–{format_clock(spell.end_s)}"
        return f"{spell.activity} ({self._called(spell.person)}, {span})"
