"""The poses that movements pass through, fitted to a build and placed at a spot."""

from dataclasses import replace

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.pose import Pose
from homebody.body.skeleton import Build
from homebody.simulation.spot import UP, Spot

# Wrist places for `Pose.hands`.
HANGING = (0.03, 0.128, -0.35)
AT_WAIST = (0.14, 0.075, -0.2)
AT_CHEST = (0.15, 0.05, -0.12)
AT_MOUTH = (0.1, 0.035, -0.015)
AT_EAR = (0.055, 0.072, 0.01)
FOLDED = (0.095, -0.03, -0.14)
ON_HIP = (0.0, 0.125, -0.24)

SEAT_TO_FEET = 0.235  # in statures, from the hips of a seated person forward to the ankles
SEAT_TO_HIPS = 0.05  # and up from the seat
STRAIGHT_LEG = 0.995
SUPINE_DEG, PRONE_DEG = 0.0, 180.0


def foot_place(build: Build, spot: Spot, side: int) -> np.ndarray:
    return spot.point(0, sk.OUTWARD[side] * 0.055 * build.height_m, build.ankle_m)


def flat_foot(spot: Spot, side: int) -> np.ndarray:
    return spot.direction(1, 0.15 * sk.OUTWARD[side], -0.22)


def leaning(spot: Spot, lean_deg: float) -> dict[str, np.ndarray]:
    """The `up` and `forward` of a pelvis tipped forward."""
    sin, cos = np.sin(np.radians(lean_deg)), np.cos(np.radians(lean_deg))
    return {"up": spot.direction(sin, 0, cos), "forward": spot.direction(cos, 0, -sin)}


def tipped(pose: Pose, spot: Spot, lean_deg: float, pelvis: np.ndarray) -> Pose:
    axes = leaning(spot, lean_deg)
    return replace(pose, pelvis=pelvis, up=axes["up"], forward=axes["forward"])


def both_touching(pose: Pose, build: Build, spot: Spot, place_m: tuple[float, float, float]) -> Pose:
    """Both wrists at a place that is given forward, outward and up from a spot."""
    for side in sk.SIDES:
        pose = pose.touching(side, spot.point(place_m[0], place_m[1] * sk.OUTWARD[side], place_m[2]), build)
    return pose


def standing(build: Build, spot: Spot) -> Pose:
    plumb = np.sin(np.radians(build.stoop_deg)) * 0.3
    hand = np.add(HANGING, (plumb, 0.06 * (build.girth - 1), 0))
    return Pose(
        pelvis=spot.point(0.02 - 0.5 * plumb, 0, build.ankle_m + STRAIGHT_LEG * build.leg_m),
        up=UP,
        forward=spot.direction(1),
        ankles=np.array([foot_place(build, spot, side) for side in sk.SIDES]),
        feet=np.array([flat_foot(spot, side) for side in sk.SIDES]),
        hands=np.array([hand, hand]),
        bend_deg=build.stoop_deg,
        nod_deg=4 - build.stoop_deg / 2,
    )


def bent(build: Build, spot: Spot, lean_deg: float, squat: float = 0.0) -> Pose:
    """Feet planted, with the hips pushed back to keep the balance. A `squat` of 1 is down on the heels."""
    back_m = build.height_m * (0.085 * np.sin(np.radians(lean_deg)) + 0.07 * squat)
    height_m = build.ankle_m + np.sqrt((0.99 * build.leg_m) ** 2 - back_m**2) * (1 - 0.66 * squat)
    pose = tipped(standing(build, spot), spot, lean_deg, spot.point(0.02 - back_m, 0, height_m))
    pose = replace(pose, bend_deg=build.stoop_deg + 0.3 * lean_deg)
    hang = np.radians(lean_deg + pose.bend_deg)
    return replace(pose, hands=np.array([(0.03 + 0.3 * np.sin(hang), 0.12, -0.04 - 0.3 * np.cos(hang))] * 2))


def seated(build: Build, hips: Spot, seat_m: float, lean_deg: float = 0.0) -> Pose:
    height_m = seat_m + SEAT_TO_HIPS * build.height_m
    pose = standing(build, hips.moved(SEAT_TO_FEET * build.height_m))
    pose = replace(tipped(pose, hips, lean_deg, hips.point(0, 0, height_m)), bend_deg=build.stoop_deg + 8)
    return both_touching(pose, build, hips, (0.13 * build.height_m, 0.13, height_m + 0.1))


