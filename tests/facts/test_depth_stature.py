"""Depth postures and falls across statures, on simulated observations."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from homebody.core.observations import Observations
from homebody.facts.depth_stature import estimate_stature_m
from homebody.pipeline.reason import Reasoner
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

SCENE = "seed 5\nroom 5 4.5\ncamera at 0.15 0.15 height 2.2 view 80\n"
STANDING_SHAPE = {"head_score": 1.0, "cut_above": 0.0, "length_m": 0.36, "lap_m2": 0.0, "raised_share": 0.0}


def simulate_observations(script: str, rate_hz: float = 5.0) -> tuple[pd.DataFrame, Observations]:
    """Return the ground truth and the observations of `script` in `SCENE`."""
    simulation = Simulation(Script(SCENE + script))
    return simulation.truth, simulation.observations(rate_hz, missed=0.0)


def detect_events(observations: Observations) -> pd.DataFrame:
    """Return the events of `observations` in a room with no zones."""
    return Reasoner(Room()).reason(observations).events


def get_final_activities(events: pd.DataFrame) -> set[str]:
    """Return the activities of `events` that last until the end of the recording."""
    return set(events.activity[events.end_s == events.end_s.max()]) - {"present"}


def estimate_from_tops(tops_m: np.ndarray, speed_m_s: float = 0.0, **measures: float) -> np.ndarray:
    """Return the stature for `tops_m` sampled at 2 Hz, with `measures` overriding `STANDING_SHAPE`."""
    times_s = np.arange(len(tops_m)) / 2
    head_m = np.column_stack([speed_m_s * times_s, np.zeros_like(times_s), tops_m])
    columns = {name: np.full(len(tops_m), value) for name, value in (STANDING_SHAPE | measures).items()}
    return estimate_stature_m(columns, head_m, np.full(len(tops_m), 0.1), times_s)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("person ann at 2.5 2.2 height 1.3 stoop 0", "standing"),
        ("person ann at 2.5 2.2 height 1.35 stoop 38", "standing"),
        ("chair at 3 2.6 facing 180\nperson ann on chair height 1.95 stoop 0", "sitting"),
        ("bed at 2.3 3.9 height 0.56\nperson ann on bed height 1.85 stoop 0", "sitting"),
        ("chair at 3 2.6 facing 180\nperson ann on chair height 1.3 stoop 0", "sitting"),
        ("bed at 2.3 3.9 height 0.2\nperson ann on bed height 1.35 stoop 35", "sitting"),
        ("bed at 2.3 3.9 height 0.2\nperson ann on bed lying height 1.35", "lying"),
    ],
    ids=["short", "stooped", "tall on chair", "tall on bed", "short on chair", "on mattress", "lying"],
)
def test_posture_held_from_the_first_frame(script: str, expected: str) -> None:
    events = detect_events(simulate_observations(f"{script}\nann: wait for 3")[1])
    assert set(events.activity) == {"present", expected}


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ("sit on chair", {"sitting"}),
        ("sit on bed", {"sitting"}),
        ("lie on bed", {"lying"}),
        ("sit_on_floor", {"sitting", "on_floor"}),
        ("lie on floor", {"lying", "on_floor"}),
    ],
)
def test_short_person_gets_down_without_a_fall(action: str, expected: set[str]) -> None:
    scene = "bed at 2.3 3.9 height 0.2\nchair at 3.8 2.2 facing 180\nperson ann at 2.5 2.2 height 1.33"
    events = detect_events(simulate_observations(f"{scene}\nann: wait for 2\nann: {action}")[1])
    assert get_final_activities(events) == expected
    assert "fall" not in set(events.activity)


@pytest.mark.parametrize("height_m", [1.3, 1.75])
@pytest.mark.parametrize("kind", ["backward", "faint"])
def test_fall_is_reported_when_the_recording_ends_at_the_landing(height_m: float, kind: str) -> None:
    truth, observations = simulate_observations(
        f"person ann at 2.5 2.2 height {height_m}\nann: wait for 1\nann: fall {kind}", 10
    )
    landing_s = truth.start_s[truth.activity == "on_floor"].item()
    for margin_s in (0.1, 0.4, 0.8):
        instants = observations.instants[observations.instants.time_s < landing_s + margin_s]
        truncated = replace(
            observations,
            scene=replace(observations.scene, duration_s=instants.time_s.max() + 0.1),
            instants=instants,
            people=observations.people[observations.people.instant < len(instants)],
        )
        assert {"fall", "on_floor"} <= set(detect_events(truncated).activity), margin_s


def test_an_hour_on_a_high_seat_does_not_lower_the_stature() -> None:
    stature_m = estimate_from_tops(np.full(7200, 1.46), lap_m2=0.08, raised_share=0.7)
    assert stature_m[-1] == pytest.approx(1.7)


def test_upright_kneeling_does_not_lower_a_known_stature() -> None:
    assert estimate_from_tops(np.repeat([1.8, 1.33], [10, 1200]))[-1] == pytest.approx(1.8, abs=0.02)


def test_standing_up_overrules_a_stature_from_kneeling() -> None:
    assert estimate_from_tops(np.repeat([1.33, 1.8], [1200, 6]))[-1] > 1.65


@pytest.mark.parametrize(("lap_m2", "expected_m"), [(0.04, 1.3), (0.12, 1.7)], ids=["rollator", "wheelchair"])
def test_motion_gives_the_stature_only_without_a_lap(lap_m2: float, expected_m: float) -> None:
    stature_m = estimate_from_tops(np.full(60, 1.3), speed_m_s=0.45, lap_m2=lap_m2, length_m=0.8)
    assert stature_m[-1] == pytest.approx(expected_m, abs=0.02)
