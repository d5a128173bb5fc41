"""A 90 % credible interval for an event's duration, from how sharply the evidence marks its two ends."""

import numpy as np

from homebody.facts.coverage import Timeline

CORRELATION_S = 1.0  # the instants within this time are, in effect, one observation
# Shares of an activity's dwell time. One that needs long evidence has doubts that last, and may begin or
# end with a pause that shows nothing.
CORRELATION_SHARE, PAUSE_SD_SHARE = 0.33, 0.6
REACH_S = 15.0  # the farthest that a boundary may be from where it was put
MOST_LOG_ODDS = 5.0
Z_90 = 1.645
_OFFSETS = np.sinh(np.linspace(-4, 4, 41)) / np.sinh(4) * REACH_S  # finest near the boundary


def duration_bounds(
    probability: np.ndarray, timeline: Timeline, firsts: np.ndarray, lasts: np.ndarray, dwell_s: float
) -> tuple[np.ndarray, np.ndarray]:
    """Given that each event happened, and is one event. An end cannot move past the edge of its stretch."""
    log_odds = np.log(np.maximum(probability, 1e-9) / np.maximum(1 - probability, 1e-9))
    correlation_s = max(CORRELATION_S, CORRELATION_SHARE * dwell_s)
    steps_s = timeline.ends_s - timeline.times_s
    evidence = np.append(
        0.0, np.cumsum(log_odds.clip(-MOST_LOG_ODDS, MOST_LOG_ODDS) * steps_s / correlation_s)
    )
    clock_s = np.append(0.0, np.cumsum(steps_s))  # stands still between stretches
    stretch = np.searchsorted(timeline.firsts, firsts, side="right") - 1
    starts_s, ends_s = clock_s[firsts], clock_s[lasts + 1]
    middles_s, between_s = (starts_s + ends_s) / 2, (ends_s[:-1] + starts_s[1:]) / 2
    earliest_s = np.maximum(clock_s[timeline.firsts[stretch]], np.append(0.0, between_s))
    latest_s = np.minimum(clock_s[timeline.lasts[stretch] + 1], np.append(between_s, np.inf))

    def boundary(
        at_s: np.ndarray, low_s: np.ndarray, high_s: np.ndarray, sign: int
    ) -> tuple[np.ndarray, ...]:
        """The mean and variance of where it lies: moving it takes in, or gives up, the evidence between."""
        tried_s = np.clip(at_s[:, None] + _OFFSETS, low_s[:, None], high_s[:, None])
        gain = sign * np.interp(tried_s, clock_s, evidence)
        weights = np.exp(gain - gain.max(axis=1, keepdims=True)) * (np.gradient(tried_s, axis=1) + 1e-12)
        mean_s = np.average(tried_s, axis=1, weights=weights)
        return mean_s, np.average((tried_s - mean_s[:, None]) ** 2, axis=1, weights=weights)

    start_s, start_variance = boundary(starts_s, earliest_s, middles_s, -1)
    end_s, end_variance = boundary(ends_s, middles_s, latest_s, 1)
    sampling_variance = (steps_s[firsts] ** 2 + steps_s[lasts] ** 2) / 12
    pause_variance = (PAUSE_SD_SHARE * dwell_s) ** 2
    spread_s = Z_90 * np.sqrt(start_variance + end_variance + sampling_variance + pause_variance)
    decided_s = timeline.ends_s[lasts] - timeline.times_s[firsts]
    return np.clip(end_s - start_s - spread_s, 0, decided_s), np.maximum(
        end_s - start_s + spread_s, decided_s
    )
