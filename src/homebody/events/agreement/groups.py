"""Agreement over time, events and durations, within each group of activities."""

from collections.abc import Sequence

import numpy as np

from homebody.core.coding import NONE, PRESENT
from homebody.events.agreement import spans, statistics
from homebody.events.agreement.people import Conduct
from homebody.events.agreement.results import ActivityAgreement, DurationPair, Durations, GroupAgreement
from homebody.events.agreement.statistics import ratio
from homebody.events.agreement.subjects import STEP_S, Subject
from homebody.events.table import POSTURES

OVERLAPS = (0.10, 0.25, 0.50)
FLOOR = ("on_floor", "fall")
GROUPS = ("Activities", "Postures", "Zones", "Floor", "Presence")


def group_of(activity: str) -> str:
    """Somebody can be standing, in a zone and on the telephone at once, so these are judged apart."""
    if activity.startswith("in_"):
        return "Zones"
    named = {PRESENT: "Presence", **dict.fromkeys(POSTURES, "Postures"), **dict.fromkeys(FLOOR, "Floor")}
    return named.get(activity, "Activities")


def compare_group(name: str, activities: Sequence[str], subjects: Sequence[Subject]) -> GroupAgreement:
    classes, throughout = [NONE, *activities], PRESENT in activities
    steps = np.zeros((len(classes), len(classes)))
    for subject in subjects:
        steps += _confusion(subject, activities, subject.whole if throughout else subject.stay)
    missed = sum(each.missed_whole_s if throughout else each.missed_stay_s for each in subjects) / STEP_S
    total, coded = steps.sum(), steps.sum(axis=1)
    pairs = [pair for activity in activities for pair in _duration_pairs(activity, subjects)]
    return GroupAgreement(
        name=name,
        classes=classes,
        confusion_s=np.round(steps * STEP_S, 1).tolist(),
        span_s=_seconds(total),
        accuracy=ratio(np.trace(steps), total),
        strict_accuracy=ratio(np.trace(steps), total + missed),
        commonest=classes[coded.argmax()],
        commonest_accuracy=ratio(coded.max(), total),
        kappa=statistics.kappa(steps),
        segmental_f1=_segmental_f1([_sides(each, name) for each in subjects for name in activities]),
        activities=[_compare_activity(activity, subjects, total) for activity in activities],
        durations=_compare_durations(pairs),
        duration_pairs=pairs,
    )


def _sides(subject: Subject, activity: str) -> tuple[np.ndarray, np.ndarray]:
    return subject.coded.get(activity, spans.NEVER), subject.found.get(activity, spans.NEVER)


def _seconds(steps: float) -> float:
    return round(float(steps) * STEP_S, 1)


def _confusion(subject: Subject, activities: Sequence[str], stay: np.ndarray) -> np.ndarray:
    """Over the stay, and any other time at which either side has one of the activities."""
    parts = [stay, *(side for activity in activities for side in _sides(subject, activity))]
    edges = np.unique(np.concatenate(parts))
    counted = spans.holds(spans.union(parts), edges[:-1])
    coded, found = (_classes(side, activities, edges[:-1]) for side in (subject.coded, subject.found))
    steps = np.zeros((len(activities) + 1,) * 2)
    np.add.at(steps, (coded, found), np.diff(edges) * counted)
    return steps


def _classes(conduct: Conduct, activities: Sequence[str], times: np.ndarray) -> np.ndarray:
    """0 for none. Of two activities at once, the shorter event is the more particular, and counts."""
    lengths = [spans.holder_lengths(conduct.get(activity, spans.NEVER), times) for activity in activities]
    return np.argmin([np.full(len(times), np.inf), *lengths], axis=0)


def _segmental_f1(sides: Sequence[tuple[np.ndarray, np.ndarray]]) -> dict[str, float | None]:
    overlaps = np.concatenate([[], *(spans.best_overlaps(coded, found) for coded, found in sides)])
    events = sum(len(coded) + len(found) for coded, found in sides)
    return {f"{least:.2f}": ratio(2 * int(np.sum(overlaps >= least)), events) for least in OVERLAPS}


def _compare_activity(activity: str, subjects: Sequence[Subject], total: float) -> ActivityAgreement:
    sides = [_sides(subject, activity) for subject in subjects]
    coded, found = (sum(spans.length(pair[side]) for pair in sides) for side in (0, 1))
    both = sum(spans.shared(*pair) for pair in sides)
    table = np.array([[total - coded - found + both, found - both], [coded - both, both]])
    return ActivityAgreement(
        activity=activity,
        coded_s=_seconds(coded),
        found_s=_seconds(found),
        recall=ratio(both, coded),
        precision=ratio(both, found),
        f1=ratio(2 * both, coded + found),
        always_f1=ratio(2 * coded, coded + total),
        kappa=statistics.kappa(table),
        durations=_compare_durations(_duration_pairs(activity, subjects)),
    )


def _duration_pairs(activity: str, subjects: Sequence[Subject]) -> list[DurationPair]:
    """Somebody with none of it on either side is left out: pairs of zeros would flatter every figure."""
    pairs = []
    for subject in subjects:
        coded_s, found_s = (_seconds(spans.length(side)) for side in _sides(subject, activity))
        person = f"person {subject.numbers[0]}, not coded" if subject.person is None else subject.person
        if coded_s or found_s:
            pairs.append(DurationPair(subject.recording, person, activity, coded_s, found_s))
    return pairs


def _compare_durations(pairs: Sequence[DurationPair]) -> Durations:
    table = np.reshape([(pair.coded_s, pair.found_s) for pair in pairs], (-1, 2))
    return Durations(
        pairs=len(pairs),
        pearson_r=statistics.pearson(table),
        icc=statistics.icc(table),
        bias_s=ratio(np.diff(table).sum(), len(pairs)),
        limits_s=statistics.limits_of_agreement(table),
    )
