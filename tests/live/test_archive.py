import time
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
from pytest import approx

import homebody
from homebody.live.trends import trends
from homebody.study import Study
from tests.live.lives import on_floor
from tests.scripted import between, clock, near, observe, spans

PARIS = ZoneInfo("Europe/Paris")


def days_of(home, until, zone=PARIS):
    rows = trends(Study.open(home.study), zone, datetime.fromisoformat(until).timestamp())["lounge"]
    return {row["first"]: row for row in rows["days"]}, rows["weeks"]


def test_l2_a_gap_is_unobserved_and_no_event_spans_it(home):
    times = clock(60, 5)
    times = times[~between(times, 20, 40)]
    home.play(home.watch(), observe(times, {"posture": "sitting"}), stores=True)
    events = Study.open(home.study).events
    assert spans(events, "unobserved") == near((20, 40))
    assert spans(events, "sitting") == near((0, 20), (40, 60))


def test_l5_the_night_that_the_clocks_go_back(home):
    """From 02:50+02:00 to 02:10+01:00 is 20 minutes, in a day of 25 hours."""
    for at, length_s in (("2026-10-24T23:59+02:00", 180), ("2026-10-25T02:50+02:00", 1200)):
        replay, times = home.watch(at=at), clock(length_s + 10, 1)
        home.play(replay, observe(times, on_floor(times, (0, length_s))), stores=True)
    assert replay.told("over")[0][1].message == "It was seen from 02:50:00 to 02:10:00 (20 min 00 s)."
    home.play(home.watch(at="2026-10-26T10:00+01:00"), observe(clock(10, 1)), stores=True)

    days, weeks = days_of(home, "2026-10-26T12:00+01:00")
    assert [row["activities_s"].get("on_floor") for row in days.values()] == approx([60, 120 + 1200, None])
    assert days["2026-10-25"]["observed_s"] + days["2026-10-25"]["unobserved_s"] == approx(25 * 3600)
    assert [(row["first"], row["alerts"]) for row in weeks] == [("2026-10-19", 2), ("2026-10-26", 0)]
    elsewhere, _ = days_of(home, "2026-10-26T12:00+01:00", ZoneInfo("Asia/Tokyo"))
    assert elsewhere["2026-10-25"]["activities_s"]["on_floor"] == approx(1380)


def test_hours_become_recordings_of_an_ordinary_study(home):
    times = clock(3700, 1)
    people = {"there": times < 100}, on_floor(times, (3599, 3650)) | {"there": times > 3590}
    replay = home.play(home.watch(top="keep_days = 36500"), observe(times, *people), stores=True)
    study = Study.open(home.study)
    first, second = study.recordings.values()
    assert first.name == "lounge/2026-06-10T120000+0200" and first.labels == {"camera": "lounge"}
    assert first.scene.duration_s + second.scene.duration_s == approx(3700, abs=1)
    events = study.events
    assert np.count_nonzero(events["activity"] == "fall") == 1 == len(replay.told("raised"))
    assert set(events.loc[events["recording"] == second.name, "person"].dropna()) == {1}
    assert homebody.reason(home.study).events.equals(events)


def test_nothing_is_deleted_unless_asked(home):
    old, new = (datetime.fromtimestamp(time.time() - days * 86_400, PARIS).isoformat() for days in (9, 1))
    for at in (old, new):
        home.play(home.watch(at=at), observe(clock(5, 1), {}), stores=True)
    assert len(Study.open(home.study).recordings) == 2
    assert home.watch(top="keep_days = 7").archive.store()
    assert [name[7:17] for name in Study.open(home.study).recordings] == [new[:10]]
