"""Vanishing points: the turn of a camera under which most edges run along a room's three axes.

For a known focal length that is a well-posed fit of a rotation. So it is made for each of a ladder of focal
lengths, from several starts, and all the answers are kept with their support.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.core.camera import Intrinsics

BENT_DEG = 0.7  # how far an edge strays from its axis for reasons other than its length
END_ERROR = 0.003  # half diagonals
AXIS_SHARES = np.array([0.2, 0.2, 0.25], np.float32)  # of all edges; the last axis is the upright
MOST_LEAN_DEG = 40  # of an edge that helps to find the first guesses
ROLLS = np.radians(np.arange(-20.0, 20.1, 1.0))
CONVERGENCES = np.sinh(np.arange(-1.0, 1.9, 0.04)) / 2  # the tangent of the pitch over the focal length
YAWS = np.radians(np.arange(0.0, 90.0, 3.0))
UPRIGHT_GUESSES = 2
PITCH_GUESSES = np.radians([0.0, 10.0, 22.0, 38.0])  # for rooms whose uprights say little
SEARCH_EDGES, SEARCH_BLUR = 60, 3.0
BLURS = (4.0, 3.0, 2.0, 1.5, 1.0, 1.0, 1.0)  # each step of the fit is stricter
FREE_TURN = np.radians(25)  # the uncertainty of a turn that no edge constrains


@dataclass(frozen=True, slots=True)
class Views:
    """Parallel arrays: ways in which the camera may be turned."""

    focal: np.ndarray  # in half diagonals of the picture
    axes: np.ndarray  # (n, 3, 3): rows are two level axes of the room, then up, in camera coordinates
    support: np.ndarray  # the log likelihood of the edges, over chance
    tilt_covariance: np.ndarray  # (n, 2, 2), of pitch and roll
    memberships: np.ndarray  # (n, 3, edges): the probability that an edge runs along an axis

    @property
    def pitch(self) -> np.ndarray:
        return np.arcsin(-self.axes[:, 2, 2].clip(-1, 1))

    @property
    def roll(self) -> np.ndarray:
        return np.arctan2(self.axes[:, 2, 0], -self.axes[:, 2, 1])


@dataclass(frozen=True, slots=True)
class _Lines:
    middles: np.ndarray  # (2, n), in half diagonals from the principal point
    normals: np.ndarray  # (2, n)
    sd: np.ndarray  # of the direction

    @classmethod
    def of(cls, edges: np.ndarray, lens: Intrinsics) -> Self:
        ends = lens.rays(edges.reshape(-1, 2, 2))[..., :2] * focal_of(lens)
        across, down = (ends[:, 1] - ends[:, 0]).T
        length = np.hypot(across, down)
        sd = np.hypot(np.radians(BENT_DEG), END_ERROR / length)
        return cls(*(part.astype(np.float32) for part in (ends.mean(axis=1).T, [-down, across] / length, sd)))

    def only(self, chosen: np.ndarray | slice) -> _Lines:
        return _Lines(self.middles[:, chosen], self.normals[:, chosen], self.sd[chosen])

    def misses(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sine by which each line misses each homogeneous point (..., 3), and that point's distance."""
        x, y, w = np.moveaxis(points.astype(np.float32), -1, 0)[..., None]
        across, down = x - w * self.middles[0], y - w * self.middles[1]
        distance = np.sqrt(across**2 + down**2 + 1e-8)
        return (across * self.normals[0] + down * self.normals[1]) / distance, distance

    def fits(self, misses: np.ndarray, blur: float) -> tuple[np.ndarray, np.ndarray]:
        """Student's t (three degrees of freedom) over a uniform direction, and its least-squares weight."""
        sd = blur * self.sd
        nearness = 1 / (1 + (misses / sd) ** 2 / 3)
        return nearness**2 * (2 / 3**0.5 / sd), nearness * (4 / 3 / sd**2)


def focal_of(lens: Intrinsics) -> float:
    """In half diagonals, which is the cotangent of half the diagonal view."""
    return float(2 * lens.fx / np.hypot(lens.width, lens.height))


def room_axes(pitch: np.ndarray, roll: np.ndarray) -> np.ndarray:
    """`Mount.axes` for arrays of radians: (..., 3, 3)."""
    pitch, roll = np.broadcast_arrays(pitch, roll)
    right = np.stack([np.cos(roll), np.sin(roll), np.zeros_like(roll)], axis=-1)
    up = np.stack([np.sin(roll) * np.cos(pitch), -np.cos(roll) * np.cos(pitch), -np.sin(pitch)], axis=-1)
    return np.stack([right, np.cross(up, right), up], axis=-2)


