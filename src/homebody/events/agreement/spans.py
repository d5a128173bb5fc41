"""Sets of time, as (n, 2) arrays of start and end that are in order and apart."""

from collections.abc import Iterable

import numpy as np

NEVER = np.empty((0, 2))


def union(parts: Iterable[np.typing.ArrayLike]) -> np.ndarray:
    """Spans in any order, with those that touch or overlap joined. Points are kept."""
    spans = np.concatenate([NEVER, *(np.reshape(part, (-1, 2)) for part in parts)])
    if not len(spans):
        return spans
    spans = spans[spans[:, 0].argsort()]
    reached = np.maximum.accumulate(spans[:, 1])
    apart = spans[1:, 0] > reached[:-1]
    return np.column_stack([spans[np.append(True, apart), 0], reached[np.append(apart, True)]])


def length(spans: np.ndarray) -> float:
    return float(np.diff(spans).sum())


def elapsed(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """How much of the spans lies before each time."""
    if not len(spans):
        return np.zeros(times.shape)
    totals = np.append(0.0, np.diff(spans).cumsum())
    return np.interp(times, spans.ravel(), totals.repeat(2)[1:-1])


def shared(spans: np.ndarray, others: np.ndarray) -> float:
    return length(elapsed(spans, others))


def holder_lengths(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The length of the span that holds each time, or infinity."""
    lengths = np.column_stack([np.diff(spans), np.full(len(spans), np.inf)])
    return np.append(np.inf, lengths)[np.searchsorted(spans.ravel(), times, side="right")]


def holds(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    return np.isfinite(holder_lengths(spans, times))


def best_overlaps(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The intersection over union of pairs, taken best first so that no span is in two."""
    firsts = np.searchsorted(others[:, 1], spans[:, 0], side="right")
    ends = np.searchsorted(others[:, 0], spans[:, 1])
    pairs = []
    for own, (first, end) in enumerate(zip(firsts, ends, strict=True)):
        for other in range(first, end):
            outer_start, inner_start, inner_end, outer_end = sorted([*spans[own], *others[other]])
            pairs.append(((inner_end - inner_start) / (outer_end - outer_start), own, other))
    overlaps: dict[int, float] = {}
    taken = set()
    for overlap, own, other in sorted(pairs, reverse=True):
        if own not in overlaps and other not in taken:
            overlaps[own] = overlap
            taken.add(other)
    return np.array(list(overlaps.values()))
