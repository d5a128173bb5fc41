import json
from pathlib import Path

import pytest

import homebody as library


@pytest.fixture(autouse=True)
def study(workplace, homebody):
    homebody("analyze visit.mkv --out study --room room.toml")


@pytest.mark.parametrize(("kind", "name"), [("boris", "study.boris"), ("eaf", "visit.eaf")])
def test_a_study_agrees_wholly_with_its_own_export(homebody, kind, name):
    assert homebody(f"export study --format {kind} --to out").out.split() == [str(Path("out", name))]
    groups = library.evaluate("study", Path("out", name)).groups
    assert [group.accuracy for group in groups] == [1.0] * 3


def test_a_project_names_its_video(homebody):
    (path,) = library.export("study", "boris", "out")
    media = json.loads(path.read_text())["observations"]["visit"]["media_info"]
    assert (media["length"], media["fps"]) == tuple({str(Path("visit.mkv").resolve()): n} for n in (12, 10))


@pytest.mark.parametrize("kind", ["boris", "eaf"])
def test_an_export_that_was_corrected_is_never_replaced(homebody, kind):
    library.export("study", kind, "out")
    (path,) = library.export("study", kind, "out")
    path.write_text(corrected := path.read_text().replace("walking", "pacing"))
    (problem,) = homebody(f"export study --format {kind} --to out", status=1).problems
    assert "may hold somebody's corrections" in problem
    assert path.read_text() == corrected
