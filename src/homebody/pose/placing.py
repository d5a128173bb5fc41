"""Between joints in metres and poses relative to a sight, which is how the library holds them.

A relative pose is (len(Joint) + 1, 3), in statures and view coordinates. Its first row is the pelvis, from
the silhouette's centre. Then come the other joints, from the pelvis. The last row begins with the
silhouette's size.
"""

import numpy as np

from homebody.body.skeleton import Joint
from homebody.pose.sight import Sight

ROWS = len(Joint) + 1
MIRROR_ORDER = np.arange(len(Joint)) ^ (np.arange(len(Joint)) >= Joint.LEFT_SHOULDER)  # left for right
USUAL_STATURE_M = 1.7
STATURES_M = (1.0, 2.1)
SIZE_UNIT = 0.3  # weighs the logarithm of the size against a joint's place
USUAL_SIZE = 0.22  # statures


def relative_pose(joints_m: np.ndarray, stature_m: float, sight: Sight) -> np.ndarray:
    """From joints in camera coordinates."""
    turned_m = joints_m @ sight.axes.T
    range_m = sight.range_m or turned_m[Joint.PELVIS, 2]
    pose = np.zeros((ROWS, 3))
    pose[:-1] = (turned_m - turned_m[Joint.PELVIS]) / stature_m
    pose[Joint.PELVIS] = (turned_m[Joint.PELVIS] - (0, 0, range_m)) / stature_m
    pose[-1, 0] = SIZE_UNIT * np.log(sight.size * range_m / stature_m / USUAL_SIZE)
    return pose


def placed(poses: np.ndarray, sight: Sight) -> tuple[np.ndarray, np.ndarray]:
    """Joints (k, len(Joint), 3) in metres and view coordinates, and statures (k,), from relative poses.

    Depth settles the stature. Without it the person is of the usual one, and that settles the distance.
    """
    ranges = USUAL_SIZE * np.exp(poses[:, -1, 0] / SIZE_UNIT) / sight.size  # in statures
    statures_m = (
        (sight.range_m / ranges).clip(*STATURES_M) if sight.range_m else np.full(len(poses), USUAL_STATURE_M)
    )
    joints_m = poses[:, :-1] * statures_m[:, None, None]
    joints_m[:, 1:] += joints_m[:, :1]
    joints_m[..., 2] += sight.range_m or (ranges * statures_m)[:, None]
    return joints_m, statures_m
