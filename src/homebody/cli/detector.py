from pathlib import Path
from typing import Annotated

import typer

detector = typer.Typer(
    name="detector",
    description="Train a detector of anything that you mark, and run it on pictures.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@detector.command()
def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...",
            help="LabelMe, COCO or JSON lines files, folders of them, and folders of empty scenes.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write, such as cat.npz.")],
    label: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which marks to learn. The default is the commonest.")
    ] = None,
) -> None:
    """Learn to find what is marked in pictures.

    A sixth of the pictures is kept out, to show how much is found at how many false alarms.
    """
    from homebody.cli.detector_output import TrainingBars, print_training
    from homebody.pipeline.user_detector import train_detector

    with TrainingBars() as bars:
        trained = train_detector(data, out, label, bars)
    print_training(trained, out)


@detector.command()
def run(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file made by detector train.")],
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Pictures, or folders of them.")],
    min_score: Annotated[
        float | None,
        typer.Option(metavar="P", min=0, max=1, help="The least probability to list. The default is 0.3."),
    ] = None,
) -> None:
    """Print what a detector finds as CSV: image,x0,y0,x1,y1,score."""
    from homebody.cli.detector_output import print_finds

    if not print_finds(model, images, min_score):
        raise typer.Exit(1)
