from dataclasses import replace

import numpy as np
import pytest

from homebody.body import skeleton as sk
from homebody.body.keyframes import Keyframes
from homebody.body.pose import Pose, reach, solve
from homebody.body.skeleton import Build, Joint
from homebody.simulation import postures
from homebody.simulation.spot import Spot


def distance(first, second):
    return np.linalg.norm(first - second, axis=-1)


def test_a_limb_keeps_its_bones_and_reaches_what_it_can():
    rng, root = np.random.default_rng(0), np.array([0, 0, 2.0])
    targets, poles = rng.normal(0, 0.4, (2, 500, 3))
    middle, end = np.subtract(reach(root, root + targets, 0.3, 0.25, poles), root)
    assert np.allclose(distance(middle, 0), 0.3)
    assert np.allclose(distance(middle, end), 0.25)
    within = (distance(targets, 0) < 0.55) & (distance(targets, 0) > 0.07)
    assert 100 < within.sum() < 400
    assert np.allclose(end[within], targets[within])


def test_a_knee_swivels_out_of_the_floor():
    hip, ankle = np.array([0, 0, 0.15]), np.array([0.6, 0, 0.08])
    knee, _ = reach(hip, ankle, 0.4, 0.4, np.array([0, 0.1, -1]))
    assert (distance(hip, knee), distance(knee, ankle), knee[2]) == pytest.approx((0.4, 0.4, 0.03))
    assert knee[1] > 0.2


@pytest.mark.parametrize("seed", range(5))
def test_an_upright_body_has_its_stature(seed):
    build = replace(Build.draw(np.random.default_rng(seed)), stoop_deg=0.0)
    joints = solve(postures.standing(build, Spot(1, 2, 30)), build)
    assert joints[Joint.CROWN, 2] == pytest.approx(build.height_m, abs=0.015)
    assert np.allclose(joints[sk.ANKLES, 2], build.ankle_m, atol=0.002)


def test_knees_bend_forward_and_a_hand_touches_its_target():
    build, cup = Build(), np.array([0.4, -0.2, 0.7])
    joints = solve(postures.seated(build, Spot(0, 0, 0), 0.46, 10).touching(sk.RIGHT, cup, build), build)
    assert (joints[sk.KNEES, 0] > 0.35).all()
    assert np.allclose(joints[Joint.RIGHT_WRIST], cup)


def test_many_poses_solve_as_each_does_alone():
    build = Build()
    poses = [postures.bent(build, Spot(0, 0, 70), 50), postures.on_all_fours(build, Spot(1, 1, 200))]
    together = solve(Pose.from_vectors(np.array([pose.to_vector() for pose in poses])), build)
    assert np.allclose(together, [solve(pose, build) for pose in poses])


def test_keyframes_hold_still_between_equal_keys_and_ignore_how_they_are_sampled():
    keys = Keyframes(0.0, np.array([0.0]))
    for time_s, value in enumerate((1, 1, 3, 4, 0, 2, 5, 5), start=1):
        keys.add(time_s, np.array([value], float))
    times_s = np.linspace(-5, 12, 171)
    values = keys.at(times_s)[:, 0]
    assert np.allclose(values[(times_s >= 1) & (times_s <= 2)], 1)
    assert (values[0], values[-1], values.max()) == pytest.approx((0, 5, 5))
    assert np.allclose([keys.at(np.array([time_s]))[0, 0] for time_s in times_s], values)
