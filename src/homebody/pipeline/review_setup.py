"""Zones and rules that are edited in the app. Each edit is logged, so it can be undone and is never lost."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from homebody.core.errors import HomebodyError, InputError
from homebody.room import Room, Zone
from homebody.room.file import format_room, load_room
from homebody.study import Recording, RuleFile, Setup, Study
from homebody.study.review.changes import Correction, Rewrite, Rezone

SetupChange = Rezone | Rewrite


def setup_changes(corrections: Iterable[Correction]) -> list[SetupChange]:
    """Those that are in force."""
    changes = (change for each in corrections if not each.undone for change in each.changes)
    return [change for change in changes if isinstance(change, Rezone | Rewrite)]


def with_edits(study: Study, name: str, setup: Setup) -> Setup:
    """A room or rules that are given again keep the app's edits, except where the file has since changed."""
    for change in setup_changes(study.corrections(name)):
        if holds(setup, reverse(change)):
            setup = apply(setup, [change])
    return setup


def holds(setup: Setup, change: SetupChange) -> bool:
    if isinstance(change, Rezone):
        return setup.room.zones.get(change.name) == change.after
    return _texts(setup.rules) == _texts(change.after)


def reverse(change: SetupChange) -> SetupChange:
    if isinstance(change, Rezone):
        return Rezone(change.name, change.after, change.before)
    return Rewrite(change.after, change.before)


def apply(setup: Setup, changes: Iterable[SetupChange]) -> Setup:
    zones, rules = dict(setup.room.zones), setup.rules
    for change in changes:
        if isinstance(change, Rewrite):
            rules = change.after
        elif change.after:
            zones[change.name] = change.after
        else:
            zones.pop(change.name, None)
    return replace(setup, room=setup.room.model_copy(update={"zones": zones}), rules=rules)


def differences(setup: Setup, wanted: Setup) -> Iterator[SetupChange]:
    for name in setup.room.zones | wanted.room.zones:
        if (before := setup.room.zones.get(name)) != (after := wanted.room.zones.get(name)):
            yield Rezone(name, before, after)
    if _texts(setup.rules) != _texts(wanted.rules):
        yield Rewrite(setup.rules, wanted.rules)


def check_zone(name: str, zone: Zone) -> tuple[str, Zone]:
    """As a room file would give it back, so that the study never holds a zone that no file could."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "room.toml")
        path.write_text(format_room(Room(zones={name: zone})), encoding="utf-8")
        try:
            return next(iter(load_room(path).zones.items()))
        except InputError as error:
            raise HomebodyError(error.cause) from None


def same_room(study: Study, name: str) -> dict[str, bool]:
    """The other recordings with a picture of this shape, and whether each seems to be of the same room."""
    recordings, corrected = study.recordings, set(study.corrected)
    own = recordings.pop(name)

    def first_room(recording: Recording) -> Room:
        edits = setup_changes(study.corrections(recording.name)) if recording.name in corrected else []
        return apply(recording.setup, map(reverse, reversed(edits))).room

    def is_same(other: Recording) -> bool:
        if "room" in own.labels or "room" in other.labels:
            return own.labels.get("room") == other.labels.get("room")
        return (own.setup.proposed and other.setup.proposed) or first_room(other) == room

    room = first_room(own)
    return {name: is_same(other) for name, other in recordings.items() if _shape(other) == _shape(own)}


def _shape(recording: Recording) -> float:
    return round(recording.scene.width / recording.scene.height, 1)


def _texts(rules: Iterable[RuleFile]) -> list[str]:
    return [file.text for file in rules]
