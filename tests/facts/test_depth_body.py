import numpy as np
import pytest

from homebody.core.body_state import POSTURES
from homebody.core.camera import Camera
from homebody.core.observations import Scene
from homebody.facts.depth_body import describe_arms, describe_body
from tests.depth_rooms import HIGH, LENS, LEVEL, actor, box, chair, film, walls, watch

both_mounts = pytest.mark.parametrize("mount", [HIGH, LEVEL], ids=["high", "level"])
ENTER = (0, "stand", -1.3, 3.6), (1.5, "stand", 0, 3.6)
BED = box(-1.1, 3.15, 0, 1.1, 4.1, 0.48)


def observe(keys, furniture=(), mount=HIGH, rate_hz=5):
    rows = watch(film([*walls(), *furniture, actor(*keys)], keys[-1][0] + 1, mount, rate_hz), mount)
    assert rows.person.nunique() == 1
    return rows, rows.time_s.to_numpy(), Camera(LENS, mount)


def describe(*arguments, **options):
    return describe_body(*observe(*arguments, **options), Scene("depth", 160, 120, 0))


def fall(body):
    return (body.dropped * body.floor_level).max()


@both_mounts
@pytest.mark.parametrize(
    ("pose", "posture", "on_floor"),
    [
        ("stand", "standing", False),
        ("sit", "sitting", False),
        ("bend", "bending", False),
        ("squat", "bending", False),
        ("kneel", "bending", False),
        ("floor_sit", "sitting", True),
        ("lie", "lying", True),
    ],
)
def test_postures_taken_slowly(mount, pose, posture, on_floor):
    body = describe([*ENTER, (5, pose, 0, 3.6)], [chair(0, 3.6)] if pose == "sit" else [], mount)
    assert POSTURES[body.posture[-1].argmax()] == posture
    assert body.posture.sum(axis=1) == pytest.approx(1)
    assert (body.floor_level[-1] > 0.5) == on_floor
    assert body.dropped.max() < 0.2


@both_mounts
def test_flopping_onto_a_bed_is_lying_and_no_fall(mount):
    body = describe(
        [(0, "stand", -1.3, 2.9), (1.5, "stand", 0, 2.9), (2.2, "lie", 0, 3.6, 90, 0.45)], [BED], mount
    )
    assert body.posture[-1, 3] > 0.8
    assert body.floor_level.max() < 0.2


@both_mounts
@pytest.mark.parametrize("rate_hz", [3, 10, 30])
def test_a_fall_shows_at_any_rate(mount, rate_hz):
    assert fall(describe([*ENTER, (2.4, "lie", 0.4, 3.6)], mount=mount, rate_hz=rate_hz)) > 0.8


def test_rolling_out_of_bed_is_a_fall():
    asleep = "lie", 0, 3.4, 90, 0.45
    keys = (0, "stand", -1.3, 2.9), (1.5, "stand", 0, 2.9), (3, *asleep), (6, *asleep)
    assert fall(describe([*keys, (6.5, "lie", 0, 2.9, 90, 0.45), (6.9, "lie", 0, 2.8)], [BED])) > 0.7


def test_a_fall_that_ends_out_of_sight():
    sofa = box(-1.3, 2.8, 0, 1.3, 3.2, 0.75)
    assert fall(describe([*ENTER, (2.2, "lie", 0, 3.6)], [sofa], LEVEL, rate_hz=10)) > 0.5


def test_getting_down_in_quick_stages_is_no_fall():
    body = describe([*ENTER, (2.2, "squat", 0, 3.6), (3.2, "squat", 0, 3.6), (4.4, "lie", 0, 3.6)])
    assert body.floor_level[-1] > 0.8
    assert fall(body) < 0.2


def test_a_slow_slide_from_a_chair_ends_on_the_floor_with_no_fall():
    body = describe([*ENTER, (4, "sit", 0, 3.6), (64, "floor_sit", 0.45, 3.6)], [chair(0, 3.6)], rate_hz=1)
    assert body.floor_level[-1] > 0.7
    assert body.dropped.max() < 0.1


def test_hidden_legs_change_only_the_uncertainty():
    keys = [*ENTER, (2, "stand", 0, 3.6)]
    plain, hidden = describe(keys, mount=LEVEL), describe(keys, [box(-0.6, 2.8, 0, 0.6, 3.2, 0.82)], LEVEL)
    assert hidden.posture[-1, 0] > 0.85
    assert hidden.anchors["feet"][-1] == pytest.approx(plain.anchors["feet"][-1], abs=0.015)
    assert hidden.position_sd_m[-1] > plain.position_sd_m[-1]


@both_mounts
def test_a_hand_held_out(mount):
    rows, times_s, camera = observe([*ENTER, (3, "stand", 0, 3.6), (4, "reach", 0, 3.6)], mount=mount)
    arms = describe_arms(rows, times_s, camera)
    assert arms["reaching"][times_s < 3].max() < 0.2
    assert arms["reaching"][-1] > 0.7
    assert arms["hand_at_head"].max() < 0.3
    hand = describe_body(rows, times_s, camera, Scene("depth", 160, 120, 0)).anchors["hand"][-1]
    hands = camera.project(np.array([[0.58, 3.38, 1.1], [0.58, 3.82, 1.1]]))
    assert np.hypot(*(hands - hand).T).min() < 0.03


def test_a_single_row_is_enough():
    rows, times_s, camera = observe(ENTER)
    body = describe_body(rows.tail(1), times_s[-1:], camera, Scene("depth", 160, 120, 0))
    assert body.posture[0, 0] > 0.8
