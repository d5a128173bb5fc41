import cv2
import numpy as np
import pytest

from homebody import InputError
from homebody.body import skeleton as sk
from homebody.body.skeleton import Joint
from homebody.core.detection import Silhouette
from homebody.core.joints import SURE_ERROR_M
from homebody.pose import OcclusionMap, PoseEstimator, PoseLibrary
from homebody.pose.fitting import Candidates
from homebody.pose.library import SHIPPED
from homebody.pose.sequence import best_sequence
from homebody.pose.sight import take_sight
from homebody.pose.stance import FEET, with_feet_planted
from homebody.pose.studio import sensed
from tests.pose.bodies import CAMERA, acted, below, film, misses_m, pose_of

LENS, MOUNT = CAMERA.intrinsics, CAMERA.mount
STANDING = "wait for 20 still"
ACTS = (STANDING, "sit on chair for 30", "bend for 30", "reach for 30", "lie on floor at 3.5 1.2 side for 60")


def in_depth(shot, wall=None):
    return sensed(shot, np.zeros_like(shot.mask) if wall is None else wall, np.random.default_rng(1))


@pytest.mark.parametrize("act", ACTS)
def test_depth_gives_the_joints_in_metres(act):
    shot = film(*acted(act), across_m=0.8)
    assert misses_m(pose_of(PoseEstimator(LENS, MOUNT), in_depth(shot)), shot).mean() < 0.12


@pytest.mark.parametrize("with_depth", [True, False])
def test_feet_behind_a_table_are_inferred_and_less_sure(with_depth):
    shot = film(*acted(STANDING))
    wall = below(shot, 0.75)
    seen = in_depth(shot, wall) if with_depth else Silhouette(shot.mask & ~wall)
    top = wall[:, 0].argmax() / LENS.height
    drawn = [] if with_depth else [[(0, top), (1, top), (1, 1), (0, 1)]]
    joints = pose_of(PoseEstimator(LENS, MOUNT, drawn), seen)
    truth = LENS.project(shot.joints_m)
    stature = truth[sk.ANKLES, 1].mean() - truth[Joint.CROWN, 1]
    assert abs(joints[sk.ANKLES, 1].mean() - truth[sk.ANKLES, 1].mean()) < 0.12 * stature
    whole = pose_of(PoseEstimator(LENS, MOUNT), in_depth(shot) if with_depth else Silhouette(shot.mask))
    assert joints[sk.ANKLES, 3].mean() > whole[sk.ANKLES, 3].mean()


def test_hidden_feet_are_put_beneath_the_body_and_held_still_unless_they_are_stretched_out():
    times_s, true_m = np.arange(20) / 10, np.tile(acted(STANDING)[0], (20, 1, 1))
    guessed_m, stretched_m = true_m.copy(), true_m.copy()
    guessed_m[:, FEET, 0] += 0.1 + 0.08 * (-1) ** np.arange(20)[:, None]
    stretched_m[:, FEET, 0] += 0.8
    hidden = np.ones(true_m.shape[:2])
    assert np.abs(with_feet_planted(times_s, guessed_m, hidden) - true_m).max() < 0.06
    assert with_feet_planted(times_s, guessed_m, 0 * hidden) == pytest.approx(guessed_m)
    assert with_feet_planted(times_s, stretched_m, hidden) == pytest.approx(stretched_m, abs=0.01)


def test_the_pictures_edge_and_nearer_depth_are_not_the_bodys_outline():
    shot = film(*acted(STANDING))
    assert take_sight(Silhouette(shot.mask), LENS).visibility == 1
    assert take_sight(Silhouette(film(*acted(STANDING), across_m=1.95).mask), LENS).visibility < 0.9
    wall = below(shot, 0.9)
    assert take_sight(Silhouette(shot.mask & ~wall), LENS).visibility == 1
    assert take_sight(in_depth(shot, wall), LENS).visibility < 0.9


@pytest.mark.parametrize("shape", ["box", "disc", "scraps", "whole picture"])
def test_a_poor_silhouette_gives_uncertain_joints(shape):
    mask = np.zeros((LENS.height, LENS.width), np.uint8)
    if shape == "box":
        mask[30:120, 70:120] = 1
    elif shape == "disc":
        cv2.circle(mask, (100, 75), 35, 1, cv2.FILLED)
    elif shape == "scraps":
        for x, y in np.random.default_rng(0).integers(30, 120, (12, 2)).tolist():
            cv2.circle(mask, (x, y), 6, 1, cv2.FILLED)
    else:
        mask[:] = 1
    errors_m = pose_of(PoseEstimator(LENS), Silhouette(mask > 0))[:, 3]
    assert (errors_m > SURE_ERROR_M).all()


@pytest.mark.parametrize("size", [(0, 0), (3, 3), (1, 150), (100, 1)])
def test_next_to_nothing_gives_no_confident_pose(size):
    mask = np.zeros((LENS.height, LENS.width), bool)
    mask[: size[0], : size[1]] = True
    estimator = PoseEstimator(LENS)
    points = estimator.update(0, 0.0, 1, Silhouette(mask)) + estimator.flush()
    assert not any((point.joints[:, 3] < SURE_ERROR_M).any() for point in points)


def test_only_a_changed_silhouette_is_looked_up_and_every_instant_comes_once():
    standing, reaching = (film(*acted(act)) for act in (STANDING, "reach for 30"))
    estimator, points, rng = PoseEstimator(LENS), [], np.random.default_rng(0)
    for instant in range(200):
        mask = (standing if instant < 130 else reaching).mask
        points += estimator.update(
            instant, instant / 10, 1, Silhouette(mask ^ (rng.random(mask.shape) < 0.001))
        )
    assert points[-1].instant > 100
    assert [point.instant for point in points + estimator.flush()] == list(range(200))
    assert estimator.lookups == 2


