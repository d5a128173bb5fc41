"""Running again, and scoring again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from homebody import Study
from homebody.pipeline import task
from tests.cli.visit import detections_text, room_text

RULES = "0.9::waiting(P) :- standing(P), in_zone(P, tea).\n"


def activities(name="visit"):
    events = pd.read_csv("study/events.csv")
    return {*events.loc[events["recording"] == name, "activity"]}


def test_an_unchanged_recording_is_scored_but_not_perceived_again(homebody, perceived):
    homebody("analyze visit.mkv --out study")
    first = Path("study/events.csv").read_bytes()
    Path("visit.mkv").touch()
    assert "1 unchanged" in homebody("analyze visit.mkv --out study").out
    assert Path("study/events.csv").read_bytes() == first
    homebody("analyze visit.mkv --out study --room room.toml --overlay")
    assert "in_tea" in activities()
    assert Path("study/overlays/visit.mp4").exists()
    assert perceived == ["visit.mkv"]


@pytest.mark.parametrize("option", ["--rate 2", "--fps 4", "--room lens.toml"])
def test_a_changed_setting_is_perceived_again(homebody, perceived, option):
    Path("lens.toml").write_text("[camera]\nwidth = 160\nheight = 120\nfx = 150\n")
    homebody("analyze brief.mkv --out study")
    homebody("analyze brief.mkv --out study", option)
    assert len(perceived) == 2


def test_changed_content_replaces_the_recording(homebody):
    homebody("analyze brief.mkv --out study")
    shutil.copy("visit.mkv", "brief.mkv")
    homebody("analyze brief.mkv --out study")
    (recording,) = Study.open("study").recordings.values()
    assert recording.scene.duration_s == pytest.approx(12)


def test_changed_detections_are_tracked_again(homebody):
    for lines in (80, 30):
        Path("det.txt").write_text("".join(detections_text().splitlines(keepends=True)[:lines]))
        homebody("analyze visit.mkv --out study --detections det.txt")
    assert len(Study.open("study").observations("visit").people) == pytest.approx(30, abs=3)


def test_a_file_that_has_gone_bad_keeps_its_earlier_results(homebody):
    homebody("analyze brief.mkv --out study")
    before = Path("study/events.csv").read_bytes()
    Path("brief.mkv").write_bytes(b"")
    homebody("analyze brief.mkv --out study", status=1)
    assert Path("study/events.csv").read_bytes() == before


def test_another_file_of_the_same_name_never_takes_a_recordings_place(homebody):
    homebody("analyze visit.mkv --out study")
    Path("visit.mkv").unlink()
    Path("b").mkdir()
    shutil.copy("brief.mkv", "b/visit.mkv")
    homebody("analyze b/visit.mkv --out study")
    lengths_s = {name: round(each.scene.duration_s) for name, each in Study.open("study").recordings.items()}
    assert lengths_s == {"visit": 12, "b/visit": 4}


def test_a_moved_file_is_the_same_recording(homebody, perceived):
    homebody("analyze brief.mkv --out study")
    Path("archive").mkdir()
    moved = Path("brief.mkv").rename("archive/brief.mkv")
    homebody("analyze archive --out study")
    assert [(each.name, each.paths) for each in Study.open("study").recordings.values()] == [
        ("brief", (moved.resolve(),))
    ]
    assert len(perceived) == 1


def test_each_recording_keeps_its_own_room(homebody):
    Path("other.toml").write_text(room_text("desk"))
    shutil.copy("visit.mkv", "second.mkv")
    homebody("analyze visit.mkv --out study --room room.toml")
    homebody("analyze second.mkv --out study --room other.toml")
    assert "2 recordings kept the earlier room" in homebody("analyze visit.mkv second.mkv --out study").out
    homebody("reason study")
    assert {"in_tea", "in_desk"} & activities("visit") == {"in_tea"}
    assert {"in_tea", "in_desk"} & activities("second") == {"in_desk"}


def test_reason_needs_no_video_and_remembers_room_and_rules(homebody):
    homebody("analyze visit.mkv --out elsewhere")
    Path("visit.mkv").unlink()
    Path("elsewhere").rename("study")
    Path("tea.pl").write_text(RULES)
    homebody("reason study --room room.toml --rules tea.pl --rules ./tea.pl")
    assert {"in_tea", "waiting"} <= activities()
    assert "waiting" in Path("study/report.html").read_text()
    scored = Study.open("study").events
    assert scored.loc[scored["activity"] == "waiting", "probability"].max() <= 0.9

    for name in ("tea.pl", "room.toml", "study/events.csv"):
        Path(name).unlink()
    homebody("reason study")
    pd.testing.assert_frame_equal(Study.open("study").events, scored)
    assert "waiting" in activities()


def test_a_room_that_the_stored_rules_do_not_fit_changes_nothing(homebody):
    Path("tea.pl").write_text(RULES)
    Path("other.toml").write_text(room_text("desk"))
    homebody("analyze visit.mkv --out study --room room.toml --rules tea.pl")
    (problem,) = homebody("reason study --room other.toml", status=1).problems
    assert "the study's copy of tea.pl, line 1" in problem
    assert "waiting" in activities()


def test_a_damaged_table_is_named_and_analyze_repairs_it(homebody):
    homebody("analyze brief.mkv --out study")
    next(Path("study/tables").glob("*.people.parquet")).write_bytes(b"PAR1")
    (problem,) = homebody("reason study", status=1).problems
    assert "damaged" in problem
    assert "1 analysed" in homebody("analyze brief.mkv --out study").out


def test_ctrl_c_keeps_the_finished_recordings(homebody, monkeypatch):
    perceive = task.perceive

    def interrupted(source, *others):
        if source.paths[0].name == "visit.mkv":
            raise KeyboardInterrupt
        return perceive(source, *others)

    monkeypatch.setattr(task, "perceive", interrupted)
    assert "are saved" in homebody("analyze brief.mkv visit.mkv --out study", status=130).problems[0]
    assert list(Study.open("study").recordings) == ["brief"]
    assert "present" in activities("brief")


def test_observations_outlive_a_failure_of_reasoning(homebody, perceived, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("homebody.pipeline.reason.Reasoner.reason", lambda *_: 1 / 0)
        homebody("analyze brief.mkv --out study", status=1)
    assert not Study.open("study").recordings
    homebody("analyze brief.mkv --out study")
    assert perceived == ["brief.mkv"]
    assert len(list(Path("study/tables").glob("*.people.parquet"))) == 1


@pytest.mark.parametrize(
    "rule", ["still(P) :- standing(P).", "straight(P) :- \\+ leaning(P, 20), present(P)."]
)
def test_scoring_again_reads_all_that_the_rules_need(homebody, rule):
    Path("mine.pl").write_text(rule)
    homebody("analyze brief.mkv --out study --room room.toml --rules mine.pl")
    first = Study.open("study").events
    homebody("reason study")
    pd.testing.assert_frame_equal(Study.open("study").events, first)
