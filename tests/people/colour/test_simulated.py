"""The whole colour path, with the real detector, on simulated rooms."""

import pytest

import homebody
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from tests.videos import write_video

ROOM = """seed 21
room 5 4.5
camera at 0.15 0.15 height {height} facing 42 pitch {pitch} view 76
door at 5 2
person ann at 2.4 2.2
"""


def analyse(tmp_path, acts, height=2.0, pitch=20):
    simulation = Simulation(Script(ROOM.format(height=height, pitch=pitch) + acts))
    write_video(tmp_path / "visit.mp4", [frame.colour for frame in simulation.frames(depth=False)])
    return simulation.truth, homebody.analyze(tmp_path / "visit.mp4", tmp_path / "study").events


def spans(events, activity):
    return events[events.activity == activity][["start_s", "end_s"]].to_numpy().ravel().tolist()


@pytest.mark.parametrize(
    ("before", "height", "pitch"),
    [("", 1.0, 4), ("", 2.3, 25), ("camera: infrared\n", 2.0, 20)],
    ids=["low", "high", "infrared"],
)
def test_a_fall_is_found_and_the_person_stays_on_the_floor(tmp_path, detr, before, height, pitch):
    acts = before + "ann: go to 3 1.6\nann: fall left at 2.6 2.2 for 6"
    truth, events = analyse(tmp_path, acts, height, pitch)
    assert set(events.person) == {1}
    assert len(spans(events, "fall")) == 2
    assert spans(events, "on_floor") == pytest.approx(spans(truth, "on_floor"), abs=1)


def test_tying_shoes_is_no_fall_and_leaving_leaves_nobody(tmp_path, detr):
    truth, events = analyse(
        tmp_path, "ann: go to 2.8 2\nann: tie_shoes for 8\nann: leave\nthen room: shut door"
    )
    assert not {"fall", "on_floor", "lying"} & set(events.activity)
    assert spans(events, "present") == pytest.approx(spans(truth, "present"), abs=1.2)


def test_a_slow_slide_from_a_chair_ends_on_the_floor_without_a_fall(tmp_path, detr):
    acts = "chair at 3 2.6 facing 300\nann: sit on chair for 2\nann: slide over 10 for 6"
    truth, events = analyse(tmp_path, acts)
    assert "fall" not in set(events.activity)
    assert spans(events, "on_floor")[-1] == pytest.approx(spans(truth, "on_floor")[-1], abs=0.2)
