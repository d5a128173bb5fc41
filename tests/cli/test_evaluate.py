import json
import shutil
from pathlib import Path

import pytest

import homebody as library
from tests.cli.visit import AT_TEA_S, room_text


@pytest.fixture
def study(homebody):
    homebody("analyze visit.mkv --out study --room room.toml")
    Path("coding.csv").write_text("Subject;Behavior;Start;Stop\n<b>Ann;In Tea;{};{}\n".format(*AT_TEA_S))
    return Path("study")


def figures(study):
    return json.loads((study / "evaluation.json").read_text())


def test_the_terminal_the_report_and_the_file_agree(homebody, study):
    printed = homebody("evaluate study --truth coding.csv").out
    (zones,) = figures(study)["groups"]
    report = (study / "report.html").read_text()
    assert zones["accuracy"] > 0.9 > zones["commonest_accuracy"]
    assert f"{zones['accuracy']:.3f}" in printed
    assert f"{zones['accuracy']:.3f}" in report
    assert "Bland–Altman" in report
    assert "&lt;b&gt;Ann" in report
    assert "<b>Ann" not in report
    assert json.loads(homebody("evaluate study --truth coding.csv --json").out) == figures(study)


def test_the_figures_follow_the_study_or_are_dropped(homebody, study):
    assert library.evaluate(study, "coding.csv").groups[0].activities[0].recall > 0.85
    Path("coding.csv").unlink()
    homebody("analyze brief.mkv --out study")
    assert "so not compared: brief" in figures(study)["notices"][0]
    Path("far.toml").write_text("[zones.tea]\npolygon = [[0, 0], [0.1, 0], [0.1, 0.1]]\n")
    homebody("reason study --room far.toml")
    assert figures(study)["groups"][0]["activities"][0]["recall"] == 0
    Path("other.toml").write_text(room_text("coffee"))
    homebody("reason study --room other.toml")
    assert not (study / "evaluation.json").exists()
    assert "The evaluation was dropped" in (study / "report.html").read_text()


def test_a_study_agrees_with_its_own_events(study):
    agreement = library.evaluate(study, shutil.copy(study / "events.csv", "copy.csv"))
    assert {group.name: group.accuracy for group in agreement.groups} == {
        "Postures": 1,
        "Zones": 1,
        "Presence": 1,
    }


def test_a_bad_coding_changes_nothing(homebody, study):
    homebody("evaluate study --truth coding.csv")
    before = figures(study)
    Path("bad.csv").write_text("activity,start,end\nin_tea,soon,9\n")
    (problem,) = homebody("evaluate study --truth bad.csv", status=1).problems
    assert "bad.csv, line 2" in problem
    homebody("reason study")
    assert figures(study) == before


def test_other_people_s_files_are_kept(homebody, study):
    (study / "evaluation.json").write_text("mine")
    homebody("reason study")
    homebody("evaluate study --truth coding.csv", status=1)
    assert (study / "evaluation.json").read_text() == "mine"
    assert "other recordings" in homebody("demo --out study", status=1).problems[0]


def test_the_demo_finds_the_four_tasks_and_the_fall(homebody):
    assert "simulated" in homebody("demo").out
    result = figures(Path("homebody-demo"))
    tasks = result["groups"][0]
    assert tasks["classes"] == ["none", "drink", "payment", "phone", "pill_box"]
    assert tasks["accuracy"] > 0.85
    assert [(alert["detected"], alert["false_alarms"]) for alert in result["alerts"]] == [(1, 0), (1, 0)]
