import numpy as np
import pytest
from pytest import approx

from benchmarks.support.replay import Remembered
from homebody.core.errors import InputError
from homebody.room import Zone
from tests.live.lives import times_of, walking
from tests.scripted import between, clock, floor_zone, observe

BED = {"bed": Zone(polygon=[(0.3, 0.2), (0.7, 0.2), (0.7, 0.7), (0.3, 0.7)])}
NIGHT = "2026-06-10T02:00+02:00"
QUICK = "[alerts.out_of_bed]\nafter_s = 60\n[alerts.no_movement]\nafter_s = 60\n"


def sleeper(times, out_s, back_s):
    up = between(times, out_s, back_s)
    gone = between(times, out_s + 6, back_s - 3)
    return {"posture": np.where(up, "standing", "lying"), "x_m": np.where(up, -1.8, 0.0), "there": ~gone}


@pytest.mark.parametrize(
    ("at", "back_s", "raised"), [(NIGHT, 120, [80]), (NIGHT, 70, []), ("2026-06-10T06:30+02:00", 120, [])]
)
def test_out_of_bed_for_too_long_at_night(home, at, back_s, raised):
    times = clock(140, 2)
    replay = home.play(home.watch(QUICK, BED, at), observe(times, sleeper(times, 20, back_s)))
    assert times_of(replay.told("raised", "out_of_bed")) == approx(raised, abs=1.5)
    assert times_of(replay.told("over", "out_of_bed")) == approx([back_s + 4] * len(raised), abs=4)
    assert not replay.told("raised", "no_movement")


def test_a_sleeper_lost_under_the_covers_and_a_carer_who_looks_in_are_no_exit(home):
    times = clock(140, 2)
    carer = walking(times, 40, 50, from_m=-3) | {"there": between(times, 40, 50), "y_m": 2.5}
    seen = observe(times, {"posture": "lying", "there": times < 20}, carer)
    assert not home.play(home.watch(QUICK, BED, NIGHT), seen).sent


def test_no_movement_counts_only_time_that_was_seen(home):
    times = clock(150, 2)
    script = {"x_m": walking(times, 0, 10)["x_m"] + walking(times, 130, 150, 0)["x_m"]}
    replay = home.watch(QUICK + "[alerts.camera_blind]\nenabled = false")
    home.play(replay, observe(times, script, blind=np.where(between(times, 30, 60), "covered", "")))
    assert times_of(replay.told("raised", "no_movement")) == approx([100], abs=8)
    assert times_of(replay.told("over", "no_movement")) == approx([132], abs=2)


def test_away_stops_the_alerts_of_absence(home):
    replay = home.play(home.watch(QUICK), observe(clock(200, 1)), [(10, "away"), (120, "home")])
    assert times_of(replay.told("raised", "no_movement")) == approx([185], abs=6)


def test_movement_before_any_camera_counts(home):
    replay, times = home.watch(QUICK, cameras=("lounge", "kitchen")), clock(100, 2)
    rooms = {
        "lounge": Remembered(observe(times)),
        "kitchen": Remembered(observe(times, walking(times, 0, 100))),
    }
    analysts = [replay.analyst(perception, name) for name, perception in rooms.items()]
    for frame in rooms["lounge"].frames():
        for analyst in analysts:
            replay.play(analyst, [frame])
    assert not replay.sent


def test_an_activity_of_the_users_own_with_the_time_of_day(home):
    (home.folder / "mine.pl").write_text("wandering(P) :- in_zone(P, door), clock_between(2, 2.01).")
    settings = 'rules = "mine.pl"\n[alerts.at_the_door]\nwhen = "wandering"\nafter_s = 5'
    replay, times = home.watch(settings, {"door": floor_zone(-1, 3, 1, 5)}, NIGHT), clock(60, 2)
    home.play(replay, observe(times, {"there": times > 10}))
    assert [(round(time_s), each.title) for time_s, each in replay.sent] == [
        (approx(16, abs=1), "Lounge: At the door"),
        (approx(43, abs=6), "Over. Lounge: At the door"),
    ]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (
            '[alerts.mine]\nwhen = "siting"\nafter_s = 5',
            "no activity 'siting'; the nearest name is 'sitting'",
        ),
        ('[alerts.out_of_bed]\ncameras = "lounge"', "its room needs a bed"),
    ],
)
def test_an_alert_that_could_never_be_raised_is_refused(home, settings, cause):
    with pytest.raises(InputError, match=cause):
        home.watch(settings)
