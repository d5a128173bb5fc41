"""What teaching found, in the terminal."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from homebody.cli.terminal import print_line, print_table
from homebody.core.wording import format_duration
from homebody.events.agreement import Agreement
from homebody.pipeline.lesson import ActionLesson, Lesson

NOTABLE_F1 = 0.005


def print_lesson(study: Path, lesson: Lesson) -> None:
    if lesson.before and lesson.after:
        _print_rules(study, lesson, lesson.before, lesson.after)
    if lesson.actions:
        _print_actions(study, lesson.actions)
    for notice in lesson.notices:
        print_line(f"Note: {notice}")


def _print_actions(study: Path, lesson: ActionLesson) -> None:
    rows = [
        [
            each.name,
            str(each.examples),
            format_duration(each.coded_s),
            *_figures(each.precision, each.recall, each.f1, each.always_f1),
        ]
        for each in lesson.scores
    ]
    print_table(
        "Actions learnt from the video, cross-validated by the second",
        ["Action", "Examples", "Coded", "Precision", "Recall", "F1", "Baseline"],
        rows,
        f"Each of {lesson.folds} groups of {lesson.grouping} is scored by a model fitted to the others. "
        "Baseline: the F1 of always that action.",
    )
    print_line("")
    if lone := [each.name for each in lesson.scores if each.f1 is None]:
        print_line(f"Note: One example cannot be cross-validated; code more of: {', '.join(lone)}.")
    if weak := [
        each.name for each in lesson.scores if each.f1 is not None and each.f1 <= (each.always_f1 or 0)
    ]:
        print_line(f"Note: No better than the baseline, so do not rely on: {', '.join(weak)}.")
    if lesson.grouping == "examples":
        print_line("Note: Code each action in two recordings or more, to see how it does with other people.")
    print_line(f"Model:    {lesson.path}")
    options = shlex.join(["--out", str(study), "--actions", str(lesson.path)])
    print_line(f"Use it:   homebody analyze VIDEO... {options}")


def _print_rules(study: Path, lesson: Lesson, before: Agreement, after: Agreement) -> None:
    changes = [
        [f"{old.head} ({old.file}, line {old.line})", f"{old.value:.3f}", f"{new:.3f}"]
        for old, new in lesson.changes.items()
    ]
    if changes:
        print_table("Probabilities, fitted to the whole coding", ["Rule", "Before", "After"], changes)
    folds = "groups of recordings" if lesson.by_recording else "stretches of the one recording"
    print_table(
        f"Cross-validated agreement with {after.truth}",
        ["", "Before", "After", "Baseline"],
        list(_agreement_rows(before, after)),
        f"After: each of {lesson.folds} {folds} is scored by rules fitted to the others. "
        "Baseline: always the commonest class, or for F1 always that activity.",
    )
    print_line("")
    for notice in after.notices:
        print_line(f"Note: {notice}")
    if lesson.untaught:
        print_line(
            f"Note: Not taught (no number in their rules, or no coded span): {', '.join(lesson.untaught)}."
        )
    if not lesson.by_recording:
        print_line("Note: One recording cannot show how the rules will do with other people or rooms.")
    print_line(_verdict(_mean_f1(before), _mean_f1(after)))
    print_line(f"Rules:    {lesson.path}")
    print_line(f"Use them: {shlex.join(['homebody', 'reason', str(study), '--rules', str(lesson.path)])}")


def _agreement_rows(before: Agreement, after: Agreement) -> Iterator[list[str]]:
    def row(title: str, *figures: float | None) -> list[str]:
        return [title, *_figures(*figures)]

    for old, new in zip(before.groups, after.groups, strict=True):
        yield row(f"{new.name}: accuracy", old.accuracy, new.accuracy, new.commonest_accuracy)
        yield row(f"{new.name}: kappa", old.kappa, new.kappa, 0.0)
        for was, now in zip(old.activities, new.activities, strict=True):
            yield row(f"{now.activity}: F1", was.f1, now.f1, now.always_f1)


def _figures(*figures: float | None) -> list[str]:
    return ["–" if figure is None else f"{figure:.3f}" for figure in figures]


def _mean_f1(agreement: Agreement) -> float:
    return fmean(each.f1 or 0.0 for group in agreement.groups for each in group.activities)


def _verdict(before: float, after: float) -> str:
    figures = f"mean F1 {before:.3f} before, {after:.3f} after"
    if after > before + NOTABLE_F1:
        return f"Teaching helped on coding that it had not seen ({figures})."
    return f"Teaching did not help on coding that it had not seen ({figures}): keep your rules, or code more."
