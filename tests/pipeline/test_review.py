import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from shutil import copytree

import numpy as np
import pandas as pd
import pytest

import homebody
from homebody.core.errors import HomebodyError
from homebody.core.trial import Trial
from homebody.formats.truth import read_truth
from homebody.pipeline.export import export
from homebody.pipeline.publish import publish
from homebody.pipeline.review import reviewed, reviewed_coding
from homebody.pipeline.review_import import import_coding
from homebody.study.review.changes import Undo
from homebody.study.review.spells import Spell
from tests.results import made_up, study_of
from tests.reviewing import analysed, do, event, tracked_otherwise
from tests.scripted import near, spans

CORE = ["person", "activity", "start_s", "end_s"]
STORED = Path(__file__).parents[1] / "study" / "stored" / "format-1"


@pytest.fixture
def study(tmp_path):
    return analysed(tmp_path / "study")


def core(events):
    return sorted(map(tuple, events[CORE].round(3).to_numpy().tolist()))


def swapped():
    return tracked_otherwise(lambda person, _: 3 - person)


def format_of(path):
    with closing(sqlite3.connect(path / "study.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


def test_a_correction_changes_the_events_and_not_the_machines(study):
    before, sitting = study.events, event(study, "sitting")
    do(study, "replace_event", sitting, [replace(sitting, activity="lying")])
    lying = study.events.query("activity == 'lying'")
    assert spans(study.events, "sitting") == []
    assert lying[["start_s", "probability", "review"]].to_numpy().tolist() == [
        [sitting.start_s, 1, "corrected"]
    ]
    pd.testing.assert_frame_equal(study.machine_events, before)


def test_undo_and_redo_only_add_to_the_log(study):
    before = core(study.events)
    number = do(study, "replace_event", event(study, "sitting"), [])
    after = core(study.events)
    study.correct("visit", "", [Undo(number, True)])
    assert core(study.events) == before != after
    assert study.correct("visit", "", [Undo(number, False)]) == number + 2
    assert core(study.events) == after


@pytest.mark.parametrize("shift_s", [-0.5, 0.5])
def test_moving_the_boundary_of_two_postures_leaves_no_gap_and_no_overlap(study, shift_s):
    sitting = event(study, "sitting")
    do(study, "replace_event", sitting, [replace(sitting, start_s=sitting.start_s + shift_s)])
    postures = study.events.query("person == 1 and activity in ('standing', 'walking', 'sitting', 'bending')")
    assert postures["start_s"].tolist()[1:] == pytest.approx(postures["end_s"].tolist()[:-1])
    assert spans(postures, "sitting") == near((sitting.start_s + shift_s, sitting.end_s), within_s=0.001)


def test_corrections_follow_people_who_are_numbered_anew(study):
    do(study, "replace_event", event(study, "sitting"), [])
    do(study, "replace_event", None, [Spell(1, "reading", 8.0, 12.0)])
    do(study, "name_person", 1, "Zoë")
    do(study, "mark_examiner", 2, True)
    do(study, "mark_trial", "first", Trial("tug", go_s=5.0, person=1))
    analysed(study.path, swapped())
    review = reviewed(study, "visit")
    assert (review.names, review.examiners, review.trials[0].person) == ({2: "Zoë"}, {1}, 2)
    assert (spans(study.events, "sitting"), spans(study.events, "reading", 2)) == ([], [(8.0, 12.0)])
    assert study.snapshot("visit").review.unmatched == []


def test_a_rejection_leaves_no_sliver_when_the_events_ends_move(study):
    sitting = event(study, "sitting")
    do(study, "replace_event", replace(sitting, start_s=sitting.start_s + 0.4, end_s=sitting.end_s - 0.3), [])
    assert spans(study.events, "sitting") == []


def test_a_correction_that_matches_nobody_is_kept_and_told(study):
    number = do(study, "replace_event", None, [Spell(2, "fall", 12.0, 13.0)])
    analysed(study.path, tracked_otherwise(lambda person, _: int(person == 1)))
    assert study.snapshot("visit").review.unmatched == [number]
    assert (spans(study.events, "fall", 1), spans(study.events, "fall")) == ([], [(12.0, 13.0)])
    publish(study)
    assert "Nobody is now found at the time and place of 1 correction" in study.report_path.read_text("utf-8")
    analysed(study.path, swapped())
    assert (study.snapshot("visit").review.unmatched, spans(study.events, "fall", 1)) == ([], [(12.0, 13.0)])


def test_the_examiner_stays_out_of_the_figures_even_as_two_tracks(study):
    do(study, "mark_examiner", 2, True)
    analysed(study.path, tracked_otherwise(lambda person, time_s: person + (person == 2 and time_s > 14)))
    publish(study)
    assert set(pd.read_csv(study.events_path)["person"]) == set(study.findings("visit").people) == {1}
    assert set(reviewed(study, "visit").events["person"]) == {1, 2, 3}


def test_merging_joins_a_broken_track_and_splitting_parts_it_again(study):
    analysed(
        study.path, tracked_otherwise(lambda person, time_s: 3 if person == 1 and time_s >= 10 else person)
    )
    (start_s, _), (_, end_s) = spans(study.events, "sitting")
    do(study, "merge_people", 3, 1)
    assert spans(study.events, "sitting", 1) == [(start_s, end_s)]
    assert len(spans(study.events, "present", 1)) == 1
    people = reviewed(study, "visit").observations().people
    assert people.query("person == 1")["instant"].tolist() == list(range(people["instant"].max() + 1))
    assert np.all(np.diff(study.findings("visit").people[1].times_s) > 0)
    (moment,) = study.moments("visit", [(1, 9.0, 11.0)])
    assert moment["time_s"].tolist() == pytest.approx(np.arange(9, 11.05, 0.1), abs=0.01)

    do(study, "split_person", 1, 12.0)
    assert spans(study.events, "present", 1) == [(0.0, 12.0)]
    assert spans(study.events, "sitting", 4)[0][0] == 12.0
    analysed(study.path, swapped())  # one track again, under another number
    assert (spans(study.events, "present", 2), spans(study.events, "sitting", 3)[0][0]) == ([(0, 12.0)], 12.0)


def test_merging_two_who_are_there_at_once_counts_no_time_twice(study):
    before = spans(study.events, "present", 1)
    do(study, "merge_people", 1, 2)
    assert spans(study.events, "present") == before
    assert not reviewed(study, "visit").observations().people.duplicated("instant").any()


def test_an_impossible_correction_is_refused(study):
    with pytest.raises(HomebodyError, match="within the recording"):
        do(study, "replace_event", None, [Spell(1, "tea", 5.0, 999.0)])
    with pytest.raises(HomebodyError, match="person 2 is not seen both before and after"):
        do(study, "split_person", 2, 1.0)
    with pytest.raises(HomebodyError, match="no person 9"):
        do(study, "name_person", 9, "Ann")
    assert study.corrected == []


def test_writers_lose_nothing_while_a_command_has_the_study(study):
    def add(second):
        return do(study, "replace_event", None, [Spell(1, "blink", second, second + 0.5)])

    with homebody.Study.edit(study.path), ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(add, range(12)))) == 12
    assert len(spans(study.events, "blink")) == 12


