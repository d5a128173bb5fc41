"""The lines of a script that describe the scene."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np

from homebody.body.flesh import DARK_CLOTH, Outfit
from homebody.body.skeleton import LEFT, RIGHT, Build
from homebody.body.solids import Surface
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.simulation.actions import floor, moving, seats, stances
from homebody.simulation.actor import Actor, Span
from homebody.simulation.furniture import DOOR_LEAF, MODELS, Piece
from homebody.simulation.grammar import LONGEST_S, XY, Degrees, Numbers
from homebody.simulation.home import OPEN_DEG, Door, Home, leaf_spot
from homebody.simulation.pets import SHOULDER_HEIGHTS_M, Pet
from homebody.simulation.script import ScriptError
from homebody.simulation.spot import Spot
from homebody.simulation.world import World

Colour = Literal["red", "green", "blue", "yellow", "white", "grey", "black"]
_COLOURS = {
    "red": (0.7, 0.15, 0.15),
    "green": (0.2, 0.5, 0.25),
    "blue": (0.2, 0.3, 0.65),
    "yellow": (0.85, 0.75, 0.25),
    "white": (0.9, 0.9, 0.9),
    "grey": (0.45, 0.45, 0.45),
    "black": (0.06, 0.06, 0.07),
}
_WOOD = np.array([0.75, 0.56, 0.38])


def seed(world: World, number: Annotated[float, Numbers(0, 2**32)]) -> None:
    world.seed = int(number)


def room(world: World, size_m: Annotated[tuple[float, float], Numbers(2, 20, count=2)]) -> None:
    rng = world.rng("room")
    ground = _shade(_WOOD if rng.random() < 0.6 else np.full(3, 0.7), rng, (0.5, 1.0))
    wall = _shade(np.full(3, 0.92), rng, (0.8, 1.0))
    world.home = Home(*size_m, Surface(ground, rng.uniform(0.35, 0.7), 0.07), Surface(wall, 0.75, 0.015))
    camera(world)


def _shade(
    colour: np.ndarray, rng: np.random.Generator, brightness: tuple[float, float]
) -> tuple[float, float, float]:
    red, green, blue = colour * rng.uniform(*brightness) * rng.uniform(0.92, 1.05, 3)
    return red, green, blue


def camera(
    world: World,
    at: XY = (0.15, 0.15),
    height_m: Annotated[float, Numbers(0.5, 2.6)] = 2.4,
    facing_deg: Degrees | None = None,
    pitch_deg: Annotated[float, Numbers(-30, 90)] | None = None,
    roll_deg: Annotated[float, Numbers(-180, 180)] = 0.0,
    view_deg: Annotated[float, Numbers(30, 130)] = 70.0,
    size: Annotated[tuple[float, float], Numbers(64, 1920, count=2)] = (320, 240),
    noise: Annotated[float, Numbers(0, 4)] = 1.0,
) -> None:
    """By default it looks at the middle of the room, at the height of a table."""
    spot = world.home.spot(at).facing(world.home.centre)
    if any(side % 2 for side in size):
        raise ScriptError("'size' needs even numbers of pixels")
    if pitch_deg is None:
        pitch_deg = float(
            np.degrees(np.arctan2(height_m - 0.75, np.linalg.norm(world.home.centre - spot.xy)))
        )
    world.camera_spot = spot if facing_deg is None else replace(spot, heading_deg=facing_deg)
    lens = Intrinsics.from_field_of_view(int(size[0]), int(size[1]), view_deg)
    world.camera, world.noise = Camera(lens, Mount(height_m, pitch_deg, roll_deg)), noise


def recording(
    world: World,
    for_s: Annotated[float, Numbers(1, LONGEST_S)] | None = None,
    rate_hz: Annotated[float, Numbers(1, 60)] = 10.0,
) -> None:
    world.duration_s, world.rate_hz = for_s, rate_hz


def _register(world: World, name: str, thing: object) -> None:
    if name in world.names or name in ("room", "camera"):
        raise ScriptError(f"the name '{name}' is taken; give this one another")
    if not name.isidentifier():
        raise ScriptError(f"'{name}' cannot be a name: use letters, digits and _, and begin with a letter")
    world.names[name] = thing


def furniture(
    kind: str,
    world: World,
    name: str | None = None,
    *,
    at: XY,
    facing_deg: Degrees | None = None,
    size_m: Annotated[tuple[float, float], Numbers(0.2, 6, count=2)] | None = None,
    height_m: Annotated[float, Numbers(0.01, 2.5)] | None = None,
    dark: bool = False,
) -> None:
    """By default it has its back to the nearest wall."""
    name, model = name or kind, MODELS[kind]
    rng, (wall, _) = world.rng(name), world.home.nearest_wall(np.array(at))
    width_m, depth_m = size_m or (model.width_m, model.depth_m)
    model = model._replace(width_m=width_m, depth_m=depth_m, height_m=height_m or model.height_m)
    colour = _shade(rng.uniform(0.35, 0.9, 3) if model.soft else _WOOD, rng, (0.55, 1.0))
    surface = DARK_CLOTH if dark else Surface(colour, rng.uniform(0.2, 0.7), 0.12 if model.soft else 0.04)
    piece = Piece(
        name,
        kind,
        model,
        world.home.spot(at, wall.heading_deg if facing_deg is None else facing_deg),
        surface,
    )
    _register(world, name, piece)
    world.home.pieces.append(piece)


def door(world: World, name: str = "door", *, at: XY, shut: bool = False) -> None:
    """In the wall that is nearest to `at`."""
    wall, length_m = world.home.nearest_wall(world.home.spot(at).xy)
    most_m = (length_m - DOOR_LEAF.width_m) / 2 - 0.1
    spot = wall.moved(0, float(np.clip(wall.local(np.array(at))[1], -most_m, most_m)))
    if any(spot.distance_m(other.spot) < DOOR_LEAF.width_m + 0.05 for other in world.home.doors):
        raise ScriptError("there is already a door there")
    surface = Surface(_shade(_WOOD, world.rng(name), (0.7, 1.1)), pattern=0.02)
    leaf = Piece(name, "door", DOOR_LEAF, leaf_spot(spot, 0.0 if shut else OPEN_DEG), surface)
    world.home.doors.append(Door(name, spot, leaf, not shut))
    world.home.pieces.append(leaf)
    _register(world, name, world.home.doors[-1])


def person(
    examiner: bool,
    world: World,
    name: str,
    at: XY | None = None,
    on: Piece | None = None,
    lying: bool = False,
    facing_deg: Degrees | None = None,
    height_m: Annotated[float, Numbers(1.2, 2.1)] | None = None,
    girth: Annotated[float, Numbers(0.7, 1.6)] | None = None,
    stoop_deg: Annotated[float, Numbers(0, 40)] | None = None,
    pace: Annotated[float, Numbers(0.3, 2)] | None = None,
    wearing: Colour | None = None,
    dark: bool = False,
    left_handed: bool = False,
) -> None:
    """Outside the room at first, unless `at` or `on` says where. What is not stated comes from the seed."""
    rng = world.rng(name)
    build, outfit, usual_pace = (
        Build.draw(rng),
        Outfit.draw(rng),
        float(np.clip(rng.normal(1.0, 0.15), 0.65, 1.35)),
    )
    if examiner:
        build, usual_pace, wearing = replace(build, stoop_deg=0.0), 1.3, wearing or "white"
    stated = {"height_m": height_m, "girth": girth, "stoop_deg": stoop_deg}
    build = replace(build, **{key: value for key, value in stated.items() if value is not None})
    if wearing:
        outfit = replace(outfit, top=outfit.top._replace(colour=_COLOURS[wearing]))
    if dark:
        outfit = replace(outfit, top=DARK_CLOTH, trousers=DARK_CLOTH, long_sleeves=True, skirt=False)
    actor = Actor(
        name,
        len(world.actors) + 1,
        world,
        rng,
        build,
        outfit,
        pace or usual_pace,
        LEFT if left_handed else RIGHT,
    )
    _register(world, name, actor)
    world.actors.append(actor)
    if examiner:
        actor.held = {LEFT: (0.13, 0.07, -0.17)}
        actor.props.append((Span("book", -np.inf, np.inf), LEFT))
    _take_first_place(actor, at, on, lying, facing_deg)
    actor.hold(-actor.clock_s)


def _take_first_place(
    actor: Actor, at: XY | None, on: Piece | None, lying: bool, facing_deg: float | None
) -> None:
    if at and on:
        raise ScriptError("give 'at' or 'on', not both")
    if at:
        actor.appear(
            actor.world.home.spot(at, actor.rng.uniform(0, 360) if facing_deg is None else facing_deg)
        )
        moving.go(actor, at)
    elif on:
        actor.appear(Spot(*stances.open_floor(actor)))
        seats.sit(actor, on)
    elif lying:
        raise ScriptError("'lying' needs 'at' or 'on'")
    if lying:
        floor.lie(actor, on)


def pet(kind: str, world: World, name: str | None = None, *, at: XY, lying: bool = False) -> None:
    rng = world.rng(name or kind)
    fur = Surface(_shade(_WOOD, rng, (0.2, 1.1)), 0.4, 0.3)
    size_m = SHOULDER_HEIGHTS_M[kind] * rng.uniform(0.85, 1.15)
    world.pets.append(
        Pet(world, rng, size_m, fur, world.home.spot(at, rng.uniform(0, 360)), lying=float(lying))
    )
    _register(world, name or kind, world.pets[-1])


# In the order in which they take effect, wherever they stand in the script.
SETTINGS: tuple[dict[str, Callable[..., None]], ...] = (
    {"seed": seed, "recording": recording},
    {"room": room},
    {"camera": camera},
    {"door": door, **{kind: partial(furniture, kind) for kind in MODELS}},
    {
        "person": partial(person, False),
        "examiner": partial(person, True),
        **{kind: partial(pet, kind) for kind in SHOULDER_HEIGHTS_M},
    },
)
ONLY_ONCE = ("seed", "recording", "room", "camera")
