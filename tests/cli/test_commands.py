import errno
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import homebody as package
from homebody.study import tables
from tests.cli.visit import detections_text
from tests.videos import cut_off


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)


def test_help_imports_nothing_heavy():
    result = python("-X", "importtime", "-m", "homebody", "--help")
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "analyze" in result.stdout
    assert "typer" in imported and not imported & {"numpy", "pandas", "pydantic", "rich", "av"}


def test_subpackages_are_there_after_a_bare_import():
    python(
        "-c", "import homebody; homebody.logic.Rules; homebody.room.Room; assert not hasattr(homebody, 'x')"
    )


def test_version(homebody):
    assert homebody("--version").out == f"homebody {package.__version__}\n"


def test_a_study_holds_the_promised_files_and_no_pictures(homebody):
    result = homebody("analyze visit.mkv --out study")
    assert "walking" in result.out and not result.problems
    assert (
        Path("study/events.csv")
        .read_text()
        .startswith("recording,person,activity,start_s,end_s,duration_s,probability")
    )
    assert {path.suffix for path in Path("study").rglob("*")} == {"", ".csv", ".html", ".sqlite", ".parquet"}


def test_export_has_a_box_in_every_source_frame(homebody):
    Path("det.txt").write_text(detections_text())
    homebody("analyze visit.mkv --out study --detections det.txt --rate 5")
    homebody("export study --format mot --to tracks")
    given, tracks = (np.loadtxt(path, delimiter=",") for path in ("det.txt", "tracks/visit.txt"))
    assert {*tracks[:, 1]} == {1} and {*np.diff(tracks[:, 0])} == {1}
    frames, mine, theirs = np.intersect1d(tracks[:, 0], given[:, 0], return_indices=True)
    assert len(frames) >= len(given) - 2
    assert np.median(np.abs(tracks[mine, 2:6] - given[theirs, 2:6])) < 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("analyze visit.mkv --out study --rate 0", "rate must be a number above 0"),
        ("analyze visit.mkv --out study --fps nan", "fps must be a number above 0"),
        ("analyze visit.mkv --out study --rules lost.pl", "lost.pl: no such file"),
        ("analyze visit.mkv --out study --detections lost.txt", "lost.txt: no such file"),
        ("analyze visit.mkv brief.mkv --out study --detections room.toml", "belong to one recording"),
        ("analyze visit.mkv --out room.toml", "room.toml: is a file"),
        ("analyze visit.mkv --out room.toml/study", "cannot be written"),
        ("reason study", "study: no such study"),
        ("export . --format mot --to tracks", "not a study"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing_behind(homebody, arguments, words):
    before = sorted(Path().iterdir())
    (problem,) = homebody(arguments, status=1).problems
    assert words in problem
    assert sorted(Path().iterdir()) == before


def test_a_full_disk_stops_the_run_and_loses_nothing(homebody, monkeypatch):
    homebody("analyze brief.mkv --out study")
    before = sorted(Path("study").rglob("*"))

    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tables.pq, "write_table", full)
    (problem,) = homebody("analyze brief.mkv visit.mkv --rate 2 --out study", status=1).problems
    assert "No space left" in problem
    assert sorted(Path("study").rglob("*")) == before


def test_the_python_functions_return_the_study():
    study = package.analyze("visit.mkv", out="study")
    assert "in_tea" not in {*study.events["activity"]}
    assert "in_tea" in {*package.reason(study, room="room.toml").events["activity"]}
    assert "in_tea" not in {*package.reason("study", room=package.room.Room()).events["activity"]}


def test_in_python_a_failure_raises_once_the_others_are_saved():
    cut_off(Path("visit.mkv"))
    with pytest.warns(UserWarning, match="visit.mkv"), pytest.raises(package.IncompleteError) as incomplete:
        package.analyze(["room.toml", Path("visit.mkv")], out="study")
    assert [error.path for error in incomplete.value.errors] == [Path("room.toml")]
    assert list(package.Study.open("study").recordings) == ["visit"]
