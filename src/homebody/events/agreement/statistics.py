"""Measures of agreement between two raters. Each is None where the data do not define it."""

import numpy as np

FEWEST_PAIRS = 3  # any two points lie on a line
Z_95 = 1.96


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 else None


def kappa(confusion: np.ndarray) -> float | None:
    """Cohen's (1960), from a square table of counts."""
    total = confusion.sum()
    by_chance = confusion.sum(axis=0) @ confusion.sum(axis=1)
    return ratio(total * np.trace(confusion) - by_chance, total**2 - by_chance)


def pearson(pairs: np.ndarray) -> float | None:
    if len(pairs) < FEWEST_PAIRS or not np.ptp(pairs, axis=0).all():
        return None
    return float(np.corrcoef(pairs.T)[0, 1])


def icc(ratings: np.ndarray) -> float | None:
    """Two-way, absolute agreement, single measure: Shrout and Fleiss's (1979) ICC(2,1).

    `ratings` has a row for each target and a column for each rater.
    """
    targets, raters = ratings.shape
    if targets < FEWEST_PAIRS or not np.ptp(ratings):
        return None
    by_target, by_rater = ratings.mean(axis=1), ratings.mean(axis=0)
    between_targets, between_raters = raters * by_target.var(ddof=1), targets * by_rater.var(ddof=1)
    residuals = ratings - by_target[:, None] - by_rater + ratings.mean()
    error = (residuals**2).sum() / ((targets - 1) * (raters - 1))
    spread = between_targets + (raters - 1) * error + raters * (between_raters - error) / targets
    return ratio(between_targets - error, spread)


def limits_of_agreement(pairs: np.ndarray) -> tuple[float, float] | None:
    """Bland and Altman's (1986) range for 95 % of the differences, the second column less the first."""
    if len(pairs) < FEWEST_PAIRS:
        return None
    differences = np.diff(pairs)
    bias, reach = float(differences.mean()), Z_95 * float(differences.std(ddof=1))
    return bias - reach, bias + reach
