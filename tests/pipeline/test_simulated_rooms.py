"""What goes wrong in real rooms, acted out in simulated ones and analysed from their depth videos."""

import numpy as np
import pytest

import homebody
from homebody.pipeline.reason import Reasoner
from homebody.room import Zone
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

ROOM = """seed 31
room 5 4.5
camera at 0.15 0.15 height 2.3 facing 42 pitch 25 roll 4 view 78 size 256 192
door at 5 2 shut
"""
DOWN = {"fall", "on_floor"}


@pytest.fixture
def film(tmp_path):
    """Gives the truth and the study. `zones` takes the true camera, to draw more of them."""

    def analyse(script, rate=5, zones=lambda simulation: {}):
        simulation = Simulation(Script(f"{ROOM}recording rate {rate}\n{script}"))
        video = write_simulation(simulation, tmp_path / "film", "depth")
        room = simulation.room.model_copy(update={"zones": simulation.room.zones | zones(simulation)})
        return simulation.truth, homebody.analyze(video, tmp_path / "study", room=room)

    return analyse


def spans(events, activity):
    return events[events.activity == activity][["start_s", "end_s"]].to_numpy().ravel().tolist()


def floor_zone(simulation, x0, y0, x1, y1):
    corners_m = np.array([(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)], float)
    return Zone(polygon=simulation.world.project(corners_m).clip(0, 1).tolist())


def test_somebody_there_from_the_start_leaves_no_ghost(film):
    truth, study = film(
        "person ann at 2.5 2.3\nann: wait for 4\nann: leave\nthen room: shut door\nroom: light on for 5"
    )
    assert spans(study.events, "present") == pytest.approx(spans(truth, "present"), abs=1)


def test_half_an_hour_motionless_with_dropped_detections_is_one_interval():
    script = f"{ROOM}armchair at 2.5 4\nperson ann on armchair\nann: wait for 1800 still"
    simulation = Simulation(Script(script))
    events = Reasoner(simulation.room, []).reason(simulation.observations(rate_hz=2, missed=0.2)).events
    assert spans(events, "sitting") == pytest.approx(spans(simulation.truth, "sitting"), abs=2)


def test_feet_that_shuffle_on_a_zones_edge_make_one_visit(film):
    script = "person ann at 2.5 2.3\nann: go to 2.9 2.3\nann: go to 2.55 2.3\nann: fidget for 30"
    _, study = film(script, zones=lambda simulation: {"mat": floor_zone(simulation, 2.5, 1.6, 3.6, 3.0)})
    assert len(spans(study.events, "in_mat")) == 2


def test_legs_behind_a_sofa_change_neither_zone_nor_posture(film):
    script = "sofa at 2.3 2.1 facing 222\nperson ann at 3.8 2.4\nann: go to 2.9 2.65\nann: wait for 8"
    truth, study = film(script, zones=lambda simulation: {"back": floor_zone(simulation, 2.5, 2.3, 3.3, 3.1)})
    arrival_s, end_s = spans(truth, "standing")[-2:]
    assert spans(study.events, "standing")[-2:] == pytest.approx([arrival_s, end_s], abs=1)
    assert spans(study.events, "in_back") == pytest.approx([arrival_s, end_s], abs=1.5)


def test_somebody_whose_clothes_give_no_reading_is_followed_whole(film):
    truth, study = film("person ann at 1.6 2.4 dark\nann: wait for 16\nann: go to 4.2 3.4\nann: wait for 10")
    (observations,) = map(study.observations, study.recordings)
    assert observations.people.unread_share.iloc[-1] > 0.5
    assert spans(study.events, "standing")[-2:] == pytest.approx(spans(truth, "standing")[-2:], abs=1.5)


def test_furniture_a_door_a_coat_and_the_light_are_nobody(film):
    script = """chair at 2 2.5
        at 2 room: move chair to 3 3 over 2\nroom: open door\nroom: drop_coat at 2.5 1.8
        room: light off for 3\nthen camera: flash\nroom: light on for 4"""
    assert film(script)[1].events.empty


