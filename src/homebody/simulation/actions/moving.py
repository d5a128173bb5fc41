"""Coming, going and waiting."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from homebody.body import skeleton as sk
from homebody.simulation import paths, postures
from homebody.simulation.actions import gait, stances
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Degrees, Numbers, Seconds
from homebody.simulation.home import HALL_M, SWING_S, Door
from homebody.simulation.script import ScriptError
from homebody.simulation.spot import Spot

Speed = Annotated[float, Numbers(0.1, 2.0)]
Place = Piece | Actor | XY

TALKING_DISTANCE_M = 0.95
SHUFFLE_WITHIN_M = 0.6
_PASSING_M = 0.52
_DETOURS, _PATIENCE, _GIVE_WAY_S = 3, 3, 1.5
_DOORSTEP_M = 0.5
_LEAST_ABSENCE_S = 1.0
_IDLE_HANDS = (postures.FOLDED, postures.ON_HIP, postures.AT_WAIST)


def stand(actor: Actor, for_s: Seconds = 0.0) -> None:
    """Get to the feet from wherever the person is, coming in if they are out of the room."""
    if not actor.state:
        enter(actor)
    if actor.rise:
        rise, actor.rise = actor.rise, None
        rise()
        actor.seat = None
        actor.mark("standing")
    wait(actor, for_s)


def wait(actor: Actor, for_s: Seconds = 0.0, until_s: Seconds = 0.0, still: bool = False) -> None:
    """Stay as they are, with the small movements of an idle person unless `still`."""
    end_s = max(actor.clock_s + for_s, until_s) if until_s else actor.clock_s + for_s
    if still:
        actor.move(min(1.0, end_s - actor.clock_s), replace(actor.pose, sway=0.0))
    elif actor.state in (("standing",), ("sitting",)):
        while end_s - actor.clock_s > 5:
            actor.hold(min(actor.rng.exponential(5.0), end_s - actor.clock_s - 5))
            _stir(actor)
    actor.hold(end_s - actor.clock_s)


def _stir(actor: Actor) -> None:
    """Look about, change what the arms do, or touch the face, as people do who are not on the phone."""
    rng, pose = actor.rng, actor.rest
    choice = rng.random()
    if choice < 0.1:
        actor.move(0.8, pose.with_hand(actor.hand, postures.AT_EAR if choice < 0.05 else postures.AT_MOUTH))
        actor.hold(rng.uniform(0.5, 2.0))
    elif choice < 0.4:
        pose = replace(pose, hands=np.array([_IDLE_HANDS[rng.integers(len(_IDLE_HANDS))]] * 2))
    turn_deg = rng.normal(0, 25)
    actor.move(1.0, replace(pose, turn_deg=turn_deg, twist_deg=turn_deg / 4))


def go(actor: Actor, to: Place, facing_deg: Degrees | None = None, speed_mps: Speed | None = None) -> None:
    stand(actor)
    if isinstance(to, tuple):
        spot = actor.world.home.spot(to)
        if actor.world.home.clearance_m(spot.xy) < paths.SQUEEZE_M:
            raise ScriptError(f"there is no room to stand at {to[0]:g} {to[1]:g}")
        walk_to(actor, spot.xy, facing_deg, speed_mps)
    else:
        spot = (
            stances.stance_at(actor, to)
            if isinstance(to, Piece)
            else stances.stance_near(actor, spot_of(to).xy, TALKING_DISTANCE_M)
        )
        walk_to(actor, spot.xy, spot.heading_deg if facing_deg is None else facing_deg, speed_mps)


def spot_of(other: Actor) -> Spot:
    if not other.state:
        raise ScriptError(f"{other.name} is not in the room")
    return other.spot


def turn(actor: Actor, to_deg: Degrees) -> None:
    stand(actor)
    gait.shuffle(actor, replace(actor.spot, heading_deg=to_deg))


def fidget(actor: Actor, for_s: Seconds = 20.0) -> None:
    """Shift from foot to foot about one place."""
    stand(actor)
    centre, end_s = actor.spot, actor.clock_s + for_s
    while actor.clock_s < end_s:
        spot = centre.moved(*actor.rng.normal(0, (0.08, 0.12, 15)))
        if actor.world.home.clearance_m(spot.xy) > 0.2:
            gait.shuffle(actor, spot)
        actor.hold(actor.rng.exponential(1.5))


def enter(actor: Actor, by: Door | None = None) -> None:
    if actor.state:
        raise ScriptError(f"{actor.name} is already in the room")
    door = by or _first_door(actor)
    _open(actor, door)
    route = _way_out(actor, door)[::-1]
    for _ in range(_PATIENCE):
        actor.hold(_GIVE_WAY_S if _clashes(actor, route) else 0.0)
    actor.appear(Spot(*route[0]).facing(route[1]))
    gait.walk_route(actor, route)


def leave(actor: Actor, by: Door | None = None) -> None:
    if not actor.state:
        raise ScriptError(f"{actor.name} is not in the room")
    stand(actor)
    door = by or _first_door(actor)
    if not door.is_open:
        arrive(actor, door.spot.moved(1.2, -0.1, 180))
        _open(actor, door)
    way_out = _way_out(actor, door)
    gait.walk_route(actor, paths.rounded(np.concatenate([_route(actor, way_out[0]), way_out[1:]])))
    actor.mark()
    actor.hold(_LEAST_ABSENCE_S)


def _first_door(actor: Actor) -> Door:
    if not actor.world.home.doors:
        raise ScriptError(f"the room has no door; add one, or start {actor.name} 'at' a place in it")
    return actor.world.home.doors[0]


def _open(actor: Actor, door: Door) -> None:
    if not door.is_open:
        door.swing(actor.clock_s, opening=True)
        actor.hold(SWING_S)


def _way_out(actor: Actor, door: Door) -> np.ndarray:
    """Through the door and along the hall, to the side that the camera cannot see."""
    side = 1.0 if door.spot.local(actor.world.camera_spot.xy)[1] > 0 else -1.0
    corners = [(_DOORSTEP_M, -0.03), (-HALL_M / 2, 0.0), (-HALL_M / 2, 1.3 * side)]
    return paths.rounded(np.array([door.spot.point(*corner)[:2] for corner in corners]))


def arrive(actor: Actor, spot: Spot) -> None:
    walk_to(actor, spot.xy, spot.heading_deg)


def walk_to(
    actor: Actor, xy: np.ndarray, heading_deg: float | None = None, speed_mps: float | None = None
) -> None:
    stand(actor)
    if _is_a_step_away(actor, xy):
        gait.shuffle(
            actor, Spot(xy[0], xy[1], actor.spot.heading_deg if heading_deg is None else heading_deg)
        )
    else:
        gait.walk_route(actor, _route(actor, xy), heading_deg, speed_mps)


def approach(actor: Actor, xy: np.ndarray) -> None:
    """Walk to a place unless it is a step away, and end in mid-stride: more steps must follow."""
    if not _is_a_step_away(actor, xy):
        gait.stride(actor, _route(actor, xy))


def _is_a_step_away(actor: Actor, xy: np.ndarray) -> bool:
    near = np.linalg.norm(xy - actor.spot.xy) < SHUFFLE_WITHIN_M
    return bool(near and actor.world.home.clearance_m(np.linspace(actor.spot.xy, xy, 12)).min() > 0.05)


def _route(actor: Actor, xy: np.ndarray) -> np.ndarray:
    """A route that keeps clear of the others too. Where there is none, the person gives way for a while."""
    for _ in range(_PATIENCE):
        avoided: list[np.ndarray] = []
        for _ in range(_DETOURS):
            route = paths.plan_route(actor.world.home, actor.spot.xy, xy, avoided)
            if not (clashes := _clashes(actor, route)):
                return route
            avoided += clashes
        actor.hold(_GIVE_WAY_S)
    return route


def _clashes(actor: Actor, route: np.ndarray) -> list[np.ndarray]:
    """Where the others will be in the way, for a walk that sets off a little sooner or later."""
    walk_s = paths.length_m(route) / (gait.USUAL_SPEED_MPS * actor.pace)
    start_gap_m = np.linalg.norm(route - route[0], axis=1)
    clashes = []
    for other in stances.others(actor):
        for delay_s in (0.0, 0.8, 1.6):
            places = other.places(actor.clock_s + delay_s + np.linspace(0, walk_s, len(route)))
            gaps_m = np.where(start_gap_m > 0.2, np.linalg.norm(places - route, axis=1), np.inf)
            if gaps_m.min() < _PASSING_M:
                clashes.append(places[gaps_m.argmin()])
        limbs = stances.limbs_on_floor(other)
        if any(np.linalg.norm(route - limb, axis=1).min() < paths.PERSON_RADIUS_M for limb in limbs):
            clashes += limbs
    return clashes


def hand_side(actor: Actor, word: str | None) -> int:
    return actor.hand if word is None else sk.LEFT if word == "left" else sk.RIGHT
