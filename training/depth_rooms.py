"""Cluttered rooms with people in them."""

import numpy as np

from homebody.body.solids import block, labelled
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.simulation.furniture import MODELS, Piece
from homebody.simulation.home import CEILING_M, WALL_M, Home
from homebody.simulation.spot import Spot
from homebody.simulation.world import World
from training import depth_clutter as clutter
from training.depth_clutter import Random, Thing, placed, surface
from training.depth_people import draw_build, embody, on_foot, on_seat

FARTHEST_M = 8.0
LENSES = (
    *(Intrinsics.from_field_of_view(320, 240, view_deg) for view_deg in (64, 70, 70, 76, 84)),
    *(Intrinsics.from_field_of_view(320, 180, view_deg) for view_deg in (75, 90)),
    Intrinsics.from_field_of_view(320, 288, 92),
)
SEATED_SHARE, COMPANION_SHARE = 0.45, 0.45
TOUCHING_M = 0.38  # between the spots of two people
_TRIES = 30
_AGAINST_WALLS = (
    "sofa",
    "bed",
    "counter",
    "shelf",
    "cupboard",
    "television",
    "medicine_cabinet",
    "telephone",
)
_FREE_STANDING = ("table", "table", "tablet", "armchair", "sofa", "chair", "plant", "coat_stand")
_TOPS = ("table", "tablet", "counter", "telephone", "medicine_cabinet", "cupboard", "shelf")


class Room:
    """`things` and `bodies` are solids, in the world's coordinates. A body is labelled with its number."""

    def __init__(self, rng: Random, people: range) -> None:
        self._rng = rng
        self.world = watched(rng, Home(rng.uniform(3.5, 8), rng.uniform(4, 10)))
        self.things = _shell(rng, self.world.home)
        self.bodies: list[np.ndarray] = []
        self.joints_m: list[np.ndarray] = []
        self._taken = [self.world.camera_spot]
        self._standing: list[Spot] = []
        self._seats: list[tuple[Spot, float, bool]] = []  # the hips' spot, the height, and whether at a desk
        self._furnish()
        for _ in range(rng.integers(people.start, people.stop)):
            self._add_person()
        for hips, seat_m, _ in self._seats:
            if rng.random() < 0.3:
                self.things.append(placed(self._one_of(clutter.ON_SEAT), hips.moved(0.08), seat_m))

    def _furnish(self) -> None:
        rng, area_m2 = self._rng, self.world.home.width_m * self.world.home.depth_m
        for kind in rng.choice(_AGAINST_WALLS, rng.integers(2, 7)):
            self._add_piece(kind, self._by_wall(MODELS[kind].depth_m / 2 + 0.02))
        for kind in rng.choice(_FREE_STANDING, rng.integers(1, 3 + area_m2 / 7)):
            self._add_piece(kind, self._in_view())
        for _ in range(rng.integers(4)):
            self.things.append(placed(self._one_of(clutter.ON_WALL), self._by_wall(0.1)))
        for _ in range(rng.integers(1, 6)):
            if self._free(spot := self._in_view(), 0.25, 0.7):
                self._taken.append(spot)
                self.things.append(placed(self._one_of(clutter.ON_FLOOR), spot))

    def _add_piece(self, kind: str, spot: Spot) -> None:
        rng, model = self._rng, MODELS[kind]
        wider = rng.uniform(0.9, 2.0 if model.knee_room else 1.15)
        model = model._replace(
            width_m=model.width_m * wider, height_m=model.height_m * rng.uniform(0.94, 1.06)
        )
        if not self._free(spot, model.depth_m / 2, 1.3):
            return
        piece = Piece(kind, kind, model, spot, surface(rng))
        self.world.home.pieces.append(piece)
        self.things.append(piece.solids(spot))
        places_m = np.linspace(-0.5, 0.5, 2 * max(round(model.width_m / 0.7), 1) + 1)[1::2] * model.width_m
        for left_m in places_m:
            if model.seats:
                self._seats.append((spot.moved(-0.02, 0.8 * left_m), model.height_m, False))
            if kind in _TOPS and rng.random() < 0.65:
                at = spot.moved(rng.normal(0, 0.08), left_m + rng.normal(0, 0.12), rng.normal(0, 25))
                self.things.append(placed(self._one_of(clutter.ON_TOP), at, model.height_m))
            for turn_deg in (0, 180)[: rng.integers(1, 3) * model.knee_room]:
                edge = spot.moved(0, left_m, turn_deg).moved(model.depth_m / 2)
                self._add_desk_chair(edge.moved(rng.uniform(0.2, 0.4), 0, rng.normal(180, 15)))

    def _add_desk_chair(self, spot: Spot) -> None:
        rng, model = self._rng, MODELS["chair"]
        if not self._free(spot, 0.15, 0.5):
            return
        if rng.random() < 0.5:
            self.things.append(Piece("chair", "chair", model, spot, surface(rng)).solids(spot))
        else:
            self.things.append(placed(clutter.office_chair(rng), spot))
        if rng.random() < 0.25:
            self.things.append(placed(clutter.coat(rng, rng.uniform(0.9, 1.1)), spot.moved(-0.24)))
        self._taken.append(spot)
        self._seats.append((spot.moved(-0.06), model.height_m, True))

    def _add_person(self) -> None:
        rng, build = self._rng, draw_build(self._rng)
        seats = [seat for seat in self._seats if self._shows(seat[0], 1.1)]
        if seats and rng.random() < SEATED_SHARE:
            seat = seats[rng.integers(len(seats))]
            self._seats.remove(seat)
            spot, pose = seat[0], on_seat(rng, build, *seat)
        elif stance := self._stance():
            spot, pose = stance, on_foot(rng, build, stance)
        else:
            return
        joints_m, solids = embody(rng, build, pose)
        self._taken.append(spot)
        self._standing.append(spot)
        self.joints_m.append(joints_m)
        self.bodies.append(labelled(solids, len(self.joints_m)))

    def _stance(self) -> Spot | None:
        """Often shoulder to shoulder with somebody, or just before or behind them."""
        rng = self._rng
        together = self._standing and rng.random() < COMPANION_SHARE
        for _ in range(_TRIES):
            spot = self._in_view()
            if together:
                other = self._standing[rng.integers(len(self._standing))]
                spot = other.moved(turn_deg=rng.uniform(0, 360)).moved(rng.uniform(TOUCHING_M, 0.75))
                spot = spot.moved(turn_deg=rng.uniform(0, 360))
            if self._free(spot, 0.18, TOUCHING_M) and self._shows(spot, 1.3):
                return spot
        return None

    def _one_of(self, things: tuple[Thing, ...]) -> np.ndarray:
        return things[self._rng.integers(len(things))](self._rng)

    def _free(self, spot: Spot, clear_m: float, apart_m: float) -> bool:
        apart = all(spot.distance_m(other) >= apart_m for other in self._taken)
        return apart and bool(self.world.home.clearance_m(spot.xy) >= clear_m)

    def _shows(self, spot: Spot, height_m: float) -> bool:
        """Within range, and in the picture or just beyond its edge."""
        offsets = np.abs(self.world.project(spot.point(0, 0, height_m)) - 0.5)
        return 1.0 < spot.distance_m(self.world.camera_spot) < FARTHEST_M and bool((offsets < 0.52).all())

    def _in_view(self) -> Spot:
        rng = self._rng
        for _ in range(_TRIES):
            spot = self.world.camera_spot.moved(turn_deg=rng.uniform(-40, 40))
            spot = spot.moved(FARTHEST_M * rng.uniform(0.03, 1) ** 0.6, 0, rng.uniform(0, 360))
            if self.world.home.inside_m(spot.xy) > 0:
                break
        return spot

    def _by_wall(self, out_m: float) -> Spot:
        wall, length_m = self.world.home.walls()[self._rng.choice((1, 1, 2, 3))]
        return wall.moved(out_m, self._rng.uniform(-0.45, 0.45) * length_m)


