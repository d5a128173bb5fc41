"""What a sight says of where a body's surface lies: its outline and depth, empty space, and the floor.

Each piece of evidence is a gap (k, n) in metres for each of k bodies, the direction (k, n, axes) in which to
move a body to close it, and the weights (k, n, len(Joint)) of the joints that give the spot to be moved.
Without depth there are two axes, since nothing shows along the third.
"""

from functools import cache

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.skeleton import Joint
from homebody.core.camera import Mount
from homebody.pose.capsules import nearest_rods
from homebody.pose.sight import WINDOW, Sight

LEAST_VISIBILITY = 0.3  # below this share of its outline, the paper finds a body cannot be followed
RESTING_M = 0.035  # the height of a joint that lies on the floor
LANDING_M = 0.3  # a hidden foot that is thought to be higher may be on a bed or a stool
_EACH_JOINT = np.eye(len(Joint), dtype=np.float32)

type Gaps = tuple[np.ndarray, ...]


class Evidence:
    """Points of the outline, as if they were all at one range, and of the surface."""

    def __init__(
        self, sight: Sight, guessed_range_m: float, outline_points: int, surface_points: int
    ) -> None:
        self._sight, self._range_m = sight, sight.range_m or guessed_range_m
        self._centre_m = np.array([0, 0, self._range_m], np.float32)
        chosen = _spread(len(sight.visible), outline_points)
        self._outline_m = (sight.middles[chosen] * sight.reach * self._range_m).astype(np.float32)
        self._half_squares_m2 = np.vecdot(self._outline_m, self._outline_m) / 2
        self.axes = 2 if sight.range_m is None else 3
        surface_m = sight.surface_m[_spread(len(sight.surface_m), surface_points)]
        self._surface_m = surface_m.astype(np.float32) - self._centre_m
        self._pixels_per_m = WINDOW / 2 / (sight.reach * self._range_m)
        proven = sight.visible & ~sight.doubted
        self._own_edge = (proven if proven.mean() >= LEAST_VISIBILITY else sight.visible)[chosen]

    def gaps(self, joints_m: np.ndarray, radii_m: np.ndarray) -> Gaps:
        """For bodies (k, len(Joint), 3) in view coordinates, with their rods' radii."""
        nearness = self._range_m / np.maximum(joints_m[..., 2:], self._range_m / 4)
        flat_m, flat_radii_m = joints_m[..., :2] * nearness, radii_m * nearness[:, Joint.WAIST]
        hidden, exposed = self._sight.cover.at(joints_m @ self._sight.axes)
        parts = [self._outline(flat_m, flat_radii_m), self._strays(flat_m, hidden, exposed)]
        if len(self._surface_m):
            parts.append(nearest_rods(self._surface_m, joints_m - self._centre_m, radii_m))
            if self._sight.mount and hidden.any():
                parts.append(self._floor(joints_m, hidden, self._sight.mount))
        return tuple(np.concatenate(each, axis=1) for each in zip(*parts, strict=True))

    def _outline(self, flat_m: np.ndarray, radii_m: np.ndarray) -> Gaps:
        gaps_m, flat_normals, weights = nearest_rods(self._outline_m, flat_m, radii_m)
        counts = self._own_edge | (gaps_m > 0)  # behind an occluder's edge, the body may well go on
        return gaps_m * counts, self._across(flat_normals * counts[..., None]), weights

    def _strays(self, flat_m: np.ndarray, hidden: np.ndarray, exposed: np.ndarray) -> Gaps:
        """Joints outside the silhouette are drawn to its nearest point, unless they may be hidden."""
        nearest = (self._half_squares_m2 - flat_m @ self._outline_m.T).argmin(axis=-1)
        towards_m = self._outline_m[nearest] - flat_m
        pixels = (flat_m * self._pixels_per_m + WINDOW / 2).astype(int).clip(0, WINDOW - 1)
        outside = self._sight.fill[pixels[..., 1], pixels[..., 0]] < 0.5
        astray = (outside & (exposed | (self._own_edge[nearest] & ~hidden))).astype(np.float32)
        gaps_m = np.sqrt(np.vecdot(towards_m, towards_m)) + 1e-6
        return (
            gaps_m * astray,
            self._across(towards_m * (astray / gaps_m)[..., None]),
            _each_joint(len(flat_m)),
        )

    def _across(self, flat_normals: np.ndarray) -> np.ndarray:
        return (
            flat_normals if self.axes == 2 else np.concatenate([flat_normals, 0 * flat_normals[..., :1]], -1)
        )

    def _floor(self, joints_m: np.ndarray, hidden: np.ndarray, mount: Mount) -> Gaps:
        """No hidden joint is beneath the floor, and a hidden foot that is near it rests on it."""
        up = (self._sight.axes @ mount.axes[2]).astype(np.float32)
        heights_m = joints_m @ up + np.float32(mount.height_m)
        highest_m = np.full_like(heights_m, RESTING_M)
        on_heel = heights_m[:, sk.ANKLES] < heights_m[:, sk.TOES]
        highest_m[:, sk.ANKLES][on_heel] = highest_m[:, sk.TOES][~on_heel] = LANDING_M
        rests = hidden & (heights_m < highest_m)
        return (RESTING_M - heights_m) * rests, rests[..., None] * up, _each_joint(len(joints_m))


@cache
def _each_joint(bodies: int) -> np.ndarray:
    return np.broadcast_to(_EACH_JOINT, (bodies, *_EACH_JOINT.shape))


def _spread(count: int, most: int) -> np.ndarray:
    kept = min(count, most)
    return np.arange(kept) * count // max(kept, 1)
