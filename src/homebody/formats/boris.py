"""Whole BORIS projects, of format 7.0."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from homebody.core.coding import CodedEvent, Coding
from homebody.core.errors import InputError
from homebody.core.text import read_text
from homebody.formats import exchange
from homebody.formats.exchange import CodedRecording
from homebody.formats.switches import Switch, pair_switches

PLAYERS = "12345678"
_POINT, _STATE = "Point event", "State event"  # either may go on: "with coding map"
_ONE_OF_A_SET = 0  # the type of a modifier


class _Behaviour(BaseModel):
    code: str
    type: str


class _Observation(BaseModel):
    file: dict[str, list[str]] | list[str] = {}  # by player; a live observation may have an empty list
    offset_s: float = Field(0.0, alias="time offset")
    events: list[list[Any]]


class _Project(BaseModel):
    behaviors_conf: dict[str, _Behaviour]
    observations: dict[str, _Observation]


def read_boris(path: Path) -> Coding:
    try:
        project = _Project.model_validate_json(read_text(path, exchange.MAX_BYTES, "a BORIS project"))
    except ValidationError as error:
        first = error.errors()[0]
        detail = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(path, f"not a BORIS project ({detail})") from None
    points = {each.code for each in project.behaviors_conf.values() if each.type.startswith(_POINT)}
    switches: list[Switch] = []
    for name, observation in project.observations.items():
        try:
            switches += _switches(name, observation, points)
        except TypeError, ValueError:
            raise InputError(path, f"an event of the observation '{name}' has no time or no code") from None
    return pair_switches(str(path), switches)


def _switches(name: str, observation: _Observation, points: set[str]) -> Iterator[Switch]:
    files = observation.file.get(PLAYERS[0]) if isinstance(observation.file, dict) else None
    for time_s, subject, code, modifier, comment, *_ in observation.events:
        at_s = round(float(time_s) - observation.offset_s, 3)
        if not abs(at_s) < float("inf"):
            raise ValueError(time_s)
        moment = CodedEvent(
            *(name, subject.strip(), code, at_s, at_s),
            probability=exchange.noted_probability(comment),
            partner=exchange.noted_partner(modifier),
            media=files[0] if files else "",
        )
        yield Switch(moment, modifier, "point" if code in points else "either")


def format_boris(title: str, description: str, recordings: Sequence[CodedRecording], date: datetime) -> str:
    """A project with an observation for each recording, and its labels as independent variables."""
    events = [event for recording in recordings for event in recording.events]
    subjects = dict.fromkeys(event.person for event in events if event.person)
    labels = dict.fromkeys(label for recording in recordings for label in recording.labels)
    states = {event.activity for event in events if event.end_s > event.start_s}
    partners: dict[str, set[str]] = {}
    for event in events:
        partners.setdefault(event.activity, set()).add(exchange.partner_note(event))
    written = date.isoformat(timespec="seconds")
    project = {
        "project_format_version": "7.0",
        "project_name": title,
        "project_date": written,
        "project_description": description,
        "time_format": "hh:mm:ss",
        "subjects_conf": _numbered({"key": "", "name": name, "description": ""} for name in subjects),
        "behaviors_conf": _numbered(
            _behaviour(code, code in states, sorted(partners[code] - {""})) for code in sorted(partners)
        ),
        "behavioral_categories": [],
        "independent_variables": _numbered(
            {"label": label, "description": "", "type": "text", "default value": "", "possible values": ""}
            for label in labels
        ),
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
        "observations": {each.name: _observation(each, states, labels, written) for each in recordings},
    }
    return json.dumps(project) + "\n"  # ASCII, since BORIS opens it in the system's encoding


def _numbered(entries: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {str(number): entry for number, entry in enumerate(entries)}


def _behaviour(code: str, is_state: bool, partners: list[str]) -> dict[str, Any]:
    modifier = {"name": "other person", "type": _ONE_OF_A_SET, "values": partners}
    return {
        "type": _STATE if is_state else _POINT,
        "code": code,
        "modifiers": _numbered([modifier] if partners else []),
        **dict.fromkeys(("key", "description", "category", "excluded", "coding map"), ""),
    }


def _observation(
    recording: CodedRecording, states: set[str], labels: Iterable[str], date: str
) -> dict[str, Any]:
    rows = []
    for event in exchange.without_overlaps(recording.events):
        about = [event.person, event.activity, exchange.partner_note(event)]
        rows.append(
            [event.start_s, *about, "" if event.probability is None else f"p={event.probability:.3f}"]
        )
        if event.activity in states:
            rows.append([event.end_s, *about, ""])
    lengths_s = {str(medium.path): round(medium.duration_s, 3) for medium in recording.media}
    return {
        "type": "MEDIA",
        "date": date,
        "description": "",
        "time offset": 0.0,
        "file": {player: [] for player in PLAYERS} | {PLAYERS[0]: list(lengths_s)},
        "independent_variables": dict.fromkeys(labels, "") | recording.labels,
        "media_info": {
            "length": lengths_s,
            "fps": dict.fromkeys(lengths_s, round(recording.fps, 3)),
            "hasVideo": dict.fromkeys(lengths_s, True),
            "hasAudio": dict.fromkeys(lengths_s, False),
            "offset": {PLAYERS[0]: 0.0},
        },
        "events": sorted(rows, key=lambda row: row[0]),
    }
