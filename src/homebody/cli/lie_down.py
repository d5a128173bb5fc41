"""The dialogue of `watch --lie-down`."""

from datetime import datetime
from pathlib import Path

import typer

from homebody.cli.terminal import print_line
from homebody.live.floor_map import FloorMap
from homebody.live.floor_test import FloorTest, Light

DAY_HOURS = range(8, 19)
INTRODUCTION = """\
This finds where on the floor {camera} can see a person. It sends no alert, but a running watch will.
Somebody fit should do the lying down, and not the person who is cared for.
Try the middle of the floor, each corner, the doorway, and beside and behind each piece of furniture.
Do it once by day, and once at night with the lights as they are then.
Start with nobody in the room. Connecting…"""


def guide(file: Path, camera: str) -> None:
    test = FloorTest(file, camera)
    floor = FloorMap(test.settings.study, test.camera)
    typer.echo(INTRODUCTION.format(camera=test.camera))
    with test.looking():
        is_dark = datetime.now(test.settings.timezone).hour not in DAY_HOURS
        light: Light = "night" if typer.confirm("Is the light as it is at night?", is_dark) else "day"
        while name := typer.prompt("Name the next spot, or press Enter to finish", "", show_default=False):
            print_line(f"Walk there, lie down and keep still until the bell, {test.longest_s:g} s at most.")
            spot = test.try_spot(name.strip(), light)
            floor.add(spot, test.sentry.view())
            typer.echo("\a", nl=False)
            print_line(
                f"No alert: {spot.fault}. Get up." if spot.fault else "An alert would be raised. Get up."
            )
    for each in ("day", "night"):
        tried = [spot for spot in floor.spots if spot.light == each]
        seen = f"an alert at {sum(not spot.fault for spot in tried)} of {len(tried)} spots"
        print_line(f"By {each}: {seen if tried else 'not tried yet'}.")
    if floor.spots:
        print_line(f"Map: {floor.page}")
