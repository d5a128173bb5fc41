import numpy as np
import pytest

from homebody.core.events import EVENT_COLUMNS
from homebody.core.observations import Furniture, IdentityDoubt
from homebody.events.table import POSTURES
from homebody.room import Zone
from tests.scripted import CAMERA, Stage, between, clock, floor_zone, near, observe, spans

TABLE = {"table": floor_zone(0.5, 3, 2, 5, kind="table")}


@pytest.fixture
def stage(monkeypatch, tmp_path):
    return Stage(monkeypatch, tmp_path)


def visit(times_s):
    """Comes at 2 s, walks from 5 to 8 s, sits from 12 to 20 s and goes at 27 s."""
    posture = np.where(between(times_s, 12, 20), "sitting", "standing")
    return {
        "there": between(times_s, 2, 27),
        "x_m": np.interp(times_s, [5, 8], [-1.45, 1.55]),
        "posture": posture,
    }


@pytest.mark.parametrize("rate_hz", [1, 2, 5, 10, 30])
def test_boundaries_do_not_depend_on_the_rate(stage, rate_hz):
    times_s = clock(30, rate_hz)
    events = stage.events(observe(times_s, visit(times_s)), zones=TABLE)
    assert list(events.columns[:6]) == EVENT_COLUMNS[1:]
    assert spans(events, "present") == [(2, 27)]
    assert spans(events, "sitting") == [(12, 20)]
    assert spans(events, "walking") == near((5, 8), within_s=0.21)
    assert spans(events, "standing") == near((2, 5), (8, 12), (20, 27), within_s=0.21)
    assert spans(events, "in_table") == near((7, 27))
    assert spans(events, "unobserved") == []


def test_a_changing_frame_rate_is_no_gap(stage):
    times_s = np.concatenate([clock(5, 1), 5 + clock(5, 60), 10 + clock(5, 1)])
    script = {"posture": np.where(between(times_s, 3, 12), "sitting", "standing")}
    events = stage.events(observe(times_s, script))
    assert (spans(events, "present"), spans(events, "sitting")) == ([(0, 15)], [(3, 12)])
    assert spans(events, "unobserved") == []


def test_a_time_lapse_is_no_gap(stage):
    assert spans(stage.events(observe(clock(100, 0.2), {})), "present") == [(0, 100)]


@pytest.mark.parametrize("rate_hz", [1, 10])
def test_half_an_hour_motionless_with_dropped_detections_is_one_interval(stage, rate_hz):
    times_s, random = clock(1800, rate_hz), np.random.default_rng(0)
    noise_m = random.normal(0, 0.02, len(times_s))
    script = {"there": random.random(len(times_s)) > 0.2, "posture": "sitting", "x_m": 1 + noise_m}
    events = stage.events(observe(times_s, script), zones=TABLE)
    assert sorted(events["activity"]) == ["in_table", "present", "sitting"]


@pytest.mark.parametrize("rate_hz", [1, 10, 30])
@pytest.mark.parametrize("manner", ["noise", "sway"])
def test_feet_that_jitter_over_an_edge_make_one_visit(stage, rate_hz, manner):
    times_s = clock(140, rate_hz)
    noise_m = np.random.default_rng(1).normal(0, 0.08, len(times_s))
    jitter_m = noise_m if manner == "noise" else 0.12 * np.sin(times_s)
    script = {"x_m": np.where(between(times_s, 10, 130), 0.5 + jitter_m, -1)}
    events = stage.events(observe(times_s, script), zones=TABLE)
    assert spans(events, "in_table") == near((10, 130), within_s=4)


def test_stepping_well_away_makes_two_visits(stage):
    times_s = clock(30)
    script = {"x_m": np.interp(times_s, [10, 12, 14], [1, -1, 1])}
    events = stage.events(observe(times_s, script), zones=TABLE)
    assert spans(events, "in_table") == near((0, 10.5), (13.5, 30))


def test_weaker_evidence_gives_the_same_events_less_surely(stage):
    times_s = clock(30)
    clear = stage.events(observe(times_s, visit(times_s)), zones=TABLE)
    murky = stage.events(observe(times_s, visit(times_s) | {"sure": 0.6, "score": 0.6}), zones=TABLE)
    same = ["activity", "start_s", "end_s"]
    assert murky[same].equals(clear[same])
    assert (murky["probability"] < clear["probability"]).all()


