from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from homebody.core.detection import Silhouette
from homebody.core.joints import JOINT_COLUMNS
from homebody.core.observations import BOX_COLUMNS, Observations, Scene
from homebody.pipeline.recorder import KEPT_JOINTS
from homebody.pose import PoseEstimator, learn_occlusions
from tests.pose.bodies import CAMERA, acted, below, film

LENS = CAMERA.intrinsics


@cache
def shots():
    return [film(*acted("wait for 20 still"), across_m=x_m) for x_m in np.linspace(-1.2, 1.2, 40)]


def walk(wall):
    estimator, points, boxes = PoseEstimator(LENS), [], []
    for instant, shot in enumerate(shots()):
        mask = shot.mask & ~wall
        rows, columns = np.nonzero(mask)
        boxes.append((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1))
        points += estimator.update(instant, instant / 10, 1, Silhouette(mask))
    joints = [point.joints[KEPT_JOINTS].ravel() for point in points + estimator.flush()]
    values = np.hstack([boxes / np.tile((LENS.width, LENS.height), 2), joints])
    people = pd.DataFrame(values, columns=[*BOX_COLUMNS, *JOINT_COLUMNS]).assign(seen=1.0)
    return Observations(Scene("colour", LENS.width, LENS.height, 4.0), pd.DataFrame(), people)


def test_a_wall_that_hid_legs_is_outlined_and_is_not_found_without_joints():
    wall = below(shots()[0], 0.7)
    wall[:, :70] = wall[:, 130:] = False
    seen = walk(wall)
    (outline,) = learn_occlusions([seen])
    (left, top), (right, _) = np.min(outline, axis=0), np.max(outline, axis=0)
    assert (left, right) == pytest.approx((0.35, 0.65), abs=0.08)
    assert top == pytest.approx(wall[:, 100].argmax() / LENS.height, abs=0.02)
    seen = replace(seen, people=seen.people.drop(columns=JOINT_COLUMNS))
    assert learn_occlusions([seen]) == learn_occlusions([]) == []


def test_an_open_floor_has_no_occluder():
    assert learn_occlusions([walk(np.zeros_like(shots()[0].mask))]) == []
