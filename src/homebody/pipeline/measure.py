"""`homebody measure` as a function."""

from pathlib import Path
from typing import Literal

import pandas as pd

from homebody.core.errors import HomebodyError, suggest
from homebody.core.trial import TESTS
from homebody.events.measures.summary import summarise
from homebody.pipeline.api import AnyPath
from homebody.pipeline.measure_rows import label_columns, measure_table
from homebody.pipeline.outcome import Listener
from homebody.pipeline.publish import publish
from homebody.study import Study
from homebody.study.measured import remember_test

Unit = Literal["trial", "visit", "participant"]
UNITS = ("trial", "visit", "participant")


def measure(
    study: AnyPath | Study, test: str, *, by: Unit = "trial", listener: Listener | None = None
) -> pd.DataFrame:
    """The table of a clinical test: `tug`, `gait`, `chair-stand`, `iadl` or `night`.

    It has a row for each trial, or with `by` the mean of each visit's or participant's. A trial that is
    not found or cannot be seen has a `reason` and no figures. The report then shows the test too.
    """
    for kind, name, known in (("test", test, TESTS), ("kind of row", by, UNITS)):
        if name not in known:
            raise HomebodyError(f"'{name}' is not a {kind}{suggest(name, known)}")
    study, listener = study if isinstance(study, Study) else Study.open(Path(study)), listener or Listener()
    table = measure_table(study, test, listener)
    if remember_test(study, test):
        with Study.edit(study.path, lambda: listener.waiting(study.path)):
            listener.began("Writing the report")
            publish(study)
    return table if by == "trial" else summarise(table, label_columns(table), by_visit=by == "visit")
