"""Nights: bed exits, the time out of bed and the longest absence.

Somebody is in bed from lying down until they are seen on their feet or on the floor. Sitting up is no exit,
and neither is being lost under the covers.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.detection import box_areas, box_overlaps
from homebody.core.observations import BOX_COLUMNS
from homebody.core.ontology import is_a
from homebody.core.trial import Trial
from homebody.core.wording import format_duration
from homebody.events.agreement import spans
from homebody.events.measures.footage import Footage, NotMeasuredError, Row

COLUMNS = (
    *("bed_exits", "bed_returns", "out_of_bed_s", "longest_absence_s", "in_bed_s", "on_floor_s"),
    "unobserved_s",
)
OUT_OF_BED = ("standing", "walking", "on_floor")
LEAST_EXIT_S = 2.0  # on the feet
DAY_S = 4 * 3600.0  # out of bed for this long, the night is over
MORNING_S = 1800.0  # after the last exit, in which lying on the floor still belongs to the night
SAME_PLACE = 0.4  # of a newcomer's first box, that is where the sleeper lay
EDGE_OF_BED_S = 1.0  # between sitting down and lying back
PROTOCOL = "Night, from first lying down in bed to the last exit; an absence is an exit with a return"


def measure(footage: Footage, trial: Trial) -> list[Row]:
    start_s, end_s = footage.window_s(trial)
    lyings = _lyings(footage, trial)
    stays = spans.union(_stay(footage, *lying, end_s) for lying in lyings if lying[2] > start_s).clip(
        start_s, end_s
    )
    stays = stays[stays[:, 1] > stays[:, 0]]
    if not len(stays):
        raise NotMeasuredError("nobody was seen to lie in bed")
    nights = np.split(stays, np.flatnonzero(stays[1:, 0] - stays[:-1, 1] >= DAY_S) + 1)
    person = next(person for person, *_ in lyings)
    return [_row(footage, night, end_s) | {"person": person} for night in nights]


def _lyings(footage: Footage, trial: Trial) -> list[tuple[int, float, float]]:
    """Each person, start and end of lying off the floor: on the bed, if the room file draws one."""
    beds = [
        f"in_{name}"
        for name, zone in footage.room.zones.items()
        if is_a(zone.kind, "bed") or is_a(name, "bed")
    ]
    lyings = []
    for person in footage.people if trial.person is None else [trial.person]:
        floor, bed = footage.spans("on_floor", people=[person]), footage.spans(*beds, people=[person])
        for start_s, end_s in _less(footage.spans("lying", people=[person]), floor):
            on_bed = not beds or spans.shared(bed, np.array([[start_s, end_s]])) > 0
            if on_bed and end_s - start_s >= LEAST_EXIT_S:
                lyings.append((person, start_s, end_s))
    lyings.sort(key=lambda lying: lying[1])
    if any(one[0] != other[0] and one[2] - other[1] > MORNING_S for one, other in pairwise(lyings)):
        raise NotMeasuredError("two people lie down at once: give the person")
    return lyings


def _less(times: np.ndarray, others: np.ndarray) -> np.ndarray:
    edges = np.unique([*times.ravel(), *others.ravel()])
    pieces = np.column_stack([edges[:-1], edges[1:]])
    inside, excluded = (np.diff(spans.elapsed(each, edges)) > 0 for each in (times, others))
    return pieces[inside & ~excluded]


def _stay(footage: Footage, person: int, start_s: float, end_s: float, last_s: float) -> tuple[float, float]:
    """From sitting down on the bed until the next exit."""
    sitting = footage.spans("sitting", people=[person])
    sat_s = sitting[abs(sitting[:, 1] - start_s) <= EDGE_OF_BED_S, 0].min(initial=start_s)
    up = footage.spans(*OUT_OF_BED, people=[person, *_heirs(footage, person, end_s)])
    exits = up[(up[:, 1] > end_s) & (up[:, 1] - up[:, 0] >= LEAST_EXIT_S)]
    return sat_s, max(exits[:, 0].min(initial=last_s), end_s)


def _heirs(footage: Footage, person: int, lay_s: float) -> Iterator[int]:
    """Whoever first appears on the bed once the sleeper has been lost there."""
    stays = footage.spans(PRESENT, people=[person])
    lost_s = stays[stays[:, 1] >= lay_s, 1].min(initial=np.inf)
    events = footage.events
    later = events[(events["activity"] == PRESENT) & (events["start_s"] >= lost_s - EDGE_OF_BED_S)]
    for other, start_s in later.loc[later["person"] != person, ["person", "start_s"]].to_numpy().tolist():
        first, lain = _box(footage, other, start_s), _box(footage, person, lay_s - EDGE_OF_BED_S)
        if len(first) and len(lain) and box_overlaps(first, lain)[0, 0] >= SAME_PLACE * box_areas(first)[0]:
            yield other


def _box(footage: Footage, person: int, time_s: float) -> np.ndarray:
    """One row, or none for a person whom a reviewer added."""
    people, instants = footage.observations.people, footage.observations.instants
    own: pd.DataFrame = people.iloc[slice(*people["person"].searchsorted([person, person + 1]))]
    row = min(int(own["instant"].searchsorted(instants["time_s"].searchsorted(time_s))), len(own) - 1)
    return own.iloc[row : row + 1][BOX_COLUMNS].to_numpy(float)


def _row(footage: Footage, stays: np.ndarray, last_s: float) -> Row:
    start_s, end_s = stays[0, 0], stays[-1, 1]
    absences_s, got_up = stays[1:, 0] - stays[:-1, 1], bool(end_s < last_s)
    blind_s = spans.shared(footage.spans(UNOBSERVED), np.array([[start_s, end_s]]))
    notes = [f"{format_duration(blind_s)} unobserved, so exits may be missed"] if blind_s else []
    if got_up:
        notes.append("the last exit has no return, and is not among the absences")
    return {
        "start_s": start_s,
        "end_s": end_s,
        "bed_exits": len(absences_s) + got_up,
        "bed_returns": len(absences_s),
        "out_of_bed_s": absences_s.sum(),
        "longest_absence_s": absences_s.max(initial=0),
        "in_bed_s": spans.length(stays),
        "on_floor_s": _on_floor_s(footage, start_s, end_s),
        "unobserved_s": blind_s,
        "protocol": PROTOCOL,
        "notes": notes,
    }


def _on_floor_s(footage: Footage, start_s: float, end_s: float) -> float:
    floor = footage.spans("on_floor")
    return spans.length(floor[(floor[:, 0] >= start_s) & (floor[:, 0] <= end_s + MORNING_S)])
