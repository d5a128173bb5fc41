import json
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homebody.core.coding import CodedEvent
from homebody.core.errors import InputError
from homebody.formats.boris import format_boris
from homebody.formats.elan import format_elan
from homebody.formats.exchange import CodedRecording, Medium
from homebody.formats.truth import read_truth
from homebody.formats.truth_names import fit_names

VIDEO = Medium(Path("/films/first visit.mp4").absolute(), 60.0)


@pytest.fixture
def samples(data):
    return data / "annotation-formats"


def essence(events, recording=None):
    chosen = (event for event in events if recording in (None, event.recording))
    return sorted((each.recording, each.person, each.activity, each.start_s, each.end_s) for each in chosen)


def write(folder, suffix, events):
    recording = CodedRecording("a/visit", (VIDEO,), 25.0, tuple(events))
    formats = {
        "boris": lambda: format_boris("study", "", [recording], datetime(2026, 1, 1)),
        "eaf": lambda: format_elan(recording, "", folder),
    }
    (path := folder / f"coding.{suffix}").write_text(formats[suffix](), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("name", "observation", "count"),
    [
        ("test_export_events_tabular.csv", "observation #1", 4),
        ("test_export_events_tabular.tsv", "observation #1", 4),
        ("boris9_tabular_observation1.csv", "observation #1", 4),
        ("test_export_aggregated_events_test_full_1.tsv", "observation #2", 18),
        ("boris9_aggregated_observation2.csv", "observation #2", 18),
    ],
)
def test_each_export_of_boris_reads_as_its_project(samples, name, observation, count):
    exported = essence(read_truth(samples / "boris" / name).events)
    assert len(exported) == count
    assert exported == essence(read_truth(samples / "boris/test.boris").events, observation)


def test_an_unpaired_state_matters_only_in_a_recording_of_the_study(samples):
    project = read_truth(samples / "boris/test.boris")
    assert "live not paired" not in {event.recording for event in fit_names(project, ["live"], []).events}
    with pytest.raises(InputError, match=r"'live not paired', 's' at 26\.862 s lacks its start or its stop"):
        fit_names(project, ["live not paired"], [])


def test_an_observation_is_known_by_its_video_unless_two_are(samples):
    one = fit_names(
        read_truth(samples / "boris/test_export_events_tabular.csv"), ["video_test_25fps_360s"], []
    )
    assert {event.recording for event in one.events} == {"video_test_25fps_360s"}
    with pytest.raises(InputError, match="both code the recording 'video_test_25fps_360s'"):
        fit_names(read_truth(samples / "boris/test.boris"), ["video_test_25fps_360s"], [])


def test_elans_reference_tiers_have_their_parents_times(samples):
    events = read_truth(samples / "elan/test.eaf").events
    spoken = {(each.person, each.start_s, each.end_s) for each in events if each.activity not in ("en", "jp")}
    languages = [(each.person, each.start_s, each.end_s) for each in events if each.activity in ("en", "jp")]
    assert len(events) == 43
    assert len(languages) > 10
    assert set(languages) <= spoken


def test_a_time_offset_is_taken_off(tmp_path):
    path = write(tmp_path, "boris", [CodedEvent("", "ann", "tea", 12, 20)])
    project = json.loads(path.read_text())
    project["observations"]["a/visit"]["time offset"] = 10
    path.write_text(json.dumps(project))
    (table := tmp_path / "export.csv").write_text(
        "Observation id,a/visit\nTime offset (s),10\nTime,Subject,Behavior,Status\n"
        "12,ann,tea,START\n20,ann,tea,STOP\n"
    )
    assert (
        essence(read_truth(path).events)
        == essence(read_truth(table).events)
        == [("a/visit", "ann", "tea", 2, 10)]
    )


@st.composite
def codings(draw):
    names = st.sampled_from(["tea", "<b>=Zoé & co", "in_zone(a, b)", "talk: loud", "お茶"])
    events, time_ms = [], 0
    for _ in range(draw(st.integers(1, 8))):
        start_ms = time_ms + draw(st.sampled_from([0, 1, 1500]))
        time_ms = start_ms + draw(st.sampled_from([0, 2, 1001, 86_400_000]))
        person, partner = (draw(st.just("") | names) for _ in range(2))
        probability = draw(st.none() | st.integers(0, 1000).map(lambda count: count / 1000))
        span_s = start_ms / 1000, time_ms / 1000
        events.append(CodedEvent("a/visit", person, draw(names), *span_s, 0, probability, partner))
        time_ms += start_ms == time_ms
    return events


@pytest.mark.parametrize("suffix", ["boris", "eaf"])
@settings(max_examples=60, deadline=None, derandomize=True)
@given(events=codings())
def test_a_round_trip_changes_nothing(tmp_path_factory, suffix, events):
    if suffix == "eaf":
        events = [replace(event, probability=None) for event in events]
    again = read_truth(write(tmp_path_factory.getbasetemp(), suffix, events)).events
    assert sorted((replace(event, media="") for event in again), key=lambda event: event.start_s) == events


@pytest.mark.parametrize("suffix", ["boris", "eaf"])
def test_an_activity_that_overlaps_itself_is_joined(tmp_path, suffix):
    path = write(tmp_path, suffix, [CodedEvent("", "ann", "tea", 1, 5), CodedEvent("", "ann", "tea", 4, 9)])
    assert essence(read_truth(path).events) == [("a/visit", "ann", "tea", 1, 9)]


def test_an_annotation_without_text_is_of_its_tiers_activity(tmp_path):
    path = write(tmp_path, "eaf", [CodedEvent("", "ann", "tea", 1, 5)])
    path.write_text(path.read_text().replace(">tea<", "><"))
    assert essence(read_truth(tmp_path).events) == [("a/visit", "ann", "tea", 1, 5)]


@pytest.mark.parametrize(
    ("name", "cause"), [("x.boris", "not a BORIS project"), ("x.EAF", "not an ELAN file")]
)
@pytest.mark.parametrize("text", ["", "{}", "<html/>", "[1"])
def test_another_kind_of_file_is_refused(tmp_path, name, cause, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        read_truth(tmp_path / name)
