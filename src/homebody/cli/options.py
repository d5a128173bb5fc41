"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

StudyArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="A folder made by analyze.")]
TruthOption = Annotated[
    Path, typer.Option(metavar="FILE", help="A coding: a CSV, a BORIS project or export, or ELAN files.")
]
CodedPeopleOnlyOption = Annotated[
    bool, typer.Option("--coded-people-only", help="Leave out found people whom the coding lacks.")
]
RoomOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="A room.toml, or Frigate or LabelMe zones. Without it a recording keeps its own."
    ),
]
CameraOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which camera's zones to take from a Frigate file.")
]
FpsOption = Annotated[
    float | None, typer.Option(metavar="N", help="Frames a second, in place of the source's own times.")
]
DetectorOption = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="A folder of DETR weights, or an ONNX detector, for colour."),
]
AppearanceModelOption = Annotated[
    Path | None,
    typer.Option(metavar="PATH", help="SigLIP's weights or their directory, in place of the download."),
]
RulesOption = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE", help="ProbLog rules; may be repeated. Without it a recording keeps its own."
    ),
]
