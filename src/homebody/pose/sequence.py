"""The best sequence of poses over time, smoothed: section 3.1 of Howe's paper."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from homebody.body.skeleton import Joint
from homebody.core.camera import Intrinsics
from homebody.pose.cover import NEAREST_M
from homebody.pose.fitting import Candidates
from homebody.pose.stance import with_feet_planted

JITTER_M, LIMB_SPEED_M_S = 0.008, 0.08  # the mean change of a joint that costs 1, at once and over time
MOST_CHANGE_COST = 20.0  # any pose may follow any other, or one mistake would last for ever
SMOOTHING_S = 0.09
DOUBT_SPREAD_S = 0.25  # a fit that looks good among bad ones is more often lucky than right
SUREST_SHARE = 0.65  # of the median joint's error: in a doubtful pose, the hips are doubtful too


def best_sequence(times_s: np.ndarray, looks: Sequence[Candidates], lens: Intrinsics) -> np.ndarray:
    """(n, len(Joint), 4): each joint's x and y in picture units, its depth, and its expected error in metres.

    Instants that share one look, because the silhouette did not change, count as one piece of evidence.
    Where a second sequence is nearly as good as the best, the two are blended and the error says so.
    """
    fresh = np.array([True, *(now is not before for before, now in pairwise(looks))])
    distinct = [look for look, is_fresh in zip(looks, fresh, strict=True) if is_fresh]
    most = max(len(look.costs) for look in distinct)
    joints_m = np.zeros((len(distinct), most, len(Joint), 3))
    errors_m, hidden = np.zeros((2, *joints_m.shape[:-1]))
    costs = np.full((len(distinct), most), np.inf)
    for row, look in enumerate(distinct):
        held = row, slice(len(look.costs))
        joints_m[held], errors_m[held], costs[held] = look.joints_m, look.errors_m, look.costs
        hidden[held] = look.hidden
    shapes_m = joints_m - joints_m[:, :, Joint.PELVIS, None]
    weights = _weights(costs, shapes_m, np.diff(times_s)[fresh[1:]])[..., None]

    apart_m2 = ((shapes_m - (weights[..., None] * shapes_m).sum(axis=1, keepdims=True)) ** 2).sum(axis=-1)
    error_m = np.sqrt((weights * (errors_m**2 + apart_m2)).sum(axis=1))
    places = (weights[..., None] * _pictured(joints_m, lens)).sum(axis=1)
    rows = fresh.cumsum() - 1
    error_m = np.maximum(error_m[rows], _kernel(times_s, DOUBT_SPREAD_S) @ error_m[rows])
    error_m = np.maximum(error_m, SUREST_SHARE * np.median(error_m, axis=1, keepdims=True))
    places = _smoothed(places[rows], times_s)
    if (mount := looks[0].mount) and hidden.any():
        room_m = mount.to_room(lens.rays(places[..., :2]) * places[..., 2:])
        room_m = with_feet_planted(times_s, room_m, (weights * hidden).sum(axis=1)[rows])
        places = _pictured(mount.to_camera(room_m), lens)
    return np.concatenate([places, error_m[..., None]], axis=-1)


def _pictured(joints_m: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """x and y in picture units, and depth."""
    ahead_m = np.maximum(joints_m, (-np.inf, -np.inf, NEAREST_M))
    return np.concatenate([lens.project(ahead_m), ahead_m[..., 2:]], axis=-1)


def _weights(costs: np.ndarray, shapes_m: np.ndarray, steps_s: np.ndarray) -> np.ndarray:
    """Each candidate's share, from the cost of the best sequence that passes through it."""
    changes_m = np.linalg.norm(shapes_m[:-1, :, None] - shapes_m[1:, None], axis=-1).mean(axis=-1)
    moves = np.minimum(changes_m / (JITTER_M + LIMB_SPEED_M_S * steps_s)[:, None, None], MOST_CHANGE_COST)
    before, after = costs.copy(), np.zeros_like(costs)
    for step, move in enumerate(moves):
        before[step + 1] += (before[step, :, None] + move).min(axis=0)
    for step in reversed(range(len(moves))):
        after[step] = (moves[step] + costs[step + 1] + after[step + 1]).min(axis=1)
    totals = before + after
    weights = np.exp(totals.min(axis=1, keepdims=True) - totals)
    return weights / weights.sum(axis=1, keepdims=True)


def _smoothed(places: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    """About the body's middle, so that a walker's figure does not trail behind them."""
    middles = places.mean(axis=1, keepdims=True)
    return middles + np.tensordot(_kernel(times_s, SMOOTHING_S), places - middles, axes=1)


def _kernel(times_s: np.ndarray, spread_s: float) -> np.ndarray:
    weights = np.exp(-0.5 * ((times_s[:, None] - times_s) / spread_s) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)
