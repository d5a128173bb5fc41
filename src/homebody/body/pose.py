"""A pose as an animator gives it, by trunk, feet and hands; inverse kinematics fills in the rest."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.skeleton import Build, Joint, axes_along, unit

LOWEST_JOINT_M = 0.03  # flesh keeps a joint this far above the floor
_MIRROR = np.array([[1.0, 1.0, 1.0], [1.0, -1.0, 1.0]])
_SHAPES = {"pelvis": (3,), "up": (3,), "forward": (3,), "ankles": (2, 3), "feet": (2, 3), "hands": (2, 3)}

Degrees = float | np.ndarray


@dataclass(frozen=True, slots=True)
class Pose:
    """One pose, or many along a leading axis. Pairs are left, then right."""

    pelvis: np.ndarray  # metres
    up: np.ndarray  # the direction of the lower back
    forward: np.ndarray  # the direction that the pelvis faces
    ankles: np.ndarray  # metres
    feet: np.ndarray  # directions from ankle to toes
    hands: np.ndarray  # wrists from the neck along the chest's axes, in statures, with y outward for both
    bend_deg: Degrees = 0.0  # of the upper back: forward is positive
    twist_deg: Degrees = 0.0  # left is positive
    nod_deg: Degrees = 0.0
    turn_deg: Degrees = 0.0
    sway: float | np.ndarray = 1.0  # how much the body stirs by itself; 0 is motionless

    def to_vector(self) -> np.ndarray:
        return np.concatenate([np.ravel(getattr(self, field.name)) for field in fields(self)])

    @classmethod
    def from_vectors(cls, vectors: np.ndarray) -> Self:
        parts, first = {}, 0
        for field in fields(cls):
            shape = _SHAPES.get(field.name, ())
            last = first + int(np.prod(shape))
            parts[field.name] = vectors[..., first:last].reshape(vectors.shape[:-1] + shape)
            first = last
        return cls(**parts)

    def with_hand(self, side: int, place: np.ndarray | tuple[float, float, float]) -> Self:
        hands = self.hands.copy()
        hands[side] = place
        return replace(self, hands=hands)

    def touching(self, side: int, point_m: np.ndarray, build: Build) -> Self:
        """This pose with one wrist at a point in the room."""
        _, neck, chest = trunk(self, build)
        return self.with_hand(side, (point_m - neck) @ chest * _MIRROR[side] / build.height_m)


def rotation(pitch_deg: Degrees, yaw_deg: Degrees) -> np.ndarray:
    """A turn to the left about z, followed by a lean forward about the turned y."""
    pitch, yaw = np.broadcast_arrays(np.radians(pitch_deg), np.radians(yaw_deg))
    cp, sp, cy, sy = np.cos(pitch), np.sin(pitch), np.cos(yaw), np.sin(yaw)
    entries = [cy * cp, -sy, cy * sp, sy * cp, cy, sy * sp, -sp, 0 * cp, cp]
    return np.stack(entries, axis=-1).reshape(*pitch.shape, 3, 3)


def trunk(pose: Pose, build: Build) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The waist, the neck, and the chest's axes as columns."""
    pelvis_axes = axes_along(pose.up, pose.forward)
    chest = pelvis_axes @ rotation(pose.bend_deg, pose.twist_deg)
    waist = pose.pelvis + pelvis_axes[..., 2] * sk.LOWER_SPINE * build.height_m
    return waist, waist + chest[..., 2] * build.upper_spine_m, chest


