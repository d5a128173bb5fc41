import os
import signal
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from homebody.core.errors import HomebodyError, InputError
from homebody.core.events import EVENT_COLUMNS
from homebody.study import RuleFile, Setup, Study, tables
from tests.forking import finish, start
from tests.results import ROOM, made_up, study_of


@pytest.mark.parametrize("people", [0, 2])
def test_what_is_saved_comes_back(tmp_path, people):
    recording, findings, observations = made_up("=é <b>'", people=people)
    setup = Setup(ROOM, (RuleFile("caf\udce9.pl", "a :- b.\n"),))
    recording = replace(recording, setup=setup, paths=(Path("/caf\udce9.mp4"),))
    further = findings.events.assign(cause="dark", partner=findings.events["person"], low_s=1.0)
    findings = replace(findings, events=further)
    study = Study.open(study_of(tmp_path / "100% #1?", (recording, findings, observations)).path)

    assert study.recordings == {recording.name: recording}
    stored = study.observations(recording.name)
    assert stored.scene == observations.scene
    pd.testing.assert_frame_equal(stored.people, observations.people)
    pd.testing.assert_frame_equal(stored.instants, observations.instants)
    np.testing.assert_array_equal(stored.frame_times_s, observations.frame_times_s)
    found = study.findings(recording.name)
    pd.testing.assert_frame_equal(found.events, findings.events)
    assert (found.camera, found.notices, found.people.keys()) == (
        findings.camera,
        findings.notices,
        findings.people.keys(),
    )
    for person, curves in findings.people.items():
        assert found.people[person].probabilities.keys() == curves.probabilities.keys()
        np.testing.assert_allclose(
            found.people[person].probabilities["sitting"], curves.probabilities["sitting"]
        )
    assert set(study.events["recording"]) == {recording.name}


def test_an_empty_study_has_the_event_columns(tmp_path):
    assert list(study_of(tmp_path).events.columns) == EVENT_COLUMNS


def test_saving_again_keeps_the_order_and_leaves_no_old_tables(tmp_path):
    study = study_of(tmp_path, made_up("b"), made_up("a"))
    files = len(list(tmp_path.glob("tables/*")))
    study_of(tmp_path, made_up("b", people=1))
    assert list(study.recordings) == list(study.events["recording"].unique()) == ["b", "a"]
    assert list(study.findings("b").people) == [1]
    assert len(list(tmp_path.glob("tables/*"))) == files


def test_an_unknown_recording_gets_the_nearest_name(tmp_path):
    with pytest.raises(InputError, match="nearest name is 'visit'"):
        study_of(tmp_path, made_up("visit")).findings("vist")


def test_derived_text_lasts_until_its_recording_or_version_changes(tmp_path):
    study = study_of(tmp_path, made_up())
    study.derive("visit", "page", "1", lambda: "first")
    assert study.derive("visit", "page", "1", lambda: "second") == "first"
    assert study.derive("visit", "page", "2", lambda: "second") == "second"
    study_of(tmp_path, made_up())
    assert study.derive("visit", "page", "2", lambda: "third") == "third"


def test_a_newer_format_is_refused_for_reading_and_writing(tmp_path):
    study_of(tmp_path)
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    for attempt in (Study.open, study_of):
        with pytest.raises(InputError, match="format 999"):
            attempt(tmp_path)


@pytest.mark.parametrize("name", ["events.csv", "report.html", "study.sqlite", "tables", "overlays"])
def test_somebody_elses_file_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine " * 100)
    with pytest.raises(HomebodyError):
        study_of(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine " * 100)]


def test_a_study_can_share_a_folder_with_other_files(tmp_path):
    (tmp_path / "room.toml").write_text("# mine")
    assert list(study_of(tmp_path, made_up()).recordings) == ["visit"]
    assert (tmp_path / "room.toml").read_text() == "# mine"


def test_a_second_editor_waits_for_the_first(tmp_path):
    waiting = threading.Event()

    def second():
        with Study.edit(tmp_path, waiting.set) as study:
            study.save(*made_up("second"))

    thread = threading.Thread(target=second)
    with Study.edit(tmp_path) as study:
        thread.start()
        assert waiting.wait(30)
        study.save(*made_up("first"))
    thread.join()
    assert list(study.recordings) == ["first", "second"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_killed_at_any_write_it_holds_the_old_recording_or_the_new(tmp_path):
    old, new = made_up(people=1), made_up(people=2)
    outcomes = []
    for survived_writes in count():
        study = study_of(tmp_path, old)
        assert len(list(tmp_path.glob("tables/*"))) == 5  # what the last kill left has been swept away
        killed = finish(start(lambda writes=survived_writes: _die_after(writes) or study_of(tmp_path, new)))
        assert killed in (0, signal.SIGKILL)
        people = study.observations("visit").people["person"].nunique()
        assert people == len(study.findings("visit").people) == study.events["person"].nunique()
        outcomes.append(people)
        if not killed:
            break
    assert outcomes == sorted(outcomes)
    assert set(outcomes[:-1]) == {1, 2}


def _die_after(writes):
    """End the process without clean-up, just before a rename, a deletion or a statement that changes rows."""
    calls = count()

    def tick():
        if next(calls) == writes:
            os._exit(signal.SIGKILL)

    def mortal(function):
        return lambda *arguments: tick() or function(*arguments)

    def connect(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(lambda statement: statement.startswith(("DELETE", "COMMIT")) and tick())
        return database

    os.replace, os.unlink, sqlite3.connect = mortal(os.replace), mortal(os.unlink), connect


def test_moments_are_the_rows_of_those_times(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "GROUP_ROWS", 7)
    study = study_of(tmp_path, made_up(people=2))
    observations = study.observations("visit")
    people = observations.people
    people = people.assign(time_s=observations.instants["time_s"].to_numpy()[people["instant"]])
    own = people[people["person"] == 2].iloc[3:20].reset_index(drop=True)
    found, nobody = study.moments("visit", [(2, *own["time_s"].iloc[[0, -1]]), (9, 0, 5)])
    pd.testing.assert_frame_equal(found, own)
    assert nobody.empty
