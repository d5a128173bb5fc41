"""The names in a person's coding, as a study spells them."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from homebody.core.coding import NONE, PRESENT, UNOBSERVED, CodedEvent, Coding
from homebody.core.errors import InputError, suggest
from homebody.formats.sheet import plain


def fit_names(coding: Coding, recordings: Collection[str], activities: Iterable[str]) -> Coding:
    """Recordings and activities that the study lacks keep their names, in one spelling each."""
    everything = (*coding.events, *coding.unpaired)
    written = {event.recording: event for event in reversed(everything)}
    found = {name: _recording(name, recordings, coding.path, each.line) for name, each in written.items()}
    found |= _by_media(written, found, recordings, coding.path)
    if not set(found.values()) & set(recordings):
        first = everything[0]
        cause = f"the study has no recording '{first.recording}'{suggest(first.recording, recordings)}"
        raise InputError(coding.path, cause, first.line)
    if "" in found and len(set(found.values())) > 1:
        raise InputError(coding.path, "this row names no recording", written[""].line)
    if lone := next((each for each in coding.unpaired if found[each.recording] in recordings), None):
        raise InputError(coding.path, _unpaired_cause(lone), lone.line)
    unfinished = {event.recording for event in coding.unpaired}
    spell_activity, spell_person = speller([NONE, PRESENT, UNOBSERVED, *activities]), speller([])
    events = (
        replace(
            event,
            recording=found[event.recording],
            person=spell_person(event.person),
            activity=spell_activity(event.activity),
        )
        for event in coding.events
        if event.recording not in unfinished
    )
    return Coding(coding.path, tuple(events))


def _by_media(
    written: Mapping[str, CodedEvent], found: Mapping[str, str], recordings: Collection[str], path: str
) -> dict[str, str]:
    """An observation with a name of its own is of the recording that its video is, unless that is coded."""
    free = set(recordings) - set(found.values())
    owners: dict[str, str] = {}
    for name, event in written.items():
        if found[name] not in recordings and event.media:
            recording = _recording(event.media, recordings, path, event.line)
            if recording in free and owners.setdefault(recording, name) != name:
                cause = f"'{name}' and '{owners[recording]}' both code the recording '{recording}'"
                raise InputError(path, f"{cause}; give its name to the one that counts")
    return {name: recording for recording, name in owners.items()}


def _unpaired_cause(event: CodedEvent) -> str:
    whose = f" of {event.person}" if event.person else ""
    state = f"in '{event.recording}', '{event.activity}'{whose} at {event.start_s:g} s"
    return f"{state} lacks its start or its stop; pair the states in BORIS"


def speller(known: Iterable[str]) -> Callable[[str], str]:
    """A function that gives a name's known spelling, or else the first that it met."""
    exact = dict.fromkeys(known)
    spellings = {plain(name): name for name in reversed(exact)}
    return lambda name: name if name in exact else spellings.setdefault(plain(name) or name, name)


def _recording(name: str, recordings: Collection[str], path: str, line: int) -> str:
    if name in recordings:
        return name
    if not name and len(recordings) == 1:
        return next(iter(recordings))
    if not name:
        raise InputError(path, f"this row names no recording, and the study has {len(recordings)}", line)
    given = _parts(name)
    stem = (*given[:-1], *_parts(PurePosixPath(given[-1]).stem)) if given else given
    known = {recording: _parts(recording) for recording in recordings}
    for wanted in (given, stem):
        same = [recording for recording, parts in known.items() if parts == wanted]
        # A path may have more folders than the recording's name, or fewer.
        alike = same or [
            recording
            for recording, parts in known.items()
            if wanted and parts[-len(wanted) :] == wanted[-len(parts) :]
        ]
        if len(alike) > 1:
            raise InputError(path, f"'{name}' may be the recording '{alike[0]}' or '{alike[1]}'", line)
        if alike:
            return alike[0]
    return name


def _parts(name: str) -> tuple[str, ...]:
    """Its folders and its last name, less what spreadsheets do: an apostrophe before, or zeros dropped."""
    text = unicodedata.normalize("NFKC", name).casefold().removeprefix("'").replace("\\", "/")
    return tuple(part.lstrip("0") or "0" if part.isdigit() else part for part in PurePosixPath(text).parts)