def test_pets_on_the_floor_are_nothing_and_an_adult_there_is_on_the_floor(film):
    script = """dog at 2 2.6 lying\ncat at 3 1.5\nperson ann
        cat: potter for 8\ndog: go to 1.4 3\ndog: lie
        at 8 ann: enter\nann: lie on floor at 3 2.6 for 4"""
    truth, study = film(script)
    assert set(study.events.person) == {1}
    assert spans(study.events, "on_floor") == pytest.approx(spans(truth, "on_floor"), abs=1.5)
    assert "fall" not in set(study.events.activity)


def test_somebody_who_crosses_before_a_television_is_kept(film):
    script = (
        "television at 3.6 4.25\nperson ann at 1.6 3.2\nroom: television\nann: go to 4.3 3.2\nann: wait for 2"
    )
    truth, study = film(script)
    assert spans(study.events, "present") == pytest.approx(spans(truth, "present"), abs=0.5)


def test_people_who_cross_keep_their_numbers_and_one_who_returns_is_known_or_doubted(film):
    script = """person ann at 1.6 3 height 1.55\nperson bob at 3.4 1.5 height 1.85
        ann: go to 3.5 1.8\nbob: go to 1.5 2.7\nthen ann: leave\nat 30 ann: enter\nann: go to 3 2"""
    truth, study = film(script)
    present = study.events[study.events.activity == "present"]
    (observations,) = map(study.observations, study.recordings)
    stayer = observations.people[observations.people.person == present.person[present.duration_s.idxmax()]]
    assert stayer.hips_x.iloc[0] > 0.5 > stayer.hips_x.iloc[-1]
    assert sorted(spans(present, "present")) == pytest.approx(sorted(spans(truth, "present")), abs=1)
    assert present.person.nunique() == 2 or observations.scene.doubts


def test_somebody_seated_stays_one_person_while_another_passes_in_front(film):
    script = """table at 4.3 3.7 facing 222\nchair at 3.9 3.3 facing 42
        person ann at 3.2 3.6\nperson bob at 3.8 1.6
        ann: sit on chair\nann: read for 8\nat 9 bob: go to 2 3.6"""
    truth, study = film(script, rate=10)
    assert sorted(spans(study.events, "present")) == pytest.approx(sorted(spans(truth, "present")), abs=0.5)


@pytest.mark.parametrize(
    "acts",
    ["ann: tie_shoes for 20", "ann: lie on bed for 6", "person bob at 3.4 2\nann: kneel beside bob for 6"],
    ids=["shoes", "bed", "kneeling"],
)
def test_getting_low_on_purpose_is_no_fall_and_not_on_the_floor(film, acts):
    _, study = film(f"bed at 1.8 3.9\nperson ann at 2.2 2\n{acts}")
    assert "present" in set(study.events.activity) and not DOWN & set(study.events.activity)


@pytest.mark.parametrize(
    "script",
    [
        "person ann at 2.6 2.2 lying\nann: wait for 20 still",
        "chair at 3 2.6 facing 250\nperson ann on chair\nann: wait for 3\nann: slide over 60 for 10",
    ],
    ids=["from the start", "slow slide"],
)
def test_the_floor_is_noticed_at_one_frame_a_second_with_no_descent_seen(film, script):
    truth, study = film(script, rate=1)
    assert DOWN & set(study.events.activity) == {"on_floor"}
    assert spans(study.events, "on_floor") == pytest.approx(spans(truth, "on_floor"), abs=12)


@pytest.mark.parametrize("fault", ["cover", "freeze"])
def test_a_blind_camera_gives_unobserved_time_that_no_event_spans(film, fault):
    truth, study = film(f"person ann at 2.5 2.3\nann: potter for 82\nat 12 camera: {fault} for 60", rate=2)
    assert spans(study.events, "unobserved") == pytest.approx(spans(truth, "unobserved"), abs=1.5)
    assert spans(study.events, "present")[1:3] == pytest.approx(spans(truth, "unobserved"), abs=1.5)