def test_evaluate_judges_the_machine_and_teaching_gets_the_corrections(study, tmp_path):
    truth, sitting = tmp_path / "truth.csv", event(study, "sitting")
    truth.write_text(f"activity,start_s,end_s\nsitting,{sitting.start_s},{sitting.end_s}\n")
    before = homebody.evaluate(study, truth)
    do(study, "name_person", 1, "Ann")
    assert reviewed_coding(study) is None
    do(study, "replace_event", sitting, [replace(sitting, activity="lying")])
    assert homebody.evaluate(study, truth) == before
    assert {row.activity for row in reviewed_coding(study).events if row.person == "Ann"} >= {
        "lying",
        "walking",
    }


def test_labels_are_later_columns(study):
    analysed(study.path, name="other", labels={"participant": "007", "visit": "1", "site": "north"})
    events = study.events.drop_duplicates("recording")
    assert list(events.columns[-2:]) == ["participant", "visit"]
    assert events["participant"].fillna("").tolist() == ["", "007"]


def test_a_study_of_format_1_keeps_its_format_while_it_is_only_read(tmp_path):
    study = homebody.Study.open(copytree(STORED, tmp_path / "study"))
    before, stamp = study.events, (study.path / "study.sqlite").stat().st_mtime_ns
    assert reviewed(study, "s").events["activity"].tolist() == before["activity"].tolist()
    assert (format_of(study.path), (study.path / "study.sqlite").stat().st_mtime_ns) == (1, stamp)
    do(study, "name_person", 1, "Ann", name="s")
    assert format_of(study.path) == 3
    pd.testing.assert_frame_equal(study.events[before.columns], before)


