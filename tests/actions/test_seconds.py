import numpy as np
import pandas as pd
import pytest

from homebody.actions import course
from homebody.actions.crops import Square, cut_out
from homebody.actions.joint_motion import joint_motion
from homebody.actions.recogniser import Examples, Recogniser
from homebody.actions.seconds import around, timed_people
from homebody.core.frame import Frame
from homebody.core.joints import JOINT_COLUMNS, JOINT_NAMES
from homebody.core.observations import Observations
from homebody.core.view import VIEW_COLUMNS
from tests.scripted import CAMERA, clock, observe


def test_context_reaches_neither_another_person_nor_across_a_gap():
    seconds = pd.DataFrame({"person": [1, 1, 1, 2], "second": [0, 1, 9, 10]})
    assert around(seconds, np.array([[0.0], [3], [30], [300]]), 1)[:, 0] == pytest.approx([1, 2, 30, 300])


def test_a_crop_stays_on_the_room_when_the_camera_moves():
    picture, still = (
        np.random.default_rng(0).integers(0, 255, (120, 160, 3), np.uint8),
        observe(clock(0.2), {}),
    )
    views = pd.DataFrame([[1, 0, shift, 0, 1, 0, 0, 0] for shift in (0, 0.1)], columns=VIEW_COLUMNS)
    moved = Observations(still.scene, still.instants.join(views), still.people)
    frames = [Frame(0.0, 0, picture), Frame(0.1, 1, np.roll(picture, 16, axis=1))]
    first, second = cut_out(frames, "colour", moved, Square(np.array([70, 60]), 50, np.nan), np.zeros((1, 4)))
    assert np.array_equal(first, second)


def test_a_neighbour_is_painted_out():
    frames, boxes = [Frame(0.0, 0, np.zeros((100, 100, 3), np.uint8))], [[0.3, 0, 0.6, 1], [0.55, 0, 0.9, 1]]
    square = Square(np.array([50, 50]), 100, np.nan)
    (crop,) = cut_out(frames, "colour", observe(clock(1), {}), square, np.array(boxes))
    assert (crop[:, 30:60].max(), crop[:, 70:100].min()) == (0, 128)


def test_joint_motion_is_the_same_with_the_other_hand_and_differs_without_it():
    def motion(waving):
        times_s = clock(2)
        joints_m = np.tile([0.0, 0.0, 3.0], (len(times_s), len(JOINT_NAMES), 1))
        if waving:
            joints_m[:, JOINT_NAMES.index(f"{waving}_wrist"), 0] = np.sin(6 * times_s) * (
                0.3 - 0.6 * (waving == "left")
            )
        values = np.dstack([CAMERA.intrinsics.project(joints_m), joints_m[..., 2:], 0 * joints_m[..., 2:]])
        seen = observe(times_s, {})
        joints = pd.DataFrame(values.reshape(len(times_s), -1), columns=JOINT_COLUMNS)
        return joint_motion(timed_people(seen).join(joints), seen.scene)

    assert motion("left") == pytest.approx(motion("right"), abs=1e-5)
    assert np.abs(motion("left") - motion(None)).max(axis=1).min() > 0.2


def seconds_of(kinds, rng):
    """Eight-second runs of nothing (0), or of the first or second action, or of both (3)."""
    groups, kinds = np.arange(8 * len(kinds)) // 8, np.repeat(kinds, 8)
    vectors = 1.5 * np.eye(6)[kinds] + rng.normal(0, 0.2, (len(kinds), 6))
    return Examples(vectors, np.column_stack([kinds & 1, kinds & 2]) > 0, groups, np.ones(len(kinds)))


def test_actions_may_go_on_together_and_the_strange_is_none_of_them():
    recogniser = Recogniser(seconds_of([0, 1, 2, 3] * 4, np.random.default_rng(0)))
    found = recogniser.probabilities(np.vstack([1.5 * np.eye(6)[:4], 4 * np.eye(6)[[1, 5]]]))
    assert found == pytest.approx(np.array([[0, 0], [1, 0], [0, 1], [1, 1], [0, 0], [0, 0]]), abs=0.1)


def test_unmarked_examples_do_not_count_against_their_action_unless_denied():
    truth = seconds_of([0, 1, 0, 1, 1] * 4, np.random.default_rng(0))
    marked = Examples(
        truth.vectors, truth.doing[:, :1] & (truth.groups % 5 == 1)[:, None], truth.groups, truth.seconds
    )
    for denied, wanted in ((False, True), (True, False)):
        kept = course.learn_from(marked, np.full(len(truth.groups), denied))
        assert (Recogniser(kept).probabilities(1.5 * np.eye(6)[[1]])[0, 0] > 0.7) == wanted


def test_a_long_coding_is_sampled_and_each_kind_keeps_its_time():
    kinds = np.arange(86_400) % 3600 < 20
    coded = pd.DataFrame({"recording": 0, "person": 1, "second": np.arange(len(kinds)), "kind": kinds * 1})
    stands_for = course.choose_seconds(coded)
    assert np.count_nonzero(stands_for) <= course.MOST_RUNS * course.RUN_S
    assert (stands_for[kinds] == 1).all()
    assert stands_for[~kinds].sum() == pytest.approx(np.sum(~kinds))
