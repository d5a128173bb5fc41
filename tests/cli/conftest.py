import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from homebody.cli import main
from homebody.pipeline import task
from tests.cli.visit import room_text, write_visit


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    write_visit(folder / "visit.mkv")
    write_visit(folder / "brief.mkv", fps=5, width=80, span_s=(0, 4))
    (folder / "room.toml").write_text(room_text())
    return folder


@pytest.fixture(autouse=True)
def workplace(originals, tmp_path, monkeypatch):
    """Each test runs in a folder of its own that holds `visit.mkv`, `brief.mkv` and `room.toml`."""
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def homebody(monkeypatch, capsys):
    """Runs the command in this process. A string is split at spaces; a path is one argument."""

    def run(*parts, status=0):
        words = [word for part in parts for word in ([str(part)] if isinstance(part, Path) else part.split())]
        monkeypatch.setattr(sys, "argv", ["homebody", *words])
        with pytest.raises(SystemExit) as ending:
            main()
        out, err = capsys.readouterr()
        assert ending.value.code == status, err
        return SimpleNamespace(out=out, problems=err.splitlines())

    return run


@pytest.fixture
def perceived(monkeypatch):
    """The names of the files that perception has been run on."""
    names, perceive = [], task.perceive

    def spy(source, *others):
        names.append(source.paths[0].name)
        return perceive(source, *others)

    monkeypatch.setattr(task, "perceive", spy)
    return names
