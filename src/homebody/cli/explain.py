from typing import Annotated

import typer

from homebody.cli.options import StudyArgument


def _seconds(text: str) -> float:
    from homebody.formats.times import parse_seconds

    try:
        return parse_seconds(text, None)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r} {error}") from error


def explain(
    study: StudyArgument,
    recording: Annotated[str, typer.Argument(metavar="RECORDING", help="Its name in events.csv.")],
    at: Annotated[float, typer.Option(metavar="TIME", parser=_seconds, help="From its start: 70 or 1:10.")],
) -> None:
    """Say why each activity was, or was not, recognised at one time."""
    from homebody.cli.terminal import print_line
    from homebody.pipeline.explain import explain_recording
    from homebody.study import Study

    for line in explain_recording(Study.open(study), recording, at):
        print_line(line)