def watched(rng: Random, home: Home, aim_xy: np.ndarray | None = None) -> World:
    """The camera is on the first wall: high in most rooms, on a shelf in some, and at times steep."""
    spot = Spot(rng.uniform(0.15, home.width_m - 0.15), 0.15).facing(
        home.centre if aim_xy is None else aim_xy
    )
    height_m = rng.uniform(1.9, 2.7) if rng.random() < 0.7 else rng.uniform(0.7, 1.9)
    aim_m = rng.uniform(1.2, 2.5) if rng.random() < 0.12 else rng.uniform(2.5, 5.5)
    pitch_deg = np.degrees(np.arctan2(height_m - 0.9, aim_m)) + rng.normal(0, 3)
    mount = Mount(height_m, pitch_deg, rng.normal(0, rng.choice((3, 14))))
    camera = Camera(LENSES[rng.integers(len(LENSES))], mount)
    return World(home=home, camera=camera, camera_spot=spot.moved(turn_deg=rng.normal(0, 10)))


def _shell(rng: Random, home: Home) -> list[np.ndarray]:
    floor = block((0, 0, -WALL_M), (home.width_m, home.depth_m, 0), surface(rng, 0.08))[None]
    walls = [
        placed(block((-WALL_M, -length_m / 2, 0), (0, length_m / 2, CEILING_M), surface(rng))[None], wall)
        for wall, length_m in home.walls()[1:]
    ]
    return [*walls, floor]
