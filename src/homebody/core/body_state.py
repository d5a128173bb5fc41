"""What one person's body is doing, as far as a sensor can tell: the step between observations and facts."""

from dataclasses import dataclass

import numpy as np

POSTURES = ("standing", "sitting", "bending", "lying")  # bending takes in crouching and kneeling


@dataclass(frozen=True)
class BodyState:
    """Parallel arrays with one entry for each of a person's rows of observations."""

    posture: np.ndarray  # (n, 4) probabilities in the order of POSTURES, summing to 1
    floor_level: np.ndarray  # the probability that the trunk rests on the floor, lying or sitting
    dropped: np.ndarray  # the probability that the body is in, or has just ended, an uncontrolled descent
    position_m: np.ndarray  # (n, 2) the spot on the floor beneath the body, in room metres
    position_sd_m: np.ndarray  # wider where the feet are hidden or the person is only held
    top_m: np.ndarray  # the height of the body's highest point above the floor
    anchors: dict[
        str, np.ndarray
    ]  # "feet", "hips", "head", "hand": (n, 2) picture units, hidden ones inferred
    anchor_sd: np.ndarray  # in picture heights
    lying_raised: np.ndarray | None = None  # the probability of lying on furniture, where appearance tells
