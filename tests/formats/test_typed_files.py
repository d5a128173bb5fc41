"""Every reader that is ours, on seeded damage to a good file and on other ways of saving it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homebody.core.errors import HomebodyError, InputError
from homebody.core.frame import Frame
from homebody.formats.manifest import read_manifest
from homebody.formats.mot import GivenDetections
from homebody.formats.rooms import read_room
from homebody.formats.truth import read_truth
from homebody.live.settings_file import load_settings
from homebody.pipeline.reason import Reasoner
from homebody.room import Room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

FILES = {
    "room.toml": (
        "[camera]\nheight_m = 2.4\npitch_deg = 20\n[scale]\nperson_height_m = 1.7\n[zones.bed]\n"
        "kind = 'bed'\npolygon = [[0.1, 0.1], [0.5, 0.1], [0.5, 0.6]]\n",
        read_room,
    ),
    "config.yml": (
        "cameras:\n  hall:\n    zones:\n      bed:\n        coordinates: 0.1,0.1,0.5,0.1,0.5,0.6\n",
        read_room,
    ),
    "zones.json": (
        '{"imageWidth": 640,\n"imageHeight": 480, "shapes": [{"label": "bed", "shape_type": "rectangle",\n'
        '"points": [[10, 10], [200, 300]]}]}\n',
        read_room,
    ),
    "watch.toml": (
        'study = "s"\ntimezone = "UTC"\n[cameras.a]\naddress = 0\n[alerts.on_floor]\nhours = "22:00-07:00"\n',
        load_settings,
    ),
    "rules.pl": (
        "0.9::idle(P) :- held_for(sitting(P), 5), \\+ faster_than(P, 0.2).\n"
        "dwell(idle, 2).\nquery(idle(_)).\n",
        lambda path: Reasoner(Room(), [path]).activities,
    ),
    "script.txt": (
        "room 5 4\nchair at 2 3\nperson ann at 2 2 height 1.6\nat 1 ann: sit on chair for 2\n",
        lambda path: Simulation(Script.load(path)).truth.to_csv(),
    ),
    "visits.csv": (
        "file,participant,test,go_s,marks,course_m\n"
        "a.mp4,P01,gait,1.5,0.1 0.8 0.9 0.75,4\nb.mp4,P02,tug,2,,\n",
        read_manifest,
    ),
    "truth.csv": (
        "recording,person,activity,start_s,end_s\na,1,drink,1.5,20\na,2,phone,0:30.5,1:02\n",
        lambda path: [
            (each.person, each.activity, each.start_s, each.end_s) for each in read_truth(path).events
        ],
    ),
    "det.txt": (
        "1,-1,10,20,30.5,80,0.9,-1,-1,-1\n2,-1,12,20,30,80,0.8,-1,-1,-1\n",
        lambda path: [each.box for each in GivenDetections(path, 640, 480).update(Frame(0, 0))],
    ),
}
ODD = [
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "9" * 30,
    "1,5",
    "é",
    "\0",
    '"',
    "'",
    "[]",
    "{}",
    "\n",
    ";",
    "=1",
    "true",
    "_",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from(ODD) | st.integers(0, 999)), min_size=1, max_size=3
)


@pytest.mark.parametrize("name", FILES)
@settings(derandomize=True, deadline=None, max_examples=60)
@given(edits=EDITS)
def test_a_damaged_file_is_read_or_refused_plainly(tmp_path_factory, name, edits):
    """Each edit puts something odd, or another of the file's words, in the place of a word or a mark."""
    text, read = FILES[name]
    words = re.findall(r"[\w.]+|\W", text)
    for place, other in edits:
        words[place % len(words)] = other if isinstance(other, str) else words[other % len(words)]
    path = tmp_path_factory.getbasetemp() / name
    path.write_text("".join(words), encoding="utf-8")
    try:
        read(path)
    except HomebodyError as error:
        assert name in str(error)


@pytest.mark.parametrize("name", FILES)
def test_as_windows_saves_it(tmp_path, name):
    (text, read), path = FILES[name], tmp_path / name
    path.write_text(text, encoding="utf-8")
    clean = read(path)
    path.write_text(f"\n{text}\n\n", encoding="utf-8-sig", newline="\r\n")
    assert read(path) == clean
    path.write_text(text, encoding="utf-16")
    with pytest.raises(InputError, match="UTF-8"):
        read(path)


def test_a_frame_with_too_many_boxes_is_refused(tmp_path):
    (path := tmp_path / "det.txt").write_text("1,-1,1,1,9,9,1\n" + "7,-1,10,20,30,80,0.9\n" * 501)
    with pytest.raises(InputError, match="frame 7 has more boxes than the limit of 500"):
        GivenDetections(path, 640, 480)
