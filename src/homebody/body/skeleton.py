"""The joints of a body, and the proportions in which people differ.

Joints are arrays (..., len(Joint), 3) in metres, with z up. A body's own axes are x forward, y left, z up.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np


class Joint(IntEnum):
    PELVIS = 0  # midway between the hips
    WAIST = 1
    NECK = 2  # its base, between the shoulders
    SKULL = 3  # its base, on which the head turns
    CROWN = 4
    NOSE = 5
    LEFT_SHOULDER = 6
    RIGHT_SHOULDER = 7
    LEFT_ELBOW = 8
    RIGHT_ELBOW = 9
    LEFT_WRIST = 10
    RIGHT_WRIST = 11
    LEFT_FINGERS = 12
    RIGHT_FINGERS = 13
    LEFT_HIP = 14
    RIGHT_HIP = 15
    LEFT_KNEE = 16
    RIGHT_KNEE = 17
    LEFT_ANKLE = 18
    RIGHT_ANKLE = 19
    LEFT_TOES = 20
    RIGHT_TOES = 21


LEFT, RIGHT = 0, 1  # added to a left joint, these choose its side
SIDES = (LEFT, RIGHT)
OUTWARD = (1.0, -1.0)  # the sign of y on each side
SHOULDERS, ELBOWS, WRISTS, FINGERS, HIPS, KNEES, ANKLES, TOES = (
    slice(left, left + 2) for left in range(Joint.LEFT_SHOULDER, len(Joint), 2)
)

# Lengths in statures, near the usual anthropometric tables.
ANKLE_HEIGHT = 0.042
LEG = 0.488
LOWER_SPINE = 0.11
UPPER_SPINE = 0.2
NECK_LENGTH = 0.05
HEAD_LENGTH = 0.11
NOSE_OFFSET = (0.065, 0.0, 0.025)  # from the base of the skull
HIP_HALF_WIDTH = 0.05
SHOULDER_HALF_WIDTH = 0.1
SHOULDER_DROP = 0.038
UPPER_ARM = 0.172
FOREARM = 0.15
HAND = 0.095
FOOT = 0.11


@dataclass(frozen=True, slots=True)
class Build:
    """One person's proportions. `girth`, `shoulders` and `legs` are 1 for an average adult."""

    height_m: float = 1.7
    girth: float = 1.0
    shoulders: float = 1.0
    legs: float = 1.0
    stoop_deg: float = 0.0  # of the upper back, when standing at ease

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        """An older adult of either sex."""
        height_m = float(np.clip(rng.normal(1.67, 0.095), 1.45, 1.95))
        return cls(
            height_m=height_m,
            girth=float(np.clip(rng.lognormal(0.05, 0.12), 0.85, 1.45)),
            shoulders=float(rng.normal(1.0, 0.05)),
            legs=float(rng.normal(1.0, 0.02)),
            stoop_deg=float(min(rng.exponential(7.0), 25.0)),
        )

    @property
    def leg_m(self) -> float:
        """From hip to ankle; the knee is halfway."""
        return LEG * self.legs * self.height_m

    @property
    def ankle_m(self) -> float:
        return ANKLE_HEIGHT * self.height_m

    @property
    def arm_m(self) -> float:
        """From shoulder to wrist."""
        return (UPPER_ARM + FOREARM) * self.height_m

    @property
    def upper_spine_m(self) -> float:
        """Long legs go with a short back, so that the stature holds."""
        return (UPPER_SPINE + LEG * (1 - self.legs)) * self.height_m

    @property
    def trunk_radius_m(self) -> float:
        """How high the spine lies above a surface that the body rests on."""
        return 0.062 * self.height_m * self.girth


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def axes_along(z: np.ndarray, towards_x: np.ndarray) -> np.ndarray:
    """Right-handed axes (..., 3, 3), as columns: one along `z`, and x as near to `towards_x` as it can be."""
    z = unit(z)
    x = unit(towards_x - (towards_x * z).sum(axis=-1, keepdims=True) * z)
    return np.stack([x, np.cross(z, x), z], axis=-1)
