"""Boundary fragments: short overlapping stretches of an outline, each described by its tangent angles.

Sections 2.1 and 2.3 of Howe, "Boundary Fragment Matching and Articulated Pose Under Occlusion". Points are
complex numbers, x + iy, in pixels.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

TANGENTS = 8  # sampled along a fragment


@dataclass(frozen=True, eq=False)
class Curve:
    """A whole outline, whose last point repeats its first, or a visible stretch of one."""

    points: np.ndarray
    closed: bool

    @cached_property
    def _arc(self) -> np.ndarray:
        return np.concatenate([[0.0], np.abs(self.points[1:] - self.points[:-1]).cumsum()])

    @property
    def length(self) -> float:
        return float(self._arc[-1])

    def at(self, distances: np.ndarray) -> np.ndarray:
        """The points that lie these distances along it."""
        return np.interp(distances % self.length if self.closed else distances, self._arc, self.points)

    def spaced(self, spacing: float) -> np.ndarray:
        """Distances along it, evenly spread and about `spacing` apart."""
        count = max(round(self.length / spacing), 1)
        return (np.arange(count) + 0.5) * (self.length / count)

    def fragments(self, middles: np.ndarray, length: float) -> np.ndarray:
        """The points (n, TANGENTS + 1) of the fragments that are centred at these distances."""
        return self.at(middles[:, None] + length * (np.arange(TANGENTS + 1) / TANGENTS - 0.5))

    def holds(self, middles: np.ndarray, length: float) -> np.ndarray:
        """Which of those fragments are wholly defined."""
        return self.closed | ((middles >= length / 2) & (middles <= self.length - length / 2))


def outlines(mask: np.ndarray) -> list[Curve]:
    """The outer boundary of each piece of a mask, largest first."""
    found, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    pieces = sorted((piece for piece in found if len(piece) > 1), key=cv2.contourArea, reverse=True)
    rings = (piece[:, 0] @ np.array([1, 1j]) for piece in pieces)
    return [Curve(np.append(ring, ring[0]), closed=True) for ring in rings]


def visible_stretches(outline: Curve, covered: np.ndarray) -> list[Curve]:
    """What is left of a closed curve without its points that lie on the pixels `covered`."""
    ring = outline.points[:-1]
    lost = pixels_at(covered, ring)
    if not lost.any():
        return [outline]
    first = int(lost.argmax())
    runs = np.split(np.roll(ring, -first), np.flatnonzero(np.roll(lost, -first)))
    return [Curve(run[1:], closed=False) for run in runs if len(run) > 2]


def pixels_at(picture: np.ndarray, points: np.ndarray) -> np.ndarray:
    return picture[np.rint(points.imag).astype(int), np.rint(points.real).astype(int)]


def cosine_terms(fragments: np.ndarray, count: int) -> np.ndarray:
    """The first terms (n, count) of the DCT of each fragment's tangent angles, after the constant one.

    Without that term they are the same however the fragment is turned.
    """
    chords = fragments[:, 1:] - fragments[:, :-1]
    angles = np.angle(chords[:, 1:] * chords[:, :-1].conj()).cumsum(axis=1)  # from the first chord
    return angles @ _cosines(TANGENTS)[1:, 1 : count + 1]


def smoothed_angles(fragments: np.ndarray, count: int) -> np.ndarray:
    """The paper's descriptor (n, count): the tangent angles in radians, centred and low-pass filtered."""
    return cosine_terms(fragments, count - 1) @ _cosines(count)[:, 1:].T * np.sqrt(count / TANGENTS)


def directions(fragments: np.ndarray) -> np.ndarray:
    """The angle of the tangent at each fragment's middle."""
    return np.angle(fragments[:, TANGENTS // 2 + 1] - fragments[:, TANGENTS // 2 - 1])


@cache
def _cosines(size: int) -> np.ndarray:
    """The DCT's basis as columns, of which all but the constant one have unit length."""
    return np.sqrt(2 / size) * np.cos(np.pi / size * np.outer(np.arange(size) + 0.5, np.arange(size)))
