"""Getting down on purpose, and getting up again."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.pose import Pose
from homebody.simulation import postures
from homebody.simulation.actions import moving, seats, stances
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Seconds
from homebody.simulation.script import ScriptError
from homebody.simulation.spot import Spot

_HALF_WIDTH_M = 0.38
_HEELS_TO_SEAT_M = 0.35


def find_space(actor: Actor, ahead_m: float, turn_deg: float = 0.0, behind_m: float = 0.0) -> None:
    """Go to the nearest place with a clear strip of floor, which runs `turn_deg` to the person's left."""
    moving.stand(actor)
    here = actor.spot
    shifts = [(0.0, 0.0), *((r, a) for r in (0.3, 0.6, 1.0, 1.5, 2.2, 3.0) for a in range(0, 360, 30))]
    turns = sorted(range(-180, 180, 20), key=abs)
    for distance_m, angle_deg in shifts:
        centre = here.moved(turn_deg=angle_deg).moved(distance_m, 0, -angle_deg)
        spots = [centre.moved(turn_deg=turn) for turn in turns]
        directions = np.array([spot.moved(turn_deg=turn_deg).direction(1)[:2] for spot in spots])
        strips = centre.xy + directions[:, None] * np.linspace(-behind_m, ahead_m - 0.25, 8)[:, None]
        clear = stances.elbow_room_m(actor, strips).min(axis=1) > _HALF_WIDTH_M
        if clear.any():
            moving.arrive(actor, spots[int(clear.argmax())])
            return
    raise ScriptError("there is no floor space for that nearby")


def bend(actor: Actor, for_s: Seconds = 2.0) -> None:
    """Stoop as if to pick something up."""
    find_space(actor, 0.6)
    _stay_low(
        actor,
        postures.bent(actor.build, actor.spot, actor.rng.uniform(55, 80), actor.rng.uniform(0.05, 0.3)),
        for_s,
    )


def crouch(actor: Actor, for_s: Seconds = 5.0) -> None:
    find_space(actor, 0.5)
    _stay_low(
        actor,
        postures.bent(actor.build, actor.spot, actor.rng.uniform(25, 40), actor.rng.uniform(0.85, 1.0)),
        for_s,
    )


def tie_shoes(actor: Actor, for_s: Seconds = 20.0) -> None:
    """Seated if they are seated, else crouching."""
    if actor.state == ("sitting",) and actor.seat:
        if table := seats.table_before(actor, actor.seat):
            seats.push_back(actor, actor.seat, table)
        pose = replace(postures.seated(actor.build, actor.spot, actor.seat.model.height_m, 48), bend_deg=38.0)
    else:
        find_space(actor, 0.6)
        pose = replace(postures.bent(actor.build, actor.spot, 48, 0.92), bend_deg=35.0)
    for side in sk.SIDES:
        pose = pose.touching(
            side,
            pose.ankles[actor.hand] + actor.spot.direction(0.1, 0.05 * sk.OUTWARD[side], 0.12),
            actor.build,
        )
    with actor.doing("tie_shoes"):
        _stay_low(actor, pose, for_s)


def _stay_low(actor: Actor, pose: Pose, for_s: float) -> None:
    state, halfway = actor.state, Pose.from_vectors((actor.rest.to_vector() + pose.to_vector()) / 2)
    actor.ease(0.6, halfway)
    actor.mark("bending")
    actor.ease(0.6, pose)
    _potter_with_hands(actor, pose, for_s)
    actor.ease(0.7, halfway)
    actor.mark(*state)
    actor.ease(0.7, actor.rest)


def _potter_with_hands(actor: Actor, pose: Pose, for_s: float) -> None:
    end_s = actor.clock_s + for_s
    while actor.clock_s < end_s:
        hands = pose.hands + actor.rng.normal(0, 0.012, (2, 3))
        actor.move(min(actor.rng.uniform(0.4, 1.2), end_s - actor.clock_s + 0.05), replace(pose, hands=hands))


def kneel(actor: Actor, beside: Actor | None = None, for_s: Seconds = 0.0) -> None:
    thigh_m = actor.build.leg_m / 2
    if beside:
        moving.stand(actor)
        chest = moving.spot_of(beside).moved(0.25)
        sides = [chest.moved(turn_deg=turn).moved(0.95, 0, 180) for turn in (90, -90, 50, -50, 130, -130)]
        moving.arrive(actor, stances.best_stance(actor, sides))
    else:
        find_space(actor, 0.9)
    knees = _kneel_down(actor)
    actor.settle(
        1.0, postures.kneeling(actor.build, knees, actor.rng.uniform(15, 40), actor.rng.uniform(0.3, 1))
    )
    actor.rise = partial(_rise_from_knees, actor, knees)
    _potter_with_hands(actor, actor.rest, for_s)
    actor.spot = knees.moved(-thigh_m / 2)


def _kneel_down(actor: Actor) -> Spot:
    """By way of a squat. Returns where the knees are."""
    knees = actor.spot.moved(0.6 * actor.build.leg_m / 2)
    actor.ease(0.7, postures.bent(actor.build, actor.spot, 30, 0.45))
    actor.mark("bending")
    actor.ease(0.6, postures.bent(actor.build, actor.spot, 35, 0.85))
    actor.ease(0.8, postures.kneeling(actor.build, knees, 25, 0.3))
    return knees


