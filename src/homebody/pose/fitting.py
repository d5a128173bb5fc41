"""Registering looked-up poses on the visible outline and surface, and refining their joints.

Both are robust Gauss-Newton steps on the distances from what is seen to the body's surface. Registration may
only shift and scale a pose. Refinement also moves each joint, by about as much as the lookup is unsure of it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from homebody.body.skeleton import Joint
from homebody.core.camera import Mount
from homebody.pose.capsules import RADII
from homebody.pose.descriptor import describe
from homebody.pose.evidence import LEAST_VISIBILITY, Evidence
from homebody.pose.library import PoseLibrary, Readings
from homebody.pose.placing import SIZE_UNIT, placed
from homebody.pose.proportions import at_size_of, with_whole_legs
from homebody.pose.proposals import Recalled, with_about_turn, with_recalled
from homebody.pose.sight import Sight


class _Effort(NamedTuple):
    outline_points: int
    surface_points: int
    margins: tuple[
        float, ...
    ]  # at each refinement, a pose that costs this much more than the best is dropped


# A whole body is looked up nearly right. What shows of a cut one must be fitted closely, to place the rest.
USUAL, THOROUGH = _Effort(56, 80, (7, 7)), _Effort(112, 160, (7, 7, 4, 3))
WHOLE_VISIBILITY = 0.94
LEAST_CHANCE = 0.04
NOISE_M = 0.022  # neighbouring points err together, so each counts for less than its scatter
OUTLIER_M = 0.025
ERROR_TO_SD = 0.6  # from the mean length of an error to its deviation along one axis
FIT_WEIGHT = 0.04
USUAL_MISFIT_M, MISFIT_GAIN = 0.018, 6.0
FEATURELESS = (0.55, 0.8)  # the roundness of an outline that begins to show no limb, and that shows nothing
UNSEEN_ERROR_M = 0.4  # with nothing of the outline visible
HIDDEN_ERROR_GAIN = 1.2  # refinement narrows the errors of visible joints only


@dataclass(frozen=True, eq=False)
class Candidates:
    """The poses that one silhouette may have."""

    joints_m: np.ndarray  # (k, len(Joint), 3) camera coordinates
    errors_m: np.ndarray  # (k, len(Joint)) the distance by which each joint is expected to be wrong
    costs: np.ndarray  # (k,) negative log probabilities, give or take a constant
    statures_m: np.ndarray
    hidden: np.ndarray  # (k, len(Joint))
    mount: Mount | None  # known only with depth


def find_candidates(sight: Sight, library: PoseLibrary, recalled: Recalled | None = None) -> Candidates:
    readings = with_about_turn(library.look_up(describe(sight)))
    if recalled:
        readings = with_recalled(readings, recalled, sight)
    joints_m, statures_m = placed(readings.poses, sight)
    errors_m, priors = readings.errors[:, :-1] * statures_m[:, None], -np.log(readings.chances + 1e-9)
    spreads_m = ERROR_TO_SD * errors_m[..., None] * library.coupling
    spreads_m[:, 1:] += spreads_m[:, :1]  # the pelvis carries the rest
    growths_m = (joints_m - joints_m[:, Joint.WAIST, None]) * (readings.errors[:, -1:, None] / SIZE_UNIT)
    if sight.range_m is None:  # an outline cannot confirm a choice among poses that differ in depth
        errors_m = np.hypot(errors_m, _disagreement(readings) * statures_m[:, None])
    bodies = _Bodies(joints_m, statures_m[:, None] * RADII, spreads_m, growths_m)
    kept, joints_m, costs, misfits_m = _fit(sight, bodies, priors)
    hidden, statures_m = sight.cover.at(joints_m @ sight.axes)[0], statures_m[kept]
    if sight.range_m is None:
        joints_m = at_size_of(joints_m, bodies.joints_m[kept])
        if hidden.any():
            joints_m = with_whole_legs(joints_m, hidden, statures_m)
    errors_m = errors_m[kept] * np.where(hidden, HIDDEN_ERROR_GAIN, 1)
    errors_m = np.hypot(errors_m, _doubts_m(sight, misfits_m)[:, None])
    return Candidates(joints_m @ sight.axes, errors_m, costs, statures_m, hidden, sight.mount)


def _fit(sight: Sight, bodies: _Bodies, priors: np.ndarray) -> tuple[np.ndarray, ...]:
    """Which of the bodies are worth keeping; and their refined joints, costs and mean distances."""
    effort = THOROUGH if sight.visibility < WHOLE_VISIBILITY else USUAL
    range_m = float(bodies.joints_m[:, Joint.PELVIS, 2].mean())
    evidence = Evidence(sight, range_m, effort.outline_points, effort.surface_points)
    kept = np.flatnonzero(priors <= -np.log(LEAST_CHANCE))
    bodies, amounts = bodies[kept], np.zeros((len(kept), 1 + evidence.axes * len(Joint)), np.float32)
    rigid = 1 + evidence.axes  # registration may change the scale and the shifts
    amounts[:, :rigid], misfits, misfits_m = _step(evidence, bodies, amounts, rigid)
    for margin in effort.margins:
        costs = FIT_WEIGHT * misfits + priors[kept]
        hopeful = costs < costs.min() + margin
        if not hopeful.all():
            kept, bodies, amounts = kept[hopeful], bodies[hopeful], amounts[hopeful]
        amounts, misfits, misfits_m = _step(evidence, bodies, amounts, amounts.shape[1])
    return kept, bodies.moved_m(amounts), FIT_WEIGHT * misfits + priors[kept], misfits_m


def _doubts_m(sight: Sight, misfits_m: np.ndarray) -> np.ndarray:
    """A silhouette that no body explains, or that shows little of one, must not give confident joints."""
    doubts_m = MISFIT_GAIN * np.maximum(misfits_m - USUAL_MISFIT_M, 0)
    doubts_m += UNSEEN_ERROR_M * max(1 - sight.visibility / LEAST_VISIBILITY, 0)
    if sight.range_m is None:
        doubts_m += np.interp(sight.roundness, FEATURELESS, (0, UNSEEN_ERROR_M))
    return doubts_m


def _disagreement(readings: Readings) -> np.ndarray:
    """How far each reading's joints are expected to be from the others' (k, len(Joint)), in statures."""
    apart = readings.poses[:, None, :-1] - readings.poses[:, :-1]
    return readings.chances @ np.sqrt(np.vecdot(apart, apart)) / readings.chances.sum()


@dataclass(frozen=True, eq=False)
class _Bodies:
    """Poses, and the ways in which they may be wrong.

    Amounts (k, 1 + axes len(Joint)) are in deviations: of the scale, and then along each axis in turn of each
    independent cause of error. The first cause shifts the whole body.
    """

    joints_m: np.ndarray
    radii_m: np.ndarray
    spreads_m: np.ndarray  # (k, len(Joint), causes)
    growths_m: np.ndarray  # (k, len(Joint), 3)

    def __getitem__(self, chosen: np.ndarray) -> _Bodies:
        return _Bodies(*(values[chosen].astype(np.float32) for values in vars(self).values()))

    def moved_m(self, amounts: np.ndarray) -> np.ndarray:
        causes = amounts[:, 1:].reshape(len(amounts), len(Joint), -1)
        moved_m = self.joints_m + self.growths_m * amounts[:, :1, None]
        moved_m[..., : causes.shape[-1]] += self.spreads_m @ causes
        return moved_m


def _step(evidence: Evidence, bodies: _Bodies, amounts: np.ndarray, free: int) -> tuple[np.ndarray, ...]:
    """Better values of the first `free` amounts, and the cost and mean distance to expect of them."""
    gaps_m, normals, weights = evidence.gaps(bodies.moved_m(amounts), bodies.radii_m)
    slopes = np.empty((len(amounts), free, gaps_m.shape[1]), np.float32)
    axes, weights, normals = evidence.axes, np.ascontiguousarray(weights.mT), np.ascontiguousarray(normals.mT)
    slopes[:, 0] = (bodies.growths_m.mT[:, :axes] @ weights * normals).sum(axis=1)
    moves_m = bodies.spreads_m[..., : (free - 1) // axes].mT @ weights
    for axis in range(axes):
        np.multiply(moves_m, normals[:, axis, None], out=slopes[:, 1 + axis :: axes])
    trusted = slopes / (NOISE_M**2 * np.sqrt(1 + (gaps_m / OUTLIER_M) ** 2))[:, None]
    normal = trusted @ slopes.mT + np.eye(free, dtype=np.float32)
    change = np.linalg.solve(normal, trusted @ gaps_m[..., None] - amounts[:, :free, None])
    left_m, amounts = gaps_m - (change.mT @ slopes)[:, 0], amounts[:, :free] + change[..., 0]
    misfits = (OUTLIER_M / NOISE_M) ** 2 * (np.sqrt(1 + (left_m / OUTLIER_M) ** 2) - 1).sum(axis=1)
    counted = np.maximum((gaps_m != 0).sum(axis=1), 1)
    return amounts, misfits + np.vecdot(amounts, amounts) / 2, np.abs(left_m).sum(axis=1) / counted
