"""Which frames to analyse, and how to get a rising clock from a file's timestamps."""

import math

MAX_DISORDER_S = 1.0  # a longer step back is a clock that was reset, not a frame out of order


class Grid:
    """Picks the frame nearest to each tick of a steady clock, without looking ahead."""

    def __init__(self, rate_hz: float | None) -> None:
        self._period_s = 1 / rate_hz if rate_hz else 0.0
        self._due_s = 0.0
        self._last_s: float | None = None
        self._step_s = self._period_s

    def wants(self, time_s: float) -> bool:
        if not self._period_s:
            return True
        if self._last_s is not None:
            self._step_s = min(time_s - self._last_s, self._period_s)
        self._last_s = time_s
        # A shade under half a step, so that a tick midway between two frames goes the same way every time.
        reach_s = time_s + 0.49 * self._step_s
        if reach_s < self._due_s:
            return False
        self._due_s += self._period_s
        if time_s >= self._due_s:
            self._due_s += self._period_s * (1 + math.floor((time_s - self._due_s) / self._period_s + 1e-6))
        return True

    def retry(self) -> None:
        """The frame last wanted could not be read, so the next one stands in for it."""
        self._due_s -= self._period_s


class Clock:
    """Turns timestamps that may be missing, repeated or reset into rising seconds from the first."""

    def __init__(self, step_s: float) -> None:
        self._step_s = step_s
        self.origin_s: float | None = None
        self._last_s: float | None = None

    def tell(self, stamp_s: float | None) -> float:
        following_s = 0.0 if self._last_s is None else self._last_s + self._step_s
        if stamp_s is None:
            time_s = following_s
        else:
            if self.origin_s is None or stamp_s - self.origin_s < following_s - MAX_DISORDER_S:
                self.origin_s = stamp_s - following_s
            time_s = stamp_s - self.origin_s
        if self._last_s is not None and time_s <= self._last_s:
            time_s = self._last_s + 1e-3
        self._last_s = time_s
        return time_s
