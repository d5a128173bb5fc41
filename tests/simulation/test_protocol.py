import re

import cv2
import numpy as np
import pytest

from homebody.simulation.protocol import household, participant
from homebody.simulation.simulation import Simulation

ZONES = {"drink": "counter", "phone": "telephone", "pill_box": "medicine_cabinet", "payment": "tablet"}
VERBS = {"drink": "drink", "phone": "phone", "pill_box": "pills", "payment": "pay"}


@pytest.fixture(scope="module")
def scripts():
    return [participant(seed, 400) for seed in range(4)]


def test_a_seed_decides_the_whole_visit(scripts):
    assert participant(0, 400) == scripts[0]
    assert len({script.text.splitlines()[2] for script in scripts}) == len(scripts)


def test_tasks_are_done_in_view_one_at_a_time_and_begin_in_their_zones(scripts):
    for script in scripts:
        simulation = Simulation(script)
        tasks = simulation.truth[simulation.truth.activity.isin(ZONES)]
        assert simulation.duration_s == 400
        assert {name for name, verb in VERBS.items() if f": {verb} " in script.text} == set(tasks.activity)
        assert (tasks.start_s.to_numpy()[1:] >= tasks.end_s.to_numpy()[:-1]).all()
        asked_s = sum(map(int, re.findall(r": (?:drink|phone|pills|pay) .*for (\d+)", script.text)))
        assert (tasks.end_s - tasks.start_s).sum() == pytest.approx(asked_s, rel=0.2)
        for task in tasks.drop_duplicates("activity").itertuples():
            zone = simulation.room.zones[ZONES[task.activity]]
            place = simulation.world.actors[0].places(np.array([task.start_s]))[0]
            feet = np.clip(simulation.world.project(np.append(place, 0)), 0, 1)
            assert zone.kind == ZONES[task.activity]
            assert cv2.pointPolygonTest(np.array(zone.polygon, np.float32), tuple(feet), True) > -0.01


def test_a_household_has_its_people_from_the_first_frame():
    world = Simulation(household(1, people=5, duration_s=30)).world
    assert [actor.in_states(np.array([0.0]), bool)[0] for actor in world.actors] == [True] * 5
    assert len({actor.build for actor in world.actors}) == 5
