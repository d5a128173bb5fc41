import numpy as np
import pytest
from pytest import approx

from benchmarks.support.replay import Remembered
from homebody.core.observations import BOX_COLUMNS
from homebody.live.journal import Journal
from tests.live.lives import on_floor, times_of, walking
from tests.scripted import between, clock, observe


def state(replay, time_s, key="lounge/on_floor"):
    return next(each for each in replay.board.status(replay.epoch_s + time_s)["alerts"] if each["key"] == key)


def test_l1_one_alert_that_lasts_until_the_person_is_up(home):
    times = clock(115, 5)
    replay = home.play(home.watch(), observe(times, on_floor(times, (10, 100))))
    ((raised_s, raised),), ((over_s, over),) = replay.told("raised"), replay.told("over")
    assert 20 <= raised_s <= 20.5 and 103 <= over_s <= 106
    assert raised.urgent and raised.title == "Lounge: Somebody is on the floor"
    assert raised.message == "Since 12:00:10 (10 s). A fall was seen."
    assert over.duration_s == approx(90, abs=0.5) and over.episode == raised.episode
    assert state(replay, 115)["on"] is False
    (entry,) = Journal(home.study).alerts(0)
    assert entry.ended_s - entry.since_s == approx(90, abs=0.5)


@pytest.mark.parametrize("rate_hz", [1, 5])
def test_no_fall_needs_to_be_seen(home, rate_hz):
    times = clock(20, rate_hz)
    replay = home.play(home.watch(), observe(times, on_floor(times, (0, 20), fell=False)))
    ((time_s, message),) = replay.told("raised")
    assert time_s == approx(10.5, abs=0.6) and "fall" not in message.message


def test_brief_spells_on_the_floor_do_not_add_up(home):
    times = clock(60, 5)
    assert not home.play(home.watch(), observe(times, on_floor(times, (5, 13), (22, 30), (40, 48)))).sent


def test_trying_to_get_up_does_not_restart_the_count(home):
    times = clock(40, 5)
    script = on_floor(times, (5, 11), (17, 40))
    script["posture"] = np.where(between(times, 11, 17), "bending", script["posture"])
    assert times_of(home.play(home.watch(), observe(times, script)).told("raised")) == approx([21], abs=1.1)


def test_it_repeats_until_acknowledged_and_a_snooze_only_delays(home):
    times = clock(150, 2)
    replay = home.watch("[alerts.on_floor]\nrepeat_s = 20", top="snooze_s = 50")
    home.play(replay, observe(times, on_floor(times, (5, 150))), [(40, "snooze"), (120, "acknowledge")])
    assert times_of(replay.told("reminder")) == approx([35, 90, 110], abs=2)
    assert len(replay.told("acknowledged")) == 1
    assert state(replay, 150)["on"] and state(replay, 150)["acknowledged"]


@pytest.mark.parametrize("order", ["snooze", "acknowledge", "away"])
def test_no_order_silences_a_later_fall(home, order):
    times = clock(60, 2)
    replay = home.play(home.watch(), observe(times, on_floor(times, (5, 25), (40, 60))), [(20, order)])
    assert times_of(replay.told("raised")) == approx([15, 50], abs=1)


def test_an_acknowledged_alert_does_not_hide_a_second_person(home):
    times = clock(60, 2)
    people = on_floor(times, (0, 60)), on_floor(times, (35, 60)) | {"x_m": 1.5, "there": times > 30}
    replay = home.play(home.watch(), observe(times, *people), [(20, "acknowledge")])
    assert times_of(replay.told("raised")) == approx([10, 46], abs=2)
    assert "2 people" in replay.sent[-1][1].message


def test_l7_a_poster_is_not_company(home):
    times = clock(25, 5)
    replay = home.play(home.watch(), observe(times, {"x_m": 2.0}, on_floor(times, (10, 25))))
    ((_, message),) = replay.told("raised")
    assert message.urgent and "else" not in message.message


def test_company_lowers_the_urgency_until_it_leaves(home):
    times = clock(70, 5)
    visitor = walking(times, 0, 4) | {"there": times < 45}
    replay = home.play(home.watch(), observe(times, visitor, on_floor(times, (10, 70))))
    ((raised_s, raised),), ((alone_s, alone),) = replay.told("raised"), replay.told("reminder")
    assert raised_s <= 20.5 and not raised.urgent and "Somebody else is there" in raised.message
    assert alone_s < 57 and alone.urgent


def test_somebody_who_vanishes_has_not_got_up(home):
    """Not even with a bystander on their feet, and not once the alert is acknowledged."""
    times = clock(200, 2)
    people = walking(times, 0, 4), on_floor(times, (5, 200)) | {"there": times < 25}
    replay = home.play(home.watch(), observe(times, *people), [(110, "acknowledge")])
    assert "last seen at 12:00:2" in replay.told("acknowledged")[0][1].message
    assert not replay.told("over") and state(replay, 200)["on"]


