"""Timed Up and Go: somebody rises, walks off, and sits down again on the same seat.

The seat ties the two ends together, so the person may come back into the picture under another number.
"""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.core.trial import Trial
from homebody.events.measures.footage import Bodies, Footage, NotMeasuredError, Row
from homebody.events.measures.timing import follows_go, stopwatch_start
from homebody.events.measures.tracks import STEP_S, Track, steadied
from homebody.events.measures.transfers import SAME_HEIGHT, Transfer

COLUMNS = ("rise_s", "walk_s", "sit_s", "walk_out_s", "turn_s", "walk_back_s", "distance_m")
DISTANCE_M, USUAL_DISTANCES_M = 3.0, (2.5, 3.8)
LEAST_WALK_M, LEAST_WALK_S = 1.0, 2.0
SET_OFF = 0.15  # statures that somebody is seen to go, on the way out of the picture and back
LONGEST_S = 240.0
LONGEST_TURN_S = 20.0
SEAT_SHIFT = 1.2  # statures by which a seat may seem to move when the camera does
STAY_S = 2.5  # low for this long, somebody sits, and does not stoop
SLOW_LIFT_S = 1.0  # to half way; with a wrong camera, a walk towards it looks like such a rise
TOUCH_S = 0.3  # the briefest time on a seat
MARGIN_S = 1.0  # from the trial's start or end, in which a stay cannot be seen
TURN_M, BY_THE_CHAIR_M = 0.2, 0.3  # from the far end, and from where the person then sits down
AWAY_SLACK_S, AWAY_SHARE = 10.0, 4.0  # time out of view, against the time in view
BLIND_SLACK_S = 5.0  # likewise for time that is unobserved, as when the camera pans
HIDDEN_TURN_S = 0.5
STEADYING_S = 0.7
BRIEFLY_SEATED = "seen on the seat for only a moment at one end, which may be a stoop"
OTHER_SEAT = "the seat does not look the same at both ends"
SLOW = "the head goes up or down unusually slowly"
SPLICED = "two numbers that overlap at the seat are taken as one person"
DOUBTS = ("", SLOW, BRIEFLY_SEATED, OTHER_SEAT)  # the least first


@dataclass(frozen=True)
class _Trip:
    """From standing up to starting to sit: how far from the chair the person is, while that can be seen."""

    times_s: np.ndarray
    away_m: np.ndarray
    left_view: bool

    @classmethod
    def between(cls, rise: Transfer, sit: Transfer) -> Self:
        out, back = (each.track.between(rise.standing_s, sit.standing_s) for each in (rise, sit))
        if rise.track is sit.track:
            times_s, away_m = _distances(out, 0)
        else:
            out = out.between(-np.inf, back.times_s[0] - STEP_S) if len(back) else out
            times_s, away_m = map(np.concatenate, zip(_distances(out, 0), _distances(back, -1), strict=True))
        gaps_s = np.diff(times_s, prepend=rise.standing_s, append=sit.standing_s)
        set_off = all(
            len(each) and np.ptp(each.base, axis=0).max() > SET_OFF * rise.stature for each in (out, back)
        )
        return cls(times_s, away_m, bool(set_off and gaps_s.max() >= LEAST_WALK_S))

    @property
    def farthest_m(self) -> float:
        return float(self.away_m.max(initial=0))

    @property
    def out_and_back(self) -> bool:
        return (
            self.farthest_m >= LEAST_WALK_M
            and self.away_m[[0, -1]].max() < self.farthest_m - LEAST_WALK_M / 2
        )

    def turn(self) -> tuple[float, float] | None:
        """When it begins and ends, if all of it is in sight."""
        far = np.flatnonzero(self.away_m >= self.farthest_m - TURN_M)
        if not len(far) or far[0] == 0 or far[-1] == len(self.times_s) - 1:
            return None
        if np.diff(self.times_s[far[0] - 1 : far[-1] + 2]).max() > HIDDEN_TURN_S:
            return None
        return float(self.times_s[far[0]]), float(self.times_s[far[-1]])

    def back_s(self) -> float | None:
        """When the person is at the chair again, and turns to sit."""
        if not len(self.times_s):
            return None
        coming = np.flatnonzero(self.away_m > self.away_m[-1] + BY_THE_CHAIR_M)
        return float(self.times_s[coming[-1] + 1]) if len(coming) else None


def measure(footage: Footage, trial: Trial) -> list[Row]:
    try:
        return _measure(footage, footage.moving, trial)
    except NotMeasuredError:
        rows = _measure(footage, footage.spliced, trial)
        return [row | {"notes": [*row["notes"], SPLICED]} for row in rows]


def _measure(footage: Footage, bodies: Bodies, trial: Trial) -> list[Row]:
    start_s, end_s = footage.window_s(trial)
    rises = [
        rise
        for rise in bodies.rises
        if start_s <= rise.middle_s <= end_s
        and trial.person in (None, rise.person)
        and follows_go(rise, trial)
    ]
    sits = [sit for sit in bodies.sits if start_s <= sit.middle_s <= end_s]
    pairs = list(_pairs(rises, sits, start_s, end_s))
    rows: list[Row] = []
    # Close to the camera, or in pieces, a walking body can seem to rise and sit: the surest pairs go first.
    for doubt, rise, sit in sorted(pairs, key=lambda pair: _rank(*pair)):
        if any(row["start_s"] < sit.middle_s and rise.middle_s < row["end_s"] for row in rows):
            continue
        if _is_test(footage, rise, sit, trip := _Trip.between(rise, sit)):
            rows.append(_row(footage, trial, rise, sit, trip))
            rows[-1]["notes"] += [doubt] if doubt else []
    if not rows:
        raise NotMeasuredError(_why_not(bool(rises), bool(pairs)))
    return sorted(rows, key=lambda row: row["end_s"])[: None if trial.go_s is None else 1]


