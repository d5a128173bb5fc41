import numpy as np
import pandas as pd
import pytest

from homebody.core.errors import InputError
from homebody.core.frame import Frame
from homebody.core.observations import BOX_COLUMNS, Observations, Scene
from homebody.formats.mot import GivenDetections, format_tracks

CLEAN = "2,-1,20.5,10,40,50,0.75,-1,-1,-1\n1,-1,-10,0,30,100,0.5,-1,-1,-1\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "det.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return GivenDetections(path, 200, 100)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", " "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "Visit 3\n,,,\nFrame,ID,bb_left,bb_top,bb_width,bb_height,Conf,x,y,z\n" + CLEAN,
        'score,frame,top,left,w,h\n"0.75",2.0,10,20.5,40,50\n0.5,1,0,-10,30,100',
        CLEAN + "3,-1,200,0,0,40,0.9\n",
    ],
)
def test_files_as_people_save_them_give_the_same_detections(read, text):
    finder = read(text)
    found = [[(*each.box, each.score) for each in finder.update(Frame(0.0, index))] for index in range(3)]
    assert found == [[(-0.05, 0, 0.1, 1, 0.5)], [(0.1025, 0.1, 0.3025, 0.6, 0.75)], []]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "3,-1,20,10", "line 3: too few values"),
        ("1,2,3\n" + CLEAN, "line 1: too few values"),
        (CLEAN + "3,-1,nan,10,40,50,1", "line 3: left is 'nan'"),
        ("0,-1,20,10,40,50,1", "line 1: frame is 0"),
        ("1,-1,20,10,-40,50,1", "line 1: the box's width"),
        ("frame,id,x1,y1,x2,y2,score\n" + CLEAN, "line 1: boxes are given by their corners"),
        ("1,-1,0.2,0.1,0.3,0.5,1", "in pixels"),
        ("1,-1,900,500,80,200,1", "outside the 200×100 picture"),
        ("", "no detections"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(InputError, match=rf"det\.txt.*{message}"):
        read(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.txt"):
        GivenDetections(tmp_path / "none.txt", 200, 100)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((-1, -1), (1, 1)),
        ((0, 0), (1, 1)),
        (("", ""), (1, 1)),
        ((0.2, -1), (0.2, 1)),
        ((12, 80), (0.75, 1)),
        ((2.5, -0.3), (1, 0.75)),
    ],
)
def test_scores_become_probabilities(read, given, expected):
    finder = read("".join(f"1,-1,20,10,40,50,{score}\n" for score in given))
    assert tuple(detection.score for detection in finder.update(Frame(0.0, 0))) == expected


def test_colour_frames_add_histograms(read):
    finder = read(CLEAN)
    assert finder.update(Frame(0.0, 1))[0].histogram is None
    assert finder.update(Frame(0.0, 1, np.zeros((50, 100, 3), np.uint8)))[0].histogram.any()


def exported(rows, frames, frame_times_s, blind=""):
    times_s = np.array(frame_times_s, float)
    instants = pd.DataFrame({"time_s": times_s[frames], "frame": frames, "blind": blind})
    people = pd.DataFrame(
        [(instant, person, 0.9, left, 0.1, left + 0.2, 0.6) for instant, person, left in rows],
        columns=["instant", "person", "score", *BOX_COLUMNS],
    )
    return format_tracks(Observations(Scene("boxes", 200, 100, times_s[-1]), instants, people, times_s))


def test_tracks_cover_every_source_frame_by_its_time_but_no_absence():
    rows = [(0, 1, 0.0), (1, 1, 0.4), (3, 1, 0.5), (1, 2, 0.7)]
    lines = exported(rows, [0, 2, 4, 6], [0, 0.1, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]).splitlines()
    assert lines[1] == "2,1,20.00,10.00,40.00,50.00,0.900,-1,-1,-1"
    assert [line[:3] for line in lines] == ["1,1", "2,1", "3,1", "3,2", "4,1", "4,2", "7,1", "8,1"]


def test_nobody_gives_an_empty_file():
    assert exported([], [0, 1], [0, 0.1]) == ""
