"""`homebody.teach`."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from threadpoolctl import threadpool_limits

from homebody.core.coding import Coding
from homebody.core.errors import InputError
from homebody.formats.truth import read_truth
from homebody.formats.truth_names import fit_names
from homebody.pipeline.api import AnyPath, as_paths
from homebody.pipeline.lesson import DEFAULT_NAME, CannotTeach, Lesson
from homebody.pipeline.outcome import Listener
from homebody.pipeline.review import reviewed_coding
from homebody.pipeline.scoring import Scoring
from homebody.pipeline.teach_rules import RulesCourse
from homebody.study import Study

__all__ = ["Lesson", "teach"]


def teach(
    study: AnyPath | Study,
    truth: AnyPath | None = None,
    *,
    rules: AnyPath | Iterable[AnyPath] | None = None,
    out: AnyPath | None = None,
    model: AnyPath | None = None,
    rules_only: bool = False,
    coded_people_only: bool = False,
    listener: Listener | None = None,
) -> Lesson:
    """Fit the rules' probabilities to a person's coding, and learn each coded activity that no rule covers.

    The options are those of `homebody teach`. The study's results stay as they are until `reason` is given
    the new rules file, or `analyze` the model.
    """
    opened, listener = study if isinstance(study, Study) else Study.open(study), listener or Listener()
    given = [Path(path) for path in (out, model) if path is not None]
    for path in given:
        if path.exists():
            raise InputError(path, "exists already, and is never replaced; choose another name")
    if len({path.resolve() for path in given}) < len(given):
        raise InputError(given[0], "cannot hold both the rules and the model; choose two names")
    if not opened.recordings:
        raise InputError(opened.path, "the study has no recordings")
    coding, notices = _gather_coding(opened, truth)
    scoring = Scoring(None, None if rules is None else as_paths(rules))
    course = RulesCourse(opened, coding, scoring, coded_people_only)
    actions = [] if rules_only else course.uncovered
    try:
        lesson = course.teach(
            lambda text: _free_path(opened, ".pl", text) if out is None else Path(out), listener
        )
    except CannotTeach:
        if not actions:
            raise
        lesson, model = Lesson(untaught=course.untaught), model or out
    if not actions:
        return replace(lesson, notices=notices)
    from homebody.pipeline.teach_actions import ActionCourse

    try:
        action_course = ActionCourse(opened, course.coding, actions, coded_people_only)
    except CannotTeach as error:
        if lesson.path is None:
            raise
        return replace(lesson, notices=(*notices, f"Not learnt as actions ({', '.join(actions)}): {error}"))
    with threadpool_limits(1, "blas"):
        learnt = action_course.learn(_free_path(opened, ".npz") if model is None else Path(model), listener)
    return replace(lesson, actions=learnt, notices=(*notices, *action_course.notices))


def _gather_coding(study: Study, truth: AnyPath | None) -> tuple[Coding, tuple[str, ...]]:
    """The file, and the corrections of the recordings that it does not code, with notices of those."""
    corrections = reviewed_coding(study)
    if truth is None:
        if corrections is None:
            raise InputError(study.path, "has no corrections to learn from; give a coding with --truth")
        return corrections, ()
    coding = read_truth(Path(truth))
    if corrections is None:
        return coding, ()
    fitted = fit_names(coding, study.recordings, [])
    coded, corrected = ({row.recording for row in each.events} for each in (fitted, corrections))
    uses = {
        "Also learnt from the corrections of": corrected - coded,
        "The file overrules the corrections of": corrected & coded,
    }
    more = tuple(row for row in corrections.events if row.recording not in coded)
    notices = tuple(f"{use}: {', '.join(sorted(names))}." for use, names in uses.items() if names)
    return Coding(coding.path, fitted.events + more), notices


def _free_path(study: Study, suffix: str, text: str | None = None) -> Path:
    """The first name that is unused, or already holds this very text."""
    paths = (study.path / f"{DEFAULT_NAME}{f'-{number}' * (number > 1)}{suffix}" for number in count(1))
    return next(
        path
        for path in paths
        if not path.exists() or (text is not None and path.is_file() and path.read_bytes() == text.encode())
    )
