from typing import Annotated, Literal

import typer

from homebody.cli.options import StudyArgument


def measure(
    study: StudyArgument,
    test: Annotated[
        Literal["tug", "gait", "chair-stand", "iadl", "night"],
        typer.Option(
            case_sensitive=False,
            help="Timed Up and Go, gait speed, five chair stands, daily activities or nights.",
        ),
    ],
    by: Annotated[
        Literal["trial", "visit", "participant"],
        typer.Option(
            case_sensitive=False, help="A row for each trial, or the mean of a visit's or participant's."
        ),
    ] = "trial",
) -> None:
    """Print a clinical test's figures as CSV, with their protocol.

    A trial that is not found has a row with the reason. The test is also added to STUDY/report.html.
    """
    from homebody.cli.terminal import ProgressBars, print_problem
    from homebody.core.wording import count_of
    from homebody.pipeline.measure import measure as measure_study
    from homebody.study.spreadsheet import csv_text

    with ProgressBars() as bars:
        table = measure_study(study, test, by=by, listener=bars)
    typer.echo(csv_text(table).encode(), nl=False)
    if missed := int(table["duration_s"].isna().sum()):
        print_problem(
            "note", f"{count_of(missed, 'row')} of {len(table)} could not be measured; see the column reason"
        )
