"""Zone anchors from the joints, as far as those are sure."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.core.joints import has_joints, joint
from homebody.facts.limbs import SIDES, Limbs, trust
from homebody.facts.soft import above, smooth

GUIDED_IN_DEPTH = ("hand", "head")  # the body's points place the others well, and a day's joints are bulky
WINDOW_S = 0.5
ANKLE_M = 0.07  # above the floor
HIDDEN_ANKLES = (0.12, 0.03)  # box heights beneath the box, and the softness of that
USELESS_ANKLE_ERROR_M = 1.0  # most of a hidden ankle's error is along the line of sight

type Anchors = dict[str, np.ndarray]
type Guide = tuple[np.ndarray, np.ndarray]  # places (n, 2) in picture units, and how far to trust them


def guide_anchors(
    anchors: Anchors, rows: pd.DataFrame, times_s: np.ndarray, camera: Camera, names: Iterable[str] = ()
) -> Anchors:
    """Draws the named anchors, or all of them, towards their joints.

    A silhouette shows no hand, and the top of somebody who stoops or lies is a back or a knee.
    """
    if not has_joints(rows):
        return anchors
    guided = dict(anchors)
    for name in names or anchors:
        places, shares = _guide(name, rows, times_s, camera)
        shifts = np.nan_to_num((places - anchors[name]) * shares[:, None])
        guided[name] = anchors[name] + smooth(shifts, times_s, WINDOW_S)
    return guided


def _guide(anchor: str, rows: pd.DataFrame, times_s: np.ndarray, camera: Camera) -> Guide:
    if anchor == "feet":
        return _hidden_feet(rows, camera)
    if anchor == "hand":
        places, errors_m = Limbs(rows, times_s, camera).hand()
        return places, trust(errors_m)
    values = joint(rows, "crown" if anchor == "head" else "pelvis")
    return values[:, :2], trust(values[:, 3])


def _hidden_feet(rows: pd.DataFrame, camera: Camera) -> Guide:
    """The floor beneath the ankles, if they lie below all that shows.

    Feet that show stay with the silhouette: on real video, it times the crossing of a zone's edge better.
    """
    x, y, depth_m, error_m = np.mean([joint(rows, f"{side}_ankle") for side in SIDES], axis=0).T
    top, bottom = rows[["y0", "y1"]].to_numpy(np.float32).T
    lens = camera.intrinsics
    floor = np.column_stack([x, y + ANKLE_M / depth_m * lens.fy / lens.height])
    hidden = above((y - bottom) / np.maximum(bottom - top, 1e-3), *HIDDEN_ANKLES)
    return floor, hidden * trust(error_m, USELESS_ANKLE_ERROR_M)
