import numpy as np
import pytest

from homebody.calibration.surfaces import find_surfaces
from homebody.core.observations import Furniture
from homebody.pipeline.proposing import propose_zones
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from tests.scripted import CAMERA, Stage, between, clock, floor_zone, observe

TIMES_S = clock(100, 5)


@pytest.fixture
def propose(monkeypatch, tmp_path):
    Stage(monkeypatch, tmp_path)
    return lambda *scripts, zones=None, **scene: propose_zones(
        observe(TIMES_S, *scripts, **scene), Room(zones=zones or {}), CAMERA
    )


def middle_m(proposal):
    return CAMERA.locate_at_height(proposal.outline)[:, :2].mean(axis=0)


def walk(*stops):
    """From a time and a place across the room for each stop."""
    times_s, places_m = np.transpose(stops)
    return {"x_m": np.interp(TIMES_S, times_s, places_m), "there": between(TIMES_S, times_s[0], times_s[-1])}


@pytest.mark.parametrize(
    ("things", "kinds"),
    [
        ("bed at 2.2 3.9\ntable at 3.6 1.8", ["bed", "table"]),
        ("sofa at 2.6 4\narmchair at 4.4 2.2", ["chair", "sofa"]),
        ("counter at 2.6 4.2\ncupboard at 4.7 2.5\nrug at 2.5 2", ["surface"]),
        ("person ann at 2.6 2.2 lying", []),
    ],
)
def test_level_tops_are_named_by_their_size_and_height(things, kinds):
    script = (
        f"room 5 4.5\ncamera at 0.15 0.15 height 2.3 facing 42 pitch 25 view 78\nrecording for 1\n{things}"
    )
    simulation = Simulation(Script(script))
    surfaces = find_surfaces(next(simulation.shots([0], colour=False)).frame.depth_mm, simulation.camera)
    assert sorted(surface.kind for surface in surfaces) == kinds


def test_a_way_in_and_out_and_a_long_stay_are_zones(propose):
    zones = propose(walk((5, -1.5), (9, 1), (60, 1), (64, -1.5)))
    assert {name: each.kind for name, each in zones.items()} == {"entrance": "door", "spot": "area"}
    assert middle_m(zones["entrance"]) == pytest.approx((-1.5, 4), abs=0.2)
    assert middle_m(zones["spot"]) == pytest.approx((1, 4), abs=0.2)


@pytest.mark.parametrize(
    ("scripts", "drawn"),
    [
        ([{"posture": "lying", "floor_level": 1.0}], {}),
        ([{}], {"desk": floor_zone(-1, 3, 1, 5)}),
        ([walk((0, -1.5), (5, 1)), walk((1, 0), (8, 1.2))], {}),
        ([walk((0, -1.5), (5, 1)), walk((6, 1), (9, -1))], {}),
        ([walk((0, -1.5), (5, 1)), walk((90, -1.5), (100, 0))], {}),
    ],
    ids=["on the floor", "in a drawn zone", "only ever lost", "a broken track", "at the recording's ends"],
)
def test_other_stays_and_ends_of_tracks_are_not(propose, scripts, drawn):
    assert not propose(*scripts, zones=drawn)


def test_detected_furniture_becomes_zones_but_no_screen_that_could_hide_a_person(propose):
    boxes = {"chair": (0.1, 0.4, 0.2, 0.6), "table": (0.4, 0.4, 0.6, 0.6), "sink": (0.8, 0.3, 0.9, 0.35)}
    pieces = [*boxes.items(), ("chair", (0.7, 0.6, 0.8, 0.8)), ("television", (0.0, 0.0, 0.7, 0.6))]
    zones = propose(furniture=tuple(Furniture(kind, box, 0.9) for kind, box in pieces))
    anchors = {name: each.anchor for name, each in zones.items()}
    assert anchors == {"chair": "hips", "table": "feet", "sink": "hand", "chair_2": "hips"}
    assert zones["table"].outline[:, 1].max() > 0.65  # the floor before it, on which people stand