def _pairs(
    rises: list[Transfer], sits: list[Transfer], start_s: float, end_s: float
) -> Iterator[tuple[str, Transfer, Transfer]]:
    """Each rise and sit that could be the ends of a test, after what speaks against them."""
    for rise in rises:
        sat_before = rise.low_s >= min(STAY_S, rise.seat_off_s - start_s - MARGIN_S)
        last_s = rise.middle_s + LONGEST_S
        for sit in sits[bisect(sits, rise.middle_s, key=lambda each: each.middle_s) :]:
            if sit.middle_s > last_s:
                break
            sat_after = sit.low_s >= min(STAY_S, end_s - sit.seat_off_s - MARGIN_S)
            slow = max(abs(each.middle_s - each.seat_off_s) for each in (rise, sit)) > SLOW_LIFT_S
            if rise.is_like(sit):
                if _is_back(rise, sit):
                    last_s = min(last_s, sit.middle_s + LEAST_WALK_S)
                if sat_before and sat_after:
                    yield SLOW if slow else "", rise, sit
                elif sat_before or sat_after:
                    yield BRIEFLY_SEATED, rise, sit
            elif sat_before and sat_after and not (slow or rise.cut_short) and rise.is_near(sit, SEAT_SHIFT):
                yield OTHER_SEAT, rise, sit


def _is_back(rise: Transfer, sit: Transfer) -> bool:
    """Not a body that looks low from afar, or that leaves the picture beside the chair with a leg last."""
    as_low = abs(sit.seated_m - rise.seated_m) < SAME_HEIGHT * rise.standing_m
    return (
        as_low and sit.low_s >= TOUCH_S and bool(sit.track.between(sit.middle_s, sit.seat_off_s).placed.all())
    )


def _rank(doubt: str, rise: Transfer, sit: Transfer) -> tuple[float, ...]:
    return DOUBTS.index(doubt), rise.track is not sit.track, sit.middle_s - rise.middle_s


def _distances(track: Track, chair: int) -> tuple[np.ndarray, np.ndarray]:
    """From where the person stands at one end of the track."""
    track = track[track.placed]
    if not len(track):
        return track.times_s, track.times_s
    places_m = steadied(track.rough_m, STEADYING_S)
    return track.times_s, np.linalg.norm(places_m - places_m[chair], axis=1)


def _is_test(footage: Footage, rise: Transfer, sit: Transfer, trip: _Trip) -> bool:
    """Not standing up and sitting down again, and not an errand."""
    walk_s, seen_s = sit.standing_s - rise.standing_s, STEP_S * len(trip.times_s)
    if walk_s < LEAST_WALK_S or not (trip.out_and_back or trip.left_view):
        return False
    turn = trip.turn()
    lingers = turn is not None and turn[1] - turn[0] > LONGEST_TURN_S
    stays_away = walk_s - seen_s > AWAY_SLACK_S + AWAY_SHARE * seen_s
    return not (
        lingers or stays_away or footage.unobserved_s(rise.seated_s, sit.seated_s) > BLIND_SLACK_S + seen_s
    )


def _row(footage: Footage, trial: Trial, rise: Transfer, sit: Transfer, trip: _Trip) -> Row:
    start_s, origin, notes = stopwatch_start(rise, trial)
    back_s, turn = trip.back_s() or sit.standing_s, trip.turn()
    row: Row = {"person": rise.person, "start_s": start_s, "end_s": sit.seated_s}
    row |= {
        "rise_s": rise.standing_s - start_s,
        "walk_s": back_s - rise.standing_s,
        "sit_s": sit.seated_s - back_s,
    }
    if turn is None or turn[1] > back_s:
        notes.append("the turn is not in full view, so the walk is not divided")
    else:
        row |= {
            "walk_out_s": turn[0] - rise.standing_s,
            "turn_s": turn[1] - turn[0],
            "walk_back_s": back_s - turn[1],
        }
        row["distance_m"] = distance_m = _distance_m(footage, rise, turn)
        if distance_m and not USUAL_DISTANCES_M[0] <= distance_m <= USUAL_DISTANCES_M[1]:
            notes.append(f"the walk is not the usual {DISTANCE_M:g} m")
    if blind_s := footage.unobserved_s(start_s, sit.seated_s):
        notes.append(f"{blind_s:.1f} s of it is unobserved")
    if sit.person != rise.person:
        notes.append(f"came back as person {sit.person}")
    if sit.cut_short:
        notes.append("last seen while sitting down, so the time may be short")
    return row | {"protocol": f"Timed Up and Go, from {origin} until seated again", "notes": notes}


def _distance_m(footage: Footage, rise: Transfer, turn: tuple[float, float]) -> float | None:
    chair, far = rise.track.between(rise.middle_s, rise.standing_s), rise.track.between(*turn)
    if not (len(chair) and len(far)):
        return None
    return footage.length_m(np.array([np.median(each.floor_m, axis=0) for each in (chair, far)]))


def _why_not(rose: bool, sat: bool) -> str:
    if not rose:
        return "nobody was seen to rise from a seat"
    return (
        "no walk out and back was seen between rising and sitting"
        if sat
        else "nobody was seen to rise and then sit on the same seat"
    )
