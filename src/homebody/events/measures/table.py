"""The rows of one recording and test: one for each trial, measured or with a reason."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from homebody.core.trial import Trial
from homebody.events.measures import chair_stands, daily, gait, night, tug
from homebody.events.measures.footage import Footage, NotMeasuredError, Row


@dataclass(frozen=True)
class Test:
    title: str
    measure: Callable[[Footage, Trial], list[Row]]
    columns: Sequence[str]  # its own figures
    headline: str  # the figure to follow from visit to visit


TESTS = {
    "tug": Test("Timed Up and Go", tug.measure, tug.COLUMNS, "duration_s"),
    "gait": Test("Gait speed", gait.measure, gait.COLUMNS, "speed_mps"),
    "chair-stand": Test("Five chair stands", chair_stands.measure, chair_stands.COLUMNS, "duration_s"),
    "iadl": Test("Daily activities", daily.measure, daily.COLUMNS, "tasks_done"),
    "night": Test("Nights", night.measure, night.COLUMNS, "bed_exits"),
}


def measure_trial(footage: Footage, test: str, trial: Trial) -> list[Row]:
    try:
        footage.check(trial)
        found = TESTS[test].measure(footage, trial)
    except NotMeasuredError as reason:
        return [{"person": trial.person, "reason": str(reason)}]
    for row in found:
        row.setdefault("duration_s", row["end_s"] - row["start_s"])
        row["note"] = "; ".join(row.pop("notes")) or None
    return found
