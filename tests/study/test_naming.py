from pathlib import Path

import pytest

from homebody.study.naming import identify, locate, name_recordings


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["/v/01.mp4", "/v/02.mp4"], ["01", "02"]),
        (["/v/a/01.mp4", "/v/b/01.mp4", "/v/b/02.mp4"], ["a/01", "b/01", "02"]),
        (["/v/a/x/01.mp4", "/v/b/x/01.mp4", "/v/y/01.mp4"], ["a/x/01", "b/x/01", "y/01"]),
        (["/v/01.mp4", "/v/01.mkv"], ["01.mp4", "01.mkv"]),
        (["/v/a/Visit.mp4", "/v/b/visit.mp4"], ["a/Visit", "b/visit"]),
        (["/v/a/é.mp4", "/v/b/e\u0301.mp4"], ["a/é", "b/e\u0301"]),
        (["/v/A.mp4", "/v/a.mp4"], ["A (1)", "a (2)"]),
        (["/v/two\nlines\udce9.mp4"], ["two\ufffdlines\ufffd"]),
    ],
)
def test_names_are_stems_with_folders_added_where_they_clash(paths, names):
    assert name_recordings([Path(path) for path in paths]) == names


def test_a_newcomer_gives_way_to_an_existing_name():
    assert name_recordings([Path("/v/b/01.mp4")], [("01", Path("/v/a/01.mp4"))]) == ["b/01"]


def test_a_folder_keeps_the_dots_in_its_name(tmp_path):
    (tmp_path / "2026.01.05").mkdir()
    assert name_recordings([tmp_path / "2026.01.05"]) == ["2026.01.05"]


def test_two_spellings_of_a_path_are_one_file(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "a")
    (tmp_path / "a/01.mp4").touch()
    spellings = ["a/01.mp4", "link/01.mp4", "a/../a/01.mp4"]
    assert len({identify(locate(tmp_path / spelling)) for spelling in spellings}) == 1
