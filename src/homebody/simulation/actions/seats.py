"""Sitting down and lying down on furniture, and getting up from it."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from homebody.body.pose import Pose
from homebody.simulation import postures
from homebody.simulation.actions import gait, moving, stances
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Degrees, Seconds
from homebody.simulation.script import ScriptError
from homebody.simulation.spot import Spot

Roll = Literal["back", "side", "front"]
ROLLS_DEG = {"back": postures.SUPINE_DEG, "side": 90.0, "front": postures.PRONE_DEG}

SEAT_DEPTH_USED = 0.165  # in statures, from the front of a seat back to the hips
HIPS_TO_TABLE_M = 0.28
ROOM_TO_RISE_M = 0.78  # from the hips to a table
_SEAT_PITCH_M = 0.55


def sit(actor: Actor, on: Piece | None = None, for_s: Seconds = 0.0) -> None:
    if actor.state != ("sitting",) or on not in (None, actor.seat):
        moving.stand(actor)
        _take_seat(actor, on or nearest_seat(actor))
    moving.wait(actor, for_s)


def is_free(actor: Actor, piece: Piece) -> bool:
    users = [other for other in stances.others(actor) if other.seat is piece]
    return len(users) < piece.model.seats and not any("lying" in other.state for other in users)


def nearest_seat(actor: Actor) -> Piece:
    seats = [piece for piece in actor.world.home.pieces if is_free(actor, piece)]
    if not seats:
        raise ScriptError("there is no free seat")
    return min(seats, key=lambda piece: piece.spot.distance_m(actor.spot))


def table_before(actor: Actor, seat: Piece) -> Piece | None:
    """The table that a chair is drawn up to."""
    ahead = np.array([seat.front(gap_m).xy for gap_m in (0.1, 0.4, 0.7)])
    tables = (piece for piece in actor.world.home.pieces if piece.model.knee_room and seat.kind == "chair")
    return next((table for table in tables if table.distance_m(ahead).min() < 0), None)


def _hips_on(actor: Actor, piece: Piece) -> Spot:
    """The middle place of those that are free."""
    places = [piece.front(-SEAT_DEPTH_USED * actor.build.height_m, n * _SEAT_PITCH_M) for n in (0, 1, -1)]
    taken = [other.spot for other in stances.others(actor) if other.seat is piece]
    return max(places[: piece.model.seats], key=lambda spot: min(map(spot.distance_m, taken), default=0))


def _take_seat(actor: Actor, piece: Piece) -> None:
    if not is_free(actor, piece):
        raise ScriptError(f"'{piece.name}' is taken" if piece.model.seats else f"'{piece.name}' is no seat")
    table, feet_m = table_before(actor, piece), postures.SEAT_TO_FEET * actor.build.height_m
    if table:
        _pull_out(actor, piece, table)
    hips = _hips_on(actor, piece)
    if not table:
        moving.approach(actor, hips.moved(feet_m + 0.2).xy)
    gait.shuffle(actor, hips.moved(feet_m))
    lower_onto(actor, piece, hips)
    if table:
        _scoot(actor, piece, float(table.distance_m(hips.xy)) - HIPS_TO_TABLE_M)
    elif piece.model.soft and piece.kind != "bed":
        actor.settle(0.9, postures.seated(actor.build, hips, piece.model.height_m, -actor.rng.uniform(8, 22)))
    actor.rise = partial(_leave_seat, actor, piece, table)


def _beside(actor: Actor, chair: Piece, forward_m: float) -> Spot:
    return stances.best_stance(actor, [chair.spot.moved(forward_m, left_m) for left_m in (0.52, -0.52)])


def _pull_out(actor: Actor, chair: Piece, table: Piece) -> None:
    short_m = max(ROOM_TO_RISE_M - float(table.distance_m(_hips_on(actor, chair).xy)), 0.0)
    moving.arrive(actor, _beside(actor, chair, 0.3 - short_m))
    if short_m > 0.03:
        side = int(actor.spot.local(chair.spot.xy)[1] < 0)
        actor.ease(0.7, actor.rest.touching(side, _chair_grip(chair), actor.build))
        chair.move(actor.clock_s, actor.clock_s + 1.0, chair.spot.moved(-short_m))
        actor.move(1.0, actor.rest.touching(side, _chair_grip(chair), actor.build))


def _chair_grip(chair: Piece) -> np.ndarray:
    return chair.spot.point(-chair.model.depth_m / 2, 0, 2 * chair.model.height_m)


def _scoot(actor: Actor, chair: Piece, forward_m: float) -> None:
    """Shift the chair while on it."""
    start_s, actor.spot = actor.clock_s, actor.spot.moved(forward_m)
    actor.settle(1.2, postures.seated(actor.build, actor.spot, chair.model.height_m, 4))
    chair.move(start_s, actor.clock_s, chair.spot.moved(forward_m))


def push_back(actor: Actor, chair: Piece, table: Piece) -> None:
    _scoot(actor, chair, float(table.distance_m(actor.spot.xy)) - ROOM_TO_RISE_M)


def _leave_seat(actor: Actor, piece: Piece, table: Piece | None) -> None:
    if table:
        push_back(actor, piece, table)
    rise_from(actor, piece)
    if table:
        gait.shuffle(actor, _beside(actor, piece, piece.spot.local(actor.spot.xy)[0]))


def lower_onto(actor: Actor, piece: Piece, hips: Spot, usual_s: float = 1.9) -> None:
    actor.ease(0.45 * usual_s, _hovering(actor, piece, hips))
    actor.mark("sitting")
    actor.ease(0.25 * usual_s, postures.seated(actor.build, hips, piece.model.height_m, 26))
    actor.settle(
        0.3 * usual_s, postures.seated(actor.build, hips, piece.model.height_m, actor.rng.uniform(-6, 5))
    )
    actor.spot, actor.seat = hips, piece
    actor.rise = partial(rise_from, actor, piece)


def rise_from(actor: Actor, piece: Piece, usual_s: float = 1.8) -> None:
    hips = actor.spot
    actor.ease(0.35 * usual_s, postures.seated(actor.build, hips, piece.model.height_m, 30))
    actor.ease(0.25 * usual_s, _hovering(actor, piece, hips))
    actor.mark("standing")
    actor.spot = hips.moved(postures.SEAT_TO_FEET * actor.build.height_m)
    actor.settle(0.4 * usual_s, postures.standing(actor.build, actor.spot))


def _hovering(actor: Actor, piece: Piece, hips: Spot) -> Pose:
    """Off the seat, with the head over the toes."""
    pose = postures.seated(actor.build, hips, piece.model.height_m + 0.13, 36)
    return replace(pose, pelvis=pose.pelvis + hips.direction(0.16), nod_deg=-15.0)


def lie_on(actor: Actor, piece: Piece, roll: Roll) -> None:
    if piece.kind not in ("bed", "sofa"):
        raise ScriptError(f"'{piece.name}' is not a bed or a sofa")
    build, level_m = actor.build, piece.model.height_m
    along = piece.spot.moved(0.1 if piece.kind == "sofa" else 0.0, 0.03, 90)
    if actor.seat is not piece or "lying" not in actor.state:
        sit(actor, piece)
        edge = actor.spot
        actor.ease(1.0, _swinging_legs(actor, edge, level_m))
        actor.ease(1.0, postures.legs_out(build, along.moved(turn_deg=180), level_m, -25))
        actor.mark("lying")
        actor.settle(1.3, _resting(actor, along, level_m, "back"))
        actor.spot, actor.rise = along, partial(_get_off, actor, piece, edge)
        if roll == "back":
            return
    if roll != "side":
        actor.ease(1.2, _resting(actor, along, level_m, "side"))
    actor.settle(1.5, _resting(actor, along, level_m, roll))


def _resting(actor: Actor, along: Spot, level_m: float, roll: Roll) -> Pose:
    pose = postures.lying(actor.build, along, level_m - 0.02, -ROLLS_DEG[roll], actor.rng)
    return replace(pose, bend_deg=8.0, nod_deg=12.0) if roll == "back" else pose


def _swinging_legs(actor: Actor, edge: Spot, level_m: float) -> Pose:
    pose = postures.legs_out(actor.build, edge.moved(-0.05, 0, -40), level_m, -20)
    return replace(pose, ankles=pose.ankles - (0, 0, 0.04))


def _get_off(actor: Actor, piece: Piece, edge: Spot) -> None:
    level_m = piece.model.height_m
    actor.ease(1.0, _resting(actor, actor.spot, level_m, "back"))
    actor.ease(1.4, postures.legs_out(actor.build, actor.spot.moved(turn_deg=180), level_m, -15))
    actor.mark("sitting")
    actor.ease(1.0, _swinging_legs(actor, edge, level_m))
    actor.settle(0.9, postures.seated(actor.build, edge, level_m))
    actor.hold(actor.rng.uniform(0.5, 2.5))
    actor.spot = edge
    rise_from(actor, piece)


def move(actor: Actor, piece: Piece, to: XY, facing_deg: Degrees | None = None) -> None:
    """Push a piece across the floor in a straight line, walking behind it."""
    if any(other.seat is piece for other in stances.others(actor)):
        raise ScriptError(f"somebody is on '{piece.name}'")
    end = actor.world.home.spot(to, piece.spot.heading_deg if facing_deg is None else facing_deg)
    course = piece.spot.facing(end.xy)
    behind_m = max(piece.model.width_m, piece.model.depth_m) / 2 + 0.3
    stance = stances.best_stance(
        actor, [course.moved(turn_deg=a).moved(-behind_m) for a in (0, 60, -60, 120, -120, 180)]
    )
    moving.arrive(actor, stance)
    actor.held = dict.fromkeys((0, 1), (0.2, 0.1, -0.27))
    actor.ease(0.7, actor.rest)
    start_s = actor.clock_s
    x, y = stance.xy + end.xy - piece.spot.xy
    actor.mark("walking")
    gait.shuffle(actor, Spot(x, y, stance.heading_deg))
    actor.mark("standing")
    piece.move(start_s, actor.clock_s, end)
    actor.held = {}
    actor.ease(0.6, actor.rest)
