"""What BORIS projects and ELAN files have in common: what goes into them, and notes on an event."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from homebody.core.coding import CodedEvent

MAX_BYTES = 100_000_000
_PROBABILITY = re.compile(r"\bp ?= ?(0(?:[.,]\d+)?|1(?:[.,]0+)?)(?![\d.,])")
_PARTNER = "with "


@dataclass(frozen=True)
class Medium:
    path: Path
    duration_s: float


@dataclass(frozen=True)
class CodedRecording:
    name: str
    media: tuple[Medium, ...]  # played one after another
    fps: float
    events: tuple[CodedEvent, ...]
    labels: dict[str, str] = field(default_factory=dict)


def noted_probability(note: str) -> float | None:
    found = _PROBABILITY.search(note)
    return float(found[1].replace(",", ".")) if found else None


def partner_note(event: CodedEvent) -> str:
    return event.partner and _PARTNER + event.partner


def noted_partner(note: str) -> str:
    return note.removeprefix(_PARTNER) if note.startswith(_PARTNER) else ""


def without_overlaps(events: Iterable[CodedEvent]) -> list[CodedEvent]:
    """In whole milliseconds. Neither program lets a person's activity overlap itself, so such are joined."""
    tiers: dict[tuple[str, ...], list[CodedEvent]] = {}
    for event in sorted(events, key=lambda event: (event.start_s, event.end_s)):
        start_s, end_s = round(event.start_s, 3), round(event.end_s, 3)
        tier = tiers.setdefault((event.person, event.activity, event.partner), [])
        if tier and start_s < tier[-1].end_s:
            tier[-1] = replace(tier[-1], end_s=max(end_s, tier[-1].end_s))
        else:
            tier.append(replace(event, start_s=start_s, end_s=end_s))
    return [event for tier in tiers.values() for event in tier]
