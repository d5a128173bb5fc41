"""Footsteps: each foot is planted, lifted and planted again, and the body rides between them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.pose import Pose
from homebody.simulation import paths, postures
from homebody.simulation.actor import Actor
from homebody.simulation.spot import UP, Spot, bearing_deg

USUAL_SPEED_MPS = 0.9
SHUFFLE_STEP_S = 0.45
SHUFFLE_STEP_M = 0.3
MOST_TURN_DEG = 70.0  # in one step


def walk_route(
    actor: Actor, route: np.ndarray, heading_deg: float | None = None, speed_mps: float | None = None
) -> None:
    """Walk along floor points and stop, facing `heading_deg` if it is given."""
    stride(actor, route, speed_mps)
    end = actor.spot if heading_deg is None else replace(actor.spot, heading_deg=heading_deg)
    step_through(actor, _turns(actor.spot, end))


def stride(actor: Actor, route: np.ndarray, speed_mps: float | None = None) -> None:
    """Walk along floor points, and end in mid-stride."""
    speed_mps = speed_mps or USUAL_SPEED_MPS * actor.pace * actor.rng.lognormal(0, 0.08)
    length_m = paths.length_m(route)
    steps = math.ceil(length_m / (0.33 * actor.build.height_m * np.sqrt(speed_mps)))
    points = paths.resampled(route, steps)
    headings = [bearing_deg(direction) for direction in np.gradient(points, axis=0)]
    stations = [Spot(x, y, heading) for (x, y), heading in zip(points, headings, strict=True)]
    step_through(actor, _turns(actor.spot, stations[0])[:-1], close=False)
    actor.mark("walking")
    step_through(actor, stations[1:], length_m / steps / speed_mps, close=False)
    actor.mark("standing")


def shuffle(actor: Actor, end: Spot) -> None:
    """Small steps in any direction, turning on the way."""
    start = actor.spot
    if start.distance_m(end) > 0.02 or abs(start.turn_to(end)) > 5:
        step_through(actor, _turns(start, end))


def _turns(start: Spot, end: Spot) -> list[Spot]:
    steps = math.ceil(
        max(abs(start.turn_to(end)) / MOST_TURN_DEG, start.distance_m(end) / SHUFFLE_STEP_M) - 0.01
    )
    return [start.towards(end, (step + 1) / steps) for step in range(steps)]


def step_through(
    actor: Actor, stations: Sequence[Spot], step_s: float | None = None, close: bool = True
) -> None:
    """Put alternate feet beside each station, and then bring them together if `close`."""
    for station in stations:
        if step_s is None and _would_cross_legs(actor, station):
            _step(actor, actor.spot, SHUFFLE_STEP_S / actor.pace)
        _step(actor, station, step_s or SHUFFLE_STEP_S / actor.pace)
    if close:
        _step(actor, actor.spot, SHUFFLE_STEP_S / actor.pace)
        actor.settle(0.25, postures.standing(actor.build, actor.spot))


def _would_cross_legs(actor: Actor, station: Spot) -> bool:
    return actor.spot.local(station.xy)[1] * sk.OUTWARD[_next_foot(actor, station)] < -0.1


def _next_foot(actor: Actor, station: Spot) -> int:
    """The foot that is further from its place at the present spot, or else the one on the station's side."""
    stance, pose = postures.standing(actor.build, actor.spot), actor.pose
    astray = np.linalg.norm(pose.ankles - stance.ankles, axis=1) + np.linalg.norm(
        pose.feet - stance.feet, axis=1
    )
    if astray.max() > 0.01:
        return int(astray.argmax())
    return sk.LEFT if actor.spot.local(station.xy)[1] + actor.spot.turn_to(station) / 900 > 0 else sk.RIGHT


def _step(actor: Actor, station: Spot, step_s: float) -> None:
    build, before, last = actor.build, actor.pose, actor.spot
    side = _next_foot(actor, station)
    stride_m = last.distance_m(station)
    vigour = max(last.local(station.xy)[0], 0) / build.leg_m

    middle = last.towards(station, 0.55)
    landed = replace(postures.standing(build, middle), ankles=before.ankles.copy(), feet=before.feet.copy())
    landed.ankles[side], landed.feet[side] = (
        postures.foot_place(build, station, side),
        postures.flat_foot(station, side),
    )
    landed.pelvis[2] = build.ankle_m + np.sqrt((0.992 * build.leg_m) ** 2 - (0.45 * stride_m) ** 2)
    passing = _passing(actor, before, landed, side, vigour)
    _lift_heel(actor, landed, 1 - side, 0.65 * vigour)
    landed.hands[:, 0] += 0.1 * vigour * actor.pace * np.array(sk.OUTWARD) * -sk.OUTWARD[side]
    landed = replace(landed, twist_deg=6 * vigour * sk.OUTWARD[side], bend_deg=build.stoop_deg + 5 * vigour)

    actor.move(step_s / 2, passing)
    actor.move(step_s / 2, landed)
    actor.spot = station


def _passing(actor: Actor, before: Pose, landed: Pose, side: int, vigour: float) -> Pose:
    """Halfway through a step: one foot in the air, and the weight over the other."""
    pose = Pose.from_vectors((before.to_vector() + landed.to_vector()) / 2)
    pose.ankles[side, 2] = actor.build.ankle_m + 0.025 + 0.08 * vigour
    pose.pelvis[:2] += 0.2 * (pose.ankles[1 - side] - pose.pelvis)[:2]
    pose.pelvis[2] = actor.build.ankle_m + 0.988 * actor.build.leg_m
    return replace(pose, hands=landed.hands.copy())


def _lift_heel(actor: Actor, pose: Pose, side: int, slope: float) -> None:
    """Roll a foot over its toes, which stay where they are."""
    foot_m = sk.FOOT * actor.build.height_m
    toes = pose.ankles[side] + sk.unit(pose.feet[side]) * foot_m
    pose.feet[side] = pose.feet[side] - slope * UP
    pose.ankles[side] = toes - sk.unit(pose.feet[side]) * foot_m
