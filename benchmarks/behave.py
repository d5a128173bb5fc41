"""The BEHAVE paper's experiment, simulated: four daily activities in 19 visits of 15 minutes.

Only the participant is coded. A task that is ascribed to the examiner, or to nobody real, counts as wrong.
Joints are recovered in the first few visits. `pose_on` scores those, and `pose_off` the same observations
without their joints.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.deterministic import TASKS, deterministic_events
from benchmarks.support.taught import variant_events
from benchmarks.support.visits import DEVELOPMENT, EARLIER_DIGEST, HELD_OUT, Visit, visits
from homebody.core.coding import CodedEvent, Coding
from homebody.core.joints import JOINT_COLUMNS, has_joints
from homebody.events.agreement import Scope, compare
from homebody.events.agreement.results import GroupAgreement
from homebody.pipeline.reason import Reasoner

QUICK_VISITS = 3
PARTICIPANT = 1


def run(data: Path, quick: bool) -> dict[str, object]:
    sample = visits(HELD_OUT[:QUICK_VISITS] if quick else HELD_OUT)
    figures = measure(sample) | pose_on_and_off(sample)
    for variant, events in variant_events(visits(DEVELOPMENT), sample, PARTICIPANT).items():
        figures |= _headline(f"{variant}_", agreement(sample, events))
    return figures | ({"earlier_digest": EARLIER_DIGEST} if EARLIER_DIGEST else {})


def measure(sample: Sequence[Visit]) -> dict[str, object]:
    findings = [Reasoner(visit.room).reason(visit.observations) for visit in sample]
    events = [found.events for found in findings]
    ours, baseline = agreement(sample, events), agreement(sample, deterministic_events(sample, findings))
    covered, widths_s = interval_coverage(sample, events)
    return {
        "participants": len(sample),
        **_headline("", ours),
        **_headline("baseline_", baseline),
        "always_none_accuracy": sum(ours.confusion_s[0]) / ours.span_s,
        "errors_over_baseline": (1 - ours.accuracy) / (1 - baseline.accuracy),
        "interval_coverage": float(np.mean(covered)),
        "interval_events": len(covered),
        "interval_median_width_s": float(np.median(widths_s)),
        **{f"{each.activity}_f1": each.f1 for each in ours.activities},
        **{f"{each.activity}_icc": each.durations.icc for each in ours.activities},
        **{f"{each.activity}_bias_s": each.durations.bias_s for each in ours.activities},
    }


def pose_on_and_off(sample: Sequence[Visit]) -> dict[str, object]:
    posed = [visit for visit in sample if has_joints(visit.observations.people)]
    figures: dict[str, object] = {"pose_participants": len(posed)}
    for prefix, left_out in (("pose_on_", []), ("pose_off_", JOINT_COLUMNS)):
        events = []
        for visit in posed:
            seen = replace(visit.observations, people=visit.observations.people.drop(columns=left_out))
            events.append(Reasoner(visit.room).reason(seen).events)
        figures |= _headline(prefix, agreement(posed, events))
    return figures


def agreement(sample: Sequence[Visit], events: Sequence[pd.DataFrame]) -> GroupAgreement:
    """As `homebody evaluate` gives it, for each visit's events."""
    coded = [
        CodedEvent(visit.name, "participant", row.activity, row.start_s, row.end_s)
        for visit in sample
        for row in visit.truth[visit.truth.person == PARTICIPANT].itertuples()
    ]
    found = pd.concat([own.assign(recording=visit.name) for visit, own in zip(sample, events, strict=True)])
    durations_s = {visit.name: visit.observations.scene.duration_s for visit in sample}
    return compare(Coding("truth", tuple(coded)), found, durations_s, TASKS, Scope(tuple(TASKS))).groups[0]


def interval_coverage(
    sample: Sequence[Visit], events: Sequence[pd.DataFrame]
) -> tuple[list[bool], list[float]]:
    """Whether each true task's duration is in the range of the event that overlaps it most, and the widths.

    A task that was missed is not covered.
    """
    covered, widths_s = [], []
    for visit, found in zip(sample, events, strict=True):
        for task in visit.truth[visit.truth.activity.isin(TASKS)].itertuples():
            same = found[found.activity == task.activity]
            overlaps_s = same.end_s.clip(upper=task.end_s) - same.start_s.clip(lower=task.start_s)
            if not (overlaps_s > 0).any():
                covered.append(False)
                continue
            low_s, high_s = same.loc[overlaps_s.idxmax(), ["duration_low_s", "duration_high_s"]]
            covered.append(bool(low_s <= task.end_s - task.start_s <= high_s))
            widths_s.append(high_s - low_s)
    return covered, widths_s


def _headline(prefix: str, group: GroupAgreement) -> dict[str, float | None]:
    iccs = [each.durations.icc for each in group.activities if each.durations.icc is not None]
    figures = {
        "accuracy": group.accuracy,
        "none_recall": group.confusion_s[0][0] / sum(group.confusion_s[0]),
        "duration_icc": min(iccs, default=None),
        "kappa": group.kappa,
        "segmental_f1_50": group.segmental_f1["0.50"],
    }
    return {prefix + name: value for name, value in figures.items()}
