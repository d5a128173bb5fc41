"""Values that change through time, given at a few instants."""

from bisect import bisect_right

import numpy as np
from scipy.interpolate import PchipInterpolator


class Keyframes:
    """Monotone cubic interpolation: movement eases in and out, never overshoots, and whatever is equal in
    two neighbouring keys stays put between them, so that a planted foot does not slide.
    """

    def __init__(self, time_s: float, value: np.ndarray) -> None:
        self.times_s = [time_s - 1.0, time_s]
        self.values = [value, value]

    def add(self, time_s: float, value: np.ndarray) -> None:
        """Append a key. One that is not later than the last comes a moment after it."""
        self.times_s.append(max(time_s, self.times_s[-1] + 1e-4))
        self.values.append(value)

    def latest(self, time_s: float) -> np.ndarray:
        """The last key at or before a time."""
        return self.values[max(bisect_right(self.times_s, time_s) - 1, 0)]

    def at(self, times_s: np.ndarray) -> np.ndarray:
        """Values (n, size) at ascending times. The first and last keys hold for ever."""
        first = max(bisect_right(self.times_s, times_s[0]) - 3, 0)
        last = bisect_right(self.times_s, times_s[-1]) + 2
        known_s, values = self.times_s[first:last], self.values[first:last]
        curve = PchipInterpolator([*known_s, known_s[-1] + 1.0], [*values, values[-1]])
        return curve(np.clip(times_s, known_s[0], known_s[-1]))
