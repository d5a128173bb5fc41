"""Five chair stands: a run of like rises at one seat, with no walk between them."""

from itertools import pairwise

import numpy as np

from homebody.core.trial import Trial
from homebody.core.wording import count_of
from homebody.events.measures.footage import Footage, NotMeasuredError, Row
from homebody.events.measures.timing import follows_go, stopwatch_start
from homebody.events.measures.transfers import Transfer

COLUMNS = ("stands", "to_fifth_sit_s", "mean_cycle_s")
STANDS = 5
LONGEST_CYCLE_S = 20.0
PRACTICE_GAP = 1.6  # times the usual cycle: a stand that is this far ahead of the rest was a practice
LONGEST_GAP = 0.4  # of the quickest cycle: unseen for longer, a stand could be missed
SETTLED_S = 2.5  # on the seat before the first stand
AT_THE_SEAT = 0.7  # statures
SHORT_OF_FULL = 0.09  # statures below the person's best; a whole rise is about 0.23


def measure(footage: Footage, trial: Trial) -> list[Row]:
    start_s, end_s = footage.window_s(trial)
    rises = [
        rise
        for rise in footage.on_the_spot.rises
        if start_s <= rise.middle_s <= end_s and (trial.person is None or trial.person in rise.track.person)
    ]
    runs = [run for run in map(_full_stands, _runs(rises)) if run and follows_go(run[0], trial)]
    whole = [run for run in runs if len(run) >= STANDS]
    if not whole:
        most = max(map(len, runs), default=0)
        raise NotMeasuredError(f"{count_of(most, 'stand')} in a row seen, not {STANDS}")
    return [_row(footage, trial, run) for run in (whole if trial.go_s is None else whole[:1])]


def _runs(rises: list[Transfer]) -> list[list[Transfer]]:
    runs: list[list[Transfer]] = []
    for rise in rises:
        run = next((run for run in reversed(runs) if _goes_on(run[-1], rise)), None)
        if run is None:
            runs.append([rise])
        else:
            run.append(rise)
    return runs


def _goes_on(last: Transfer, rise: Transfer) -> bool:
    if last.track is not rise.track or rise.middle_s - last.middle_s > LONGEST_CYCLE_S:
        return False
    across = rise.track.between(last.middle_s, rise.middle_s).head[:, :-1]
    return bool(
        np.linalg.norm(across - last.seat[:-1], axis=1).max() < AT_THE_SEAT * max(last.stature, rise.stature)
    )


def _full_stands(run: list[Transfer]) -> list[Transfer]:
    """Sitting up after a lean, and a try that gets half way, are rises too, but lower ones."""
    best = max(run, key=lambda rise: rise.top)

    def shortfall(rise: Transfer) -> float:
        """A step towards the camera lifts the head in the picture, and lost feet lower its level."""
        return min((best.top - rise.top) / best.stature, 1 - rise.standing_m / best.standing_m)

    return [rise for rise in run if shortfall(rise) < SHORT_OF_FULL < rise.lift / best.stature]


def _sits(footage: Footage, like: Transfer, start_s: float, end_s: float) -> list[Transfer]:
    own = (
        sit for sit in footage.on_the_spot.sits if sit.track is like.track and start_s < sit.middle_s < end_s
    )
    return [sit for sit in own if sit.is_like(like)]


def _row(footage: Footage, trial: Trial, run: list[Transfer]) -> Row:
    cycles_s = [later.middle_s - rise.middle_s for rise, later in pairwise(run)]
    notes = [f"{len(run)} stands were seen"] if len(run) > STANDS else []
    if notes and trial.go_s is None and cycles_s[0] > PRACTICE_GAP * np.median(cycles_s[1:]):
        run, notes = run[1:], [f"{notes[0]}, and the first is taken as a practice"]
    first, fifth = run[0], run[STANDS - 1]
    if first.track.between(first.seated_s, fifth.standing_s).unseen_s.max() > max(
        LONGEST_GAP * min(cycles_s), 0.5
    ):
        raise NotMeasuredError("the person was out of sight for long enough to miss a stand")
    if trial.go_s is None and _sits(footage, first, first.middle_s - SETTLED_S, first.middle_s):
        raise NotMeasuredError(
            "the rises do not start from sitting still, and may be rocking: give the time of Go"
        )
    start_s, origin, doubts = stopwatch_start(first, trial)
    row: Row = {"person": first.person, "start_s": start_s, "end_s": fifth.standing_s, "stands": STANDS}
    row["mean_cycle_s"] = (fifth.middle_s - first.middle_s) / (STANDS - 1)
    if sits := _sits(footage, fifth, fifth.middle_s, fifth.middle_s + 2 * max(cycles_s)):
        row["to_fifth_sit_s"] = 2 * sits[0].seat_off_s - sits[0].middle_s - start_s
    return row | {"protocol": f"Five chair stands, from {origin} to the fifth stand", "notes": doubts + notes}
