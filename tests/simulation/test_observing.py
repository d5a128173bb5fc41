import pytest

from homebody.facts.depth_body import describe_body
from homebody.people.depth import DepthFinder
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

TEXT = """
room 6 6
person ann at 3 3 facing 135
at 5 ann: fall forward for 600
at 100 camera: cover for 60
"""


@pytest.fixture(scope="module")
def simulation():
    return Simulation(Script(TEXT))


def test_observations_read_as_the_finders_do(simulation):
    observations = simulation.observations(rate_hz=5, missed=0.2)
    rows, times_s = observations.people, observations.instants.time_s.to_numpy()[observations.people.instant]
    body = describe_body(rows, times_s, simulation.camera, observations.scene)
    assert body.posture[times_s < 5, 0].mean() > 0.8
    assert body.floor_level[times_s > 10].mean() > 0.8
    assert (rows.seen == 0).mean() == pytest.approx(0.2, abs=0.03)
    assert (observations.instants.blind == "covered").sum() == 300
    assert not ((times_s >= 100) & (times_s < 160)).any()

    finder = DepthFinder(
        simulation.camera.intrinsics, list(simulation.frames([0, 20, 30, 40])), simulation.camera.mount
    )
    found = [detection for frame in simulation.frames([0, 0.1, 0.2]) for detection in finder.update(frame)]
    assert set(found[-1].shape) <= set(rows.columns)
    assert rows.hips_depth_m[0] == pytest.approx(found[-1].hips[2], abs=0.1)


def test_an_empty_room_has_instants_and_no_people():
    observations = Simulation(Script("recording for 10")).observations()
    assert (len(observations.instants), len(observations.people)) == (50, 0)
