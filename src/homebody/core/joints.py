"""The joints that observations keep, and the stick figure that they make."""

from itertools import pairwise

import numpy as np
import pandas as pd

_LIMB_JOINTS = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
JOINT_NAMES = (
    "pelvis",
    "neck",
    "crown",
    "nose",
    *(f"{side}_{j}" for j in _LIMB_JOINTS for side in ("left", "right")),
)
# Without a depth sensor, depth assumes a usual stature. The error is how far off to expect the joint.
JOINT_FIELDS = ("x", "y", "depth_m", "error_m")
JOINT_COLUMNS = [f"joint_{name}_{field}" for name in JOINT_NAMES for field in JOINT_FIELDS]
SURE_ERROR_M = 0.2  # a joint that may be farther off than this is drawn as a guess

_CHAINS = [("neck", f"{side}_shoulder", f"{side}_elbow", f"{side}_wrist") for side in ("left", "right")]
_CHAINS += [("pelvis", f"{side}_hip", f"{side}_knee", f"{side}_ankle") for side in ("left", "right")]
_STICKS = [("pelvis", "neck"), *(pair for chain in _CHAINS for pair in pairwise(chain))]


def has_joints(people: pd.DataFrame) -> bool:
    """Observations have none with the user's detections or without pose, and NaN where a person is unseen."""
    return JOINT_COLUMNS[0] in people


def joint(people: pd.DataFrame, name: str) -> np.ndarray:
    """(n, 4) in the order of `JOINT_FIELDS`."""
    # pandas takes much longer to select four columns at once than one at a time.
    columns = [people[f"joint_{name}_{field}"].to_numpy() for field in JOINT_FIELDS]
    return np.array(columns, np.float32).T


def stick_figure(
    values: np.ndarray, size: np.typing.ArrayLike
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """One row's `JOINT_COLUMNS` in a picture of this width and height.

    Gives the sticks' ends (n, 2, 2), whether each stick is sure, and the head's centre and radius.
    """
    joints = dict(zip(JOINT_NAMES, values.reshape(len(JOINT_NAMES), -1).astype(float), strict=True))
    ends = np.array([(joints[start], joints[end]) for start, end in _STICKS])
    neck, crown, nose = (joints[name][:2] * np.asarray(size) for name in ("neck", "crown", "nose"))
    sticks, head = ends[..., :2] * np.asarray(size), 0.3 * neck + 0.55 * crown + 0.15 * nose
    radius = (
        float(np.hypot(*(sticks[:, 0] - sticks[:, 1]).T).sum()) / 36
    )  # whichever way the body is foreshortened
    return sticks, ends[..., 3].max(axis=1) < SURE_ERROR_M, head, radius
