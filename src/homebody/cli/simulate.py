from pathlib import Path
from typing import Annotated, Literal

import typer


def simulate(
    script: Annotated[
        Path,
        typer.Argument(metavar="SCRIPT", help="A script file, or an example: demo, clinic, falls, mishaps."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the video, room file and truth.")],
    tracks: Annotated[
        Literal["both", "depth", "colour"], typer.Option(case_sensitive=False, help="What the video holds.")
    ] = "both",
) -> None:
    """Film scripted people in a simulated room, with the exact truth.

    Writes DIR/<script>.mkv, room.toml, truth.csv, gt.txt (MOT boxes) and joints.parquet.
    """
    from homebody.cli.terminal import ProgressBars, print_line
    from homebody.simulation.output import ROOM_FILE, TRUTH_FILE, write_simulation
    from homebody.simulation.script import Script
    from homebody.simulation.simulation import Simulation

    simulation = Simulation(Script.load(script))
    with ProgressBars() as bars:
        bars.began(f"Filming {simulation.name}", simulation.duration_s)
        video = write_simulation(simulation, out, tracks, bars.advanced)
    print_line(f"Video: {video} ({simulation.duration_s:g} s)")
    print_line(f"Room:  {out / ROOM_FILE}")
    print_line(f"Truth: {out / TRUTH_FILE}")
