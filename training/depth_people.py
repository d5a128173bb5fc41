"""People of many builds, caught in one of many postures."""

from dataclasses import replace

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.flesh import DARK_CLOTH, Outfit, flesh
from homebody.body.pose import Pose, solve, trunk
from homebody.body.skeleton import Build, Joint
from homebody.body.solids import BALL, BOX
from homebody.simulation import postures
from homebody.simulation.spot import Spot
from training.depth_clutter import Random, part

CHILDREN, DARK_TOPS = 0.06, 0.04
DESK_M = 0.78
_HANDS = (
    postures.AT_WAIST,
    postures.AT_CHEST,
    postures.AT_MOUTH,
    postures.AT_EAR,
    postures.FOLDED,
    postures.ON_HIP,
)


def draw_build(rng: Random) -> Build:
    height_m = rng.uniform(1.2, 1.5) if rng.random() < CHILDREN else rng.uniform(1.5, 1.95)
    return replace(Build.draw(rng), height_m=height_m)


def on_foot(rng: Random, build: Build, spot: Spot) -> Pose:
    """Mostly standing or walking; also stooping, squatting, kneeling and sitting on the floor."""
    chance = rng.random()
    if chance < 0.1:
        return postures.bent(build, spot, rng.uniform(10, 45), rng.choice((0, 0, 0.5, 1)))
    if chance < 0.14:
        return postures.kneeling(build, spot, rng.uniform(0, 25), rng.random())
    if chance < 0.17:
        return postures.legs_out(build, spot, 0.0)
    pose, stride = postures.standing(build, spot), rng.uniform(-1, 1) * np.array(sk.OUTWARD)
    ankles = pose.ankles + np.outer(stride, spot.direction(0.3))
    return replace(pose, ankles=ankles, hands=pose.hands - np.outer(stride, (0.1, 0, 0)))


def on_seat(rng: Random, build: Build, hips: Spot, seat_m: float, at_desk: bool) -> Pose:
    if not at_desk:
        return postures.seated(build, hips, seat_m, rng.uniform(-18, 15))
    pose = replace(postures.seated(build, hips, seat_m, rng.uniform(0, 28)), bend_deg=rng.uniform(5, 32))
    return postures.both_touching(pose, build, hips, (rng.uniform(0.4, 0.6), rng.uniform(0.05, 0.3), DESK_M))


def embody(rng: Random, build: Build, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
    """The joints and the solids, with the head, the trunk and the hands stirred."""
    for side in sk.SIDES:
        chance = rng.random()
        if chance < 0.25:
            pose = pose.with_hand(side, _HANDS[rng.integers(len(_HANDS))])
        elif chance < 0.35:
            pose = pose.with_hand(side, rng.uniform((0, 0.05, -0.25), (0.3, 0.35, 0.25)))
    pose = replace(
        pose,
        up=sk.unit(pose.up + rng.normal(0, 0.06, 3)),
        twist_deg=rng.normal(0, 12),
        nod_deg=pose.nod_deg + rng.normal(6, 14),
        turn_deg=rng.normal(0, 25),
    )
    joints, outfit = solve(pose, build), Outfit.draw(rng)
    if rng.random() < DARK_TOPS:
        outfit = replace(outfit, top=DARK_CLOTH)
    extras = _extras(rng, joints, trunk(pose, build)[2], outfit)
    return joints, np.vstack([flesh(joints, build, outfit), *extras])


def head_centre_m(joints: np.ndarray) -> np.ndarray:
    return 0.55 * joints[Joint.SKULL] + 0.45 * joints[Joint.CROWN]


def _extras(rng: Random, joints: np.ndarray, chest: np.ndarray, outfit: Outfit) -> list[np.ndarray]:
    """What hides the neck and changes the outline: hair or a hat, a collar or hood, a jacket, a rucksack."""
    head_m, neck_m = head_centre_m(joints), joints[Joint.NECK]
    hat = outfit.hair if rng.random() < 0.5 else outfit.top
    choices = (
        (0.4, BALL, head_m, (-0.01, 0, 0.02), (0.11, 0.097, 0.11), hat),
        (0.35, BALL, neck_m, (-0.035, 0, 0.02), (0.11, 0.115, 0.08), outfit.top),
        (0.35, BALL, neck_m, (-0.01, 0, -0.25), (0.15, 0.25, 0.29), outfit.top),
        (0.07, BOX, neck_m, (-0.2, 0, -0.27), (0.08, 0.15, 0.21), outfit.trousers),
    )
    return [
        part(
            kind, origin_m + chest @ offset_m, np.multiply(radii_m, rng.uniform(0.88, 1.12, 3)), finish, chest
        )
        for share, kind, origin_m, offset_m, radii_m, finish in choices
        if rng.random() < share
    ]
