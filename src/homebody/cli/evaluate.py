from typing import Annotated

import typer

from homebody.cli.options import CodedPeopleOnlyOption, StudyArgument, TruthOption


def evaluate(
    study: StudyArgument,
    truth: TruthOption,
    activity: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Compare this activity, coded or not, in place of all coded ones. May be repeated.",
        ),
    ] = None,
    coded_people_only: CodedPeopleOnlyOption = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print evaluation.json in place of the tables.")
    ] = False,
) -> None:
    """Compare a study with a person's coding.

    Adds tables and plots to STUDY/report.html, and writes STUDY/evaluation.json. Both then follow the study.
    """
    from homebody.cli.agreement import print_agreement
    from homebody.cli.terminal import ProgressBars
    from homebody.pipeline.evaluate import evaluate
    from homebody.study.evaluation import format_figures

    with ProgressBars() as bars:
        bars.began("Comparing")
        agreement = evaluate(
            study, truth, activities=activity or (), coded_people_only=coded_people_only, listener=bars
        )
    if as_json:
        typer.echo(format_figures(agreement).encode(), nl=False)
    else:
        print_agreement(study, agreement)