def _rise_from_knees(actor: Actor, knees: Spot) -> None:
    build = actor.build
    actor.ease(1.0, postures.kneeling(build, knees, 15))
    stance = knees.moved(build.leg_m / 2)
    if actor.world.home.clearance_m(stance.xy) > 0.25 and stances.elbow_room_m(actor, stance.xy) > 0.1:
        actor.ease(1.2, postures.half_kneeling(build, knees, actor.hand))
    else:
        stance = knees.moved(-0.3 * build.leg_m)
        actor.ease(1.2, postures.bent(build, stance, 40, 0.9))
    _straighten(actor, stance)


def _straighten(actor: Actor, stance: Spot) -> None:
    actor.ease(1.1, postures.bent(actor.build, stance, 42, 0.35))
    actor.mark("standing")
    actor.spot = stance
    actor.settle(0.9, postures.standing(actor.build, stance))


def lie(
    actor: Actor,
    on: Piece | Literal["floor"] | None = None,
    at: XY | None = None,
    roll: seats.Roll = "back",
    for_s: Seconds = 0.0,
) -> None:
    """On the bed or sofa that is named, else on the floor."""
    if isinstance(on, Piece):
        seats.lie_on(actor, on, roll)
    else:
        if at:
            moving.go(actor, at)
        _lie_on_floor(actor, seats.ROLLS_DEG[roll])
    actor.hold(for_s)


def _lie_on_floor(actor: Actor, roll_deg: float) -> None:
    build = actor.build
    find_space(actor, build.height_m)
    knees = _kneel_down(actor)
    actor.ease(1.0, postures.on_all_fours(build, knees))
    hips = knees.moved(build.leg_m / 2)
    actor.ease(1.2, _propped(actor, hips, 100.0))
    actor.mark("lying", "on_floor")
    actor.ease(1.0, postures.lying(build, hips, 0.0, 90.0, actor.rng))
    come_to_rest(actor, hips, roll_deg, 1.0 / actor.pace)


def _propped(actor: Actor, hips: Spot, roll_deg: float) -> Pose:
    """On one hip, with the chest held off the floor by the arms."""
    pose = postures.lying(actor.build, hips, 0.0, roll_deg, actor.rng)
    pose = replace(pose, up=hips.direction(1, 0, 0.55), turn_deg=0.0)
    return postures.both_touching(pose, actor.build, hips, (0.33 * actor.build.height_m, 0.2, 0.05))


def come_to_rest(actor: Actor, hips: Spot, roll_deg: float, for_s: float) -> None:
    """End lying on the floor, from where `stand` gets the person up by way of hands and knees."""
    actor.rest = postures.lying(actor.build, hips, 0.0, roll_deg, actor.rng)
    actor.move(for_s, actor.rest)
    actor.spot, actor.seat, actor.rise = hips, None, partial(_get_up, actor, hips, roll_deg)


def _get_up(actor: Actor, hips: Spot, roll_deg: float) -> None:
    side = 1.0 if roll_deg >= 0 else -1.0
    with actor.doing("get_up"):
        if abs(roll_deg) < 60:
            actor.ease(1.4, postures.lying(actor.build, hips, 0.0, 90 * side, actor.rng))
        actor.ease(1.5, _propped(actor, hips, 120 * side))
        actor.hold(actor.rng.uniform(0, 1.5))
        _rise_by_all_fours(actor, hips.moved(-actor.build.leg_m / 2))


def _rise_by_all_fours(actor: Actor, knees: Spot) -> None:
    actor.ease(1.5, postures.on_all_fours(actor.build, knees))
    actor.mark("bending")
    actor.hold(actor.rng.uniform(0.2, 1.5))
    _rise_from_knees(actor, knees)


def sit_on_floor(actor: Actor, for_s: Seconds = 0.0) -> None:
    find_space(actor, 0.8, behind_m=0.45)
    hips = actor.spot.moved(-_HEELS_TO_SEAT_M)
    actor.ease(0.8, postures.bent(actor.build, actor.spot, 35, 0.5))
    actor.mark("bending")
    actor.ease(0.8, postures.bent(actor.build, actor.spot, 35, 1.0))
    actor.ease(0.7, _knees_drawn_up(actor, hips))
    end_seated_on_floor(actor, hips, 1.0)
    actor.hold(for_s)


def end_seated_on_floor(actor: Actor, hips: Spot, usual_s: float) -> None:
    actor.mark("sitting", "on_floor")
    actor.settle(usual_s, postures.legs_out(actor.build, hips, 0.0))
    actor.spot, actor.seat, actor.rise = hips, None, partial(_get_up_from_sitting, actor, hips)


def _get_up_from_sitting(actor: Actor, hips: Spot) -> None:
    with actor.doing("get_up"):
        stance = hips.moved(_HEELS_TO_SEAT_M)
        actor.ease(1.5, _knees_drawn_up(actor, hips))
        actor.hold(actor.rng.uniform(0, 1.5))
        actor.ease(1.5, postures.bent(actor.build, stance, 45, 1.0))
        actor.mark("bending")
        _straighten(actor, stance)


def _knees_drawn_up(actor: Actor, hips: Spot) -> Pose:
    stance = postures.standing(actor.build, hips.moved(_HEELS_TO_SEAT_M))
    return replace(postures.legs_out(actor.build, hips, 0.0, 5), ankles=stance.ankles, feet=stance.feet)
