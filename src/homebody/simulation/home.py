"""A rectangular room with its doors and furniture."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from homebody.body.solids import Surface, block, transformed
from homebody.simulation.furniture import DOOR_LEAF, STEP_OVER_M, Piece
from homebody.simulation.script import ScriptError
from homebody.simulation.spot import Spot

CEILING_M = 2.8
WALL_M = 0.1
HALL_M = 1.5  # the width of the passage that runs round the room, beyond its doors
OPEN_DEG = 95.0
SWING_S = 1.5
_FLOOR = Surface((0.55, 0.42, 0.3), 0.6, 0.08)
_WALL = Surface((0.85, 0.83, 0.78), 0.75, 0.015)
_HALL = Surface((0.55, 0.55, 0.5), 0.75, 0.015)


@dataclass(eq=False)
class Door:
    name: str
    spot: Spot  # the middle of the threshold, facing into the room
    leaf: Piece
    is_open: bool

    def swing(self, start_s: float, opening: bool) -> None:
        if opening == self.is_open:
            return
        self.is_open = opening
        shares = np.linspace(0, 1, 7)[1:]
        for share in shares:
            angle_deg = OPEN_DEG * (share if opening else 1 - share)
            self.leaf.move(start_s, start_s + share * SWING_S, leaf_spot(self.spot, angle_deg))


def leaf_spot(threshold: Spot, angle_deg: float) -> Spot:
    half_m = DOOR_LEAF.width_m / 2
    return threshold.moved(0, half_m, angle_deg).moved(0, -half_m)


@dataclass
class Home:
    width_m: float = 5.0  # along x
    depth_m: float = 4.5  # along y
    floor: Surface = _FLOOR
    wall: Surface = _WALL
    pieces: list[Piece] = field(default_factory=list)
    doors: list[Door] = field(default_factory=list)

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.width_m, self.depth_m]) / 2

    def walls(self) -> list[tuple[Spot, float]]:
        """The middle of each, facing into the room, with its length."""
        x, y = self.centre
        across = [Spot(x, 0, 90), Spot(x, self.depth_m, 270)]
        along = [Spot(0, y, 0), Spot(self.width_m, y, 180)]
        return [(wall, self.width_m) for wall in across] + [(wall, self.depth_m) for wall in along]

    def nearest_wall(self, xy: np.ndarray) -> tuple[Spot, float]:
        return min(self.walls(), key=lambda wall: wall[0].local(xy)[0])

    def inside_m(self, xy: np.ndarray) -> np.ndarray:
        """How far floor points (..., 2) are from the nearest wall; negative outside."""
        return (self.centre - np.abs(xy - self.centre)).min(axis=-1)

    def spot(self, xy: tuple[float, float], heading_deg: float = 0.0) -> Spot:
        if self.inside_m(np.array(xy)) < 0:
            size = f"{self.width_m:g} by {self.depth_m:g} m"
            raise ScriptError(f"{xy[0]:g} {xy[1]:g} is outside the room, which is {size}")
        return Spot(*xy, heading_deg)

    def clearance_m(self, xy: np.ndarray, ignoring: Collection[Piece] = ()) -> np.ndarray:
        """How far floor points (..., 2) are from the nearest wall or furniture."""
        clearance_m = self.inside_m(xy)
        for piece in self.pieces:
            if piece.model.height_m > STEP_OVER_M and piece not in ignoring:
                clearance_m = np.minimum(clearance_m, piece.distance_m(xy))
        return clearance_m

    def shell(self) -> np.ndarray:
        """The solids of the floor, the ceiling and the walls."""
        low, high = -HALL_M - 1, np.array([self.width_m, self.depth_m]) + HALL_M + 1
        rows = [
            block((low, low, -WALL_M), (*high, 0), self.floor)[None],
            block((low, low, CEILING_M), (*high, CEILING_M + WALL_M), self.wall)[None],
        ]
        for wall, length_m in self.walls():
            rows.append(transformed(self._wall(wall, length_m), wall.axes, wall.point()))
        return np.concatenate(rows)

    def _wall(self, wall: Spot, length_m: float) -> np.ndarray:
        end_m, half_m = length_m / 2 + WALL_M, DOOR_LEAF.width_m / 2
        doors_m = sorted(wall.local(door.spot.xy)[1] for door in self.doors if wall.turn_to(door.spot) == 0)
        edges_m = [
            -end_m,
            *(middle_m + side_m for middle_m in doors_m for side_m in (-half_m, half_m)),
            end_m,
        ]
        rows = [
            block((-WALL_M, -end_m, DOOR_LEAF.height_m), (0, end_m, CEILING_M), self.wall),
            block((-HALL_M - WALL_M, -end_m - HALL_M, 0), (-HALL_M, end_m + HALL_M, CEILING_M), _HALL),
        ]
        for first_m, last_m in zip(edges_m[::2], edges_m[1::2], strict=True):
            rows.append(block((-WALL_M, first_m, 0), (0, last_m, DOOR_LEAF.height_m), self.wall))
        return np.array(rows)
