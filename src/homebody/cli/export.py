from pathlib import Path
from typing import Annotated, Literal

import typer

from homebody.cli.options import StudyArgument


def export(
    study: StudyArgument,
    file_format: Annotated[
        Literal["mot", "boris", "eaf", "metres"],
        typer.Option(
            "--format",
            case_sensitive=False,
            help="mot: tracks, as DIR/<recording>.txt. boris: DIR/study.boris. eaf: DIR/<recording>.eaf. "
            "metres: positions, speeds and heights, as DIR/<recording>.metres.csv.",
        ),
    ],
    to: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
) -> None:
    """Write a study for BORIS, ELAN, a tracking benchmark or a spreadsheet."""
    from homebody.cli.terminal import print_line
    from homebody.pipeline.export import export

    for path in export(study, file_format, to):
        print_line(str(path))
