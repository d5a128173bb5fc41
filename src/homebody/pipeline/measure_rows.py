"""A study's table for one clinical test. Each recording's rows are kept until it is saved or corrected."""

import json
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from homebody.core.coding import PRESENT
from homebody.core.errors import InputError
from homebody.core.trial import Trial
from homebody.events.measures.footage import Footage, Row
from homebody.events.measures.summary import with_dual_task_cost
from homebody.events.measures.table import TESTS, measure_trial
from homebody.events.measures.trials import combine_trials
from homebody.events.table import POSTURES
from homebody.pipeline.outcome import Listener
from homebody.pipeline.plan import digest_files
from homebody.pipeline.review import Reviewed, reviewed
from homebody.study import Recording, Study
from homebody.study.measured import measured_tests
from homebody.study.study import LABEL_COLUMNS

NOT_TASKS = {PRESENT, *POSTURES, "on_floor", "fall"}
TIMES = ("start_s", "end_s", "duration_s")
WORDS = ("protocol", "note", "reason")
_COUNTS = ("person", "stands", "tasks_done", "repetitions", "omissions", "bed_exits", "bed_returns")
_TEXTS = ("order", "omitted", "unknown", *WORDS)


def shown_tables(study: Study) -> dict[str, pd.DataFrame]:
    """For the report: the tests that the manifest names, or that have been measured before."""
    named = {trial.test for recording in study.recordings.values() for trial in recording.trials}
    return {test: measure_table(study, test) for test in TESTS if test in named | measured_tests(study)}


def measure_table(study: Study, test: str, listener: Listener | None = None) -> pd.DataFrame:
    """If the manifest names this test, the recordings that it gives to other tests are left out."""
    recordings = list(study.recordings.values())
    if any(trial.test == test for recording in recordings for trial in recording.trials):
        corrected = set(study.corrected)
        recordings = [each for each in recordings if _may_hold(study, each, test, each.name in corrected)]
    rows = []
    for recording in recordings:
        if listener:
            listener.began(f"Measuring {recording.name}")
        rows += _rows(study, recording, test)
    return _tabulate(rows, test)


def measure_recording(study: Study, name: str, test: str) -> pd.DataFrame:
    return _tabulate(_rows(study, study.recording(name), test), test)


def label_columns(table: pd.DataFrame) -> list[str]:
    """Those from the manifest."""
    return list(table.columns[1 : list(table.columns).index("trial")])


def _may_hold(study: Study, recording: Recording, test: str, corrected: bool) -> bool:
    marked = reviewed(study, recording.name).trials if corrected else ()
    return any(trial.test in (None, test) for trial in (*(recording.trials or [Trial()]), *marked))


def _rows(study: Study, recording: Recording, test: str) -> list[Row]:
    def measured() -> str:
        return json.dumps(_measure(reviewed(study, recording.name), recording, test), default=np.generic.item)

    try:
        rows = json.loads(study.derive(recording.name, f"measure {test}", _code_version(), measured))
    except InputError as error:
        rows = [{"labels": recording.labels, "reason": error.cause}]
    return [
        {"recording": recording.name, "trial": str(number)} | row for number, row in enumerate(rows, start=1)
    ]


def _measure(review: Reviewed, recording: Recording, test: str) -> list[Row]:
    footage = Footage(
        review.events[~review.events["person"].isin(review.examiners)],
        recording.scene.duration_s,
        recording.setup.room,
        partial(review.observations, joints=False),
        partial(_tasks, review, recording),
    )
    rows = []
    for trial in combine_trials(recording.trials, review.trials, test):
        labels = recording.labels | trial.labels | ({"condition": trial.condition} if trial.condition else {})
        rows += [row | {"labels": labels} for row in measure_trial(footage, test, trial)]
    return rows


def _tasks(review: Reviewed, recording: Recording) -> list[str]:
    """What the rules say of one person, apart from postures and zones."""
    findings = review.study.machine_findings(review.name)
    looked_for = {activity for curves in findings.people.values() for activity in curves.probabilities}
    events = review.events.dropna(subset="person")
    shared = set(events["activity"][events["other_person"].notna()]) if "other_person" in events else set()
    zones = {f"in_{zone}" for zone in recording.setup.room.zones}
    return sorted((looked_for | set(events["activity"])) - shared - zones - NOT_TASKS)


def _tabulate(rows: list[Row], test: str) -> pd.DataFrame:
    labels = [row.pop("labels") for row in rows]
    known = ["recording", "trial", "person", *TIMES, *TESTS[test].columns]
    figures = list(dict.fromkeys([*known, *(name for row in rows for name in row if name not in WORDS)]))
    table = pd.DataFrame(rows, columns=[*figures, *WORDS])
    table = table.astype({name: _column_type(name) for name in table.columns})
    named = dict.fromkeys([*LABEL_COLUMNS, *(name for own in labels for name in own)])
    for place, name in enumerate((name for name in named if name != "trial"), start=1):
        values = pd.Series([own.get(name) for own in labels], dtype="str")
        table.insert(place, f"manifest_{name}" if name in table else name, values)
    table["trial"] = pd.Series([own.get("trial") for own in labels], dtype="str").fillna(table["trial"])
    return with_dual_task_cost(table, TESTS[test].headline) if test in ("tug", "gait") else table


def _column_type(name: str) -> str:
    if name in ("recording", "trial", *_TEXTS):
        return "str"
    return "Int64" if name in _COUNTS or name.endswith("_count") else "float64"


@cache
def _code_version() -> str:
    package = Path(__file__).parents[1]
    folders = (package / "events" / "measures", package / "calibration")
    return digest_files(
        [Path(__file__), *(path for folder in folders for path in sorted(folder.glob("*.py")))]
    )
