"""Series of any length as short SVG paths."""

from collections.abc import Callable, Iterator

import numpy as np

GAP_STEPS = 3  # a pause of this many typical steps breaks a line


def thin(
    times_s: np.ndarray, values: np.ndarray, step_s: float, peaks: bool = False
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each unbroken run of (n, k) `values` with its times, as the mean (or the peak) of every `step_s`."""
    known = np.isfinite(values).all(axis=1)
    if not known.all():
        times_s, values = times_s[known], values[known]
    if not len(times_s):
        return
    steps_s = np.diff(times_s)
    breaks = np.flatnonzero(steps_s > 2 * step_s) + 1
    if len(breaks):
        breaks = breaks[steps_s[breaks - 1] > GAP_STEPS * np.median(steps_s)]
    for run_s, run in zip(np.split(times_s, breaks), np.split(values, breaks), strict=True):
        starts = np.unique(
            np.searchsorted(run_s - run_s[0], np.arange((run_s[-1] - run_s[0]) // step_s + 1) * step_s)
        )
        starts = starts[starts < len(run_s)]
        counts = np.diff(starts, append=len(run_s))
        means = np.add.reduceat(run, starts) / counts[:, None]
        yield np.add.reduceat(run_s, starts) / counts, np.maximum.reduceat(run, starts) if peaks else means


def svg_path(points: np.ndarray) -> str:
    """A line through (n, 2) points, rounded to whole units, in as few characters as is simple."""
    whole = np.rint(points).astype(int)
    moves = np.diff(whole, axis=0)
    moves = moves[moves.any(axis=1)]
    if len(moves):
        level = moves[:, 1] == 0
        onward = level[1:] & level[:-1] & (moves[1:, 0] * moves[:-1, 0] > 0)
        moves = np.add.reduceat(moves, np.flatnonzero(np.r_[True, ~onward]))
    steps = " ".join(f"{across} {down}" for across, down in moves.tolist()) or "0 0"
    return f"M{whole[0, 0]} {whole[0, 1]}l{steps}".replace(" -", "-")


def svg_area(
    times_s: np.ndarray, probabilities: np.ndarray, across: Callable[[np.ndarray], np.ndarray]
) -> str:
    """The area under a run of probabilities, in a box 100 high."""
    x, y = across(times_s), 100 - 100 * probabilities
    return svg_path(np.column_stack([np.r_[x[0], x, x[-1]], np.r_[100, y, 100]]))
