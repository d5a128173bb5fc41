import cv2
import numpy as np
import pytest

from homebody.detectors.stationary.boosting import draw_by_weight
from homebody.detectors.stationary.channels import BRIGHTNESS, integrate
from homebody.detectors.stationary.examples import Example
from homebody.detectors.stationary.features import MEAN, draw_features, responses, within_view
from homebody.detectors.stationary.search import grids
from homebody.detectors.stationary.validation import Curve
from homebody.detectors.stationary.view import Pyramid, Samples, View, make_poses

RNG = np.random.default_rng(0)
TEXTURE = cv2.resize(
    RNG.integers(256, size=(24, 24), dtype=np.uint8), (240, 240), interpolation=cv2.INTER_CUBIC
)


def measured(view, picture, poses, features):
    return responses(view.samples(view.cut(Pyramid(picture), poses), bodies=poses[:, 4:]), features).ravel()


def test_a_windows_mean_is_exact_although_the_packed_sums_overflow():
    picture = np.kron(RNG.integers(200, 256, (150, 150)), np.ones((2, 2))).astype(np.uint8)
    samples = Samples(integrate(picture[None], None, False), np.array([[0, 130, 120, 0, 0]], np.int32))
    feature = np.array([[MEAN, BRIGHTNESS, *[-2, -3, 16, 16, 0] * 2]], np.int16)
    assert responses(samples, feature).item() == pytest.approx(picture[234:266, 256:288].mean())


def test_features_are_stationary_under_scale_and_turn_but_follow_the_body():
    view = View(24, body_reach=1.5)
    features = draw_features(view, 500, RNG)
    features = features[features[:, 0] != MEAN]  # their range would swamp the others
    assert within_view(features, view)
    pose = make_poses(np.array([120]), np.array([120]), 40, 0, 1, 0.5)
    first = measured(view, TEXTURE, pose, features)
    larger_and_turned = cv2.resize(np.rot90(TEXTURE, -1), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    same = measured(
        view, larger_and_turned, pose * 2 * [1, 1, 1, 0, 0.5, 0.5] + [0, 0, 0, np.pi / 2, 0, 0], features
    )
    other_body = measured(view, TEXTURE, pose * [1, 1, 1, 1, -1, 1], features)
    assert np.abs(same - first).mean() < np.abs(other_body - first).mean() / 4


def test_the_grid_sees_a_pose_as_its_own_patch_does():
    view = View(16)
    features = draw_features(view, 200, RNG)
    for samples, poses in list(grids(view, Pyramid(TEXTURE)))[::4]:
        middle = np.array([len(poses) // 2])
        on_grid = responses(samples[middle], features).ravel()
        half_a_pixel = np.array([poses[0, 2] / 32, 0, 0, 0, 0, 0])
        same, beside = (measured(view, TEXTURE, poses[middle] + off, features) for off in (0, half_a_pixel))
        assert np.abs(on_grid - same).mean() < np.abs(on_grid - beside).mean() / 10


def test_sampling_keeps_weighted_sums_and_never_drops_a_heavy_row():
    weights, values = np.append(RNG.random(500), 100), RNG.random(501)
    draws = [draw_by_weight(weights, 50, RNG) for _ in range(300)]
    assert np.mean([new @ values[rows] for rows, new in draws]) == pytest.approx(weights @ values, rel=0.02)
    assert all(rows[-1] == 500 and len(rows) == 50 for rows, _ in draws)


@pytest.mark.parametrize(
    ("x", "size", "hit"),
    [(100, 40, True), (119, 79, True), (121, 40, False), (100, 81, False), (100, 19, False)],
)
def test_a_hit_is_within_half_a_width_and_twice_the_size(x, size, hit):
    marked = Example(TEXTURE, make_poses(np.array([100]), np.array([100]), 40), np.empty((0, 4)))
    curve = Curve.of(
        lambda _: (make_poses(np.array([x]), np.array([100]), size), np.ones(1)), [marked], [marked]
    )
    assert curve.found_share(0) == hit


def test_a_threshold_allows_no_more_false_alarms_than_asked_even_with_ties():
    curve = Curve(np.array([5, 3, 2.5, -np.inf]), np.array([4.0, 3, 3, 1]), area=4.0)
    assert [curve.found_share(curve.least_score_at(rate)) for rate in (0, 0.5, 0.75, 9)] == [
        0.25,
        0.25,
        0.75,
        0.75,
    ]
    assert curve.false_alarm_rate(curve.least_score_at(0.5)) == 0.25
