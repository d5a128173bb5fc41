"""Getting up and sitting down, read from the head against the person's own seated and standing levels.

Sitting down is getting up played backwards, so one piece of code finds both. Lengths are in statures.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from homebody.events.measures.tracks import STEP_S, Track, steps

SWING = 0.1  # the least change of level that is not noise or the bobbing of a walk
SEATED_BELOW = 0.89  # of the standing level; on a usual chair the head is at about 0.77
LOWEST_SEAT = 0.35  # above lying, and low enough for a body whose legs are out of sight
ONLY_LEGS = 0.5
ON_THE_SPOT, SAME_HEIGHT = 0.45, 0.12
HEAD_LIFT = 0.07  # by which the head itself must move: feet that come and go change the level too
QUICKEST_S = 0.08  # for most of the way up; anything quicker is a jump from one person to another
LONGEST_S = 10.0  # looked at on each side
STIR = 0.035  # the head is this far from its place once it moves
TRY = 0.07  # and this far down in a failed try
REST_S, LEANING_REST_S, BETWEEN_TRIES_S = 0.9, 2.5, 1.0
# How long the lean takes where it does not show, by how long the lift takes. A very slow lift includes it.
LIFTS_S, LEANS_S = (0.18, 0.4, 0.55, 0.9), (0.6, 1.3, 1.3, 0.5)
LEAN_SLACK_S = 0.6  # movement any longer before that is fidgeting, unless the head dips
UNNOTICED_S = 0.15  # of a movement, before it amounts to a stir
STILL_SHARE, NOISE_MARGIN = 0.4, 3.0  # where the head is very still, half a stir tells
UPRIGHT_SHARE = 0.8
SUSTAINED = (1, 2, 3, 3, 3, 3, 3, 2, 1)  # by step, so that a rise outweighs a head that is found again
FIRST_STEP, SLACKENED = 0.16, 0.25  # the second is a share of the steepest rise
NEARLY_UP, CREST_S = 0.97, 0.3


@dataclass(frozen=True)
class Transfer:
    """Between a seat and standing, either way."""

    track: Track
    person: int
    low_s: float  # how long before the rise, or after the sit, the head is seen to be low
    seated_s: float  # when the movement begins on the seat, or ends there
    seat_off_s: float  # when the head passes its seated level
    middle_s: float
    standing_s: float
    seated_m: float
    standing_m: float
    seat: np.ndarray  # where the seated head is
    stature: float  # in the same units
    lift: float  # how much higher the standing head is
    cut_short: bool  # the track begins, or ends, with the movement under way

    @property
    def top(self) -> float:
        return float(self.seat[-1]) + self.lift

    def is_near(self, other: Transfer, reach: float) -> bool:
        """Whether the seats are within so many statures, and about as far from the camera."""
        smaller, stature = sorted((self.stature, other.stature))
        return bool(np.linalg.norm(self.seat - other.seat) < reach * stature and smaller > stature / 2)

    def is_like(self, other: Transfer) -> bool:
        """At the same seat and between the same heights, unlike leaning forward and back, or stooping."""
        stature = max(self.stature, other.stature)
        up = abs(self.seat[-1] - other.seat[-1]) / stature
        in_picture = max(up, abs(self.top - other.top) / stature)
        in_levels = max(abs(self.seated_m - other.seated_m), abs(self.standing_m - other.standing_m))
        alike = in_picture < SAME_HEIGHT or (
            in_levels < SAME_HEIGHT * self.standing_m and up < ON_THE_SPOT / 2
        )
        return bool(alike) and self.is_near(other, ON_THE_SPOT)


def find_rises(track: Track) -> list[Transfer]:
    return _rises(track, with_tries=True)


def find_sits(track: Track) -> list[Transfer]:
    return [
        replace(
            sit,
            track=track,
            seated_s=-sit.seated_s,
            seat_off_s=-sit.seat_off_s,
            middle_s=-sit.middle_s,
            standing_s=-sit.standing_s,
        )
        for sit in reversed(_rises(track.backwards(), with_tries=False))
    ]


def _rises(track: Track, with_tries: bool) -> list[Transfer]:
    rises = (_rise(track, low, high, with_tries) for low, high in _upswings(track.level_m))
    return [rise for rise in rises if rise]


def _upswings(levels_m: np.ndarray) -> Iterator[tuple[int, int]]:
    """From each trough to the next peak, leaving out ripples."""
    levels, low, high, rising = levels_m.tolist(), 0, 0, False
    for index, level in enumerate(levels):
        if rising and level < (1 - SWING) * levels[high]:
            yield low, high
            low, rising = index, False
        elif rising:
            high = index if level > levels[high] else high
        elif level <= levels[low]:
            low = index
        elif levels[low] < (1 - SWING) * level:
            high, rising = index, True
    if rising:
        yield low, high


def _rise(whole: Track, low: int, high: int, with_tries: bool) -> Transfer | None:
    """A swing takes in any walk before or after it, over which a wrong camera makes the level drift."""
    steepest = low + _steepest(whole[low : high + 1])
    first = max(steepest - steps(LONGEST_S), 0)
    track, steepest = whole[first : min(steepest + steps(LONGEST_S), high) + 1], steepest - first
    upright = steepest + _upright(track[steepest:])
    standing_m, stature = float(track.level_m[upright]), float(track.size[upright])
    start, end = _last_run(track.level_m[:upright] < SEATED_BELOW * standing_m)
    if end == start or track.headless[end - 1]:
        return None
    start += _whole_from(track.level_m[start:end] / standing_m)
    track, upright, end = track[start : upright + 1], upright - start, end - start
    seated_m, seat = _seated(track[:end], stature, came_down=start > 0)
    lift = float(track.head[upright, -1] - seat[-1])
    if seated_m < LOWEST_SEAT * standing_m or lift < HEAD_LIFT * stature:
        return None
    shares = (track.level_m - seated_m) / (standing_m - seated_m)
    off_s, middle_s, most_s = (_passing_s(track.times_s, shares, share) for share in (0.15, 0.5, 0.8))
    if most_s - off_s < QUICKEST_S:
        return None
    lean_s = float(np.interp(most_s - off_s, LIFTS_S, LEANS_S))
    low_track, longest_lean_s = track.between(-np.inf, off_s), lean_s + LEAN_SLACK_S
    stirred_s = _stirred_s(low_track, seat, stature, longest_lean_s)
    # From the front a lean may not show at all.
    onset_s = stirred_s - UNNOTICED_S if stirred_s < off_s - lean_s / 2 else off_s - lean_s
    onset_s = onset_s if with_tries else max(onset_s, off_s - longest_lean_s)
    standing_s = min(most_s + (most_s - middle_s), track.times_s[-1])
    earliest_s = float(whole.times_s[0])
    times_s = off_s - float(track.times_s[0]), max(onset_s, earliest_s), off_s, middle_s, float(standing_s)
    cut_short = off_s - earliest_s < LEANS_S[0]
    return Transfer(
        whole, int(track.person[end]), *times_s, seated_m, standing_m, seat, stature, lift, cut_short
    )


def _steepest(swing: Track) -> int:
    """Where the level and the head go up fastest together."""
    levels_m = swing.level_m
    gains = np.minimum(np.gradient(levels_m) / levels_m[-1], np.gradient(swing.head[:, -1]) / swing.size)
    return int(np.convolve(np.pad(gains, len(SUSTAINED) // 2), SUSTAINED, "valid").argmax())


def _upright(rising: Track) -> int:
    """The first crest that is about as high as the head gets on that spot.

    A walk towards the camera hardly leaves the spot in the picture, and may go on raising the level, slowly.
    """
    moved = np.linalg.norm(rising.base - rising.base[0], axis=1) / rising.size[: steps(LEANS_S[0])].max()
    gains = np.array([_gains_ahead(rising.level_m), _gains_ahead(rising.head[:, -1])])
    away = (moved > ON_THE_SPOT) | ((moved > FIRST_STEP) & (gains < SLACKENED * gains[:, :1]).all(axis=0))
    levels_m = rising.level_m[: np.append(away, True).argmax()]
    return int(np.argmax((levels_m >= NEARLY_UP * levels_m.max()) & (_gains_ahead(levels_m) == 0)))


def _gains_ahead(heights: np.ndarray) -> np.ndarray:
    span = steps(CREST_S)
    return sliding_window_view(np.pad(heights, (0, span), "edge"), span + 1).max(axis=1) - heights


def _last_run(flags: np.ndarray) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return (int(edges[-2]), int(edges[-1])) if len(edges) else (0, 0)


def _whole_from(levels: np.ndarray) -> int:
    """Somebody who sits still may show only as legs, until the level jumps as the rest is found."""
    jumps = (levels[:-1] < ONLY_LEGS) & (np.diff(levels) > SWING)
    return int(np.flatnonzero(jumps).max(initial=-1)) + 1


def _seated(low: Track, stature: float, came_down: bool) -> tuple[float, np.ndarray]:
    """The level and place of the seated head: where it first rests, or else where it is between leans."""
    rested = _rested(low.head / stature, REST_S)
    if rested.any():
        before, share = low[rested.argmax() - steps(REST_S) : rested.argmax() + 1], 0.5
    else:
        sinks_later = low.level_m > np.minimum.accumulate(low.level_m[::-1])[::-1]
        last = int(np.flatnonzero(sinks_later).max(initial=-1)) + 1
        first = int(np.append(np.diff(low.level_m[: last + 1]) > 0, True).argmax()) if came_down else 0
        before, share = low[first : last + 1], UPRIGHT_SHARE
    seated_m = float(np.quantile(before.level_m, share, method="higher"))
    return seated_m, np.median(before.head[abs(before.level_m / seated_m - 1) < STIR / 2], axis=0)


def _passing_s(times_s: np.ndarray, shares: np.ndarray, share: float) -> float:
    """When the level last went up through a share of the way."""
    below = np.flatnonzero(shares < share)[-1]
    return float(np.interp(share, shares[below : below + 2], times_s[below : below + 2]))


def _stirred_s(low: Track, seat: np.ndarray, stature: float, longest_lean_s: float) -> float:
    """When the head left its place for good, or moved off after a rest. Failed tries are part of the rise."""
    heads = (low.head - seat) / stature
    offsets = np.linalg.norm(heads, axis=1)
    moved = offsets > np.clip(NOISE_MARGIN * np.quantile(offsets, STILL_SHARE), STIR / 2, STIR)
    dipped = heads[:, -1] < -TRY
    start, end = _last_run(moved)
    if end < len(low) - steps(BETWEEN_TRIES_S / 2):
        return float(low.times_s[-1])
    while start and (earlier := _last_run(moved[:start]))[1] > max(start - steps(BETWEEN_TRIES_S), 0):
        if not dipped[slice(*earlier)].any():
            break
        start = earlier[0]
    rests = np.where(dipped, _rested(heads, LEANING_REST_S), _rested(heads, REST_S))
    first_dip = start + int(np.append(dipped[start:], True).argmax())
    start = max(
        start, _last_run(rests)[1], min(first_dip + steps(LEANS_S[0]), len(low)) - steps(longest_lean_s)
    )
    return float(low.times_s[0] + STEP_S * (start - 0.5))


def _rested(heads: np.ndarray, rest_s: float) -> np.ndarray:
    """Whether the head has by then kept still for so long."""
    rested, span = np.zeros(len(heads), bool), steps(rest_s)
    if len(heads) > span:
        rested[span:] = (
            np.linalg.norm(np.ptp(sliding_window_view(heads, span + 1, axis=0), axis=-1), axis=1) < STIR
        )
    return rested
