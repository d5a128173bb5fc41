from itertools import combinations

import numpy as np
import pytest

from homebody.body import skeleton as sk
from homebody.body.skeleton import Joint
from homebody.body.solids import BOX
from homebody.simulation.script import Script, example_names
from homebody.simulation.simulation import Simulation
from homebody.simulation.spot import Spot

STEP_S = 0.02
ROOM = "room 7 7\ncamera view 110 pitch 40\nperson ann at 3.5 3.5 facing 0 height 1.7 stoop 0\n"


def play(text):
    simulation = Simulation(Script(text))
    times_s = np.arange(0, simulation.duration_s, STEP_S)
    return simulation, times_s, simulation.world.actors[0].joints(times_s)


def span(simulation, activity):
    rows = simulation.truth[simulation.truth.activity == activity]
    return rows.start_s.item(), rows.end_s.item()


def test_a_walker_goes_round_furniture_with_one_foot_always_planted():
    simulation, _, joints = play(ROOM + "table at 5 3.5 size 2 0.8\nann: go to 6.4 3.5\nann: turn to 180")
    assert np.allclose(joints[-1, Joint.PELVIS, :2], (6.4, 3.5), atol=0.06)
    assert simulation.world.home.pieces[0].distance_m(joints[:, Joint.PELVIS, :2]).min() > 0.28
    toe_speeds = np.linalg.norm(np.diff(joints[:, sk.TOES], axis=0), axis=-1) / STEP_S
    assert toe_speeds.max() > 1.5
    assert toe_speeds.min(axis=1).sum() < 0.02 * toe_speeds.max(axis=1).sum()
    assert joints[:, sk.TOES, 2].min(axis=1).max() < 0.045


@pytest.mark.parametrize("kind", ["forward", "backward", "left", "right", "trip", "faint"])
def test_a_fall_takes_as_long_as_gravity_allows_and_ends_flat(kind):
    simulation, times_s, joints = play(ROOM + f"ann: fall {kind} for 2\nann: get_up")
    start_s, end_s = span(simulation, "fall")
    landing_s, rising_s = span(simulation, "on_floor")
    assert np.sqrt(2 * 0.8 / 9.81) < landing_s - start_s < 1.5
    assert 1.2 < -np.diff(joints[:, Joint.PELVIS, 2]).min() / STEP_S < np.sqrt(2 * 9.81 * 0.9)
    assert joints[np.searchsorted(times_s, end_s + 1), :, 2].max() < 0.5
    assert rising_s > end_s + 2
    assert joints[-1, Joint.CROWN, 2] > 1.65


@pytest.mark.parametrize(
    ("kind", "direction"), [("forward", (1, 0)), ("backward", (-1, 0)), ("left", (0, 1))]
)
def test_a_fall_goes_the_way_it_is_told(kind, direction):
    *_, joints = play(ROOM + f"ann: fall {kind}")
    assert (joints[-1, Joint.CROWN, :2] - 3.5) @ direction > 1.3


def test_lying_down_on_purpose_is_slow_and_no_fall():
    simulation, _, joints = play(ROOM + "ann: lie on floor for 2")
    assert {"lying", "on_floor"} <= set(simulation.truth.activity)
    assert "fall" not in set(simulation.truth.activity)
    assert -np.diff(joints[:, Joint.PELVIS, 2]).min() / STEP_S < 1.0


@pytest.mark.parametrize(("hand", "wrist"), [("left", Joint.LEFT_WRIST), ("right", Joint.RIGHT_WRIST)])
def test_the_phone_is_at_the_ear_for_most_of_a_call_but_not_all(hand, wrist):
    simulation, times_s, joints = play(ROOM + f"telephone at 5 5\nann: phone for 40 {hand}")
    start_s, end_s = span(simulation, "phone")
    during = joints[(times_s > start_s) & (times_s < end_s)]
    assert end_s - start_s == pytest.approx(40, abs=4)
    assert 0.4 < (np.linalg.norm(during[:, wrist] - during[:, Joint.SKULL], axis=1) < 0.2).mean() < 0.92


def test_the_clinical_tests_measure_what_they_say():
    simulation = Simulation(Script.load("clinic"))
    ann = simulation.world.actors[0]
    places = ann.places(np.linspace(*span(simulation, "tug"), 300))
    assert np.linalg.norm(places - places[0], axis=1).max() == pytest.approx(3.4, abs=0.15)
    assert np.allclose(places[-1], places[0], atol=0.02)
    assert 4 / np.diff(span(simulation, "gait")).item() == pytest.approx(0.75, abs=0.03)
    upright = ann.joints(np.linspace(*span(simulation, "chair_stand"), 500))[:, Joint.PELVIS, 2] > 0.78
    assert (np.diff(upright.astype(int)) == 1).sum() == 5


@pytest.mark.parametrize("name", example_names())
def test_bodies_stay_whole_out_of_furniture_and_out_of_each_other(name):
    world = Simulation(Script.load(name)).world
    times_s = np.arange(0, world.duration_s, 0.1)
    solid_parts = [Joint.PELVIS, Joint.WAIST, Joint.NECK, Joint.CROWN, Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
    for actor in world.actors:
        here_s = times_s[actor.in_states(times_s, bool)]
        joints = actor.joints(here_s)
        thighs_m = np.linalg.norm(joints[:, sk.HIPS] - joints[:, sk.KNEES], axis=-1)
        assert np.abs(thighs_m - actor.build.leg_m / 2).max() < 0.08
        assert joints[..., 2].min() > 0
        for piece in world.home.pieces:
            spots = [Spot(*placement) for placement in piece.track.at(here_s[::3])]
            local = np.array(
                [(at - s.point()) @ s.axes for s, at in zip(spots, joints[::3, solid_parts], strict=True)]
            )
            for low, high in (piece.extent_m(part) for part in piece.model.parts if part.kind == BOX):
                assert not ((local > low + 0.015) & (local < high - 0.015)).all(axis=-1).any(), piece.name
    for first, second in combinations(world.actors, 2):
        both_s = times_s[first.in_states(times_s, bool) & second.in_states(times_s, bool)]
        assert np.linalg.norm(first.places(both_s) - second.places(both_s), axis=1).min() > 0.4


def test_two_people_who_swap_places_pass_each_other():
    simulation, times_s, _ = play(
        ROOM + "person bob at 6 3.5 facing 180\nann: go to 6.5 3.5\nbob: go to 2 3.5"
    )
    ann, bob = (actor.places(times_s) for actor in simulation.world.actors)
    assert np.linalg.norm(ann - bob, axis=1).min() > 0.4
