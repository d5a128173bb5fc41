"""ELAN's annotation files."""

import mimetypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from pympi.Elan import Eaf, to_string

from homebody.core.coding import CodedEvent, Coding
from homebody.core.errors import InputError
from homebody.formats import exchange
from homebody.formats.exchange import CodedRecording

POINT_MS = 1  # an annotation must have a length
_RECORDING, _DESCRIPTION = "recording", "description"  # properties in the header
_PARTNER = re.compile(r" \((with .*)\)$")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def read_elan(path: Path) -> Coding:
    """An annotation's text is its activity. Where it holds no word, the tier's name is."""
    if not path.is_file():
        raise InputError(path, "no such file or directory")
    if path.stat().st_size > exchange.MAX_BYTES:
        raise InputError(path, f"over {exchange.MAX_BYTES:,} bytes, too large for an ELAN file")
    try:
        events = tuple(_events(Eaf(path, suppress_version_warning=True), path))
    except Exception as error:  # pympi raises the bare class
        raise InputError(path, "not an ELAN file, or a damaged one") from error
    return Coding(str(path), events)


def _events(eaf: Eaf, path: Path) -> Iterator[CodedEvent]:
    medium = eaf.media_descriptors[0] if eaf.media_descriptors else {}
    recording = dict(eaf.properties).get(_RECORDING) or path.stem
    origin_ms = int(medium.get("TIME_ORIGIN", 0))
    for tier, (aligned, referring, *_) in eaf.tiers.items():
        person = _participant(eaf, tier)
        partner = _PARTNER.search(tier)
        tier_activity = _PARTNER.sub("", tier).removeprefix(f"{person}: ")
        texts = {key: each[2] for key, each in aligned.items()}
        texts |= {key: each[1] for key, each in referring.items()}
        for key, text in texts.items():
            start_ms, end_ms = (time_ms + origin_ms for time_ms in _span_ms(eaf, key))
            yield CodedEvent(
                recording,
                person,
                text.strip() if any(map(str.isalpha, text)) else tier_activity,
                start_ms / 1000,
                (start_ms if end_ms - start_ms <= POINT_MS else end_ms) / 1000,
                partner=exchange.noted_partner(partner[1]) if partner else "",
                media=unquote(medium.get("MEDIA_URL", "")),
            )


def _participant(eaf: Eaf, tier: str) -> str:
    attributes = eaf.tiers[tier][2]
    own, parent = (attributes.get("PARTICIPANT") or "").strip(), attributes.get("PARENT_REF")
    return own or (_participant(eaf, parent) if parent else "")


def _span_ms(eaf: Eaf, key: str) -> tuple[int, int]:
    """A reference has its parent's times. Parts that were never aligned share their span evenly."""
    aligned, referring, *_ = eaf.tiers[eaf.annotations[key]]
    if key in referring:
        return _span_ms(eaf, referring[key][0])
    start, end = aligned[key][:2]
    if None not in (eaf.timeslots[start], eaf.timeslots[end]):
        return eaf.timeslots[start], eaf.timeslots[end]
    following = {first: second for first, second, *_ in aligned.values()}
    first_ms, before = _nearest_time(eaf, start, {second: first for first, second in following.items()})
    last_ms, after = _nearest_time(eaf, end, following)
    part_ms = (last_ms - first_ms) / (before + 1 + after)
    return round(first_ms + before * part_ms), round(last_ms - after * part_ms)


def _nearest_time(eaf: Eaf, slot: str, links: dict[str, str]) -> tuple[int, int]:
    """The first time along a chain of slots, and how many steps away it is."""
    steps = 0
    while eaf.timeslots[slot] is None:
        slot, steps = links.pop(slot), steps + 1
    return eaf.timeslots[slot], steps


def format_elan(recording: CodedRecording, description: str, folder: Path) -> str:
    """A tier for each person and activity. `folder` is where the file will be."""
    eaf = Eaf(author="Homebody")
    eaf.remove_tier("default")
    eaf.properties = [(_RECORDING, recording.name), (_DESCRIPTION, description)]
    video = recording.media[0].path  # ELAN plays further files beside the first, not after it
    nearby = Path(os.path.relpath(video, folder)).as_posix() if video.anchor == folder.anchor else None
    eaf.add_linked_file(video.as_uri(), nearby, mimetypes.guess_type(video)[0] or "video/*")
    for event in exchange.without_overlaps(recording.events):
        tier = ": ".join(filter(None, (event.person, event.activity)))
        tier += f" ({exchange.partner_note(event)})" if event.partner else ""
        if tier not in eaf.tiers:
            eaf.add_tier(tier, part=event.person or None)
        start_ms = round(event.start_s * 1000)
        end_ms = max(round(event.end_s * 1000), start_ms + POINT_MS)
        eaf.add_annotation(tier, start_ms, end_ms, event.activity)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _NOT_XML.sub(" ", to_string(eaf))
