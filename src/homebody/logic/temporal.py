"""The probability that a condition held, began or ended, from its probability at each instant.

A condition with probability p(t) is true when u < p(t), for one uniform draw u that lasts: what made it
doubtful a moment ago still does. So it held throughout a window with the least p in it, and at some time
with the greatest, whatever the frame rate, and a long weak signal stays weak. An instant lasts until the
next. Each class takes the instants in pieces of any size, and keeps only what it may still need.
"""

from collections.abc import Callable

import numpy as np

CHANGE_S = 1.0  # how long `starts` and `ends` stay true, unless a rule says otherwise
_SLACK_S = 1e-6  # timestamps that differ by rounding are equal
_LEVEL_DECIMALS = 4  # bounds the layers that a spell keeps
_NEVER = 1e-30  # in place of 0 under a logarithm


def _least_between(values: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The minimum of each `values[first : last + 1]`, from two overlapping runs of a power of two."""
    powers = np.frexp(last - first + 1)[1] - 1
    least, fewest, most = np.empty(len(first)), powers.min(), powers.max()
    for power in range(most + 1):
        if power >= fewest:
            chosen = slice(None) if fewest == most else np.flatnonzero(powers == power)
            least[chosen] = np.minimum(values[first[chosen]], values[last[chosen] + 1 - 2**power])
        if power < most:
            values = np.minimum(values[: -(2**power)], values[2**power :])
    return least


class _Window:
    """The instants of the last `seconds`, each a column of values. `before` stands for all earlier time."""

    def __init__(self, seconds: float, *before: float) -> None:
        self._seconds = seconds - _SLACK_S
        self.values = np.array(before)[:, None]
        self._ends_s = np.empty(0)  # of all but the newest instant, which is still going on

    def extend(self, times_s: np.ndarray, *values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Add instants, and return the first and last column of the window that ends at each."""
        last = self.values.shape[1] + np.arange(len(times_s))
        self.values = np.concatenate([self.values, values], axis=1)
        self._ends_s = np.concatenate([self._ends_s, times_s])
        return np.minimum(np.searchsorted(self._ends_s, times_s - self._seconds, side="right"), last), last

    def keep(self, columns: np.ndarray) -> None:
        self.values, self._ends_s = self.values[:, columns], self._ends_s[columns[:-1]]


def _always(seconds: float, before: float) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    window = _Window(seconds, before)

    def update(times_s: np.ndarray, condition: np.ndarray) -> np.ndarray:
        first, last = window.extend(times_s, condition)
        least = _least_between(window.values[0], first, last)
        live = window.values[0, first[-1] :]
        later = np.append(np.minimum.accumulate(live[::-1])[-2::-1], np.inf)
        window.keep(first[-1] + np.flatnonzero(live < later))  # the rest can never be a minimum
        return least

    return update


def _always_in_chain(
    seconds: float, before: float, correlation_s: float
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """For a two-state Markov chain that has the given probabilities, and forgets over `correlation_s`."""
    window = _Window(seconds, before, 0.0, -np.inf)

    def update(times_s: np.ndarray, condition: np.ndarray) -> np.ndarray:
        newest, log_stayed, newest_s = window.values[:, -1]
        previous = np.append(newest, condition[:-1])
        remembers = np.exp(-np.diff(times_s, prepend=newest_s) / correlation_s)
        stays = remembers * np.minimum(1, condition / (previous + _NEVER)) + (1 - remembers) * condition
        first, last = window.extend(times_s, condition, log_stayed + np.log(stays + _NEVER).cumsum(), times_s)
        held = window.values[0, first] * np.exp(window.values[1, last] - window.values[1, first])
        window.keep(np.arange(first[-1], last[-1] + 1))
        window.values[1] -= window.values[1, 0]
        return held

    return update


def held_for(seconds: float, correlation_s: float | None = None, before: float = 0.0) -> Callable:
    if correlation_s is None:
        return _always(seconds, before)
    return _always_in_chain(seconds, before, correlation_s)


def happened_within(seconds: float, correlation_s: float | None = None) -> Callable:
    never = held_for(seconds, correlation_s, before=1.0)
    return lambda times_s, condition: 1 - never(times_s, 1 - condition)


def starts(seconds: float = CHANGE_S) -> Callable:
    held = held_for(seconds, before=1.0)  # what is true from the first instant was not seen to start
    return lambda times_s, condition: condition - held(times_s, condition)


def ends(seconds: float = CHANGE_S) -> Callable:
    happened = happened_within(seconds)
    return lambda times_s, condition: np.maximum(happened(times_s, condition) - condition, 0)


class _Spells:
    """The expectation of a value that the current spell of a condition has gathered, or 0 outside a spell.

    Each draw u has its own spell, since the probability last rose past u. These form a stack of layers, the
    oldest lowest. A layer opens with the value `opening`, which every later `rising` can only raise.
    """

    def __init__(self) -> None:
        self._layers = [(0.0, np.inf, 0.0)]  # top level, value, and the area up to that level

    def __call__(self, condition: np.ndarray, opening: np.ndarray, rising: np.ndarray) -> np.ndarray:
        levels = condition.round(_LEVEL_DECIMALS).tolist()
        return np.array(list(map(self._step, levels, opening.tolist(), rising.tolist(), strict=True)))

    def _step(self, level: float, value: float, rising: float) -> float:
        layers = self._layers
        while len(layers) > 1 and layers[-1][0] >= level:
            value = layers.pop()[1]
        if value <= rising:
            value = rising
            while layers[-1][1] < rising:
                layers.pop()
        below, _, area = layers[-1]
        if level > below:
            area += (level - below) * value
            layers.append((level, value, area))
        return area


def _previous() -> Callable[[np.ndarray], np.ndarray]:
    """Each instant's value at the instant before, and 0 at the first."""
    newest = np.zeros(1)

    def update(values: np.ndarray) -> np.ndarray:
        shifted = np.append(newest, values[:-1])
        newest[0] = values[-1]
        return shifted

    return update


def until() -> Callable:
    spells = _Spells()
    return lambda _, start, stop: spells(1 - stop, start, start)


def _at_opening() -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """`spell` holds, and `condition` did just before it began."""
    spells, previous = _Spells(), _previous()
    return lambda spell, condition: spells(spell, previous(condition), np.zeros_like(spell))


def before(seconds: float) -> Callable:
    happened, opened = happened_within(seconds), _at_opening()
    return lambda times_s, first, second: opened(second, happened(times_s, first))


def during() -> Callable:
    spells, previous = _Spells(), _previous()

    def update(_: np.ndarray, inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
        return -spells(inner, -np.minimum(previous(outer), outer), -outer) + 0.0  # negated, for the least

    return update


def overlaps() -> Callable:
    opened, throughout = _at_opening(), during()
    return lambda times_s, first, second: np.maximum(
        opened(second, first) - throughout(times_s, second, first), 0
    )
