"""What the detector commands print."""

import sys
from pathlib import Path

import pandas as pd
import typer

from homebody.cli.terminal import ProgressBars, print_line, print_problem, print_table
from homebody.core.errors import InputError
from homebody.core.wording import count_of
from homebody.detectors.stationary.detector import LEAST_SCORE, StationaryDetector
from homebody.formats.marks import MarkedImage, file_reader
from homebody.pipeline.user_detector import Trained
from homebody.sources.listing import list_pictures
from homebody.study.spreadsheet import csv_text

CURVE_SCORES = (0.9, 0.7, 0.5, LEAST_SCORE, 0.2, 0.1, 0.05)
BOX = ["x0", "y0", "x1", "y1"]


class TrainingBars(ProgressBars):
    """Training takes minutes, so a log also gets a line for each step."""

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        super().__exit__(None)  # which would speak of recordings

    def began(self, task: str, total_s: float | None = None) -> None:
        super().began(task, total_s)
        if not sys.stderr.isatty():
            typer.echo(task, err=True)


def print_training(trained: Trained, out: Path) -> None:
    material, curve = trained.material, trained.curve
    for note in material.notes:
        print_problem("note", note)
    marks = sum(len(example.marks) for example in material.training.marked)
    bodies = "with" if trained.detector.hierarchy.body else "without"
    pictures = count_of(len(material.training.all), "picture")
    print_line(f"Learnt '{material.label}' from {count_of(marks, 'mark')} in {pictures}, {bodies} bodies.")
    rows = [
        [f"{score:g}", f"{curve.found_share(score):.0%}", f"{curve.false_alarm_rate(score):.2f}"]
        for score in CURVE_SCORES
    ]
    searched = count_of(len(material.validation.searched), "picture")
    where = "without marks" if material.validation.empty else "away from the marks"
    print_table(
        "Validation, on pictures kept out of training",
        ["Least score", "Found", "False alarms per 640×480"],
        rows,
        f"Found is of {count_of(len(curve.hits), 'mark')}. False alarms are in {searched}, {where}.",
    )
    print_line(f"\nModel: {out}")


def print_finds(model: Path, paths: list[Path], least_score: float | None) -> bool:
    """Whether every picture could be read. One that cannot does not stop the others."""
    detector, complete = StationaryDetector.load(model), True
    typer.echo(",".join(["image", *BOX, "score"]))
    for path in [each for given in paths for each in (given.is_dir() and list_pictures(given)) or [given]]:
        try:
            if path.is_dir():
                raise InputError(path, "holds no pictures")
            grey = MarkedImage(path, file_reader(path)).grey()
        except InputError as error:
            print_problem("error", error)
            complete = False
            continue
        boxes, scores = detector.find(grey, LEAST_SCORE if least_score is None else least_score)
        table = pd.DataFrame(boxes.round(1), columns=BOX).assign(score=scores)
        table.insert(0, "image", str(path))
        typer.echo(csv_text(table).partition("\n")[2].encode(errors="surrogateescape"), nl=False)
    return complete
