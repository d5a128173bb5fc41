"""The probability of a fall, from the vertical motion of a silhouette that comes to rest on the floor.

People who lie down on purpose may start as fast as in a fall, but they slow down on their knees and hands. So
the evidence is the duration of the descent's second half, which needs no calibration of the camera.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.facts.soft import above, below, smooth


@dataclass(frozen=True)
class FallConfig:
    smoothing_s: float = 0.25
    # The window around a landing in which the descent is measured.
    before_s: float = 2.5
    after_s: float = 1.5
    min_drop: float = 0.09  # Body lengths.
    drop_softness: float = 0.008
    timed_fractions: tuple[float, float] = (0.5, 0.85)  # Of the drop.
    max_duration_s: float = 0.95
    duration_softness_s: float = 0.04
    min_prior_height_probability: float = 0.7  # Of having been above floor level within the window.
    lead_s: float = 0.55  # The fact holds from this long before the landing.
    hold_s: float = 1.2


CONFIG = FallConfig()


def compute_fall_probability(
    rows: pd.DataFrame, times_s: np.ndarray, lying_on_floor: np.ndarray, aspect_ratio: float
) -> np.ndarray:
    """Return, for each of one person's `rows`, the probability of being in or just past a fall.

    `lying_on_floor` is a probability for each row, and `aspect_ratio` the frame's width over its height.
    """
    x0, y0, x1, y1, centre_y = rows[["x0", "y0", "x1", "y1", "hips_y"]].to_numpy(float).T
    diagonals = np.hypot((x1 - x0) * aspect_ratio, y1 - y0)
    levels = smooth((y0 + centre_y) / 2, times_s, CONFIG.smoothing_s)  # Downwards is positive.
    probabilities = np.zeros(len(times_s))
    for landing in np.flatnonzero((lying_on_floor[:-1] <= 0.5) & (lying_on_floor[1:] > 0.5)) + 1:
        offsets_s = np.array([-CONFIG.before_s, CONFIG.after_s, -CONFIG.lead_s, CONFIG.hold_s])
        first, stop, fact_first, fact_stop = np.searchsorted(times_s, times_s[landing] + offsets_s)
        if 1 - lying_on_floor[min(first, landing - 1) : landing].min() < CONFIG.min_prior_height_probability:
            continue
        body_length = np.quantile(diagonals[first:stop], 0.75)
        highest = first + int(levels[first : landing + 1].argmin())
        descent = np.maximum.accumulate(levels[highest:stop]) - levels[highest]
        start_s, end_s = np.interp(
            descent[-1] * np.array(CONFIG.timed_fractions), descent, times_s[highest:stop]
        )
        is_deep = above(descent[-1] / body_length, CONFIG.min_drop, CONFIG.drop_softness)
        is_fast = below(end_s - start_s, CONFIG.max_duration_s, CONFIG.duration_softness_s)
        span = slice(min(fact_first, landing - 1), fact_stop)
        probabilities[span] = np.maximum(probabilities[span], is_deep * is_fast)
    return probabilities