def reach(
    root: np.ndarray, target: np.ndarray, first_m: float, second_m: float, pole: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The middle and end joints of a two-bone limb that bends towards `pole` and stops short if it must."""
    distance = np.linalg.norm(target - root, axis=-1, keepdims=True)
    distance = np.clip(distance, 0.12 * (first_m + second_m), first_m + second_m)
    axes = axes_along(target - root, pole)
    along = (first_m**2 - second_m**2 + distance**2) / (2 * distance)
    aside = np.sqrt(np.maximum(first_m**2 - along**2, 0.0))
    centre = root + axes[..., 2] * along
    swivel = _swivel_off_floor(centre[..., 2:], axes[..., 2, :2] * aside)
    middle = centre + (axes[..., 0] * np.cos(swivel) + axes[..., 1] * np.sin(swivel)) * aside
    return middle, root + axes[..., 2] * distance


def _swivel_off_floor(centre_m: np.ndarray, rises_m: np.ndarray) -> np.ndarray:
    """The least turn round its circle that lifts a knee or elbow out of the floor.

    `rises_m` (..., 2) are the heights above the circle's centre at no turn and at a quarter turn.
    """
    highest = np.arctan2(rises_m[..., 1:], rises_m[..., :1])
    radius_m = np.maximum(np.linalg.norm(rises_m, axis=-1, keepdims=True), 1e-9)
    allowed = np.arccos(np.clip((LOWEST_JOINT_M - centre_m) / radius_m, -1, 1))
    return highest - np.clip(highest, -allowed, allowed)


def solve(pose: Pose, build: Build) -> np.ndarray:
    """The joints (..., len(Joint), 3) of a pose or of many."""
    joints = np.empty((*pose.pelvis.shape[:-1], len(Joint), 3))
    waist, neck, chest = trunk(pose, build)
    joints[..., Joint.PELVIS, :] = pose.pelvis
    joints[..., Joint.WAIST, :] = waist
    joints[..., Joint.NECK, :] = neck
    _place_head(joints, pose, chest, build.height_m)
    for side in sk.SIDES:
        _place_arm(joints, side, pose, chest, build)
        _place_leg(joints, side, pose, build)
    joints[..., 2] = np.maximum(joints[..., 2], LOWEST_JOINT_M)
    return joints


def _place_head(joints: np.ndarray, pose: Pose, chest: np.ndarray, height_m: float) -> None:
    neck_axes = chest @ rotation(8 + np.maximum(pose.nod_deg, -16) / 2, 0.0)
    head = chest @ rotation(pose.nod_deg, pose.turn_deg)
    skull = joints[..., Joint.NECK, :] + neck_axes[..., 2] * sk.NECK_LENGTH * height_m
    joints[..., Joint.SKULL, :] = skull
    joints[..., Joint.CROWN, :] = skull + head[..., 2] * sk.HEAD_LENGTH * height_m
    joints[..., Joint.NOSE, :] = skull + head @ np.array(sk.NOSE_OFFSET) * height_m


def _place_arm(joints: np.ndarray, side: int, pose: Pose, chest: np.ndarray, build: Build) -> None:
    neck, height_m = joints[..., Joint.NECK, :], build.height_m
    offset = np.array([0.0, sk.SHOULDER_HALF_WIDTH * build.shoulders, -sk.SHOULDER_DROP])
    shoulder = neck + chest @ (offset * _MIRROR[side]) * height_m
    target = neck + (chest @ (pose.hands[..., side, :] * _MIRROR[side])[..., None])[..., 0] * height_m
    target[..., 2] = np.maximum(target[..., 2], LOWEST_JOINT_M)
    hinge = np.cross(chest[..., 1], unit(target - shoulder))
    pole = hinge + chest @ (np.array([-0.1, 0.4, -0.2]) * _MIRROR[side])
    elbow, wrist = reach(shoulder, target, sk.UPPER_ARM * height_m, sk.FOREARM * height_m, pole)
    joints[..., Joint.LEFT_SHOULDER + side, :] = shoulder
    joints[..., Joint.LEFT_ELBOW + side, :] = elbow
    joints[..., Joint.LEFT_WRIST + side, :] = wrist
    joints[..., Joint.LEFT_FINGERS + side, :] = wrist + _hand_direction(wrist - elbow) * sk.HAND * height_m


def _hand_direction(forearm: np.ndarray) -> np.ndarray:
    """A hand hangs in line with a hanging arm, but levels out on one that slopes down to a surface."""
    direction = unit(forearm)
    rise = direction[..., 2]
    direction[..., 2] = np.where(rise < 0, rise * (0.1 + 0.9 * rise**16), rise)
    return unit(direction)


def _place_leg(joints: np.ndarray, side: int, pose: Pose, build: Build) -> None:
    left = axes_along(pose.up, pose.forward)[..., 1]
    outward = left * sk.OUTWARD[side]
    hip = pose.pelvis + outward * sk.HIP_HALF_WIDTH * build.height_m
    target = pose.ankles[..., side, :]
    pole = np.cross(unit(target - hip), left) + 0.12 * outward
    knee, ankle = reach(hip, target, build.leg_m / 2, build.leg_m / 2, pole)
    joints[..., Joint.LEFT_HIP + side, :] = hip
    joints[..., Joint.LEFT_KNEE + side, :] = knee
    joints[..., Joint.LEFT_ANKLE + side, :] = ankle
    joints[..., Joint.LEFT_TOES + side, :] = ankle + unit(pose.feet[..., side, :]) * sk.FOOT * build.height_m
