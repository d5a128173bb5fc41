"""What the hands do at a surface, standing or seated. An activity is a random run of these."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.pose import Pose, trunk
from homebody.simulation import postures
from homebody.simulation.actions import gait
from homebody.simulation.actor import Actor
from homebody.simulation.spot import Spot

Gesture = Callable[[Actor, float], None]  # takes the height of the surface

WRIST_ABOVE_SURFACE_M = 0.09
_LEANS_DEG = (3, 10, 18, 28, 40)


def keep_busy(actor: Actor, end_s: float, surface_m: float, gestures: Mapping[Gesture, float]) -> None:
    """Each time, the person favours the gestures a little differently."""
    choices = list(gestures)
    weights = actor.rng.dirichlet(12 * np.array(list(gestures.values())) / sum(gestures.values()))
    while actor.clock_s < end_s:
        choices[actor.rng.choice(len(choices), p=weights)](actor, surface_m)


def reaching(actor: Actor, targets: Mapping[int, np.ndarray], nod_deg: float = 25.0) -> Pose:
    """Wrists at points in the room, leaning only as far as it takes."""
    build = actor.build
    for lean_deg in _LEANS_DEG:
        if actor.seat:
            pose = postures.seated(build, actor.spot, actor.seat.model.height_m, lean_deg)
        else:
            pose = postures.bent(build, actor.spot, lean_deg)
        neck = trunk(pose, build)[1]
        if all(
            np.linalg.norm(point - neck) < 1.1 * build.arm_m or point[2] > neck[2]
            for point in targets.values()
        ):
            break
    pose = replace(pose, nod_deg=nod_deg)
    for side in sk.SIDES:
        if side in targets:
            pose = pose.touching(side, targets[side], build)
        else:
            pose = pose.with_hand(side, actor.pose.hands[side])
    return pose


def over_surface(actor: Actor, surface_m: float, side: int, spread_m: float = 0.04) -> np.ndarray:
    forward_m, left_m, up_m = actor.rng.normal(0, spread_m, 3)
    height_m = surface_m + WRIST_ABOVE_SURFACE_M + abs(up_m)
    return actor.spot.point(0.36 + forward_m, 0.11 * sk.OUTWARD[side] + left_m, height_m)


def raise_hands(actor: Actor) -> None:
    """To the waist, so that they come over the edge of a surface and not through it."""
    actor.ease(0.6, replace(actor.rest, hands=np.array([(0.1, 0.1, -0.12 if actor.seat else -0.17)] * 2)))


def lower_hands(actor: Actor) -> None:
    raise_hands(actor)
    actor.ease(0.6, actor.rest)


def handle(actor: Actor, surface_m: float) -> None:
    """Both hands work at something on the surface."""
    for _ in range(actor.rng.integers(2, 6)):
        targets = {side: over_surface(actor, surface_m, side) for side in sk.SIDES}
        actor.ease(actor.rng.uniform(0.6, 1.3), reaching(actor, targets))


def tap(actor: Actor, surface_m: float) -> None:
    other = 1 - actor.hand
    resting = {other: over_surface(actor, surface_m, other)} if actor.seat or actor.rng.random() < 0.5 else {}
    for _ in range(actor.rng.integers(1, 5)):
        finger = {actor.hand: over_surface(actor, surface_m, actor.hand, 0.025)}
        actor.ease(0.6, reaching(actor, resting | finger, 32))
        actor.hold(actor.rng.exponential(0.8))


def fetch(actor: Actor, surface_m: float) -> None:
    """Something from further along the surface."""
    side = int(actor.rng.integers(2))
    point = actor.spot.point(
        actor.rng.uniform(0.45, 0.6), sk.OUTWARD[side] * actor.rng.uniform(0.1, 0.4), surface_m + 0.12
    )
    actor.ease(1.0, reaching(actor, {side: point}))
    actor.hold(0.4)
    actor.ease(1.0, reaching(actor, {side: over_surface(actor, surface_m, side)}))


def fetch_from_above(actor: Actor, surface_m: float) -> None:
    point = actor.spot.point(
        0.45, 0.15 * sk.OUTWARD[actor.hand], actor.rng.uniform(0.85, 1.0) * actor.build.height_m
    )
    actor.ease(1.2, reaching(actor, {actor.hand: point}, -12))
    actor.hold(actor.rng.uniform(0.4, 2.0))
    actor.ease(1.2, reaching(actor, {actor.hand: over_surface(actor, surface_m, actor.hand)}))


def examine(actor: Actor, surface_m: float) -> None:
    """Hold something up and look at it."""
    hands = np.array([postures.AT_CHEST] * 2) + actor.rng.normal(0, 0.015, (2, 3))
    actor.ease(0.9, replace(actor.rest, hands=hands, nod_deg=actor.rng.uniform(15, 35)))
    actor.hold(actor.rng.uniform(1.0, 5.0))


def pause(actor: Actor, surface_m: float) -> None:
    """Hands at rest, eyes elsewhere: nothing shows that the activity goes on."""
    if not actor.seat and actor.rng.random() < 0.6:
        lower_hands(actor)
    actor.ease(0.8, replace(actor.pose, nod_deg=5.0, turn_deg=actor.rng.normal(0, 30)))
    actor.hold(actor.rng.uniform(1.0, 5.0))
    if not actor.seat:
        raise_hands(actor)


def sip(actor: Actor, surface_m: float) -> None:
    with actor.holding("cup", actor.hand):
        to_mouth(actor, surface_m)


def to_mouth(actor: Actor, surface_m: float) -> None:
    actor.ease(
        1.0,
        replace(actor.rest, hands=actor.pose.hands, nod_deg=-5.0).with_hand(actor.hand, postures.AT_MOUTH),
    )
    actor.hold(actor.rng.uniform(0.5, 2.2))
    actor.ease(1.0, reaching(actor, {actor.hand: over_surface(actor, surface_m, actor.hand)}))


def shift_feet(actor: Actor, centre: Spot) -> None:
    """A small step about the place where the activity began."""
    spot = centre.moved(-abs(actor.rng.normal(0, 0.08)), actor.rng.normal(0, 0.18), actor.rng.normal(0, 15))
    if not actor.seat and actor.world.home.clearance_m(spot.xy) > 0.22:
        gait.shuffle(actor, spot)
        raise_hands(actor)
    actor.hold(0.3)
