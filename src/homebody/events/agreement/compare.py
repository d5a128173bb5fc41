"""What can be compared between a coding and a study's events, and what a reader must know of the rest."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from homebody.core.coding import NONE, PRESENT, UNOBSERVED, CodedEvent, Coding
from homebody.core.errors import InputError, suggest
from homebody.core.wording import format_clock
from homebody.events.agreement import spans
from homebody.events.agreement.alerts import compare_alerts
from homebody.events.agreement.groups import FLOOR, GROUPS, compare_group, group_of
from homebody.events.agreement.results import Agreement, Match
from homebody.events.agreement.subjects import STEP_S, Pairing, Subject, anybodys

MOST_NAMED = 8


@dataclass(frozen=True, slots=True)
class Scope:
    activities: tuple[str, ...] = ()  # by default, those in the coding
    coded_people_only: bool = False  # the coder left some people out, so their events are no mistakes


def compare(
    coding: Coding,
    events: pd.DataFrame,
    durations_s: Mapping[str, float],
    looked_for: Collection[str],
    scope: Scope,
) -> Agreement:
    """`events` is a study's, `durations_s` has each of its recordings, and `looked_for` its activities.

    The coding must spell names as the study does. Raises `InputError` if nothing can be compared.
    """
    rows = [row for row in coding.events if row.recording in durations_s]
    late = _late_rows(coding.path, rows, durations_s)
    activities = _activities(coding.path, rows, looked_for, scope)
    timed = {row.activity for row in rows if row.end_s > row.start_s}
    points = [name for name in activities if name in {row.activity for row in rows} - timed]
    pairings = _pair_up(rows, events, durations_s)
    everybody = [subject for pairing in pairings for subject in pairing.subjects()]
    subjects = [each for each in everybody if each.person is not None or not scope.coded_people_only]
    groups = {group: [n for n in activities if group_of(n) == group and n not in points] for group in GROUPS}
    notices = [
        *_recording_notices(coding, durations_s, late),
        *_activity_notices(rows, pairings, activities, looked_for),
        *_people_notices(everybody, activities, scope),
        *_unobserved_notices(pairings, activities),
    ]
    return Agreement(
        truth=Path(coding.path).name,
        recordings=[pairing.name for pairing in pairings],
        step_s=STEP_S,
        observed_s=sum(pairing.observed_s for pairing in pairings),
        unobserved_s=_missed_s(pairings),
        groups=[compare_group(group, names, subjects) for group, names in groups.items() if names],
        alerts=[compare_alerts(name, pairings) for name in activities if name in (*FLOOR, *points)],
        matches=[Match(each.recording, each.person, each.numbers) for each in everybody],
        notices=notices,
    )


def _late_rows(path: str, rows: Sequence[CodedEvent], durations_s: Mapping[str, float]) -> list[CodedEvent]:
    """A few may be from a recording that was cut off. Many mean another unit or another clock."""
    late = [row for row in rows if row.start_s > durations_s[row.recording]]
    if late and 2 * len(late) >= len(rows):
        first = late[0]
        cause = (
            f"this event starts at {first.start_s:g} s, but '{first.recording}' lasts "
            f"{durations_s[first.recording]:g} s; "
        )
        if all(row.start_s % 60 == 0 and row.start_s / 60 <= durations_s[row.recording] for row in late):
            meant = format_clock(first.start_s / 60, tenths=False)
            cause += f"a spreadsheet may have taken {meant} for hours and minutes: write 0:{meant:0>5}"
        else:
            cause += "give times from the start of the recording, not frames or the time of day"
        raise InputError(path, cause, first.line)
    return late


def _activities(
    path: str, rows: Sequence[CodedEvent], looked_for: Collection[str], scope: Scope
) -> list[str]:
    for name in scope.activities:
        if name not in looked_for:
            raise InputError(
                path, f"the study has no activity '{name}' to compare{suggest(name, looked_for)}"
            )
    coded = {row.activity for row in rows} - {NONE, UNOBSERVED}
    if activities := sorted(set(scope.activities) or coded & set(looked_for)):
        return activities
    cause = f"none of its activities ({_some(coded) or NONE}) is one of the study's"
    raise InputError(path, f"{cause}: {', '.join(sorted(looked_for))}")


def _pair_up(
    rows: Iterable[CodedEvent], events: pd.DataFrame, durations_s: Mapping[str, float]
) -> list[Pairing]:
    coded = defaultdict(list)
    for row in rows:
        coded[row.recording].append(row)
    places = events.groupby("recording").indices
    return [
        Pairing(name, duration_s, coded[name], events.iloc[places.get(name, [])])
        for name, duration_s in durations_s.items()
        if name in coded
    ]


def _some(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = len(ordered) - MOST_NAMED
    return ", ".join(ordered[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _recording_notices(coding: Coding, known: Collection[str], late: Sequence[CodedEvent]) -> Iterator[str]:
    coded = {row.recording for row in coding.events}
    if missing := coded - set(known):
        yield f"Coded recordings that the study lacks, so not compared: {_some(missing)}."
    if uncoded := set(known) - coded:
        yield f"Recordings that the coding lacks, so not compared: {_some(uncoded)}."
    if late:
        yield f"Coded after their recording's end, so not compared: {len(late)}, from line {late[0].line}."


def _activity_notices(
    rows: Sequence[CodedEvent], pairings: Sequence[Pairing], compared: Collection[str], known: Collection[str]
) -> Iterator[str]:
    def with_hint(name: str) -> str:
        # Without the ending, which unlike words share and which hides like ones: reading, bending, phoning.
        by_stem = {each.removesuffix("ing"): each for each in known}
        stems = get_close_matches(name.lower().removesuffix("ing"), list(by_stem), n=1, cutoff=0.8)
        return f"{name} (is it {by_stem[stems[0]]}?)" if stems else name

    coded = {row.activity for row in rows}
    if unknown := coded - {NONE, PRESENT, UNOBSERVED, *known}:
        yield f"Coded but looked for by no rule, so counted as none: {_some(map(with_hint, unknown))}."
    found = {name for pairing in pairings for conduct in pairing.found.values() for name in conduct}
    groups = {group_of(name) for name in compared}
    if others := {name for name in found - {UNOBSERVED, *coded, *compared} if group_of(name) in groups}:
        yield f"Found but never coded, so not compared unless named with --activity: {_some(others)}."


def _people_notices(subjects: Sequence[Subject], activities: Collection[str], scope: Scope) -> Iterator[str]:
    extra = [subject for subject in subjects if subject.person is None]
    busy = [spans.union(each.found.get(name, spans.NEVER) for name in activities) for each in extra]
    if busy_s := sum(map(spans.length, busy)) * STEP_S:
        verdict = (
            "is left out"
            if scope.coded_people_only
            else "counts as wrong, unless --coded-people-only is given"
        )
        yield f"Found people who match nobody coded: {len(extra)}. Their time ({busy_s:.1f} s) {verdict}."
    if any(subject.person == "" and len(subject.numbers) > 1 for subject in subjects):
        yield "Rows that name no person are compared with several people's events together."


def _missed_s(pairings: Sequence[Pairing]) -> float:
    return sum(pairing.missed_s(np.array([[0, pairing.duration_s]])) for pairing in pairings)


def _unobserved_notices(pairings: Sequence[Pairing], activities: Collection[str]) -> Iterator[str]:
    if uncoded_s := sum(spans.length(pairing.uncoded) for pairing in pairings):
        yield f"The coding marks {uncoded_s:.1f} s as unobserved, which is left out."
    if (missed_s := _missed_s(pairings)) >= STEP_S:
        busy_s = sum(
            pairing.missed_s(spans.union(anybodys(pairing.coded.values(), name) for name in activities))
            for pairing in pairings
        )
        yield (
            f"Homebody did not observe {missed_s:.1f} s, with coded activity in {busy_s:.1f} s of it. "
            "It is left out, except from the strict accuracy and from alerts, where it counts as wrong."
        )