def test_a_pose_stands_for_the_least_step_however_the_silhouette_changes():
    masks = [film(*acted(act)).mask for act in (STANDING, "reach for 30")]
    estimator = PoseEstimator(LENS, least_step_s=0.25)
    for instant in range(9):
        estimator.update(instant, instant / 10, 1, Silhouette(masks[instant % 2]))
    assert (estimator.lookups, len(estimator.flush())) == (3, 9)


def test_the_newest_pose_is_there_before_it_is_settled():
    estimator = PoseEstimator(LENS, MOUNT)
    assert estimator.latest() == []
    for instant, act in enumerate([STANDING] * 5 + ["bend for 30"] * 5):
        shot = film(*acted(act))
        assert estimator.update(instant, instant / 5, 7, in_depth(shot)) == []
    (newest,) = estimator.latest()
    assert newest[:2] == (9, 7) and misses_m(newest.joints, shot).mean() < 0.12
    assert len(estimator.flush()) == 10


def test_an_arm_that_moves_before_the_body_is_a_change_in_depth():
    still = in_depth(film(*acted(STANDING), -90))
    nearer_m, (rows, columns) = still.depth_m.copy(), np.nonzero(still.mask)
    row, column = int(np.quantile(rows, 0.3)), int(np.median(columns))
    nearer_m[row - 4 : row + 4, column - 4 : column + 4] -= 0.3
    estimator = PoseEstimator(LENS, MOUNT)
    for instant, depth_m in enumerate((still.depth_m, still.depth_m + 0.01, nearer_m)):
        estimator.update(instant, instant / 10, 1, Silhouette(still.mask, depth_m))
    assert estimator.lookups == 2


def test_the_sequence_overrules_one_picture_that_prefers_the_wrong_way_round():
    ways_m = np.array([film(*acted("reach for 30"), turn).joints_m for turn in (-90, 90)])
    costs = [(0, 2), (0, 2), (1.5, 0), (0, 2), (0, 2)]
    zeros = np.zeros((2, len(Joint)))
    looks = [Candidates(ways_m, zeros, np.array(each, float), np.ones(2), zeros, None) for each in costs]
    alone, among = (
        best_sequence(np.zeros(1), looks[2:3], LENS)[0],
        best_sequence(np.arange(5.0), looks, LENS)[2],
    )
    assert np.abs(among[:, 2] - ways_m[0, :, 2]).max() < 0.1 < np.abs(alone[:, 2] - ways_m[0, :, 2]).max()
    assert among[:, 3].max() < alone[:, 3].max()


def test_an_occluder_is_found_from_the_poses_of_somebody_who_passes_behind_it():
    estimator, wall = PoseEstimator(LENS), below(film(*acted(STANDING)), 0.7)
    wall[:, :80] = wall[:, 120:] = False
    for instant, across_m in enumerate(np.tile(np.linspace(-1.2, 1.2, 24), 4)):
        mask = film(*acted(STANDING), across_m=across_m).mask
        estimator.update(instant, instant / 5, 1, Silhouette(mask & ~wall))
    confirmed = estimator.occlusion_map.confirmed
    assert np.count_nonzero(confirmed & wall) > 200
    assert np.count_nonzero(confirmed & wall) > 0.75 * np.count_nonzero(confirmed)


def test_a_drawn_occluder_does_not_hide_somebody_in_front_of_it():
    known, shot = OcclusionMap(LENS, [[(0, 0.6), (1, 0.6), (1, 1), (0, 1)]]), film(*acted(STANDING))
    assert not known.hiding(shot.mask).any()
    behind = shot.mask & (np.arange(LENS.height) < 0.6 * LENS.height)[:, None]
    assert known.hiding(behind)[-1].all()


def test_added_motion_brings_an_unknown_pose_nearer(tmp_path):
    joints_m, build = acted(STANDING)
    joints_m = joints_m * (1, -1, -1) + (0, 0, 2.0)  # hanging upside down
    PoseLibrary.load().with_motion(joints_m[None], build.height_m, views=1500).save(tmp_path / "own.npz")
    shots = [film(joints_m, build, turn) for turn in range(0, 360, 60)]

    def error_m(library):
        poses = (pose_of(PoseEstimator(LENS, MOUNT, library=library), in_depth(shot)) for shot in shots)
        return np.mean([misses_m(*pair) for pair in zip(poses, shots, strict=True)])

    assert error_m(PoseLibrary.load(tmp_path / "own.npz")) < 0.7 * error_m(PoseLibrary.load())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda joints_m: 1000 * joints_m, "give both in metres"),
        (lambda joints_m: joints_m - joints_m[:, :1], "beneath the floor"),
        (lambda joints_m: joints_m[:, :17], "of shape"),
    ],
)
def test_motion_in_other_units_or_axes_is_refused(change, cause):
    joints_m, build = acted(STANDING)
    with pytest.raises(ValueError, match=cause):
        PoseLibrary.load().with_motion(change(joints_m[None]), build.height_m)


@pytest.mark.parametrize("content", [b"", b"not a library", SHIPPED.read_bytes()[:5000], None], ids=range(4))
def test_a_file_that_is_no_library_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "own.npz").write_bytes(content)
    with pytest.raises(InputError, match=r"own\.npz: (not a pose library|no such file)"):
        PoseLibrary.load(tmp_path / "own.npz")


def test_the_shipped_library_is_small():
    assert SHIPPED.stat().st_size < 4_000_000
