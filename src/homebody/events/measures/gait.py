"""Gait speed: over a marked course, or else over the longest straight walk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from homebody.core.trial import Trial
from homebody.core.wording import count_of
from homebody.events.measures.footage import Footage, NotMeasuredError, Row
from homebody.events.measures.tracks import STEP_S, Track, steadied, steps
from homebody.events.measures.walks import fit_line, straight_walks

COLUMNS = ("speed_mps", "distance_m")
NEAR_MARK = 0.15  # of the course: a walk that is seen to within this of a mark is carried on to it
FITTED = 0.3  # of the course, inward from a mark, that tells when it was crossed
LEAST_PACE = 0.3  # of the pace between the marks
OFF_COURSE = 0.45  # of its length
LONGEST_S = 120.0
LONGEST_WAIT_S = 10.0  # from "Go" until the walk is under way
RUN_IN_M = 0.5
STEADYING_S = 0.5
RIVAL = 0.8  # of the longest walk's length
SCALES_AGREE = 0.15
NO_SCALE = "no speed, as the scale is unknown: give the course's marks and length, or the lens and scale"


@dataclass(frozen=True)
class _Pass:
    person: int
    start_s: float
    end_s: float
    aside: float  # from the line between the marks, in lengths of the course
    carried: bool  # on to a mark that the person was not seen to cross


def measure(footage: Footage, trial: Trial) -> list[Row]:
    start_s, end_s = footage.window_s(trial)
    slack_s = 1.0 if trial.marks else 0.0  # a window may be drawn from mark to mark
    tracks = [track.between(start_s - slack_s, end_s + slack_s) for track in footage.moving.tracks]
    tracks = [track[track.placed] for track in tracks if trial.person is None or trial.person in track.person]
    tracks = [track for track in tracks if len(track) > steps(1.0)]
    return _over_course(footage, trial, tracks) if trial.marks else _unmarked(footage, trial, tracks)


def _over_course(footage: Footage, trial: Trial, tracks: list[Track]) -> list[Row]:
    marks_m = footage.calibration.camera.locate_at_height(np.array(trial.marks))[:, :2]
    seen_m = footage.length_m(marks_m)
    length_m = trial.course_m or seen_m
    notes = [] if length_m else [NO_SCALE]
    if length_m and seen_m and abs(seen_m / length_m - 1) > SCALES_AGREE:
        notes.append(f"the marks look {seen_m:.1f} m apart")
    passes = _passes(tracks, *marks_m) or _passes(tracks, *marks_m[::-1])
    if trial.go_s is not None:
        passes = [each for each in passes[:1] if each.start_s - trial.go_s < LONGEST_WAIT_S]
    if not passes:
        raise NotMeasuredError("nobody was seen, down to the feet, to walk from one mark to the other")
    rows = []
    for each in passes:
        start_s, origin = (each.start_s, "the first mark") if trial.go_s is None else (trial.go_s, "Go")
        row: Row = {"person": each.person, "start_s": start_s, "end_s": each.end_s}
        if length_m:
            row |= {"distance_m": length_m, "speed_mps": length_m / (each.end_s - start_s)}
        carried = ["not seen right at a mark, so the walk is carried on to it"] * each.carried
        rows.append(
            row | {"protocol": f"Gait speed, from {origin} to the second mark", "notes": notes + carried}
        )
    return rows


def _passes(tracks: list[Track], first_m: np.ndarray, second_m: np.ndarray) -> list[_Pass]:
    """In order of time. Of people who walk together, the one who keeps to the course is tested."""
    passes = [each for track in tracks for each in _own_passes(track, complex(*first_m), complex(*second_m))]
    alone = [
        each
        for each in passes
        if not any(
            other.aside < each.aside and other.start_s < each.end_s and each.start_s < other.end_s
            for other in passes
        )
    ]
    return sorted(alone, key=lambda each: each.start_s)


def _own_passes(track: Track, first_m: complex, second_m: complex) -> Iterator[_Pass]:
    places = (track.floor_m @ (1, 1j) - first_m) / (second_m - first_m)  # along the course, and beside it
    along, times_s = steadied(places.real, STEADYING_S), track.times_s
    ends = np.flatnonzero((along <= NEAR_MARK) | (along >= 1 - NEAR_MARK))
    for index in np.flatnonzero(np.diff(along[ends]) >= 1 - 2 * NEAR_MARK):
        left, reached = ends[index], ends[index + 1]
        aside = abs(float(np.median(places.imag[left : reached + 1])))
        taken_s = times_s[reached] - times_s[left]
        if aside > OFF_COURSE or taken_s > LONGEST_S or STEP_S * (reached - left) < taken_s / 2:
            continue
        start_s, before = _crossing(-times_s[reached::-1], 1 - along[reached::-1], taken_s)
        end_s, beyond = _crossing(times_s[left:], along[left:], taken_s)
        if np.isfinite(start_s + end_s):
            yield _Pass(int(track.person[left]), -start_s, end_s, aside, not (before and beyond))


def _crossing(times_s: np.ndarray, along: np.ndarray, taken_s: float) -> tuple[float, bool]:
    """When a walk gets to 1, by a line through the steps about there, and whether it was seen to."""
    near = int(np.argmax(along >= 1 - NEAR_MARK))
    soon = slice(np.searchsorted(times_s, times_s[near] + max(taken_s / 2, 1.0)))
    times_s, along = times_s[soon], along[soon]
    stop = int(np.argmax(along >= min(1 + NEAR_MARK / 2, along.max() - 0.02))) + 1
    chosen = np.flatnonzero(along[:stop] >= 1 - FITTED)
    if len(chosen) < 3:
        return np.nan, False
    pace, first = fit_line(times_s[chosen], along[chosen])
    if pace < LEAST_PACE * (usual := (1 - 2 * NEAR_MARK) / taken_s):  # a line so flat could cross at any time
        return times_s[near] + max(1 - along[near], 0) / usual, False
    return times_s[chosen[0]] + (1 - first) / pace, bool(along.max() >= 0.97)


def _unmarked(footage: Footage, trial: Trial, tracks: list[Track]) -> list[Row]:
    walks = [walk for track in tracks for walk in straight_walks(track)]
    if trial.go_s is not None:
        walks = [walk for walk in walks if walk.times_s[0] - trial.go_s < LONGEST_WAIT_S]
    if not walks:
        raise NotMeasuredError("nobody was seen, down to the feet, to walk 2 m in a straight line")
    longest = _longest(walks)
    others = (
        f"{count_of(len(longest) - 1, 'other walk')} about as long: give the trial's start and end to choose"
    )
    return [_free_row(footage, longest[0], [others] if len(longest) > 1 else [])]


def _longest(walks: list[Track]) -> list[Track]:
    """The longest first. Of people who walk together, the one who is nearer the camera is tested."""
    lengths_m = [float(np.linalg.norm(walk.rough_m[-1] - walk.rough_m[0])) for walk in walks]
    long = [
        walks[index] for index in np.argsort(lengths_m)[::-1] if lengths_m[index] >= RIVAL * max(lengths_m)
    ]

    def hides(walk: Track, other: Track) -> bool:
        together = walk.times_s[0] < other.times_s[-1] - 1 and other.times_s[0] < walk.times_s[-1] - 1
        return bool(together and np.median(walk.floor_m[:, 1]) < np.median(other.floor_m[:, 1]))

    return [walk for walk in long if not any(hides(other, walk) for other in long)]


def _free_row(footage: Footage, walk: Track, notes: list[str]) -> Row:
    row: Row = {"person": int(walk.person[0]), "start_s": walk.times_s[0], "end_s": walk.times_s[-1]}
    ends_m = steadied(walk.floor_m, STEADYING_S)[[0, -1]]
    if (length_m := footage.length_m(ends_m)) is None or length_m < 3 * RUN_IN_M:
        return row | {
            "protocol": "The time of a straight walk, as far as it is in view",
            "notes": [NO_SCALE, *notes],
        }
    along_m = (steadied(walk.floor_m, STEADYING_S) - ends_m[0]) @ (ends_m[1] - ends_m[0]) / length_m
    steady = slice(np.argmax(along_m >= RUN_IN_M), np.argmax(along_m >= length_m - RUN_IN_M) + 1)
    row |= {"distance_m": length_m, "speed_mps": fit_line(walk.times_s[steady], along_m[steady])[0]}
    protocol = f"Gait speed over a straight walk, without its first and last {RUN_IN_M:g} m"
    return row | {"protocol": protocol, "notes": notes}