def test_an_alert_ends_when_its_position_is_repeatedly_empty(home, monkeypatch):
    checked_boxes = []

    def check_position(_, box):
        checked_boxes.append(box)
        return True

    monkeypatch.setattr(Remembered, "check_position", check_position)
    times = clock(50, 2)
    observations = observe(times, on_floor(times, (5, 50)) | {"there": times < 25})
    replay = home.play(home.watch(), observations)
    assert times_of(replay.told("over")) == approx([34], abs=2.5)
    assert set(checked_boxes) == {tuple(observations.people[BOX_COLUMNS].iloc[-1])}


def test_the_position_of_an_alert_survives_a_restart(home):
    times = clock(30, 2)
    observations = observe(times, on_floor(times, (5, 30)))
    home.play(home.watch(), observations)
    expected = [tuple(observations.people[BOX_COLUMNS].iloc[-1])]
    assert home.watch(began_s=40).board.get_alert_positions("lounge") == expected


def test_an_acknowledged_alert_is_raised_again_for_a_later_fall(home):
    times = clock(120, 2)
    script = on_floor(times, (5, 120)) | {"there": (times < 25) | (times > 100)}
    replay = home.play(home.watch(), observe(times, script), [(20, "acknowledge")])
    assert times_of(replay.told("raised")) == approx([15, 102], abs=2) and not replay.told("over")


def test_lying_at_an_uncertain_level_is_not_getting_up(home):
    times = clock(90, 2)
    script = on_floor(times, (5, 90), fell=False)
    script["floor_level"] = np.where(times > 25, 0.2, script["floor_level"])
    replay = home.play(home.watch(), observe(times, script))
    assert len(replay.told("raised")) == 1 and not replay.told("over")


def test_lying_after_a_fall_alerts_at_an_uncertain_level(home):
    times = clock(30, 5)
    script = on_floor(times, (5, 30))
    script["floor_level"] = 0.4 * script["floor_level"]
    assert times_of(home.play(home.watch(), observe(times, script)).told("raised")) == approx([15], abs=1)


def test_a_missing_model_is_reported_as_a_problem(home):
    replay = home.play(home.watch(), observe(clock(15, 2), {}, warnings=("the model is missing",)))
    assert replay.board.problems.current == {"appearance model": "the model is missing"}


def test_getting_up_under_a_new_number_ends_it(home):
    times = clock(45, 5)
    people = on_floor(times, (5, 45)) | {"there": times < 25}, walking(times, 27, 45) | {"there": times > 26}
    assert times_of(home.play(home.watch(), observe(times, *people)).told("over")) == approx([31], abs=2)


def test_a_fall_that_blinds_the_camera_still_alerts(home):
    times = clock(100, 2)
    seen = observe(times, on_floor(times, (5, 100)), blind=np.where(times >= 9, "dark", ""))
    replay = home.play(home.watch(), seen)
    assert times_of(replay.told("raised")) == approx([16], abs=2) and not replay.told("over")
    ((blind_s, blind),) = replay.told("raised", "camera_blind")
    assert blind_s == approx(69, abs=1.5) and "too dark" in blind.message
    assert state(replay, 100, "no_movement")["on"] is None


@pytest.mark.parametrize("killed_s", [8, 30])
def test_a_restart_keeps_the_alert_even_if_nobody_is_found_again(home, killed_s):
    times = clock(killed_s, 5)
    before = home.play(home.watch(), observe(times, on_floor(times, (5, 99))))
    before.board.tick([], before.epoch_s + killed_s)
    after = home.play(home.watch(began_s=40), observe(40 + clock(30, 5), {"x_m": 2.0}))
    assert len(before.told("raised") + after.told("raised")) == 1
    assert state(after, 70)["on"] and state(after, 70)["since"] == "2026-06-10T12:00:05+02:00"

    times = 80 + clock(15, 5)
    assert len(home.play(home.watch(began_s=80), observe(times, walking(times, 80, 95))).told("over")) == 1


def test_a_disk_that_fails_stops_no_alert(home):
    replay, times = home.watch(), clock(40, 2)
    home.study.rmdir()
    home.study.touch()
    home.play(replay, observe(times, on_floor(times, (5, 30))), stores=True)
    assert [message.event_type for _, message in replay.sent] == ["raised", "over"]
    assert replay.board.problems.current.keys() == {"storing alerts", "storing recordings"}

    home.study.unlink()
    assert replay.archive.store() and replay.archive.publish()
    replay.board.tick([], replay.epoch_s + 200)
    assert not replay.board.problems.current and len(Journal(home.study).alerts(0)) == 1
    assert "on_floor" in (home.study / "events.csv").read_text()


def test_a_clock_that_is_put_back_delays_nothing(home):
    times = clock(30, 5)
    replay = home.play(home.watch(), observe(times, on_floor(times, (2, 6))))
    replay.epoch_s -= 3600
    home.play(replay, observe(30 + times, on_floor(times, (5, 30))))
    assert times_of(replay.told("raised")) == approx([45], abs=0.6)
