"""Files as cameras and people really make them, through the whole command."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from homebody import Study
from tests.cli.visit import AT_TEA_S, DURATION_S, pictures, write_visit
from tests.videos import cut_off, write_pictures, write_video


def assert_the_visit_was_found(name, within_s=0.5):
    events = Study.open("study").findings(name).events
    assert (events["activity"] == "present").sum() == 1
    assert not {"lying", "on_floor", "fall", "unobserved"} & {*events["activity"]}
    (at_tea_s,) = events.loc[events["activity"] == "in_tea", ["start_s", "end_s"]].to_numpy()
    assert at_tea_s == pytest.approx(AT_TEA_S, abs=within_s)


def copy_brief(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy("brief.mkv", name)
    return [Path(name) for name in names]


def test_a_rotation_tag_changes_nothing(homebody):
    for degrees in (0, 90, 180, 270):
        write_visit(Path(f"turned/{degrees}.mkv"), rotation=degrees)
    homebody("analyze turned --out study --room room.toml")
    study = Study.open("study")
    assert_the_visit_was_found("0")
    for name in ("90", "180", "270"):
        pd.testing.assert_frame_equal(study.findings(name).events, study.findings("0").events)


def test_times_are_true_whatever_the_header_and_extension_say(homebody):
    times_s = np.r_[0:3:1, 3 : 9 : 1 / 60, 9:12:1]
    write_video("varying.mp4", pictures(times_s), fps=25, times_s=times_s + 100, container="matroska")
    homebody("analyze varying.mp4 --out study --room room.toml")
    assert_the_visit_was_found("varying")
    assert Study.open("study").recordings["varying"].scene.duration_s == pytest.approx(DURATION_S, abs=1)


def test_durations_do_not_depend_on_frame_rate_or_size(homebody):
    for fps, width in ((5, 160), (10, 480), (30, 160)):
        write_visit(Path(f"rates/{fps}.mkv"), fps, width)
    homebody("analyze rates --out study --room room.toml")
    totals_s = Study.open("study").events.pivot_table("duration_s", "activity", "recording", "sum", 0)
    assert totals_s.shape[1] == 3
    assert np.ptp(totals_s.loc[["present", "standing", "walking", "in_tea"]].to_numpy(), axis=1).max() <= 0.5


def test_an_activity_across_a_join_is_one_event(homebody):
    write_visit(Path("part1.mkv"), span_s=(0, 6))
    write_visit(Path("part2.mkv"), span_s=(6, DURATION_S))
    homebody("analyze part1.mkv part2.mkv --join --out study --room room.toml")
    assert list(Study.open("study").recordings) == ["part1"]
    assert_the_visit_was_found("part1")


def test_a_join_with_a_missing_part_is_refused(homebody):
    (problem,) = homebody("analyze visit.mkv lost.mkv --join --out study", status=1).problems
    assert "lost.mkv" in problem
    assert not Path("study").exists()


def test_numbered_pictures_need_a_frame_rate_and_timestamped_ones_do_not(homebody):
    times_s = np.arange(0, DURATION_S, 1 / 9)
    (write_pictures(Path("numbered"), pictures(times_s)) / ".DS_Store").write_bytes(b"\0Bud1")
    write_pictures(
        Path("stamped"), pictures(times_s), [f"{1305031102 + time_s:.6f}.png" for time_s in times_s]
    )
    (problem,) = homebody("analyze numbered stamped --out study --room room.toml", status=1).problems
    assert "numbered" in problem and "--fps" in problem
    homebody("analyze numbered --fps 9 --out study --room room.toml")
    assert_the_visit_was_found("numbered")
    assert_the_visit_was_found("stamped")


def test_bad_files_get_a_line_each_and_the_others_finish(homebody):
    good = copy_brief(*(f"many/{number}.mkv" for number in range(20)))
    Path("many/3-empty.mp4").touch()
    Path("many/7-notes.mp4").write_text("Remember to charge the camera.\n")
    result = homebody("analyze many nowhere.mp4 --out study", status=1)
    assert len(result.problems) == 3
    for problem, name in zip(result.problems, ["nowhere.mp4", "3-empty.mp4", "7-notes.mp4"], strict=True):
        assert name in problem
    assert list(Study.open("study").recordings) == [path.stem for path in good]
    assert "20 analysed, 3 failed" in result.out


def test_a_cut_off_file_is_analysed_and_flagged_every_time(homebody):
    cut_off(Path("visit.mkv"), keep=0.5)
    for _ in range(2):
        (problem,) = homebody("analyze visit.mkv --out study", status=1).problems
        assert problem.startswith("warning: visit.mkv: ")
    assert "present" in {*pd.read_csv("study/events.csv")["activity"]}
    assert "damaged file" in Path("study/report.html").read_text()


def test_clashing_and_awkward_names_stay_apart_and_stay_text(homebody):
    awkward = ["=1+1", "<b>Zoé à 2", "[red]:smile:[red"]
    paths = copy_brief("a/01.mkv", "b/01.mkv", *(f"{name}.mkv" for name in awkward))
    result = homebody("analyze", *paths, "./b/../a/01.mkv --out study --overlay")
    names = ["a/01", "b/01", *awkward]
    assert list(Study.open("study").events["recording"].unique()) == names
    assert list(pd.read_csv("study/events.csv")["recording"].unique()) == [
        "a/01",
        "b/01",
        "'=1+1",
        *awkward[1:],
    ]
    assert "&lt;b&gt;Zoé à 2" in Path("study/report.html").read_text()
    homebody("export study --format mot --to tracks")
    for name in names:
        assert name in result.out
        assert Path(f"tracks/{name}.txt").read_text() and Path(f"study/overlays/{name}.mp4").read_bytes()


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        (
            "--room",
            '[zones.tea]\nknid = "table"\n',
            "typed, line 2: unknown key 'knid'; the nearest name is 'kind'",
        ),
        ("--rules", "\ntea(P) :- siting(P).\n", "nearest name is 'sitting'"),
        ("--room room.toml --rules", "\nbrewing(P) :- in_zone(P, tae).\n", "nearest name is 'tea'"),
    ],
)
def test_a_misspelling_is_refused_before_any_work(homebody, option, text, message):
    Path("typed").write_text(text)
    (problem,) = homebody(f"analyze visit.mkv --out study {option} typed", status=1).problems
    assert problem.startswith("error: typed, line 2: ") and message in problem
    assert not Path("study").exists()
