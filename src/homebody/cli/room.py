from pathlib import Path
from typing import Annotated

import typer

from homebody.cli.options import AppearanceModelOption, CameraOption, DetectorOption, FpsOption


def room(
    source: Annotated[
        str,
        typer.Argument(
            metavar="INPUT", help="A recording, or a camera: rtsp://…, http://…, usb:0 or realsense."
        ),
    ],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The room file. Its preview goes beside it, as PNG.")
    ],
    room: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A room, Frigate or LabelMe file to keep and add to.")
    ] = None,
    camera: CameraOption = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="N", help="How long to look: 600 of a recording, 30 of a camera.")
    ] = None,
    fps: FpsOption = None,
    detector: DetectorOption = None,
    appearance_model: AppearanceModelOption = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the room file and its preview.")] = False,
) -> None:
    """Write a room file with the camera, the floor and proposed zones, and a picture to check it by."""
    from homebody.cli.terminal import ProgressBars, print_line, print_problem
    from homebody.pipeline.room_survey import preview_path, survey_room
    from homebody.pipeline.scoring import Scoring
    from homebody.pipeline.settings import PerceptionSettings

    given = Scoring(room, None, camera=camera).setup(None).room
    with ProgressBars() as bars:
        draft = survey_room(
            source,
            out,
            given,
            PerceptionSettings(fps, detector=detector, appearance_model=appearance_model),
            bars,
            seconds,
            force,
        )
    for notice in draft.notices:
        print_problem("note", notice)
    for name, zone in draft.room.zones.items():
        print_line(f"{name} ({zone.kind}): {draft.reasons.get(name, 'As given.')}")
    if not draft.room.zones:
        print_line("No zone could be proposed.")
    print_line(f"Room file: {out}")
    print_line(f"Preview:   {preview_path(out)}")
