import pytest

from homebody.core.errors import InputError
from homebody.core.trial import Trial
from homebody.formats.manifest import Entry, read_manifest

CLEAN = "file,participant,visit,condition,room\nfilms/a.mp4,007,1,single,lab.toml\nfilms/b.mp4,Zoé,2,,\n"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "lab.toml").touch()
    (tmp_path / "ward.toml").touch()

    def from_text(text):
        (tmp_path / "visits.csv").write_text(text, encoding="utf-8", newline="")
        return read_manifest(tmp_path / "visits.csv")

    return from_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffVisits of May;;;;\r\n\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n") + ";;;;\r\n",
        CLEAN.replace("file,participant", "File Name, Subject ID").replace("/", "\\").replace(".toml", ""),
        CLEAN.replace(",", "\t") + "Total\t2\nchecked on Monday\n",
    ],
)
def test_a_manifest_as_people_save_it(read, tmp_path, text):
    first = {"participant": "007", "visit": "1", "condition": "single", "room": "lab"}
    assert read(text) == [
        Entry((tmp_path / "films/a.mp4",), tmp_path / "lab.toml", first, (Trial(condition="single"),)),
        Entry((tmp_path / "films/b.mp4",), None, {"participant": "Zoé", "visit": "2"}, (Trial(),)),
    ]


def test_a_file_has_a_row_for_each_trial_and_may_have_parts(read):
    (entry,) = read("file;Age group;Go (s);trial\na.mp4 + b.mp4;80+;1,5;1\na.mp4 + b.mp4;80+;40;2\n")
    assert ([path.name for path in entry.paths], entry.labels) == (["a.mp4", "b.mp4"], {"age_group": "80+"})
    assert entry.trials == (Trial(go_s=1.5, labels={"trial": "1"}), Trial(go_s=40, labels={"trial": "2"}))


@pytest.mark.parametrize(
    "text",
    [
        "file,test,go_s,end_s,person,marks,course_m\na.mp4,gait,61.5,80,2,0.1 0.8 0.9 0.75,4\n",
        "File;Test;Go;Trial end;Person;Marks;Length m\na.mp4;Gait;1:01,5;1:20;2,0;0,1 0,8 0,9 0,75;4 m\n",
        'file,test,go,end_s,person,marks,course_m\na,WALK,61.5,80,person 2,"(.1, .8), (.9, .75)",400 cm\n',
    ],
)
def test_a_trial_as_people_type_it(read, text):
    assert read(text)[0].trials == (Trial("gait", 61.5, None, 80, 2, ((0.1, 0.8), (0.9, 0.75)), 4),)


def test_letter_case_makes_no_second_participant(read):
    assert [each.labels for each in read("file,id\na.mp4,P01\nb.mp4,p01\n")] == [{"participant": "P01"}] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("participant\nP1\n", "no column is headed file"),
        ("file\n", "no recordings"),
        ("file,participant\n,P1\n", "line 2: this row names no file"),
        ("file,room\na.mp4,lob\n", "line 2: the room 'lob' is no file"),
        ("file,room,go\na.mp4,lab,1\na.mp4,ward,9\n", "line 3: this file was given another room"),
        ("file,participant\na.mp4,P1\na.mp4,P2\n", "line 3: a.mp4 is also on line 2"),
        ("file,go\na.mp4,soon\n", "line 2: go_s 'soon' is not a time"),
        ("file,test\na.mp4,tugg\n", "line 2: 'tugg' is not a test"),
        ("file,marks\na.mp4,100 400 900 400\n", "line 2: marks are in picture units"),
        ("file,course_m\na.mp4,400\n", "line 2: a course is from 1 m to 50 m"),
        ("file,go_s,end_s\na.mp4,30,12\n", "line 2: the trial must end after"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
