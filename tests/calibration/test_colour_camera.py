from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from homebody.calibration.camera import calibrate
from homebody.calibration.survey import room_edges, room_stage
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.observations import PEOPLE_COLUMNS, Furniture, Observations, Scene, Stage
from homebody.facts.metres import measure_people
from homebody.pipeline.export import export
from homebody.pipeline.reason import Reasoner
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Recording, Setup, Study

LENS = Intrinsics.from_field_of_view(640, 480)
RATE_HZ = 5
AWAY = np.column_stack([np.zeros(40), np.linspace(3, 7, 40)])
FURNITURE = "door at 5 2\ncupboard at 1.6 4.2\nshelf at 4.7 3.6\ncounter at 3.4 4.2"


def walker(camera, spots_m, stature_m=1.68, edges=()):
    """Boxes reach from the nearest toe to the crown, as a silhouette's do."""
    count = len(spots_m)
    feet = camera.project(np.column_stack([spots_m - (0, 0.1), np.zeros(count)]))
    head = camera.project(np.column_stack([spots_m, np.full(count, 0.985 * stature_m)]))
    half_width = (feet[:, 1] - head[:, 1]) / 9
    x, y = ((feet + head) / 2).T
    people = pd.DataFrame(
        {"instant": np.arange(count), "person": 1, "score": 1.0, "seen": 1.0}
        | {"x0": x - half_width, "y0": head[:, 1], "x1": x + half_width, "y1": feet[:, 1]}
        | {"head_x": x, "head_y": head[:, 1], "hips_x": x, "hips_y": y, "feet_x": x, "feet_y": feet[:, 1]}
    ).reindex(columns=PEOPLE_COLUMNS)
    frames = np.arange(max(count, 1))
    instants = pd.DataFrame({"time_s": frames / RATE_HZ, "frame": frames, "blind": ""})
    return Observations(Scene("colour", 640, 480, len(frames) / RATE_HZ, edges=edges), instants, people)


def furnished(height, pitch, roll=0, view=70):
    camera = (
        f"camera at 0.15 0.15 height {height} facing 45 pitch {pitch} roll {roll} view {view} size 640 480"
    )
    simulation = Simulation(Script(f"{camera}\n{FURNITURE}"))
    return simulation.camera, room_edges([next(simulation.frames([0], depth=False)).colour])


@pytest.fixture(scope="module")
def high_room():
    return furnished(2.3, 24)


@pytest.mark.parametrize("mount", [Mount(0.8, 0, 0), Mount(1.5, 9, 0), Mount(2.5, 22, 0)])
def test_somebody_who_walks_away_gives_the_height_and_pitch(mount):
    found = calibrate(walker(Camera(LENS, mount), AWAY), Room()).camera.mount
    assert found.height_m == pytest.approx(mount.height_m, rel=0.15)
    assert found.pitch_deg == pytest.approx(mount.pitch_deg, abs=3)


def test_with_nobody_in_view_the_camera_is_an_ordinary_one_and_the_scale_unknown():
    found = calibrate(walker(Camera(LENS, Mount(1, 0, 0)), AWAY[:0]), Room())
    assert 1 < found.camera.mount.height_m < 2.2 and 0 < found.camera.mount.pitch_deg < 20
    assert found.scale_sd > 0.25


@pytest.mark.parametrize(("height", "pitch", "roll"), [(1.0, 2, 0), (2.3, 24, -6)])
def test_a_rooms_edges_give_the_tilt(height, pitch, roll):
    camera, edges = furnished(height, pitch, roll)
    found = calibrate(walker(camera, AWAY[:0], edges=edges), Room()).camera.mount
    assert (found.pitch_deg, found.roll_deg) == pytest.approx((pitch, roll), abs=3)


def test_a_rooms_edges_give_a_wide_lens_and_the_horizon():
    camera, edges = furnished(2.3, 24, view=105)
    found = calibrate(walker(camera, AWAY[:0], edges=edges), Room())
    assert found.camera.intrinsics.fx == pytest.approx(camera.intrinsics.fx, rel=0.1)
    horizon_y = camera.project(np.array([0, 1e6, 0]))[1]
    assert abs(found.horizon_y - horizon_y) < 2 * found.horizon_sd < 0.1


def test_a_picture_without_straight_edges_leaves_the_pitch_in_doubt():
    noise = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)
    nobody = walker(Camera(LENS, Mount(1, 0, 0)), AWAY[:0], edges=room_edges([noise]))
    assert calibrate(nobody, Room()).pitch_sd_deg > 8


@pytest.mark.parametrize("stature_m", [1.45, 1.95])
def test_a_persons_height_fixes_the_scale(high_room, stature_m):
    camera, edges = high_room
    observations = walker(camera, AWAY, stature_m, edges)
    assert calibrate(observations, Room()).camera.mount.height_m != pytest.approx(2.3, rel=0.08)
    found = calibrate(observations, Room(scale={"person_height_m": stature_m}))
    assert found.camera.mount.height_m == pytest.approx(2.3, rel=0.05)


