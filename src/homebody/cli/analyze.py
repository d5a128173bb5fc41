from pathlib import Path
from typing import Annotated

import typer

from homebody.cli.options import (
    AppearanceModelOption,
    CameraOption,
    DetectorOption,
    FpsOption,
    RoomOption,
    RulesOption,
)


def analyze(
    out: Annotated[Path, typer.Option(metavar="STUDY", help="The folder for the results.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT...",
            readable=False,  # an unreadable file is reported by itself, and the others go on
            help="Videos, RealSense bags, folders of pictures, or folders of these.",
        ),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A CSV of file, participant, visit, condition and room, in place of INPUT."
        ),
    ] = None,
    room: RoomOption = None,
    camera: CameraOption = None,
    rules: RulesOption = None,
    fps: FpsOption = None,
    rate: Annotated[
        float | None,
        typer.Option(metavar="N", help="Analysed instants a second: 10, or every frame with --detections."),
    ] = None,
    join: Annotated[bool, typer.Option("--join", help="The inputs are parts of one recording.")] = False,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Also write an annotated video to STUDY/overlays.")
    ] = False,
    detections: Annotated[
        Path | None, typer.Option(metavar="FILE", help="MOT detections to track in place of ours.")
    ] = None,
    detector: DetectorOption = None,
    appearance_model: AppearanceModelOption = None,
    pose: Annotated[bool, typer.Option("--pose/--no-pose", help="Find each person's joints.")] = True,
    pose_library: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A pose library with your own motion capture.")
    ] = None,
    actions: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Also look for the actions that teach learnt.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Recordings analysed at once: by default, one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster that shares the file system.")
    ] = None,
) -> None:
    """Find each person's activities in recordings.

    Writes STUDY/report.html and STUDY/events.csv. A recording that has not changed is only scored again.
    """
    if not inputs and not manifest:
        raise typer.BadParameter("give recordings, or --manifest", param_hint="INPUT")
    from homebody.cli.terminal import ProgressBars, conclude
    from homebody.pipeline.batch import Batch
    from homebody.pipeline.scoring import Scoring
    from homebody.pipeline.settings import PerceptionSettings
    from homebody.pipeline.workers import Placement

    settings = PerceptionSettings(
        fps, rate, detections, detector, pose, pose_library, appearance_model=appearance_model
    )
    with ProgressBars() as bars:
        batch = Batch(
            Scoring(room, rules, actions, camera), settings, bars, join, overlay, Placement(jobs, scheduler)
        )
        outcomes = batch.run(inputs or [], out, manifest)
    conclude(out, outcomes, overlay)
