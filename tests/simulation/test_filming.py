import numpy as np
import pytest

from homebody.body.skeleton import Joint
from homebody.simulation.filming import PET_LABEL
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

ROOM = "room 6 6\ndoor at 6 4\ncamera at 0.2 0.2 height 2.4 pitch 25 roll 8\n"


def simulate(lines):
    return Simulation(Script(ROOM + lines))


def changed_share(first, second):
    both = (first.depth_mm > 0) & (second.depth_mm > 0)
    return (np.abs(first.depth_mm.astype(int) - second.depth_mm)[both] > 0.08 * first.depth_mm[both]).mean()


def test_the_pictures_agree_with_the_camera_and_the_truth():
    simulation = simulate("person ann at 2.6 2.6 height 1.7 stoop 0")
    shot = next(simulation.shots())
    rows, columns = np.indices(shot.labels.shape)
    xy = np.stack([(columns + 0.5) / 320, (rows + 0.5) / 240], axis=-1)
    points_m, read = simulation.camera.locate(xy, shot.frame.depth_mm / 1000), shot.frame.depth_mm > 0
    figure, body = shot.figures[1], shot.labels == 1
    assert abs(np.median(points_m[200:, 100:220, 2])) < 0.01
    assert points_m[body & read, 2].max() == pytest.approx(1.7, abs=0.04)
    assert np.allclose(
        np.median(points_m[body & read, :2], axis=0), figure.joints_m[Joint.PELVIS, :2], atol=0.15
    )
    assert np.allclose(figure.box, [*xy[body].min(axis=0), *xy[body].max(axis=0)], atol=0.006)


def test_a_frame_depends_on_the_seed_and_not_on_which_others_are_made():
    lines = "chair at 3 4\nperson ann at 2 2\nann: move chair to 4 4\nrecording for 12\n"
    *_, last = simulate(lines).frames()
    (alone,), (other,) = simulate(lines).frames([11.9]), simulate(lines + "seed 1").frames([11.9])
    assert np.array_equal(last.depth_mm, alone.depth_mm)
    assert np.array_equal(last.colour, alone.colour)
    assert not np.array_equal(last.colour, other.colour)


def test_depth_is_coarser_and_noisier_with_distance():
    depth = np.stack([frame.depth_mm for frame in simulate("recording for 2").frames(colour=False)]).astype(
        float
    )
    steady, levels = (depth > 0).all(axis=0), np.unique(depth)
    for range_m in (3, 6):
        step_mm = 3 * range_m**2
        assert np.diff(levels)[np.searchsorted(levels, 1000 * range_m)] == pytest.approx(step_mm, rel=0.1)
        band = steady & (np.abs(depth.mean(axis=0) - 1000 * range_m) < 200)
        assert 0.4 < np.median(depth.std(axis=0)[band]) / step_mm < 0.8


def test_dark_clothes_give_holes_and_near_things_shadow_their_left():
    shots = [next(simulate(f"person ann at 3.2 3.2 {clothes}").shots()) for clothes in ("", "dark")]
    plain, dark = ((shot.frame.depth_mm[shot.labels == 1] == 0).mean() for shot in shots)
    assert plain < 0.1 < 0.35 < dark
    shot = next(simulate("person ann at 1.4 1.4").shots())
    body, holes = shot.labels == 1, shot.frame.depth_mm == 0
    left, right = (holes[np.roll(body, shift, axis=1) & ~body].mean() for shift in (-3, 3))
    assert left > 0.15 > 3 * right


def test_furniture_hides_the_legs():
    figure = next(
        simulate("counter at 2.6 2.6 facing 45 height 0.5\nperson ann at 3.05 3.05").shots()
    ).figures[1]
    assert not figure.visible[Joint.LEFT_ANKLE]
    assert figure.visible[Joint.WAIST]


@pytest.mark.parametrize("line", ["move chair to 2 3.2", "shut door", "drop_coat at 2 2"])
def test_the_room_changes_with_nobody_in_it(line):
    simulation = Simulation(Script(f"{ROOM.strip()} noise 0\nchair at 3 3\nat 2 room: {line}"))
    first, before, after = simulation.frames([0, 1, simulation.duration_s], colour=False)
    assert np.array_equal(first.depth_mm, before.depth_mm)
    assert (np.abs(after.depth_mm.astype(int) - before.depth_mm) > 80).sum() > 500
    assert simulation.truth.empty


def test_light_and_camera_mishaps():
    mishaps = (
        "room: light off for 1",
        "camera: flash",
        "camera: cover for 1",
        "camera: freeze for 1",
        "camera: infrared",
    )
    simulation = simulate("".join(f"at {2 * n + 2} {line}\n" for n, line in enumerate(mishaps)))
    lit, dark, white, after, covered, frozen, later, grey = simulation.frames(
        [1, 2.5, 4, 4.1, 6.5, 8, 8.9, 11]
    )
    assert dark.colour.mean() < 4 < 60 < lit.colour.mean() < 200 < white.colour.mean()
    assert after.colour.mean() == pytest.approx(lit.colour.mean(), abs=1)
    assert changed_share(lit, dark) < 0.01
    assert covered.colour.mean() < 5
    assert not covered.depth_mm.any()
    assert np.array_equal(frozen.colour, later.colour)
    assert np.array_equal(frozen.depth_mm, later.depth_mm)
    assert np.ptp(grey.colour, axis=2).max() == 0
    assert simulation.truth.iloc[:, 2:].to_numpy().tolist() == [["unobserved", 6, 7], ["unobserved", 8, 9]]


def test_a_pet_and_a_presenter_move_and_are_not_people():
    simulation = simulate("dog at 2 3\ntelevision at 4 5.7\nroom: television\ndog: go to 3 2")
    first, last = simulation.shots([0, 3])
    assert not first.figures
    assert ((first.labels == PET_LABEL) != (last.labels == PET_LABEL)).sum() > 300
    (x0, y0), (x1, y1) = (
        np.quantile(simulation.room.zones["television"].polygon, (0, 1), axis=0) * (320, 240)
    ).astype(int)
    assert (np.abs(first.frame.colour.astype(int) - last.frame.colour)[y0:y1, x0:x1] > 60).sum() > 30


def test_a_still_person_is_motionless_and_one_who_left_is_gone():
    simulation = simulate(
        "chair at 3 3\nperson ann on chair\nann: wait for 1800 still\nann: leave\nat 1860 ann: enter"
    )
    first, last, away = simulation.shots([2, 1799, 1850], colour=False)
    assert np.allclose(first.figures[1].joints_m, last.figures[1].joints_m)
    assert not away.labels.any()
    assert (simulation.truth.activity == "present").sum() == 2


@pytest.mark.parametrize(
    ("lines", "on_floor"),
    [
        ("person ann at 3 3\nann: tie_shoes for 20", False),
        ("bed at 3 5.4\nperson ann at 3 3\nann: lie on bed", False),
        ("person ann at 3 3 lying\nrecording for 5 rate 1", True),
        ("chair at 3 3\nperson ann on chair\nann: slide over 60", True),
    ],
)
def test_getting_low_without_a_fall(lines, on_floor):
    activities = set(simulate(lines).truth.activity)
    assert "fall" not in activities
    assert ("on_floor" in activities) == on_floor
