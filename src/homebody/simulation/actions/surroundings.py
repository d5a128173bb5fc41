"""What happens to the room and to the camera with nobody's help."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Degrees, Numbers, Seconds
from homebody.simulation.home import SWING_S, Door
from homebody.simulation.script import ScriptError
from homebody.simulation.world import Effect, World

DARK_LEVEL = 0.01  # of the light, when it is off


@dataclass(eq=False)
class Stagehand:
    """The subject of `room:` and `camera:` lines."""

    world: World
    clock_s: float = 0.0

    def hold(self, for_s: float) -> None:
        self.clock_s += max(for_s, 0.0)

    def apply(self, name: str, for_s: float | None, level: float = 1.0) -> None:
        """For a while, or for good."""
        end_s = np.inf if for_s is None else self.clock_s + for_s
        self.world.effects.append(Effect(name, self.clock_s, end_s, level))
        self.hold(for_s or 0.0)


def light(
    room: Stagehand,
    level: Annotated[float, Numbers(0, 4)] | Literal["on", "off"],
    for_s: Seconds | None = None,
) -> None:
    room.apply("light", for_s, level if not isinstance(level, str) else 1.0 if level == "on" else DARK_LEVEL)


def open_door(room: Stagehand, which: Door) -> None:
    which.swing(room.clock_s, opening=True)
    room.hold(SWING_S)


def shut_door(room: Stagehand, which: Door) -> None:
    which.swing(room.clock_s, opening=False)
    room.hold(SWING_S)


def move(
    room: Stagehand, piece: Piece, to: XY, facing_deg: Degrees | None = None, over_s: Seconds = 2.0
) -> None:
    end = room.world.home.spot(to, piece.spot.heading_deg if facing_deg is None else facing_deg)
    piece.move(room.clock_s, room.clock_s + over_s, end)
    room.hold(over_s)


def drop_coat(room: Stagehand, at: XY) -> None:
    room.world.coats.append((room.clock_s, room.world.home.spot(at, 37.0 * len(room.world.coats))))


def television(room: Stagehand, for_s: Seconds | None = None) -> None:
    """Every television shows a person."""
    if not any(piece.kind == "television" for piece in room.world.home.pieces):
        raise ScriptError("the room has no television")
    room.apply("television", for_s)


def cover(camera: Stagehand, for_s: Seconds | None = None) -> None:
    camera.apply("covered", for_s)


def freeze(camera: Stagehand, for_s: Seconds | None = None) -> None:
    camera.apply("frozen", for_s)


def flash(camera: Stagehand) -> None:
    """One white frame."""
    camera.apply("flash", 1 / camera.world.rate_hz)


def infrared(camera: Stagehand, for_s: Seconds | None = None) -> None:
    """Colour turns grey, blurred and noisy, and no longer needs the light."""
    camera.apply("infrared", for_s)
