"""Where a box is heading: a Kalman filter whose velocity fades, as a person's does.

Places are in picture heights. Variances are in squared body sizes, so one setting serves near and far.
Plain floats are used because arrays this small would cost ten times as much.
"""

import math
from typing import NamedTuple

NOISE_LASTS_S = 0.2  # boxes closer in time than this share their error, and say less each
USUAL_SPEED = 0.55  # body sizes a second, along each axis
UNKNOWN_SPEED = 3.0
STEADY_S = 8.0  # how long a velocity lasts when somebody walks on, or stays
TURNING_S = 1.0  # and when they start, stop or turn
TURNING_SHARE = 0.2
FILTER_S = 4.0
TAIL_WEIGHT = 6.0  # Student's degrees of freedom: boxes jump more often than a normal law allows


class Motion(NamedTuple):
    x: float
    y: float
    vx: float
    vy: float
    place_variance: float
    covariance: float
    speed_variance: float

    @classmethod
    def start(cls, x: float, y: float, noise: float, speed: float) -> Motion:
        return cls(x, y, 0.0, 0.0, noise**2, 0.0, speed**2)

    def after(self, elapsed_s: float, memory_s: float = FILTER_S) -> Motion:
        """The prediction of an integrated Ornstein–Uhlenbeck process."""
        x, y, vx, vy, place, both, speed = self
        kept = math.exp(-elapsed_s / memory_s)
        reach = memory_s * (1 - kept)
        wander = memory_s * (2 * elapsed_s - reach * (3 - kept))
        return Motion(
            x + reach * vx,
            y + reach * vy,
            kept * vx,
            kept * vy,
            place + 2 * reach * both + reach**2 * speed + USUAL_SPEED**2 * wander,
            kept * (both + reach * speed) + USUAL_SPEED**2 * reach * (1 - kept),
            kept**2 * speed + USUAL_SPEED**2 * (1 - kept**2),
        )

    def corrected(self, seen_x: float, seen_y: float, noise: float, elapsed_s: float) -> Motion:
        x, y, vx, vy, place, both, speed = self.after(elapsed_s)
        total = place + noise**2 * max(NOISE_LASTS_S / max(elapsed_s, 1e-3), 1.0)
        pull, push = place / total, both / total
        dx, dy = seen_x - x, seen_y - y
        return Motion(
            x + pull * dx,
            y + pull * dy,
            vx + push * dx,
            vy + push * dy,
            place * (1 - pull),
            both * (1 - pull),
            speed - push * both,
        )

    def reversed(self) -> Motion:
        x, y, vx, vy, place, both, speed = self
        return Motion(x, y, -vx, -vy, place, -both, speed)


def log_density(end: Motion, start: Motion, gap_s: float, size: float) -> float:
    """How likely a path that ends as `end` is to go on as `start`, for each squared body size of picture."""
    steady = _density(end.after(gap_s, STEADY_S), start, size)
    turning = _density(end.after(gap_s, TURNING_S), start, size)
    spread = USUAL_SPEED**2 + start.speed_variance
    anybody = _falloff((start.vx**2 + start.vy**2) / size**2 / spread) / spread
    return math.log(((1 - TURNING_SHARE) * steady + TURNING_SHARE * turning) / anybody / math.tau + 1e-300)


def _density(expected: Motion, found: Motion, size: float) -> float:
    place = expected.place_variance + found.place_variance
    both = expected.covariance + found.covariance
    speed = expected.speed_variance + found.speed_variance
    dx, dy, dvx, dvy = (
        found.x - expected.x,
        found.y - expected.y,
        found.vx - expected.vx,
        found.vy - expected.vy,
    )
    determinant = place * speed - both**2
    distance = speed * (dx**2 + dy**2) - 2 * both * (dx * dvx + dy * dvy) + place * (dvx**2 + dvy**2)
    return _falloff(distance / determinant / size**2) / determinant


def _falloff(squared_distance: float) -> float:
    return (1 + squared_distance / TAIL_WEIGHT) ** (-TAIL_WEIGHT / 2 - 2)