def find_views(edges: np.ndarray, lens: Intrinsics, focals: np.ndarray) -> Views:
    """`edges` come longest first. Only the lens's size and principal point are used."""
    lines = _Lines.of(edges, lens)
    pitch, roll = _first_tilts(lines, focals)
    focal = np.repeat(focals, pitch.shape[1])
    axes = _best_yaws(lines.only(slice(SEARCH_EDGES)), focal, room_axes(pitch, roll).reshape(-1, 3, 3))
    for blur in BLURS:
        support, memberships, precision, pull = _weigh(lines, focal, axes, blur)
        covariance = np.linalg.inv(precision + np.eye(3) / FREE_TURN**2)
        axes = _turned(axes, -(covariance @ pull[..., None])[..., 0])
    return Views(focal, axes, support, _tilt_covariance(axes[:, 2], covariance), memberships)


def _vanishing_points(directions: np.ndarray, focal: np.ndarray) -> np.ndarray:
    zoom = np.column_stack([focal, focal, np.ones_like(focal)])
    return directions * np.expand_dims(zoom, tuple(range(1, directions.ndim - 1)))


def _first_tilts(lines: _Lines, focals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pitches (focals, guesses) and rolls (guesses), from the points that steep edges best agree on."""
    steep = lines.only(np.abs(lines.normals[1]) < np.sin(np.radians(MOST_LEAN_DEG)))
    convergence, roll = (grid.ravel() for grid in np.meshgrid(CONVERGENCES, ROLLS))
    points = np.column_stack([-np.sin(roll), np.cos(roll), convergence])
    fits = steep.fits(steep.misses(points)[0], 1.5)[0]
    support = np.log1p(AXIS_SHARES[2] * fits).sum(axis=1) - np.abs(roll) / ROLLS.max()
    peaks = []
    for _ in range(UPRIGHT_GUESSES):
        peaks.append(best := np.argmax(support))
        support[np.linalg.norm(points - points[best], axis=1) < 0.12] = -np.inf
    ladder = np.tile(PITCH_GUESSES, (len(focals), 1))
    rolls = np.append(roll[peaks], np.full(len(PITCH_GUESSES), roll[peaks[0]]))
    return np.hstack([np.arctan(np.outer(focals, convergence[peaks])), ladder]), rolls


def _best_yaws(lines: _Lines, focal: np.ndarray, axes: np.ndarray) -> np.ndarray:
    cos, sin = np.cos(YAWS), np.sin(YAWS)
    level = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1) @ axes[:, None, :2]
    fits = lines.fits(lines.misses(_vanishing_points(level, focal))[0], SEARCH_BLUR)[0]
    best = np.log1p(AXIS_SHARES[0] * fits.sum(axis=2)).sum(axis=-1).argmax(axis=1)
    return np.concatenate([level[np.arange(len(axes)), best], axes[:, 2:]], axis=1)


def _weigh(lines: _Lines, focal: np.ndarray, axes: np.ndarray, blur: float) -> tuple[np.ndarray, ...]:
    """The support, the edges' memberships, and Gauss and Newton's equations for a small turn."""
    misses, distances = lines.misses(_vanishing_points(axes, focal))
    fits, weights = lines.fits(misses, blur)
    fits *= AXIS_SHARES[:, None]
    likelihoods = fits.sum(axis=1, keepdims=True) + (1 - AXIS_SHARES.sum())
    memberships = fits / likelihoods
    # A miss is the product of a line's coefficients and a vanishing point, which a turn moves linearly.
    line = np.vstack([lines.normals, -(lines.normals * lines.middles).sum(axis=0)]).T
    moves = _vanishing_points(np.cross(np.eye(3), axes[:, :, None]), focal)
    weights *= memberships / distances
    moments = (weights / distances) @ (line[:, :, None] * line[:, None]).reshape(-1, 9)
    precision = (moves @ moments.reshape(-1, 3, 3, 3) @ moves.swapaxes(2, 3)).sum(axis=1)
    pull = (moves @ ((weights * misses) @ line)[..., None]).sum(axis=1)[..., 0]
    return np.log(likelihoods).sum(axis=(1, 2)), memberships, precision, pull


def _turned(axes: np.ndarray, turns: np.ndarray) -> np.ndarray:
    """By Cayley's rotation, which is exactly one however large the step."""
    half = np.cross(np.eye(3), turns[:, None] / 2)
    return axes @ np.linalg.solve(np.eye(3) + half, np.eye(3) - half)


def _tilt_covariance(up: np.ndarray, turn_covariance: np.ndarray) -> np.ndarray:
    right = np.cross(up, [0.0, 0.0, -1.0])
    cos_pitch = np.maximum(np.linalg.norm(right, axis=1, keepdims=True), 1e-6)
    right /= cos_pitch
    changes = np.stack([right, np.cross(up, right) / cos_pitch], axis=1)
    return changes @ turn_covariance @ changes.swapaxes(1, 2)
