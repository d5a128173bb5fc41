"""Postures drawn at random between standing and lying, of which captures and scripts hold only a few ways.

People get down to the floor, and rest there, in many more. All lengths are in statures.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from homebody.body import skeleton as sk
from homebody.body.pose import Pose, rotation, solve, trunk
from homebody.body.skeleton import Build, Joint, unit

BUILD = Build()
HEIGHT_M = BUILD.height_m
SEATED_PELVIS, CROUCHED_PELVIS, STANDING_PELVIS = 0.062, 0.19, 0.52
KINDS = {"crouching": 0.36, "lowering": 0.14, "seated": 0.27, "lying": 0.23}
ROLLED, PAIRED = 0.35, 0.5  # the shares that lie on a side or the front, and whose two limbs do alike
ARM = sk.UPPER_ARM + sk.FOREARM
_OUTWARD = np.array(sk.OUTWARD)


def drawn_postures(count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, len(Joint), 3), with z up from the floor."""
    kinds = rng.choice(len(KINDS), count, p=list(KINDS.values()))
    lying = kinds == list(KINDS).index("lying")
    pose = _trunk_and_legs(kinds, rng)
    joints = solve(replace(pose, hands=_hands(pose, lying, rng)), BUILD) / HEIGHT_M
    _splay_knees(joints, rng)
    rolled = lying & (rng.random(count) < ROLLED)
    turns = Rotation.from_euler("x", rng.uniform(-np.pi, np.pi, (rolled.sum(), 1))).as_matrix()
    joints[rolled] = joints[rolled] @ turns
    lowest = joints[rolled][:, [*range(Joint.LEFT_ELBOW), Joint.LEFT_HIP, Joint.RIGHT_HIP], 2].min(axis=1)
    joints[rolled, :, 2] += (0.8 * SEATED_PELVIS - lowest)[:, None]
    joints[..., 2] = np.maximum(joints[..., 2], sk.ANKLE_HEIGHT / 2)
    return joints


def _trunk_and_legs(kinds: np.ndarray, rng: np.random.Generator) -> Pose:
    count = len(kinds)

    def by_kind(*spans: tuple[float, float], pair: bool = False) -> np.ndarray:
        low, high = np.array(spans)[kinds].T
        return low[:, None] + (high - low)[:, None] * _pairs(count, rng) if pair else rng.uniform(low, high)

    seated = (SEATED_PELVIS, SEATED_PELVIS + 0.01)
    height = by_kind((CROUCHED_PELVIS, STANDING_PELVIS), (SEATED_PELVIS, CROUCHED_PELVIS), seated, seated)
    lean_deg = by_kind((0, 65), (-25, 45), (-75, 10), (-90, -82))
    ahead = by_kind((-0.06, 0.06), (0.02, 0.3), (0.17, 0.52), (0.3, 0.62), pair=True)
    # Whoever is on their feet has them beneath their weight.
    balanced = 0.08 * np.sin(np.radians(lean_deg)) + 0.15 * (STANDING_PELVIS - height)
    stride = rng.normal(0, 0.05, (count, 1)) * _OUTWARD
    ahead += (kinds == 0)[:, None] * (balanced[:, None] + stride)
    aside = (0.03 + 0.13 * _pairs(count, rng) ** 1.5) * _OUTWARD
    ankles = np.stack([ahead, aside, np.full_like(ahead, sk.ANKLE_HEIGHT)], axis=-1)
    toes_up = np.interp(ahead, (0.3, 0.48), (-0.25, 1.5))
    feet = np.stack([np.ones_like(ahead), 3 * aside, toes_up], axis=-1)
    axes = rotation(lean_deg, 0.0) @ Rotation.from_euler("x", rng.normal(0, 0.1, (count, 1))).as_matrix()
    return Pose(
        pelvis=HEIGHT_M * np.outer(height, (0, 0, 1)),
        up=axes[..., 2],
        forward=axes[..., 0],
        ankles=HEIGHT_M * ankles,
        feet=feet,
        hands=np.zeros((count, 2, 3)),
        bend_deg=by_kind((-5, 30), (0, 35), (0, 40), (-3, 8)),
        twist_deg=by_kind((-20, 20), (-30, 30), (-25, 25), (-8, 8)),
        nod_deg=by_kind((-30, 25), (-15, 30), (-5, 35), (-8, 25)),
        turn_deg=rng.normal(0, 15, count),
    )


def _hands(pose: Pose, lying: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each hangs, props the body up, lies beside it, or is held out somewhere in front."""
    count = len(lying)
    _, _, chest = trunk(pose, BUILD)
    mirror = np.stack([np.ones(2), _OUTWARD, np.ones(2)], axis=-1)
    shoulder = np.array([0, sk.SHOULDER_HALF_WIDTH, -sk.SHOULDER_DROP])
    draws = np.stack([_pairs(count, rng) for _ in range(5)], axis=-1)
    spread = draws[..., :3] - 0.5
    down = -chest[:, None, 2] * mirror + spread * (1.2, 0.7, 0.7) + (0, 0.25, 0)
    beside = np.array([-0.05, 0.35, -1]) + spread * (0.4, 0.7, 0.4)
    held = np.array([1, 0.1, -0.2]) + spread * (0.8, 1.6, 2.0)
    resting = np.where(lying[:, None, None], beside, down)
    is_held = draws[..., 3:4] < np.where(lying, 0.2, 0.4)[:, None, None]
    lengths = ARM * (1 - np.where(is_held, 0.55, 0.2) * draws[..., 4:] ** 2)
    return shoulder + unit(np.where(is_held, held, resting)) * lengths


def _splay_knees(joints: np.ndarray, rng: np.random.Generator) -> None:
    """Turns each knee outwards, about the line from its hip to its ankle."""
    angles = np.radians(-8 + 60 * _pairs(len(joints), rng) ** 2) * _OUTWARD
    hips = joints[:, sk.HIPS]
    turns = Rotation.from_rotvec((unit(hips - joints[:, sk.ANKLES]) * angles[..., None]).reshape(-1, 3))
    joints[:, sk.KNEES] = hips + turns.apply((joints[:, sk.KNEES] - hips).reshape(-1, 3)).reshape(hips.shape)


def _pairs(count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 2) from 0 to 1, for the left and the right. In some rows the two are nearly the same."""
    values = rng.random((count, 2))
    paired = slice(round(PAIRED * count))
    values[paired, 1] = 0.85 * values[paired, 0] + 0.15 * values[paired, 1]
    return values
