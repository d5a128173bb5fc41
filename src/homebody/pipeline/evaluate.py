"""`homebody.evaluate`."""

from collections.abc import Iterable
from pathlib import Path

from homebody.core.errors import InputError
from homebody.events.agreement import Agreement, Scope
from homebody.formats.truth import read_truth
from homebody.pipeline.api import AnyPath
from homebody.pipeline.judge import judge
from homebody.pipeline.measure_rows import shown_tables
from homebody.pipeline.outcome import Listener
from homebody.report import render_report
from homebody.study import Study
from homebody.study.evaluation import Reference, save_figures, save_reference
from homebody.study.files import write_text


def evaluate(
    study: AnyPath | Study,
    truth: AnyPath,
    *,
    activities: str | Iterable[str] = (),
    coded_people_only: bool = False,
    listener: Listener | None = None,
) -> Agreement:
    """Compare a study with a person's coding, and put the result in its report and `evaluation.json`.

    The options are those of `homebody evaluate`. The study keeps a copy of the coding, in place of any
    earlier one. A coding that cannot be used raises `InputError`, and changes nothing.
    """
    path = (study if isinstance(study, Study) else Study.open(study)).path
    scope = Scope((activities,) if isinstance(activities, str) else tuple(activities), coded_people_only)
    given = Reference(read_truth(Path(truth)), scope)
    with Study.edit(path, lambda: (listener or Listener()).waiting(path)) as opened:
        if not opened.recordings:
            raise InputError(path, "the study has no recordings")
        reference, agreement = judge(opened, given)
        save_reference(opened, reference)
        save_figures(opened, agreement)
        write_text(opened.report_path, render_report(opened, agreement, shown_tables(opened)))
    return agreement