def test_a_known_length_fixes_the_scale_with_nobody_in_view(high_room):
    camera, edges = high_room
    marks = camera.project(np.array([[-1, 3.5, 0], [1, 3.5, 0]])).tolist()
    found = calibrate(walker(camera, AWAY[:0], edges=edges), Room(scale={"length_m": 2, "between": marks}))
    assert found.camera.mount.height_m == pytest.approx(2.3, rel=0.05)


def test_what_the_room_file_states_is_kept_and_has_no_error(high_room):
    camera, edges = high_room
    found = calibrate(walker(camera, AWAY, edges=edges), Room(camera={"height_m": 2.0, "roll_deg": 1.0}))
    assert (found.camera.mount.height_m, found.camera.mount.roll_deg) == (2.0, 1.0)
    assert (found.height_sd_m, found.roll_sd_deg, found.estimated) == (0, 0, {"pitch_deg", "fx"})


def test_the_findings_tell_the_estimate_with_its_errors(high_room):
    observations = walker(high_room[0], AWAY, edges=high_room[1])
    reasoner = Reasoner(Room())
    found, findings = reasoner.calibrate(observations), reasoner.reason(observations)
    assert findings.camera == found.camera
    assert f"height ({found.camera.mount.height_m:.2f} ± {found.height_sd_m:.2f} m)" in findings.notices[0]


def test_reasoning_takes_a_calibration_that_was_made_earlier(high_room):
    camera, edges = high_room
    reasoner, observations = Reasoner(Room()), walker(camera, AWAY, edges=edges)
    earlier = replace(reasoner.calibrate(observations), camera=camera)
    assert reasoner.reason(observations, earlier).camera == camera


def with_scene(observations, **changes):
    return replace(observations, scene=replace(observations.scene, **changes))


def test_the_stage_alone_gives_the_pitch_roughly():
    camera = "camera at 0.15 0.15 height 2.3 facing 45 pitch 24 size 320 240"
    simulation = Simulation(Script(f"{camera}\n{FURNITURE}"))
    stage = room_stage([next(simulation.frames([0], depth=False)).colour])
    found = calibrate(with_scene(walker(simulation.camera, AWAY[:0]), stage=stage), Room())
    assert found.stage == "corner" and found.camera.mount.pitch_deg == pytest.approx(24, abs=6)


def test_a_wrong_stage_gives_way_to_the_edges(high_room):
    observations = walker(high_room[0], AWAY, edges=high_room[1])
    found = calibrate(with_scene(observations, stage=Stage("box", (0.5, 0.9), 0.6)), Room())
    assert found.camera.mount.pitch_deg == pytest.approx(24, abs=2)


def test_somebody_who_stays_on_a_seat_is_not_taken_to_stand(high_room):
    seated = walker(high_room[0], np.tile([0.0, 4.0], (40, 1)), 1.3, high_room[1])
    seat = Furniture("chair", tuple(seated.people[["x0", "hips_y", "x1", "y1"]].iloc[0]), 1.0)
    alone, on_seat = (calibrate(with_scene(seated, furniture=each), Room()) for each in ((), (seat,)))
    assert 2.3 < on_seat.camera.mount.height_m < alone.camera.mount.height_m
    assert on_seat.camera.mount.height_m - 2.3 < 2 * on_seat.height_sd_m


def test_an_unknown_depth_lens_widens_the_error_of_the_height():
    depth = with_scene(walker(Camera(LENS, Mount(2, 20, 0)), AWAY[:0]), sensor="depth", mount=Mount(2, 20, 0))
    assert calibrate(depth, Room()).height_sd_m > 0.2
    assert calibrate(with_scene(depth, intrinsics=LENS), Room()).height_sd_m < 0.05


def test_a_high_far_camera_gives_the_speed_and_no_hidden_legs():
    camera = Camera(Intrinsics.from_field_of_view(640, 480, 45), Mount(7, 17, 0))
    spots_m = np.column_stack([np.linspace(-4, 4, 41), np.linspace(18, 24, 41)])
    stated = {"height_m": 7, "pitch_deg": 17, "roll_deg": 0, "fx": camera.intrinsics.fx}
    table = measure_people(walker(camera, spots_m), Room(camera=stated))
    assert table["speed_m_s"].median() == pytest.approx(10 / 8, rel=0.05)
    assert table["top_m"].median() == pytest.approx(1.68, abs=0.1)


def test_metres_are_exported_with_error_bars_that_cover_the_truth(high_room, tmp_path):
    observations = walker(high_room[0], AWAY, edges=high_room[1])
    with Study.edit(tmp_path / "study") as study:
        recording = Recording("walk", (), "", "", observations.scene, Setup())
        study.save(recording, Reasoner(Room()).reason(observations), observations)
    (path,) = export(study, "metres", tmp_path / "out")
    table = pd.read_csv(path)[5:-5]
    assert (abs(table["y_m"] - AWAY[5:-5, 1]) < 2 * table["position_sd_m"]).all()
    assert (abs(table["speed_m_s"] - 4 / 39 * RATE_HZ) < 2 * table["speed_sd_m_s"]).all()
    assert (abs(table["top_m"] - 1.68) < 2 * table["top_sd_m"]).all()
    assert table["position_sd_m"].max() < 1 and table["top_sd_m"].max() < 0.3
