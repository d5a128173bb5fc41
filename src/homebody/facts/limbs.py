"""What the joints say: which way a person faces and leans, and what their hands are doing.

Every answer falls back on a prior as the joints grow uncertain, and is that prior where there are none.
"""

from functools import cached_property

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.core.joints import JOINT_FIELDS, has_joints, joint
from homebody.facts.soft import above, below, smooth

SIDES = ("left", "right")
USED_JOINTS = ("pelvis", "neck", "crown", "left_shoulder", "right_shoulder", "left_wrist", "right_wrist")
AHEAD_DEG = 45.0  # to either side
FACING_PRIOR, LEANING_PRIOR = AHEAD_DEG / 180, 0.2
WINDOW_S = 1.0
ERROR_TO_SOFTNESS = 0.3  # from the expected length of a joint's error to a soft comparison along one axis
USELESS_ERROR_M, USELESS_TURN = 0.45, 1.2  # with such errors joints count for a third; the second, radians
LEAST_TURN_SOFTNESS = 0.05
STATURE_IN_TRUNKS = 3.2
# A wrist's place, in statures from the pelvis.
OUT, FORWARD, RAISED_FORWARD, RAISED, HANGING = 0.19, 0.17, 0.115, 0.11, -0.1
SIDEWAYS = 0.3
AT_HEAD = 0.13  # from the base of the skull
SKULL = 0.31  # of the way from the neck to the crown


class Limbs:
    """One person's joints in the room. Level directions are complex numbers, x + iy."""

    def __init__(self, rows: pd.DataFrame, times_s: np.ndarray, camera: Camera) -> None:
        self._times_s, self._camera = times_s, camera
        unknown = np.broadcast_to(np.float32(np.nan), (len(rows), len(JOINT_FIELDS)))
        self._seen = {name: joint(rows, name) if has_joints(rows) else unknown for name in USED_JOINTS}

    def facing(self, towards_m: np.ndarray) -> np.ndarray:
        """Whether the trunk is turned to within `AHEAD_DEG` of these directions (n, 2)."""
        ahead, doubt = self._heading
        chance = _within_view(ahead, towards_m, doubt)
        return self._tempered(chance, FACING_PRIOR, doubt, USELESS_TURN)

    def pointing(self, towards_m: np.ndarray) -> np.ndarray:
        """Whether the wrist that is farther out lies that near to these directions from the body."""
        pelvis_m, (wrist_m, error_m) = self._joint("pelvis")[0], self._outer_wrist
        arm = _level(wrist_m - pelvis_m)
        doubt = error_m / np.maximum(np.abs(arm), 0.01)
        return self._tempered(_within_view(arm, towards_m, doubt), FACING_PRIOR, doubt, USELESS_TURN)

    def leaning(self, angle_deg: float) -> np.ndarray:
        (neck_m, error_m), (pelvis_m, _) = self._joint("neck"), self._joint("pelvis")
        trunk_m = neck_m - pelvis_m
        lean = np.arctan2(np.abs(_level(trunk_m)), trunk_m[:, 2])
        softness = ERROR_TO_SOFTNESS * error_m / np.linalg.norm(trunk_m, axis=1).clip(0.01)
        return self._tempered(above(lean - np.radians(angle_deg), 0.0, softness), LEANING_PRIOR, error_m)

    def gestures(self, priors: dict[str, float]) -> dict[str, np.ndarray]:
        neck_m, crown_m, pelvis_m = (self._joint(name)[0] for name in ("neck", "crown", "pelvis"))
        trunks_m = np.linalg.norm(neck_m - pelvis_m, axis=1)
        stature_m = STATURE_IN_TRUNKS * (
            np.nanquantile(trunks_m, 0.75) if np.isfinite(trunks_m).any() else 1.0
        )
        wrists_m, errors_m = map(
            np.stack, zip(*(self._joint(f"{side}_wrist") for side in SIDES), strict=True)
        )
        softness = ERROR_TO_SOFTNESS * errors_m / stature_m
        level = _level(wrists_m - pelvis_m) * self._heading[0].conj() / stature_m
        forward, aside, up = level.real, np.abs(level.imag), (wrists_m - pelvis_m)[..., 2] / stature_m
        from_skull = np.linalg.norm(wrists_m - neck_m - SKULL * (crown_m - neck_m), axis=-1) / stature_m
        at_head = below(from_skull, AT_HEAD, softness)
        free = above(up, HANGING, softness) * (1 - at_head)
        out = np.maximum(forward - OUT, aside - SIDEWAYS)
        busy = np.maximum(forward - FORWARD, np.minimum(forward - RAISED_FORWARD, up - RAISED))
        hands = {
            "reaching": free * above(out, 0.0, softness),
            "handling": free * above(np.maximum(out, busy), 0.0, softness),
            "hand_at_head": at_head,
        }
        return {
            name: self._tempered(1 - (1 - chances).prod(axis=0), priors[name], errors_m.mean(axis=0))
            for name, chances in hands.items()
        }

    def hand(self) -> tuple[np.ndarray, np.ndarray]:
        """The wrist that is farther from the body (n, 2), in picture units, and its error in metres."""
        wrist_m, error_m = self._outer_wrist
        return self._camera.project(wrist_m), error_m

    @cached_property
    def _outer_wrist(self) -> tuple[np.ndarray, np.ndarray]:
        pelvis_m, (left, right) = self._joint("pelvis")[0], (self._joint(f"{side}_wrist") for side in SIDES)
        is_left = np.abs(_level(left[0] - pelvis_m)) > np.abs(_level(right[0] - pelvis_m))
        return np.where(is_left[:, None], left[0], right[0]), np.where(is_left, left[1], right[1])

    @cached_property
    def _heading(self) -> tuple[np.ndarray, np.ndarray]:
        """The unit direction in which the chest faces, and its likely error in radians."""
        (left_m, left_error_m), (right_m, right_error_m) = (self._joint(f"{side}_shoulder") for side in SIDES)
        across = _level(left_m - right_m)
        width_m = np.maximum(np.abs(across), 0.01)
        return -1j * across * (1 / width_m), (left_error_m + right_error_m) / 2 / width_m

    def _joint(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """In room metres, with its expected error."""
        values = self._seen[name]
        return self._camera.locate(values[:, :2], values[:, 2]).astype(np.float32), values[:, 3].clip(1e-3)

    def _tempered(
        self, chances: np.ndarray, prior: float, errors: np.ndarray, useless: float = USELESS_ERROR_M
    ) -> np.ndarray:
        believed = np.nan_to_num(prior + trust(errors, useless) * (chances - prior), nan=prior)
        return smooth(believed.astype(float), self._times_s, WINDOW_S).astype(np.float32)


def trust(errors: np.ndarray, useless: float = USELESS_ERROR_M) -> np.ndarray:
    return np.exp(-((errors / useless) ** 2))


def _level(vectors_m: np.ndarray) -> np.ndarray:
    return vectors_m[..., 0] + 1j * vectors_m[..., 1]


def _within_view(direction: np.ndarray, towards_m: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    off = np.abs(np.angle(_level(towards_m) * direction.conj()))
    return below(off, np.radians(AHEAD_DEG), LEAST_TURN_SOFTNESS + ERROR_TO_SOFTNESS * doubt)
