import re
from pathlib import Path

import pytest

from homebody.core.errors import InputError
from homebody.simulation import director
from homebody.simulation.script import Script, example_names
from homebody.simulation.setting import SETTINGS
from homebody.simulation.simulation import Simulation

SCENE = "room 5 5\nchair at 3 3\nperson ann at 2 2\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ann: sitt", "nearest name is 'sit'"),
        ("anne: sit", "nearest name is 'ann'"),
        ("ann: sit on chiar", "nearest name is 'chair'"),
        ("ann: sit chiar", "nearest name is 'chair'"),
        ("ann: sit fro 3", "nearest name is 'for'"),
        ("ann: fall backwards", "nearest name is 'backward'"),
        ("soffa at 1 1", "nearest name is 'sofa'"),
        ("ann sit", "no 'name:' comes before it"),
        ("ann: wait for 1,5", "a number such as 1.5, not '1,5'"),
        ("ann: wait for nan", "a number"),
        ("ann: wait for", "a number"),
        ("ann: wait for -1", "must be from 0"),
        ("ann: wait for 999999", "must be from 0"),
        ("at soon ann: sit", "'at' needs a number"),
        ("ann: go to 2", "needs 2 numbers"),
        ("ann: go", "'to' is missing"),
        ("ann: go to 9 1", "outside the room"),
        ("ann: go to 3 3", "no room to stand"),
        ("ann: sit for 1 for 2", "given twice"),
        ("ann: drink", "has no counter"),
        ("ann: leave", "no door"),
        ("ann: lie on chair", "not a bed or a sofa"),
        ("ann: roll_off", "not lying on a bed"),
        ("ann: gait from 1 3 to 4 3", "not clear"),
        ("chair at 1 1", "'chair' is taken"),
        ("room 4 4", "given twice"),
        ("camera height 3", "from 0.5 to 2.6"),
        ("ann:", "expected a line such as"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, message):
    with pytest.raises(InputError, match=f"^script, line 4: .*{message}"):
        Simulation(Script(SCENE + line))


def test_a_walled_off_place_is_refused():
    with pytest.raises(InputError, match="line 5: furniture blocks every way"):
        Simulation(Script(SCENE + "counter at 2.5 4 facing 90 size 5 0.4\nann: go to 2 4.7"))


def test_a_script_as_people_save_it_reads_the_same(tmp_path):
    clean = SCENE + "at 2 ann: sit on chair for 3\n"
    messy = "\ufeff# My test\n\n" + clean.upper().replace(" ", " \t").replace(":", " : ")
    (tmp_path / "script.txt").write_text(messy, encoding="utf-8", newline="\r\n")
    assert Simulation(Script.load(tmp_path / "script.txt")).truth.equals(Simulation(Script(clean)).truth)


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b"\xff\xfe\x00", "UTF-8"), (b"#" * 300_000, "over 200,000 bytes")],
)
def test_an_unusable_file_is_refused(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.txt: .*{message}"):
        Simulation(Script.load(tmp_path / "a.txt"))


def test_a_misspelt_example_gets_the_nearest():
    with pytest.raises(InputError, match="nearest name is 'demo'"):
        Script.load("dmeo")


@pytest.mark.parametrize("name", example_names())
def test_examples_play(name):
    assert 60 < Simulation(Script.load(name)).duration_s < 200


def test_people_act_at_once_unless_told_when():
    lines = "person bob at 1 4\nann: read for 10\nbob: reach\nthen bob: reach\nat 40 ann: reach"
    truth = Simulation(Script(SCENE + "camera at 4.8 0.2 view 100\n" + lines)).truth
    read_end_s = truth.query("activity == 'read'").end_s.item()
    assert truth.query("activity == 'reach'").start_s.tolist() == pytest.approx([0, read_end_s, 40], abs=0.02)


def test_the_manual_names_every_verb_and_its_example_plays():
    manual = (Path(__file__).parents[2] / "docs" / "simulator.md").read_text(encoding="utf-8")
    tables = (*SETTINGS, director.PERSON_VERBS, director.ROOM_VERBS, director.CAMERA_VERBS)
    assert [verb for table in tables for verb in table if not re.search(rf"`{verb}\b", manual)] == []
    example = manual.split("## Scripts")[1].split("```")[1]
    assert {"drink", "fall", "bending"} <= set(Simulation(Script(example)).truth.activity)
