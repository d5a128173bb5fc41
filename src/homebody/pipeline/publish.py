"""Keeping `events.csv` and `report.html` in step with the study."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from homebody.pipeline.judge import refresh_evaluation
from homebody.pipeline.measure_rows import shown_tables
from homebody.pipeline.outcome import Listener
from homebody.report import render_report
from homebody.study import Study
from homebody.study.files import write_text
from homebody.study.spreadsheet import write_csv

MAX_SHARE = 0.05  # of a run's time that goes on rewriting a file along the way, however large the study


@contextmanager
def publishing(study: Study, listener: Listener) -> Iterator[Callable[[], None]]:
    """Yield a function to call between recordings. Both are also written at the end, however it comes."""
    due_s = dict.fromkeys((_write_events, _write_report), 0.0)

    def publish_if_due() -> None:
        for write in due_s:
            if (started_s := time.monotonic()) >= due_s[write]:
                write(study)
                due_s[write] = started_s + (time.monotonic() - started_s) / MAX_SHARE

    try:
        yield publish_if_due
    finally:
        listener.began("Writing the report")
        publish(study)


def publish(study: Study) -> None:
    try:
        _write_events(study)
    finally:  # a CSV held open by a spreadsheet must not leave the report stale too
        _write_report(study)


def _write_events(study: Study) -> None:
    write_csv(study.events_path, study.events)


def _write_report(study: Study) -> None:
    write_text(study.report_path, render_report(study, refresh_evaluation(study), shown_tables(study)))