def test_postures_never_overlap_and_leave_no_hole(stage):
    times_s, random = clock(300), np.random.default_rng(2)
    posture = np.repeat(random.choice(["standing", "sitting", "bending", "lying"], 600), 5)
    script = {
        "posture": posture,
        "sure": random.uniform(0.2, 1, 3000),
        "x_m": random.normal(0, 0.06, 3000).cumsum() / 3,
    }
    events = stage.events(observe(times_s, script))
    postures = events[events["activity"].isin(POSTURES)]
    assert len(postures) > 50
    assert (postures["start_s"].to_numpy()[1:] == postures["end_s"].to_numpy()[:-1]).all()


def falling(times_s, at_s=5.0):
    down = times_s >= at_s + 0.8 - 1e-9
    dropped = 0.95 * between(times_s, at_s, at_s + 1.2)
    return {"posture": np.where(down, "lying", "standing"), "floor_level": 0.95 * down, "dropped": dropped}


@pytest.mark.parametrize("duration_s", [5.9, 20])
def test_a_fall_is_one_event_from_the_descent_even_at_the_last_instant(stage, duration_s):
    times_s = clock(duration_s)
    events = stage.events(observe(times_s, falling(times_s)))
    [(start_s, _)] = spans(events, "fall")
    assert start_s == 5
    assert events.loc[events["activity"] == "fall", "probability"].item() > 0.8


def test_a_track_that_begins_on_the_floor_has_no_fall(stage):
    events = stage.events(observe(clock(30, 1), {"posture": "lying", "floor_level": 0.9}))
    assert (spans(events, "on_floor"), spans(events, "fall")) == ([(0, 30)], [])


@pytest.mark.parametrize("drawn", [True, False])
@pytest.mark.parametrize(("y_m", "on_floor"), [(4.4, False), (3.4, True)])
def test_lying_on_a_bed_is_not_on_the_floor_but_in_front_of_it_is(stage, drawn, y_m, on_floor):
    times_s = clock(10)
    (x0, y0), (x1, y1) = CAMERA.project(np.array([(-1, 5, 0.6), (1, 3.5, 0)]))
    zones = {"mine": Zone(kind="couch", polygon=[(x0, y0), (x1, y0), (x1, y1), (x0, y1)])} if drawn else {}
    furniture = () if drawn else (Furniture("bed", (x0, y0, x1, y1), 0.9),)
    events = stage.events(observe(times_s, falling(times_s) | {"y_m": y_m}, furniture=furniture), zones=zones)
    assert len(spans(events, "lying")) == 1
    assert len(spans(events, "on_floor")) == len(spans(events, "fall")) == on_floor


def test_a_picture_in_an_ignored_zone_is_dropped_and_a_passer_by_kept(stage):
    times_s = clock(60)
    zones = {"tv": Zone(kind="ignore", polygon=[(0.35, 0.02), (0.65, 0.02), (0.65, 0.6), (0.35, 0.6)])}
    passing = {"x_m": np.interp(times_s, [0, 4], [-2, 0])}
    findings = stage.reasoner(zones=zones).reason(observe(times_s, {}, passing))
    assert set(findings.events["person"]) == set(findings.people) == {2}
    assert "in_tv" not in set(findings.events["activity"])


def test_no_event_spans_blind_time_or_a_jump_but_one_white_frame_splits_nothing(stage):
    times_s = np.concatenate([clock(100), 120 + clock(10)])
    blind = np.where(between(times_s, 20, 80) | between(times_s, 90, 90.1), "covered", "")
    findings = stage.reasoner().reason(observe(times_s, {}, blind=blind))
    assert spans(findings.events, "unobserved") == [(20, 80), (100, 120)]
    assert spans(findings.events, "standing") == [(0, 20), (80, 100), (120, 130)]
    assert findings.events.loc[findings.events["activity"] == "unobserved", "person"].isna().all()
    assert "Nothing was observed from 0:20 to 1:20 (covered)." in findings.notices
    assert not any("lost" in notice for notice in findings.notices)


@pytest.mark.parametrize(("blind", "expected"), [("", []), ("dark", [(0, 10)])])
def test_a_recording_without_people(stage, blind, expected):
    events = stage.events(observe(clock(10), blind=blind), "empty :- \\+ present(_). query(empty).")
    assert spans(events, "unobserved") == expected
    assert spans(events, "empty") == ([] if blind else [(0, 10)])


