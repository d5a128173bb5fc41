"""What people's apparent heights say of a camera: each keeps one stature wherever they stand."""

import numpy as np

from homebody.calibration.sampling import LEAST_SLOPE, Candidates
from homebody.calibration.walks import Sightings

STEP = 0.02  # between the logarithms that are tried, of a stature in heights of the camera
RATIOS = np.arange(-2.6, 2.0, STEP)
MOST_VIEWS, MOST_PEOPLE = 100, 16
INDEPENDENT_VIEWS = 12.0  # all that any number of views of one person amount to
VIEW_WEIGHT, LEAST_WORTH = 0.8, 0.15
SAME_VIEW = 0.03  # picture units
# Standing, sitting, crouching, and anything else: the share of the stature that shows, and its spread.
SHOWN, SHOWN_SDS = np.array([0.98, 0.76, 0.57, 0.65]), np.array([0.03, 0.13, 0.2, 0.5])
OUTLINE_SD = 0.006  # picture units
# The shares of the four among figures that are so many times as high as wide.
ASPECTS = np.array([0.9, 1.3, 1.8, 2.3, 2.9])
SHARES = np.array(
    [
        [0.0, 0.05, 0.15, 0.8],
        [0.03, 0.33, 0.33, 0.31],
        [0.2, 0.4, 0.2, 0.2],
        [0.6, 0.22, 0.03, 0.15],
        [0.85, 0.06, 0.0, 0.09],
    ]
)
WALKING_SHIFT, WALKING_CHANGE = 0.3, 0.2  # of the place and of the size, in box heights a second
WALKING_ODDS, SEAT_ODDS = 4.0, 4.0
SAME_SPOT, VIEWS_OF_A_SPOT = 0.25, 2.0  # box heights; all that any number of views there amount to
FAR_SLOPE = 0.1  # nearer the horizon, feet no longer tell one distance from another
TOES, CROWN = 0.07, 0.06  # in statures: from the body's axis to the nearest toe, and the head's radius
CUT_NEARNESS, CUT_NEARNESS_SD = 0.75, 0.2  # of feet below the picture, against its lower edge
CUT_STRETCH, MOST_CUT_ASPECT = 1.3, 2.2  # such a figure is more slender than it looks, but never surely so
CUT_WEIGHT = 0.3
HEADLESS_EXCESS = 0.6  # how much more of a figure is usually above the picture, as a logarithm
MISREAD = 0.03  # the density of a box that is not the whole of one person
ADULT_M = 1.69
# Relative spreads. Tracks may be one person or a family, so a part of the spread is common to all.
OWN_SD, COMMON_SD, GIVEN_SD, MEASURING_SD = 0.035, 0.04, 0.01, 0.025
CHILD_SHARE, CHILD_M, CHILD_SD = 0.03, 1.3, 0.2
SAME_AS_GIVEN = 0.6  # the chance that another track is of the person whose height is given


class Statures:
    """`given` is a person's number and stature. `guess` is one camera, by which figures are straightened."""

    def __init__(
        self,
        sightings: Sightings,
        guess: Candidates,
        log_heights: np.ndarray,
        given: tuple[int, float] | None,
    ) -> None:
        shares = posture_shares(sightings, guess)
        rows = _distinct_views(sightings, shares[:, 0], given[0] if given else -1)
        self._heads, self._feet = sightings.point(0)[rows], sightings.point(1)[rows]
        self._nearness = np.where(sightings.whole[rows], 1, CUT_NEARNESS)
        people, self._owners = np.unique(sightings.person[rows], return_inverse=True)
        weights = self._weights(_worth(sightings, shares[:, 0])[rows], guess)
        tables = (
            weights[:, None] * self._log_densities(shares[rows], sightings.headless[rows], guess)
        ).astype(np.float32)
        self._windows = np.lib.stride_tricks.sliding_window_view(tables, len(RATIOS), axis=1)
        self._kernels = [_stature_kernel(person, given) for person in people]
        common_sd = MEASURING_SD if given and given[0] in people else np.hypot(MEASURING_SD, COMMON_SD)
        self._blur = _normal(-RATIOS[:, None] + np.log(ADULT_M) - log_heights, common_sd) + 1e-9

    def __call__(self, cameras: Candidates) -> np.ndarray:
        """A view's table is laid along the ladder of ratios, with its middle at the ratio that it shows."""
        starts = len(RATIOS) - 1 - np.rint((self._log_ratios(cameras) - RATIOS[0]) / STEP).astype(int)
        starts[starts % (len(RATIOS) - 1) == 0] = -1  # beyond either end of the ladder, no stature fits
        totals = np.zeros((len(self._kernels), len(starts), len(RATIOS)), np.float32)
        for windows, owner, start in zip(self._windows, self._owners, starts.T, strict=True):
            totals[owner] += windows[start]
        together = np.zeros(totals.shape[1:])
        for total, kernel in zip(totals, self._kernels, strict=True):
            peak = total.max(axis=1, keepdims=True)
            together += np.log(np.exp((total - peak).clip(-40)) @ kernel) + peak
        peak = together.max(axis=1, keepdims=True)
        return np.log(np.exp((together - peak).clip(-60)) @ self._blur) + peak

    def _weights(self, worth: np.ndarray, guess: Candidates) -> np.ndarray:
        """Views of one person share their errors, and those of one spot share their posture too."""
        same = self._owners[:, None] == self._owners
        shift = np.linalg.norm(self._feet[:, None] - self._feet, axis=-1) / (self._feet - self._heads)[:, 1]
        nearness = np.log(np.maximum(guess.slopes(self._feet)[0], FAR_SLOPE))
        apart = np.hypot(shift, nearness[:, None] - nearness)  # from low down, a walk away shifts feet little
        weights = worth / (1 / VIEW_WEIGHT + (same & (apart < SAME_SPOT)) @ worth / VIEWS_OF_A_SPOT)
        return weights / (1 + same @ weights / INDEPENDENT_VIEWS)

    def _log_ratios(self, cameras: Candidates, nearer: float = 0.0) -> np.ndarray:
        """Of each figure's height to the camera's. A box reaches from the nearest toe over the crown."""
        head, feet = cameras.slopes(self._heads), cameras.slopes(self._feet)
        ratios = 1 - (self._nearness - nearer) * head / np.maximum(feet, LEAST_SLOPE)
        ratios /= np.maximum(1 + TOES * head + CROWN * (np.sqrt(1 + head**2) - 1), 0.5)
        ratios = np.where(feet > LEAST_SLOPE, ratios, np.inf)
        return np.log(ratios.clip(*np.exp(RATIOS[[0, -1]])))

    def _log_densities(self, shares: np.ndarray, headless: np.ndarray, guess: Candidates) -> np.ndarray:
        """For each view, by how much the stature exceeds what shows. With no head, that is a bound."""
        unseen = np.abs(self._log_ratios(guess, CUT_NEARNESS_SD) - self._log_ratios(guess))[0]
        doubts = OUTLINE_SD / (self._feet - self._heads)[:, 1] + (self._nearness < 1) * (
            unseen + SHOWN_SDS[0]
        )
        excess = STEP * np.arange(1 - len(RATIOS), len(RATIOS))[:, None]
        densities = _normal(excess + np.log(SHOWN), np.hypot(SHOWN_SDS, doubts[:, None, None]))
        fitting = (shares[:, None] * densities).sum(axis=-1)
        at_least = fitting.cumsum(axis=1) * STEP * np.exp(-excess.T.clip(0) / HEADLESS_EXCESS)
        fitting = np.where(headless[:, None], at_least, fitting)
        return np.log(np.pad(fitting, ((0, 0), (0, len(RATIOS)))) + MISREAD)


