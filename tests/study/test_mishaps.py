"""Damaged files, killed commands, a full disk and commands that meet."""

import os
import resource
import signal
import sqlite3
import time
from contextlib import closing
from shutil import copytree

import numpy as np
import pandas as pd
import pytest

import homebody
from homebody.core.errors import HomebodyError
from homebody.pipeline.export import export
from homebody.pipeline.publish import publish
from homebody.room import Room
from homebody.study import Study
from tests.forking import finish, start
from tests.reviewing import analysed, do, event, visit

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
NAMES = ["visit", "again"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    for name in NAMES:
        study = analysed(tmp_path_factory.getbasetemp() / "mishaps", name=name)
    do(study, "replace_event", event(study, "sitting"), [])
    do(study, "name_person", 1, "Ann")
    publish(study)
    return study


@pytest.fixture
def study(original, tmp_path):
    return Study.open(copytree(original.path, tmp_path / "study"))


def table(study, name):
    snapshot = study.snapshot("visit")
    (path,) = (
        path
        for token in (snapshot.observations, snapshot.findings)
        for path in study.path.glob(f"tables/{token}.{name}.parquet")
    )
    return path


def read_all(path):
    study = Study.open(path)
    return study.events, [(study.observations(name), study.findings(name)) for name in study.recordings]


def execute(study, statement):
    with closing(sqlite3.connect(study.path / "study.sqlite")) as database, database:
        database.execute(statement)


def assert_whole(study):
    """Each recording has the events of the room that it says it was scored with, and its corrections."""
    events, _ = read_all(study.path)
    assert list(study.recordings) == NAMES
    for name, recording in study.recordings.items():
        assert ("in_door" in study.findings(name).people[1].probabilities) == bool(recording.setup.room.zones)
    assert set(events.query("activity == 'sitting'")["recording"]) == {"again"}
    assert set(pd.read_csv(study.events_path)["recording"]) == set(NAMES)
    assert study.report_path.read_text("utf-8").rstrip().endswith("</html>")


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("people", "x0"),
        ("people", "crown_m"),
        ("instants", "time_s"),
        ("curves", "feet_x"),
        ("reasons", "missed"),
    ],
)
def test_a_table_without_a_column_is_refused_by_name(study, name, column):
    path = table(study, name)
    pd.read_parquet(path).drop(columns=column).to_parquet(path)
    with pytest.raises(HomebodyError, match=f"{path.name}: this table lacks the column {column};"):
        read_all(study.path)


@pytest.mark.parametrize("damage", ["cut", "flipped", "rows"])
def test_a_damaged_table_is_refused_and_costs_no_other_recording(study, damage):
    path = table(study, "instants")
    content = path.read_bytes()
    if damage == "rows":
        pd.read_parquet(path)[:10].to_parquet(path)
    else:
        path.write_bytes(content[:-100] if damage == "cut" else content[:200] + b"\xff" + content[201:])
    with pytest.raises(HomebodyError, match=f"{path.name}: this table .*; analyze its recording again$"):
        homebody.reason(study, room=Room())
    assert [bool(each.setup.room.zones) for each in study.recordings.values()] == [True, False]


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE events DROP COLUMN probability",
        "DROP TABLE corrections",
        "UPDATE recordings SET recording = '{}'",
        "UPDATE recordings SET camera = 'x'",
        "UPDATE events SET more = '{'",
        "UPDATE events SET start_s = 'soon'",
        "UPDATE corrections SET changes = '[{}]'",
    ],
)
def test_a_damaged_database_is_refused(study, statement, tmp_path):
    execute(study, statement)
    with pytest.raises(HomebodyError, match=r"study\.sqlite: damaged: "):
        export(read_all(study.path) and study, "eaf", tmp_path / "out")


def test_what_was_only_derived_is_made_again(study):
    publish(study)
    before = study.report_path.read_bytes()
    execute(study, "UPDATE derived SET text = substr(text, 2)")
    publish(study)
    assert study.report_path.read_bytes() == before


def test_a_command_killed_at_any_moment_leaves_the_study_whole(study):
    started_s = time.monotonic()
    assert finish(start(lambda: homebody.reason(study, room=Room()))) == 0
    whole_s, statuses = time.monotonic() - started_s, []
    for turn, share in enumerate([0.0, *np.random.default_rng().random(5)]):
        room = Room() if turn % 2 else visit()[0]
        child = start(lambda room=room: homebody.reason(study, room=room))
        time.sleep(share * whole_s)
        os.kill(child, signal.SIGKILL)
        statuses.append(finish(child))
        assert_whole(study)
    assert {-signal.SIGKILL} <= set(statuses) <= {-signal.SIGKILL, 0}
    with Study.edit(study.path):  # which clears up
        pass
    assert len(list(study.path.glob("tables/*"))) == 5 * len(NAMES)


@pytest.mark.parametrize("room_bytes", [1_000, 40_000])  # too few for a table, and for the database
def test_a_full_disk_is_told_and_leaves_the_study_whole(study, room_bytes):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))
        homebody.reason(study, room=Room())

    assert finish(start(fill)) == 1
    assert_whole(study)


def test_two_commands_and_a_corrector_at_once_lose_nothing(study):
    children = [start(lambda room=room: homebody.reason(study, room=room)) for room in (Room(), visit()[0])]
    do(study, "name_person", 1, "Anne")
    assert list(map(finish, children)) == [0, 0]
    assert_whole(study)
    assert len({bool(each.setup.room.zones) for each in study.recordings.values()}) == 1
    assert study.snapshot("visit").review.names == {1: "Anne"}


def test_a_removed_recording_leaves_nothing_behind(study):
    study.overlays_path.mkdir()
    (study.overlays_path / "visit.mp4").touch()
    with Study.edit(study.path):
        study.remove(["visit", "unknown"])
        assert len(list(study.path.glob("*/*"))) == 5
    assert (list(study.recordings), study.corrected, set(study.events["recording"])) == (
        ["again"],
        [],
        {"again"},
    )
    assert b"Ann" not in (study.path / "study.sqlite").read_bytes()


def test_a_removal_that_fails_removes_nothing(study):
    execute(study, "CREATE TRIGGER fail BEFORE DELETE ON corrections BEGIN SELECT RAISE(FAIL, 'full'); END")
    with Study.edit(study.path), pytest.raises(HomebodyError, match="cannot be written"):
        study.remove(NAMES)
    assert_whole(study)