def test_somebody_held_unseen_keeps_their_state_less_surely(stage):
    times_s = clock(60)
    findings = stage.reasoner().reason(observe(times_s, {"posture": "sitting", "seen": 1.0 * (times_s < 20)}))
    sitting = findings.people[1].probabilities["sitting"]
    assert spans(findings.events, "sitting") == [(0, 60)]
    assert 0.5 < sitting[-1] < sitting[0]
    assert any("out of sight from 0:20 to 1:00" in notice for notice in findings.notices)


def test_lost_people_and_doubted_identities_are_noticed(stage):
    times_s = clock(60)
    doubts = (IdentityDoubt(40, 2, 1, 0.4),)
    observations = observe(times_s, {"there": times_s < 20}, {"there": times_s >= 40}, doubts=doubts)
    notices = " ".join(stage.reasoner().reason(observations).notices)
    assert "Person 1 was lost at 0:20" in notices
    assert "Person 2, at 0:40, may be person 1" in notices
    by_a_door = stage.reasoner(zones={"way_out": floor_zone(-1, 3, 1, 5, kind="entrance")})
    assert "lost" not in " ".join(by_a_door.reason(observations).notices)


@pytest.mark.parametrize(
    ("kind", "activity", "gesture", "numbers"),
    [
        ("kettle", "drink", "handling", (0.45, 0.95)),
        ("phone", "phone", "hand_at_head", (0.45, 0.97)),
        ("medicine_cabinet", "pill_box", "handling", (0.45, 0.95)),
        ("tablet", "payment", "handling", (0.45, 0.95)),
    ],
)
def test_the_numbers_of_full_and_partial_models_mean_what_they_say(stage, kind, activity, gesture, numbers):
    times_s = clock(60)
    script = {gesture: 1.0 * (times_s >= 30), "sure": 1.0, "score": 1.0}
    crossing = {"x_m": np.interp(times_s, [10, 15], [-2.5, 2.5])}
    reasoner = stage.reasoner(zones={"spot": floor_zone(-1, 3, 1, 5, kind=kind)})
    findings = reasoner.reason(observe(times_s, script, crossing))
    curves = findings.people[1].probabilities
    assert curves[activity][[100, 500]] == pytest.approx(numbers, abs=0.01)
    assert curves.keys() & {"drink", "phone", "pill_box", "payment"} == {activity}
    assert spans(findings.events, activity) == [(30, 60)]


def test_pills_may_be_sorted_away_from_the_cabinet_but_only_after_fetching(stage):
    times_s = clock(150)
    fetches = {
        "x_m": np.interp(times_s, [15, 18], [0, 2.5]),
        "handling": 1.0 * ((times_s < 15) | (times_s > 19)),
    }
    reasoner = stage.reasoner(zones={"spot": floor_zone(-1, 3, 1, 5, kind="medicine_cabinet")})
    events = reasoner.reason(observe(times_s, fetches, {"x_m": -2.5, "handling": 1.0})).events
    (event,) = events[events["activity"] == "pill_box"].itertuples()
    assert (event.person, event.start_s, event.end_s) == pytest.approx((1, 0, 75), abs=2)


def test_where_arms_cannot_be_seen_staying_at_the_place_is_enough(stage, monkeypatch):
    monkeypatch.delattr("homebody.facts.depth_body.describe_arms")
    reasoner = stage.reasoner(zones={"spot": floor_zone(-1, 3, 1, 5, kind="counter")})
    assert spans(reasoner.reason(observe(clock(20), {})).events, "drink") == [(0, 20)]


def test_a_duration_is_bounded_more_loosely_when_its_ends_are_vague(stage):
    times_s, widths_s = clock(60), []
    for ramp_s in (0.1, 8):
        level = np.interp(times_s, [20 - ramp_s, 20 + ramp_s, 40 - ramp_s, 40 + ramp_s], [0, 1, 1, 0])
        events = stage.events(observe(times_s, {"floor_level": level}))
        event = events[events["activity"] == "on_floor"].squeeze()
        assert event["duration_low_s"] < 20 < event["duration_high_s"]
        widths_s.append(event["duration_high_s"] - event["duration_low_s"])
    assert widths_s[0] < 2 and widths_s[1] > 3 * widths_s[0]
