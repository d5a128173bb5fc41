"""The study as the app works on it: what is held in memory, and every change that the page can make."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, Self

from homebody.app import orders
from homebody.app.answers import ConflictError
from homebody.app.keeper import Keeper
from homebody.app.perceived import Perceived
from homebody.app.scored import Scored
from homebody.app.view import view_recording
from homebody.app.zone_frame import ZoneFrame
from homebody.core.errors import HomebodyError, InputError
from homebody.facts.seating import Seating
from homebody.formats.truth import read_truth
from homebody.pipeline import review_setup
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.review_editor import Editor, Step
from homebody.pipeline.review_import import import_coding
from homebody.pipeline.review_setup import SetupChange
from homebody.pipeline.scoring import Scoring
from homebody.room import Room
from homebody.study import Setup, Study
from homebody.study.review.changes import Finish, Rewrite, Rezone, Undo
from homebody.study.review.stored import Snapshot

OPEN_RECORDINGS = 3
NEW_RULES = "rules.pl"


class Desk:
    """Each thing held is known by the token of what it was read from, so it cannot be stale."""

    def __init__(self, study: Study) -> None:
        self.study, self.keeper = study, Keeper(study)
        self.reasoning = Lock()  # ProbLog and its circuits are not made for threads
        self._loading = Lock()  # a page asks for several things at once, which need the same tables
        self._snapshots = lru_cache(OPEN_RECORDINGS)(lambda name, _: study.snapshot(name))
        self._perceived = lru_cache(OPEN_RECORDINGS)(lambda name, *_: Perceived(study, study.recording(name)))
        self._scored = lru_cache(OPEN_RECORDINGS)(
            lambda name, _: Scored(study, name, lambda: self._seat(name))
        )
        self._scorings = lru_cache(OPEN_RECORDINGS)(lambda _: Scoring(None, None))  # by the rules it compiles

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.keeper.close()

    def snapshot(self, name: str) -> Snapshot:
        return self._snapshots(name, self.study.revision(name))

    def perceived(self, name: str) -> Perceived:
        with self._loading:
            return self._perceived(name, self.snapshot(name).observations, self.study.recording(name).paths)

    def scored(self, name: str) -> Scored:
        with self._loading:
            return self._scored(name, self.snapshot(name).findings)

    def view(self, name: str) -> dict[str, Any]:
        snapshot, scored = self.snapshot(name), self.scored(name)
        shown = view_recording(self.study.recording(name), snapshot, scored.curves(snapshot.review))
        return shown | {"notices": scored.notices}

    def correct(self, name: str, order: orders.Correct) -> int:
        seen = self.snapshot(name)
        if seen.observations != order.observations:
            raise ConflictError("this recording has just been analysed again; look at it, then repeat that")
        if seen.latest != order.latest:  # another tab has been at work
            seen = self.study.snapshot(name, order.latest)
        return self._log(name, _step(Editor(seen, self.study.recording(name).scene.duration_s), order.action))

    def set_undone(self, name: str, order: orders.SetUndone) -> int:
        target = next(
            (each for each in self.snapshot(name).corrections if each.number == order.correction), None
        )
        if target is None:
            raise HomebodyError(f"this recording has no correction {order.correction}")
        changes = review_setup.setup_changes([replace(target, undone=False)])
        step: Step = (
            f"{'Undid' if order.undone else 'Redid'}: {target.summary}",
            [Undo(target.number, order.undone)],
        )
        if not changes:
            return self._log(name, step)
        wanted = list(map(review_setup.reverse, changes[::-1])) if order.undone else changes
        return self._rescore(name, lambda _: wanted, step) or 0

    def set_zone(self, name: str, order: orders.SetZone) -> int | None:
        called, zone, frame = order.name, order.zone, ZoneFrame.of(self.study.recording(name))
        if zone and frame.suspended:
            raise HomebodyError(
                "this is not the view of the recording's room file, so its zones are set aside"
            )
        if zone:
            called, zone = review_setup.check_zone(called, frame.stored(zone))

        def changes(setup: Setup) -> list[SetupChange]:
            zones = setup.room.zones
            if zone and called != order.old_name and called in zones:
                raise HomebodyError(f"there is already a zone called '{called}'")
            wanted = {order.old_name or called: None, called: zone}
            return [Rezone(key, zones.get(key), new) for key, new in wanted.items() if zones.get(key) != new]

        verb = "Removed" if zone is None else "Changed" if order.old_name else "Drew"
        return self._rescore(name, changes, (f"{verb} the zone {called}", []))

    def set_rules(self, name: str, order: orders.SetRules) -> int | None:
        def changes(setup: Setup) -> list[SetupChange]:
            if setup.rules not in (order.before, order.after):
                raise ConflictError(
                    "the rules were changed elsewhere meanwhile; apply again to replace those"
                )
            if not {file.path for file in order.after} <= {NEW_RULES, *(file.path for file in setup.rules)}:
                raise HomebodyError(f"new rules go in {NEW_RULES}")
            return [Rewrite(setup.rules, order.after)] if setup.rules != order.after else []

        return self._rescore(name, changes, ("Edited the rules", []))

    def adopt(self, name: str, source: str) -> int | None:
        giver, taker = self.study.recording(source), self.study.recording(name)
        wanted = giver.setup
        if wanted.room.view != taker.setup.room.view:  # so the zones go where the giver's picture shows them
            shown, stored = ZoneFrame.of(giver).shown, ZoneFrame.of(taker).stored
            zones = {called: stored(shown(zone)) for called, zone in wanted.room.zones.items()}
            wanted = replace(wanted, room=Room(zones=zones))
        step: Step = f"Took the zones and rules of {source}", []
        return self._rescore(name, lambda setup: list(review_setup.differences(setup, wanted)), step)

    def import_file(self, filename: str, content: bytes, only: str | None) -> dict[str, int | None]:
        """ELAN and BORIS files are known by their suffix, and may name their recording by their stem."""
        with TemporaryDirectory() as folder:
            path = Path(folder, Path(filename).name)
            try:
                path.write_bytes(content)
                made = import_coding(self.study, read_truth(path), only)
            except InputError as error:
                raise InputError(
                    str(error.path).replace(str(path), path.name), error.cause, error.line
                ) from None
            except OSError, ValueError:
                raise InputError(filename, "this is not a file's name") from None
        self.keeper.note_change()
        return made

    def _log(self, name: str, step: Step) -> int:
        number = self.study.correct(name, *step)
        self.keeper.note_change()
        return number

    def _rescore(self, name: str, find: Callable[[Setup], Sequence[SetupChange]], step: Step) -> int | None:
        """The step is logged with the changes, unless it has its own."""
        with self.reasoning, self.keeper.editing():
            recording = self.study.recording(name)
            if not (changes := find(recording.setup)):
                return None
            changed = replace(recording, setup=review_setup.apply(recording.setup, changes))
            reasoner, seen = self._reasoner(changed.setup), self.perceived(name)
            self.study.save(changed, reasoner.reason(seen.observations, seen.calibration(changed.setup.room)))
            return self._log(name, (step[0], step[1] or list(changes)))

    def _reasoner(self, setup: Setup) -> Reasoner:
        return self._scorings(setup.rules).reasoner(setup)

    def _seat(self, name: str) -> list[Seating]:
        setup, seen = self.study.recording(name).setup, self.perceived(name)
        return list(self._reasoner(setup).seatings(seen.observations, seen.calibration(setup.room)))


def _step(editor: Editor, action: orders.Action) -> Step:
    match action:
        case orders.ReplaceEvent(old=old, new=new):
            return editor.replace_event(old.spell() if old else None, [event.spell() for event in new])
        case orders.NamePerson(person=person, name=name):
            return editor.name_person(person, name)
        case orders.MarkExaminer(person=person, examiner=examiner):
            return editor.mark_examiner(person, examiner)
        case orders.MergePeople(person=person, other=other):
            return editor.merge_people(person, other)
        case orders.SplitPerson(person=person, time_s=time_s):
            return editor.split_person(person, time_s)
        case orders.SetTrial(key=key, trial=trial):
            return editor.mark_trial(key, trial)
        case orders.SetFinished(finished=finished):
            return "Marked as reviewed" if finished else "Marked as not reviewed", [Finish(finished)]
