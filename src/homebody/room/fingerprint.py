"""A view's fingerprint as text: base64 of the picture's size, then four bytes for each point on an edge."""

import base64
from dataclasses import dataclass
from typing import Self

import numpy as np

BITS = np.array([12, 12, 8])  # of x, y and the angle
STEPS = np.array([1 / 8, 1 / 8, np.pi / 256])
SIDES = range(20, 513)  # pixels
MOST_POINTS = 1024
_SHIFTS = np.array([20, 8, 0])


@dataclass(frozen=True)
class Fingerprint:
    size: tuple[int, int]
    points: np.ndarray  # (n, 2) pixels
    angles_rad: np.ndarray  # of the direction across each edge

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises `ValueError` if it is damaged."""
        words = np.frombuffer(base64.b64decode("".join(text.split()), validate=True), ">u4").astype(int)
        width, height = words[:2].tolist()
        values = (words[2:, None] >> _SHIFTS) % 2**BITS * STEPS
        sound = width in SIDES and height in SIDES and (values[:, :2] < (width, height)).all()
        if not sound or len(values) > MOST_POINTS:
            raise ValueError("not a fingerprint")
        return cls((width, height), values[:, :2], values[:, 2])

    def first(self, count: int) -> Fingerprint:
        return Fingerprint(self.size, self.points[:count], self.angles_rad[:count])

    def text(self) -> str:
        fields = np.rint(np.column_stack([self.points, self.angles_rad]) / STEPS).astype(int) % 2**BITS
        words = np.array([*self.size, *(fields << _SHIFTS).sum(axis=1)], ">u4")
        return base64.b64encode(words.tobytes()).decode()
