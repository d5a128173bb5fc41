"""Straight walks, wherever they are."""

from collections.abc import Iterator

import numpy as np
import scipy

from homebody.events.measures.tracks import Track, steadied, steps

SLOWEST_MPS = 0.15
STRIDE_S = 1.1
LEAST_WALK_M = 1.8
LEAST_WALK_S = 1.2
MOST_STRAY_M = 0.45  # from a straight line, or backwards along it
SETTING_OFF_M = 0.06
BREAK_S = 1.5
MOST_PAIRS = 200


def straight_walks(track: Track) -> Iterator[Track]:
    """`track` has only the instants at which the body can be placed."""
    places_m = scipy.ndimage.uniform_filter1d(
        steadied(track.rough_m, STRIDE_S), steps(STRIDE_S / 2) | 1, axis=0, mode="nearest"
    )
    times_s, places = track.times_s, places_m @ (1, 1j)
    before, after = (
        np.interp(times_s + shift_s, times_s, places) for shift_s in (-STRIDE_S / 2, STRIDE_S / 2)
    )
    moving = (abs(after - before) > SLOWEST_MPS * STRIDE_S) & (np.diff(times_s, append=times_s[-1]) < BREAK_S)
    for start, end in np.flatnonzero(np.diff(moving, prepend=False, append=False)).reshape(-1, 2):
        for first, last in _straight(places, start, min(end, len(track) - 1)):
            walk = track[first : last + 1]
            if walk.times_s[-1] - walk.times_s[0] >= LEAST_WALK_S:
                yield walk


def _straight(places: np.ndarray, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Splits a path at its corners until each part is straight, and trims the standing at its ends."""
    path, chord = places[first : last + 1] - places[first], places[last] - places[first]
    along = (path * np.conj(chord)).real / max(abs(chord), 1e-6)
    nearest = np.maximum.accumulate(along.clip(0, abs(chord))) * chord / max(abs(chord), 1e-6)
    stray_m = abs(path - nearest)
    if stray_m.max() > MOST_STRAY_M and last - first > 1:
        corner = first + int(stray_m[1:-1].argmax()) + 1
        yield from _straight(places, first, corner)
        yield from _straight(places, corner, last)
    elif abs(chord) >= LEAST_WALK_M:
        yield (
            first + int(np.argmax(along > SETTING_OFF_M)) - 1,
            first + int(np.argmax(along > abs(chord) - SETTING_OFF_M)),
        )


def fit_line(times_s: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The slope, and the value at the first time, by medians over distant pairs (Theil and Sen)."""
    thinned = slice(None, None, len(times_s) // MOST_PAIRS + 1)
    since_s, values = (times_s - times_s[0])[thinned], values[thinned]
    apart_s = since_s[None] - since_s[:, None]
    far = apart_s >= since_s[-1] / 3
    slope = float(np.median((values[None] - values[:, None])[far] / apart_s[far]))
    return slope, float(np.median(values - slope * since_s))