def kneeling(build: Build, knees: Spot, lean_deg: float = 5.0, on_heels: float = 0.0) -> Pose:
    thigh_m, back = build.leg_m / 2, np.radians(58 * on_heels)
    pelvis = knees.point(-thigh_m * np.sin(back), 0, 0.06 + thigh_m * np.cos(back))
    return replace(
        tipped(bent(build, knees, lean_deg), knees, lean_deg, pelvis),
        ankles=np.array([knees.point(-thigh_m, 0.1 * outward, 0.09) for outward in sk.OUTWARD]),
        feet=np.array([knees.direction(-1, 0, -0.4)] * 2),
    )


def half_kneeling(build: Build, knees: Spot, side: int) -> Pose:
    """One foot is already where it will be when standing, a thigh's length ahead."""
    pose, stance = kneeling(build, knees, 25), knees.moved(build.leg_m / 2)
    pose.ankles[side], pose.feet[side] = foot_place(build, stance, side), flat_foot(stance, side)
    return both_touching(pose, build, knees, (0.33, 0.12, build.leg_m / 2 + 0.17))


def on_all_fours(build: Build, knees: Spot) -> Pose:
    pose = replace(kneeling(build, knees, 76), bend_deg=8.0, nod_deg=-20.0)
    return both_touching(pose, build, knees, (0.3 * build.height_m, 0.2, 0.05))


def legs_out(build: Build, hips: Spot, level_m: float, lean_deg: float = -8.0) -> Pose:
    """Sitting on the floor or along a bed, propped on the hands."""
    pose = replace(
        seated(build, hips, level_m, lean_deg),
        ankles=np.array([hips.point(0.93 * build.leg_m, 0.15 * out, level_m + 0.07) for out in sk.OUTWARD]),
        feet=np.array([hips.direction(0.5, 0.3 * outward, 1) for outward in sk.OUTWARD]),
        bend_deg=20.0,
    )
    return both_touching(pose, build, hips, (0.0, 0.28, level_m + 0.08))


def lying(build: Build, hips: Spot, level_m: float, roll_deg: float, rng: np.random.Generator) -> Pose:
    """The head lies along the spot's heading. A roll of 90 faces the spot's left."""
    facing_up, facing_left = np.cos(np.radians(roll_deg)), np.sin(np.radians(roll_deg))
    on_side = abs(facing_left)
    up, forward = hips.direction(1), hips.direction(0, facing_left, facing_up)
    left = np.cross(up, forward)
    pelvis = hips.point(0, 0, level_m + build.trunk_radius_m + 0.035 * build.height_m * on_side)
    drawn_up = rng.uniform(0.08, 0.3, 2) * on_side + max(facing_up, 0) * 0.3 * (rng.random(2) < 0.25)
    spread_m = rng.uniform(0.08, 0.22, 2) * (1 - on_side) * sk.OUTWARD
    ankles = pelvis - np.outer(build.leg_m * (1 - drawn_up), up) + np.outer(spread_m, left)
    ankles[:, 2] = level_m + 0.07 + 0.09 * np.maximum(left[2] * np.array(sk.OUTWARD), 0)
    foot = forward * (1.0 if facing_up > -0.5 else 0.25) - 0.6 * up
    pose = Pose(pelvis, up, forward, ankles, np.array([foot, foot]), np.zeros((2, 3)), sway=0.15)
    pose = replace(
        pose, bend_deg=15 * on_side, nod_deg=-5.0, turn_deg=70 * min(facing_up, 0) * int(rng.choice((-1, 1)))
    )
    for side in sk.SIDES:
        along = rng.uniform(0.25, 0.42) if facing_up < -0.5 else rng.uniform(0.0, 0.06) + 0.22 * on_side
        wrist = pelvis + (up * along + left * sk.OUTWARD[side] * rng.uniform(0.15, 0.2)) * build.height_m
        wrist += forward * on_side * rng.uniform(0.2, 0.36)
        pose = pose.touching(side, np.array([wrist[0], wrist[1], level_m + 0.05]), build)
    return pose
