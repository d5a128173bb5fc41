"""Whether a body came down out of control."""

import numpy as np

from homebody.facts.depth_figure import MASS_SHARE, Figure
from homebody.facts.depth_stature import STATURE_CONFIG, compute_seat_lift_m, normalize_centre_m
from homebody.facts.soft import above, below

NEAR_FLOOR_M = 0.4  # the centre of mass passes this only on the way to lying or sitting on the floor
LANDED_M = 0.36
LOWEST_START_M = 0.5  # above a squat or all fours
LOOK_BACK_S, IMPACT_S, SETTLE_S = 1.8, 0.4, 0.6
AFTER_S = 1.0  # a fall is reported for this long after landing
EASING = 0.15  # the share of the drop, at either end, that is left out of its speed
# Seated and standing: the centre's height, the top's share of the stature, and the speed beyond which muscles
# are not in charge. A seat holds a falling body back for much of the way.
STARTS_M, START_SHARES, SPEEDS_M_S = (0.74, 0.92), (0.84, 0.94), (0.29, 0.66)
WITNESSED_M2 = 0.065
VANISHING_S = 0.3
VANISHING_M_S = 1.5  # of the head; a brisk squat reaches about 1.2
UNSEEN_FALL = 0.9  # the most that a descent with a hidden end can show


def dropped(figure: Figure, times_s: np.ndarray) -> np.ndarray:
    """The probability at each instant of being in, or just past, a descent that nothing checked.

    People who get down on purpose may drop as fast as in a fall, but only as far as a squat, their knees or
    their hands. What marks a fall is that the speed lasts all the way to the floor.
    """
    mass_m = normalize_centre_m(figure.mass_m, figure.stature_m)
    landings = np.flatnonzero((mass_m[:-1] >= NEAR_FLOOR_M) & (mass_m[1:] < NEAR_FLOOR_M)) + 1
    descents = [_descent(figure, mass_m, times_s, landing) for landing in landings.tolist()]
    unseen = fell_from_sight(figure, times_s)
    for index in np.flatnonzero(np.diff(unseen) > 0) + 1:
        descents.append((times_s[index] - VANISHING_S, times_s[index] + SETTLE_S, unseen[index]))
    result = np.zeros_like(mass_m)
    for start_s, end_s, probability in descents:
        during = slice(*np.searchsorted(times_s, [start_s, end_s + AFTER_S]))
        result[during] = np.maximum(result[during], probability)
    return result


def fell_from_sight(figure: Figure, times_s: np.ndarray) -> np.ndarray:
    """While a person is hidden, the probability that they were falling when they vanished; otherwise 0."""
    hidden, fell = figure.hidden_s > 0, np.zeros_like(figure.top_m)
    vanishing_s = times_s[hidden] - figure.hidden_s[hidden] - VANISHING_S
    lost_m = np.interp(vanishing_s, times_s, figure.top_m) - figure.top_m[hidden]
    fell[hidden] = above(lost_m / VANISHING_S, VANISHING_M_S, 0.15) * UNSEEN_FALL
    return fell


def _descent(
    figure: Figure, mass_m: np.ndarray, times_s: np.ndarray, landing: int
) -> tuple[float, float, float]:
    """When the descent through this row began and ended, and the probability that it was a fall."""
    first, last = np.searchsorted(times_s, times_s[landing] + np.array([-LOOK_BACK_S, SETTLE_S + 1e-6]))
    first = min(first, landing - 1)
    highest = first + int(mass_m[first:landing].argmax())
    lowest = landing + int(mass_m[landing:last].argmin())
    heights_m, span_s = mass_m[highest : lowest + 1], times_s[highest : lowest + 1]
    drop_m = heights_m[0] - heights_m[-1]
    # The descent runs from the last time at the upper level to the first time at the lower.
    rising_m = np.maximum.accumulate(heights_m[::-1])
    start_s = np.interp(heights_m[0] - EASING * drop_m, rising_m, span_s[::-1])
    end_s = np.interp(-heights_m[-1] - EASING * drop_m, np.maximum.accumulate(-heights_m), span_s)
    speed_m_s = (1 - 2 * EASING) * drop_m / max(end_s - start_s, 0.05)
    # The stature may be unknown yet, and dark hair may hide the head, so both signs count.
    stature_m = figure.stature_m[highest]
    size = stature_m / STATURE_CONFIG.reference_m
    seat_lift_m = compute_seat_lift_m(stature_m) * figure.raised_share[highest]
    by_centre = np.interp(heights_m[0] - seat_lift_m / size, STARTS_M, SPEEDS_M_S)
    by_top = np.interp((figure.top_m[highest] - seat_lift_m) / stature_m, START_SHARES, SPEEDS_M_S)
    fast = above(2 * speed_m_s / (by_centre + by_top), 1.0, 0.08)
    # Off a bed, the centre is as high as it looks; on all fours, hidden limbs make it look too high.
    top_m = figure.top_m[highest] / size
    began_m = min(heights_m[0], max(MASS_SHARE, figure.raised_share[highest]) * top_m + 0.05)
    ended_m = np.interp(end_s + IMPACT_S, span_s, np.minimum.accumulate(heights_m))
    whole_way = above(began_m, LOWEST_START_M, 0.02) * below(ended_m, LANDED_M, 0.015)
    # If only a part shows on the way, the descent may be no more than another part coming into sight.
    shown_m2 = figure.area_m2[highest:landing].min() / size**2
    witnessed = np.maximum(above(shown_m2, WITNESSED_M2, 0.008), figure.raised_share[highest])
    return start_s, times_s[lowest], float(fast * whole_way * witnessed)
