import pytest

from homebody.core.errors import InputError
from homebody.formats.truth import read_truth
from homebody.formats.truth_names import fit_names

HEADER = "recording,person,activity,start_s,end_s\n"


@pytest.fixture
def read(tmp_path):
    def read(text, recordings=("visit",)):
        path = tmp_path / "truth.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        coding = fit_names(read_truth(path), recordings, ["pill_box", "drink"])
        return [(row.recording, row.person, row.activity, row.start_s, row.end_s) for row in coding.events]

    return read


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "visit,Ann,pill_box,62.5,1234.5\n",
        "\ufeffRecording;Person;Activity;Start;End\r\nvisit;Ann;Pill Box;62,5;1.234,5\r\n;;;;\r\n",
        "Coding of visit 3, by AB\n\nVideo\tSubject\tBehavior\tStart (s)\tStop (s)\n"
        "VISIT.mp4\tAnn\tpillbox\t62.5\t1234.5",
        'sep=,\nEnd time,Start time,Who,Task,Notes\n00:20:34.5,1:02.5,Ann,PILL-BOX,"slow,\nthen quick"\n',
        "file, subject, label, onset, duration\n"
        'C:\\study\\visit.mkv, Ann , pill box, 1 min 2.5 s, "1,172.0"\n',
        "person|activity|start_ms|end_ms\n# checked twice\n"
        "Ann|pill_box|62500|1234500\nTotal||62500|1234500\n",
    ],
)
def test_a_file_as_people_save_it(read, text):
    assert read(text) == [("visit", "Ann", "pill_box", 62.5, 1234.5)]


def test_people_and_recordings_may_be_left_out(read):
    assert read("activity,start,end\ndrink,1,2\n") == [("visit", "", "drink", 1, 2)]


def test_one_person_or_unknown_activity_has_one_spelling(read):
    rows = read(HEADER + "visit,Ann B,Read book,1,2\nvisit,ann b,read_book,3,4\n")
    assert {row[1:3] for row in rows} == {("Ann B", "Read book")}


@pytest.mark.parametrize(
    ("written", "meant"),
    [("1", "01"), ("'=x", "=x"), ("B\\02.MP4", "b/02"), ("03", "c/03"), ("v1.2", "v1.2")],
)
def test_recordings_as_a_spreadsheet_leaves_them(read, written, meant):
    recordings = ("01", "=x", "a/02", "b/02", "c/03", "v1", "v1.2")
    assert read(f"{HEADER}{written},Ann,drink,1,2\n", recordings)[0][0] == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column is headed activity or start_s"),
        (HEADER, "no events"),
        ("activity,start\ndrink,1\n", "no column is headed end_s"),
        ("activity,start,start,end\ndrink,1,2,3\n", "line 1: two columns are headed 'start'"),
        (HEADER + "a/02,Ann,drink,5,2\n", r"line 2: the event ends \(2\) before it starts \(5\)"),
        (HEADER + "a/02,Ann,drink,soon,2\n", "line 2: start_s 'soon' is not a time"),
        (HEADER + "a/02,Ann,drink,-1,inf\n", "line 2: start_s '-1' is not a time"),
        (HEADER + "a/02,Ann,drink,1,\n", "line 2: end_s has no value"),
        (HEADER + "a/02,Ann,,1,2\n", "line 2: activity is empty"),
        (HEADER + "a/02,Ann,drink,1,5,2,5\n", "line 2: has more cells than the header"),
        (HEADER + 'a/02,Ann,drink,900,"1,234"\n', "decimal comma or a thousands mark"),
        (HEADER + 'a/02,"Ann,drink,1,2\na/02,Ann,drink,3,4\n', "line 2: a quotation mark"),
        (HEADER + "02,Ann,drink,1,2\n", "may be the recording 'a/02' or 'b/02'"),
        (HEADER + "a/20x,Ann,drink,1,2\n", "no recording 'a/20x'; the nearest name is 'a/02'"),
        ("activity,start,end\ndrink,1,2\n", "names no recording, and the study has 2"),
        (HEADER.encode("utf-16"), "save it as CSV UTF-8"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text, ("a/02", "b/02"))


def test_aggregated_boris_exports_old_and_new_agree(data):
    folder = data / "annotation-formats/boris"
    old, new = (
        sorted((row.person, row.activity, row.start_s, row.end_s) for row in read_truth(folder / name).events)
        for name in ("test_export_aggregated_events_test_full_1.tsv", "boris9_aggregated_observation2.csv")
    )
    assert old == new
    assert len(new) == 18
    assert ("", "s", 1.8, 8.125) in new