def posture_shares(sightings: Sightings, guess: Candidates) -> np.ndarray:
    """From each box's shape, had the camera been level and faced it, and from whether it travels."""
    lens, hips = guess.lens, sightings.point(0.5)
    widths, heights = ((sightings.boxes[:, 2:] - sightings.boxes[:, :2]) * (lens.width, lens.height)).T
    slopes, nudge = guess.slopes(hips)[0], 1e-3
    across, down = (
        guess.slopes(hips + step)[0] - slopes for step in np.diag(nudge / np.array([lens.width, lens.height]))
    )
    leans = np.abs(across) / np.maximum(np.abs(down), 1e-12)
    aspects = heights * np.sqrt(1 + slopes**2) / np.maximum(widths - leans * heights / 2, widths / 2)
    aspects = np.where(_cut(sightings), np.minimum(aspects * CUT_STRETCH, MOST_CUT_ASPECT), aspects)
    shares = np.column_stack([np.interp(aspects, ASPECTS, column) for column in SHARES.T])
    shifts = np.abs(hips[sightings.later, 0] - hips[:, 0]) * lens.width / heights
    keeps_height = np.abs(np.log(heights[sightings.later] / heights)) < WALKING_CHANGE
    walking = (sightings.later >= 0) & (shifts > WALKING_SHIFT) & keeps_height
    shares[walking, 0] *= WALKING_ODDS
    shares[sightings.at_seat & ~walking, 1] *= SEAT_ODDS
    return shares / shares.sum(axis=1, keepdims=True)


def _cut(sightings: Sightings) -> np.ndarray:
    return ~sightings.whole | sightings.headless


def _worth(sightings: Sightings, standing: np.ndarray) -> np.ndarray:
    return (standing + LEAST_WORTH) * np.where(_cut(sightings), CUT_WEIGHT, 1)


def _distinct_views(sightings: Sightings, standing: np.ndarray, favourite: int) -> np.ndarray:
    """Rows, of the people who show most, spread evenly over the ways in which they show."""
    looks = np.column_stack([sightings.person, np.rint(sightings.boxes / SAME_VIEW)])
    rows = np.unique(looks, axis=0, return_index=True)[1]
    people, owners = np.unique(sightings.person[rows], return_inverse=True)
    worth = _worth(sightings, standing)[rows]
    ranks = np.argsort(-np.bincount(owners, worth) - len(rows) * (people == favourite))
    kept = np.isin(owners, ranks[:MOST_PEOPLE])
    running = np.cumsum(worth[kept])
    if len(running) <= MOST_VIEWS:
        return rows[kept]
    return rows[kept][np.unique(np.searchsorted(running, np.linspace(0, running[-1], MOST_VIEWS)))]


def _stature_kernel(person: int, given: tuple[int, float] | None) -> np.ndarray:
    """From a person's ratio to the camera's height, to that of an average adult."""
    excess = RATIOS[:, None] - RATIOS
    kernel = _normal(excess, OWN_SD) + CHILD_SHARE * _normal(excess - np.log(CHILD_M / ADULT_M), CHILD_SD)
    if given:
        chance = 1 if person == given[0] else SAME_AS_GIVEN
        stated = _normal(excess - np.log(given[1] / ADULT_M), max(GIVEN_SD, STEP))
        kernel = chance * stated + (1 - chance) * _normal(excess, np.hypot(OWN_SD, COMMON_SD))
    return (kernel + 1e-6).astype(np.float32)


def _normal(offsets: np.ndarray, sd: np.ndarray | float) -> np.ndarray:
    return np.exp(-0.5 * (offsets / sd) ** 2) / sd
