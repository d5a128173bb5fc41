"""The one hard decision: which state a person is in, from when to when.

Evidence is summed over seconds, so the frame rate does not matter. A change of state has a price, which a
spell or a break must repay. States change only where the likeliest one does, so sharp evidence gives
boundaries that are right to the instant.
"""

from collections.abc import Sequence

import numpy as np

from homebody.facts.coverage import Timeline

DWELL_S = 0.6  # of clear evidence, for a spell or a break in one to count
CLEAR_ODDS = 3.0  # higher odds count no more, so that one wild instant cannot outweigh many fair ones


def choose_states(probabilities: Sequence[np.ndarray], timeline: Timeline, dwell_s: float) -> np.ndarray:
    """For each instant, which of these exclusive states holds: the best path, by Viterbi's algorithm."""
    table = np.stack(probabilities)
    best, likeliest = table.max(axis=0), np.zeros(table.shape[1], np.int8)
    for state in reversed(range(len(table))):  # as argmax, which is slow across rows
        np.putmask(likeliest, table[state] == best, state)
    if dwell_s == 0:
        return likeliest
    firsts = np.union1d(timeline.firsts, np.flatnonzero(np.diff(likeliest)) + 1)
    if len(firsts) == len(timeline.firsts):
        return likeliest
    table /= np.maximum(best, 1e-9)
    shortfall = np.log(np.maximum(table, 1 / CLEAR_ODDS, out=table), out=table)
    shortfall *= ((timeline.ends_s - timeline.times_s) / np.log(CLEAR_ODDS)).astype(table.dtype)
    prices = np.where(np.isin(firsts, timeline.firsts), 0.0, dwell_s / 2)
    path = _best_path(np.add.reduceat(shortfall, firsts, axis=1).T.tolist(), prices.tolist())
    return np.repeat(np.array(path, np.int8), np.diff(firsts, append=len(likeliest)))


def _best_path(gains: list[list[float]], prices: list[float]) -> list[int]:
    """`gains` has each state's gain in each run, and `prices` the price of changing state before that run."""
    totals, history = [0.0] * len(gains[0]), []
    for gain, price in zip(gains, prices, strict=True):
        history.append(totals)
        floor = max(totals) - price
        totals = [
            (total if total > floor else floor) + more for total, more in zip(totals, gain, strict=True)
        ]
    path = [totals.index(max(totals))]
    for totals, price in zip(history[:0:-1], prices[:0:-1], strict=True):
        best = max(totals)
        path.append(path[-1] if totals[path[-1]] > best - price else totals.index(best))
    return path[::-1]


def decide(probability: np.ndarray, timeline: Timeline, dwell_s: float = DWELL_S) -> np.ndarray:
    """Whether one activity goes on at each instant."""
    if probability.max() <= 0.5:
        return np.zeros(len(probability), bool)
    return choose_states([1 - probability, probability], timeline, dwell_s) == 1


def spells(active: np.ndarray, timeline: Timeline) -> tuple[np.ndarray, np.ndarray]:
    """The first and last instant of each run, none of which crosses from one stretch to the next."""
    continues = np.append(False, active[1:] & active[:-1])
    continues[timeline.firsts] = False
    return np.flatnonzero(active & ~continues), np.flatnonzero(active & ~np.append(continues[1:], False))