def test_a_study_that_older_versions_cannot_read_says_so(study, tmp_path):
    homebody.reason(old := copytree(STORED, tmp_path / "old"))
    assert format_of(study.path) == format_of(old) == 3


def test_a_corrected_study_is_read_without_being_written(study, monkeypatch):
    do(study, "replace_event", event(study, "sitting"), [])
    connect = sqlite3.connect  # permissions would not bind root
    monkeypatch.setattr(sqlite3, "connect", lambda to, **how: connect(to.replace("=rw", "=ro"), **how))
    assert spans(study.events, "sitting") == []
    with pytest.raises(HomebodyError, match="cannot be written"):
        do(study, "name_person", 1, "Ann")


@pytest.mark.parametrize("kind", ["boris", "eaf", "csv"])
def test_a_round_trip_changes_nothing(study, tmp_path, kind):
    do(study, "name_person", 1, "Zoë, <b>")
    do(study, "mark_examiner", 2, True)
    do(study, "replace_event", None, [Spell(1, "reading", 8.12345, 12.0)])
    publish(study)
    (path,) = [study.events_path] if kind == "csv" else export(study, kind, tmp_path / "out")
    assert import_coding(study, read_truth(path)) == {"visit": None}


def test_an_edited_export_becomes_the_coding_and_is_undone_in_one_step(study, tmp_path):
    original, edited = core(study.events), analysed(tmp_path / "edited")
    do(edited, "replace_event", event(edited, "sitting"), [])
    do(edited, "replace_event", None, [Spell(2, "talking", 10.0, 14.0, partner=1)])
    (path,) = export(edited, "boris", tmp_path / "out")
    number = import_coding(study, read_truth(path))["visit"]
    assert core(study.events) == core(edited.events)
    assert study.events.query("review == 'imported'")["other_person"].tolist() == [1]
    study.correct("visit", "", [Undo(number, True)])
    assert core(study.events) == original


def test_a_coders_own_file_changes_only_what_it_speaks_of(study, tmp_path):
    walks, path = spans(study.events, "present"), tmp_path / "mine.csv"
    path.write_text(
        "subject,behavior,start,stop\nP01,Sitting,7,15\nP01,tea,8,9\nnurse,present,9,20\ncarer,tea,0,1\n"
    )
    import_coding(study, read_truth(path), "visit")
    assert reviewed(study, "visit").names == {1: "P01", 2: "nurse", 3: "carer"}
    assert (spans(study.events, "sitting", 1), spans(study.events, "tea", 3)) == ([(7, 15)], [(0, 1)])
    assert spans(study.events, "present") == [walks[0], (9, 20)]
    assert import_coding(study, read_truth(path), "visit") == {"visit": None}


@pytest.mark.parametrize(
    "file", ["boris/test_export_events_tabular.tsv", "boris/boris9_aggregated_observation2.csv"]
)
def test_a_real_coding_under_another_name_goes_to_the_open_recording(tmp_path, data, file):
    study = study_of(tmp_path, made_up("first"), made_up("second", duration_s=600, rate_hz=1))
    coding = read_truth(data / "annotation-formats" / file)
    with pytest.raises(HomebodyError, match="the study has no recording"):
        import_coding(study, coding)
    assert import_coding(study, coding, "second") == {"second": 1}
    imported = study.events.query("review == 'imported'")
    assert set(imported["start_s"]) == {row.start_s for row in coding.events}


def test_a_coding_of_a_longer_recording_is_refused_whole(study, tmp_path):
    (path := tmp_path / "mine.csv").write_text("activity,start_s,end_s\ntea,1,2\ntea,500,510\n")
    with pytest.raises(HomebodyError, match=r"mine.csv, line 3: tea starts at 8:20.0, after the end"):
        import_coding(study, read_truth(path))
    assert study.corrected == []


def test_recordings_are_arranged_among_their_own_places(study):
    for name in "abc":
        analysed(study.path, name=name)
    study.arrange(["c", "missing", "visit", "b"])
    assert list(study.recordings) == ["c", "a", "visit", "b"]


def test_no_range_of_a_duration_is_longer_than_the_recording(study):
    assert study.events["duration_high_s"].max() == pytest.approx(study.recording("visit").scene.duration_s)
