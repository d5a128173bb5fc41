from pathlib import Path
from typing import Annotated

import typer

from homebody.cli.options import CodedPeopleOnlyOption, RulesOption, StudyArgument


def teach(
    study: StudyArgument,
    truth: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A coding, as for evaluate. Corrections made in the app count too."
        ),
    ] = None,
    rules: RulesOption = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The new rules file. The default is STUDY/taught.pl, or the next free name."
        ),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The new model of actions. The default is STUDY/taught.npz, or so on."
        ),
    ] = None,
    rules_only: Annotated[
        bool, typer.Option("--rules-only", help="Learn no action, and read no video.")
    ] = False,
    coded_people_only: CodedPeopleOnlyOption = False,
) -> None:
    """Learn from a person's coding: the rules' probabilities, and actions that no rule covers.

    Writes a new rules file, a model of actions, or both, and shows cross-validated agreement. The study's
    results change only when the rules are given to reason, or the model to analyze.
    """
    from homebody.cli.lesson import print_lesson
    from homebody.cli.terminal import ProgressBars
    from homebody.pipeline.teach import teach

    with ProgressBars() as bars:
        lesson = teach(
            study,
            truth,
            rules=rules,
            out=out,
            model=model,
            rules_only=rules_only,
            coded_people_only=coded_people_only,
            listener=bars,
        )
    print_lesson(study, lesson)
