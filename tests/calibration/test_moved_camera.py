"""A camera that is knocked during a recording or between two, or is held in the hand."""

import numpy as np
import pytest

import homebody
from homebody.calibration.steadying import Steadier
from homebody.core.camera import Intrinsics
from homebody.core.frame import Frame
from homebody.pipeline.perceive import steadier_for
from homebody.report.painter import Painter
from homebody.room import Room, Zone
from homebody.room.room import View
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.sources import open_source
from tests.hand_held import moved, tremor
from tests.scripted import near, spans
from tests.videos import write_video

RATE_HZ, ZOOM = 5, 1.12
SCRIPT = """seed 31
room 5 4.5
camera at 0.15 0.15 height 2.3 facing 42 pitch 25 view 78 size 192 144
recording rate 5
bed at 1.8 3.9\ncupboard at 4.7 3.6\nshelf at 3.6 4.3\ntable at 4.2 1.2\nchair at 3.4 0.8
person ann at 1.8 2.6
ann: wait for 2\nann: go to 2.8 2\nann: wait for 4\nann: go to 1.8 2.6
"""
ELSEWHERE = """seed 4
room 5 4.5
camera at 4.8 0.2 height 1.4 facing 125 pitch 12 size 192 144
sofa at 2.5 4\ncounter at 0.3 2.2\nplant at 3.9 3.9\narmchair at 2 2\nshelf at 1 4.3\nrecording for 1
"""
SHIFT, ROLL = {"across": 0.05}, {"roll_deg": 3}


def depths(script):
    simulation = Simulation(Script(script))
    return simulation, [shot.frame.depth_mm for shot in simulation.shots(colour=False)]


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Analyses the scene through a camera that moves as `move(time_s)` says, with a small zone."""
    simulation, pictures = depths(SCRIPT)
    folder = tmp_path_factory.mktemp("moved")
    corners = simulation.world.project(
        np.array([(2.55, 1.75, 0), (3.05, 1.75, 0), (3.05, 2.25, 0), (2.55, 2.25, 0)])
    )
    zone = Zone(polygon=((corners - 0.5) * ZOOM + 0.5).tolist())

    def record(name, move, pictures=pictures):
        filmed = (moved(each, **move(index / RATE_HZ), zoom=ZOOM) for index, each in enumerate(pictures))
        return write_video(folder / f"{name}.mkv", filmed, RATE_HZ)

    fingerprint = steadier_for(open_source([record("first", lambda _: {})]), Room()).fingerprint
    room = Room(zones={"mat": zone}, view=View(fingerprint=fingerprint))

    def analyse(name, *others):
        study = homebody.analyze(record(name, *others), folder / name, room=room, pose=False)
        return study, " ".join(study.notices(name))

    return analyse


@pytest.fixture(scope="module")
def visit(film):
    study, notices = film("fixed", lambda _: {})
    assert "moved" not in notices and "view" not in notices
    (span,) = spans(study.events, "in_mat")
    return near(span, within_s=0.45)


@pytest.mark.parametrize("move", [SHIFT, ROLL], ids=["shift", "roll"])
def test_a_knock_is_noticed_and_the_zones_follow_it(film, visit, move):
    study, notices = film(f"knocked_{min(move)}", lambda time_s: move if time_s > 0.9 else {})
    assert "The camera moved, first at 0:01" in notices
    assert spans(study.events, "in_mat") == visit and not spans(study.events, "unobserved")


@pytest.mark.parametrize("move", [SHIFT, ROLL], ids=["shift", "roll"])
def test_a_move_since_the_room_file_was_made_is_noticed_and_the_zones_follow_it(film, visit, move):
    study, notices = film(f"later_{min(move)}", lambda _: move)
    assert "has moved since the room file was made" in notices and spans(study.events, "in_mat") == visit


def test_in_another_room_the_zones_are_set_aside(film):
    _, pictures = depths(ELSEWHERE + "person bob at 3 2.4")
    study, notices = film("elsewhere", lambda _: {}, pictures)
    assert "not the view that the room file was made for" in notices
    assert "present" in {*study.events["activity"]} and not spans(study.events, "in_mat")


def test_a_hand_held_camera_is_stabilised_and_the_overlay_follows_it(film, visit):
    study, notices = film(
        "hand", lambda time_s: dict(zip(("across", "down", "roll_deg"), tremor(time_s), strict=True))
    )
    assert "as if hand-held" in notices and not spans(study.events, "unobserved")
    assert spans(study.events, "in_mat") == visit and study.events["person"].nunique() == 1

    observations, room = study.observations("hand"), study.recording("hand").setup.room
    nobody = type(observations)(observations.scene, observations.instants, observations.people[:0])
    painter, black = Painter(nobody, study.events[:0], room, (640, 480)), np.zeros((48, 64, 3), np.uint8)
    far_s = max(np.arange(0, 10, 0.2), key=lambda time_s: abs(tremor(time_s)[0]))
    rights = [
        np.flatnonzero(painter.paint(Frame(s, 0, black)).any(axis=(0, 2)))[-1] / 640 for s in (0, far_s)
    ]
    assert np.diff(rights)[0] == pytest.approx(tremor(far_s)[0], abs=0.008) and abs(tremor(far_s)[0]) > 0.016


def test_people_and_a_door_in_a_bare_room_are_no_move():
    script = """seed 31\nroom 5 4.5\ndoor at 5 2 shut\nrecording rate 2 for 30
        camera at 0.15 0.15 height 2.3 facing 42 pitch 25 roll 4 view 78 size 256 192
        person ann at 1.6 3 height 1.55\nperson bob at 3.4 1.5 height 1.85
        at 4 ann: go to 3.5 1.8\nat 4 bob: go to 1.5 2.7\nthen ann: leave"""
    frames = [shot.frame for shot in Simulation(Script(script)).shots(colour=False)]
    steadier = Steadier(frames[::5], Intrinsics.from_field_of_view(256, 192), None)
    assert all(steadier.update(frame) is frame for frame in frames)


@pytest.mark.parametrize("move", [SHIFT, ROLL], ids=["shift", "roll"])
def test_real_colour_footage_is_put_back_where_it_was(data, move):
    source = open_source([data / "gmdcsa24/Subject_3/Fall/01.mp4"])
    fixed = [Frame(f.time_s, f.index, moved(f.colour, zoom=ZOOM)) for f in source.frames(5, 320)]
    knocked = fixed[:5] + [Frame(f.time_s, f.index, moved(f.colour, **move)) for f in fixed[5:]]
    steadier = Steadier(knocked[::3], Intrinsics.from_field_of_view(*source.fit(320)), None)
    steadied = [steadier.update(frame) for frame in knocked]
    left, found = (
        np.abs(each[-1].colour - fixed[-1].colour.astype(int))[20:-20, 20:-20].mean()
        for each in (knocked, steadied)
    )
    assert found < left / 4
