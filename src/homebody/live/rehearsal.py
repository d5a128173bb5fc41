"""Depth code is compiled when first used, which must not be as the first real person falls."""

from pathlib import Path

from homebody.pipeline.perceive import perceive
from homebody.pipeline.settings import PerceptionSettings
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.sources import Source, open_source
from homebody.sources.streams.address import Address
from homebody.sources.streams.capture import Clip, Shape

SCRIPT = """
recording for 5 rate 3
camera at 0.2 0.2 height 2.2
person one at 2 2
person two at 3 1.5 dark
one: fall backward at 2 2
two: go to 2.5 2.5
"""


def gives_depth(address: Address) -> bool:
    return address.kind == "realsense" or (
        address.kind == "file" and open_source([Path(address.target)]).has_depth
    )


def rehearse_depth() -> None:
    simulation = Simulation(Script(SCRIPT))
    lens = simulation.camera.intrinsics
    clip = Clip(Shape((lens.width, lens.height), True, lens), list(simulation.frames(colour=False)))
    perceive(Source([clip]), PerceptionSettings(), Room())
