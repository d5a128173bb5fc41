"""Poses worth trying besides those that the library gives."""

from typing import NamedTuple

import numpy as np

from homebody.pose.library import Readings
from homebody.pose.placing import MIRROR_ORDER, SIZE_UNIT, relative_pose
from homebody.pose.sight import Sight

ABOUT_TURN_CHANCE, FLAT = 0.4, 0.04  # the second, in statures
RECALLED_CHANCE, RECALLED_SHARE = 0.3, 0.72


class Recalled(NamedTuple):
    """A person's last refined pose, relative to the sight that it was found in."""

    pose: np.ndarray
    extent: float

    @classmethod
    def of(cls, joints_m: np.ndarray, stature_m: float, sight: Sight) -> Recalled:
        return cls(relative_pose(joints_m, stature_m, sight), _extent(sight))


def with_recalled(readings: Readings, recalled: Recalled, sight: Sight) -> Readings:
    """Adds the last pose, drawn part of the way to the nearest reading so that its mistakes fade.

    Refinement then carries on from one picture to the next, instead of starting afresh.
    """
    pose = recalled.pose.copy()
    pose[-1, 0] += SIZE_UNIT * np.log(_extent(sight) / recalled.extent)  # the body is the size that it was
    nearest = int(np.linalg.norm(readings.poses - pose, axis=-1).sum(axis=1).argmin())
    pose = RECALLED_SHARE * pose + (1 - RECALLED_SHARE) * readings.poses[nearest]
    return _extended(readings, pose, nearest, RECALLED_CHANCE)


def with_about_turn(readings: Readings) -> Readings:
    """Adds the likeliest pose facing the other way, if it is so flat that it would look much the same.

    One picture is often wrong about that, and the sequence can only put it right if it has the choice.
    """
    best = int(readings.chances.argmax())
    pose = readings.poses[best]
    joints = np.vstack([np.zeros(3), pose[1:-1]])
    joints_centre = joints.mean(axis=0)
    joints -= joints_centre
    thinnest = np.linalg.eigh(joints.T @ joints)[1][:, 0]
    depths = joints @ thinnest
    turned = (joints - 2 * np.outer(depths, thinnest))[MIRROR_ORDER] + joints_centre
    other = np.vstack([pose[0] + turned[0], turned[1:] - turned[0], pose[-1]])
    chance = ABOUT_TURN_CHANCE * np.exp(-np.mean(depths**2) / FLAT**2)
    return _extended(readings, other, best, chance)


def _extent(sight: Sight) -> float:
    return sight.size * (sight.range_m or 1.0)


def _extended(readings: Readings, pose: np.ndarray, like: int, chance: float) -> Readings:
    """The new pose is as uncertain as the reading `like`."""
    parts = zip(vars(readings).values(), (pose, readings.errors[like], chance), strict=True)
    return Readings(*(np.concatenate([old, [new]]) for old, new in parts))
