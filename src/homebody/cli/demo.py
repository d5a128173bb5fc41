from pathlib import Path
from typing import Annotated

import typer


def demo(
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The folder for the results.")] = Path(
        "homebody-demo"
    ),
) -> None:
    """Try Homebody on a simulated home, with nothing to download.

    Films a few minutes in depth, analyses the pictures, and compares the result with the script.
    """
    from homebody.cli.agreement import print_agreement
    from homebody.cli.terminal import ProgressBars, print_line
    from homebody.pipeline.demo import run_demo

    with ProgressBars() as bars:
        agreement = run_demo(out, bars)
    print_agreement(out, agreement, brief=True)
    print_line("The home and its people are simulated, so these figures say nothing of real rooms.")
