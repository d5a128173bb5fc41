"""How a detector does on pictures that it has not seen, and the probabilities that follow from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.detectors.stationary.examples import Example
from homebody.detectors.stationary.search import STANDARD_AREA_PX, near

HIT = 0.5, 2.0  # the centre within this many head widths, and the size within this ratio
LEAST_SLOPE = 0.1

# From a picture to poses and their scores.
type Search = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, slots=True)
class Curve:
    hits: np.ndarray  # each mark's best score; minus infinity if it was missed
    false_alarms: np.ndarray  # their scores
    area: float  # in which those were counted, in pictures of 640×480

    @classmethod
    def of(cls, search: Search, marked: Iterable[Example], searched: Iterable[Example]) -> Self:
        """Hits are counted in `marked`, and false alarms in `searched`. A find hits only one mark."""
        hits, false_alarms, area_px = [], [], 0
        for example in marked:
            poses, scores = search(example.grey)
            close = near(poses, example.marks, *HIT)
            close &= close.cumsum(axis=1) == 1
            hits.append(np.where(close, scores[:, None], -np.inf).max(axis=0, initial=-np.inf))
        for example in searched:
            poses, scores = search(example.grey)
            false_alarms.append(scores[example.is_wrong(poses)])
            area_px += example.grey.size
        return cls(np.concatenate(hits), np.concatenate(false_alarms), area_px / STANDARD_AREA_PX)

    def found_share(self, least_score: float) -> float:
        return float(np.mean(self.hits >= least_score))

    def false_alarm_rate(self, least_score: float) -> float:
        return np.count_nonzero(self.false_alarms >= least_score) / self.area

    def least_score_at(self, rate: float) -> float:
        """The lowest threshold that gives no more false alarms than this in 640×480."""
        worst_first = np.append(np.sort(self.false_alarms.astype(float))[::-1], -np.inf)
        return float(np.nextafter(worst_first[min(int(rate * self.area), len(worst_first) - 1)], np.inf))

    def calibration(self) -> np.ndarray:
        """The slope and offset from a score to log odds, were there one thing in each 640×480 on average."""
        from sklearn.linear_model import LogisticRegression

        hits = self.hits[np.isfinite(self.hits)]
        scores = np.concatenate([hits, self.false_alarms])
        # One made-up case beyond each end, for where the pictures gave no hit or no false alarm.
        ends = scores.max(initial=0) + 1, scores.min(initial=0) - 1
        counts = len(hits), len(self.false_alarms), 1, 1
        weights = np.repeat([1, len(self.hits) / self.area, 1, 1], counts)
        fitted = LogisticRegression(alpha=0.1).fit(
            np.append(scores, ends)[:, None], np.repeat([True, False, True, False], counts), weights
        )
        return np.array([max(fitted.coef_.item(), LEAST_SLOPE), fitted.intercept_.item()])
