"""Many recordings: a manifest, a process for each core, and a real Dask cluster on loopback."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import homebody as library
from homebody.pipeline.outcome import Listener

NAMES = [f"v{number}" for number in range(6)]
FILES = [f"{name}.mkv" for name in NAMES]
PATIENCE_S = 120


@pytest.fixture
def expected(workplace):
    """The events from one process. The recordings differ in length, so that workers finish out of turn."""
    for file in FILES:
        shutil.copy("visit.mkv" if file in FILES[::2] else "brief.mkv", file)
    return library.analyze(FILES, "alone", room="room.toml", pose=False, jobs=1).events_path.read_text()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address, and two workers that work in another folder."""
    folder = tmp_path_factory.mktemp("cluster")

    def start(command, *options):
        words = [sys.executable, "-m", f"distributed.cli.dask_{command}", *options]
        common = ["--scheduler-file", "s.json", "--host", "127.0.0.1", "--no-dashboard"]
        common += ["--dashboard-address", "127.0.0.1:0"]
        return subprocess.Popen(words + common, cwd=folder, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        yield wait_for(lambda: json.loads((folder / "s.json").read_text())["address"]), workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def wait_for(answer):
    deadline_s = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline_s:
        try:
            if found := answer():
                return found
        except OSError, ValueError, library.HomebodyError:
            pass
        time.sleep(0.02)
    raise TimeoutError


class Saboteur(Listener):
    """Kills a process as the first recording is saved."""

    def __init__(self, kill):
        self._kills, self.saved = [kill], []

    def finished(self, outcome):
        self.saved.append(outcome.name)
        if self._kills:
            self._kills.pop()()


def test_a_manifest_gives_each_recording_its_labels_and_room(homebody):
    Path("lists").mkdir()
    Path("lists/visits.csv").write_text(
        "File;Participant;Visit;Room\n..\\visit.mkv;007;1;../room\n../brief.mkv;=P2;1;\n../gone.mkv;P3;1;\n"
    )
    problems = homebody("analyze --manifest lists/visits.csv --out study", status=1).problems
    assert problems == [f"error: {Path('lists/../gone.mkv')}: no such file or folder"]
    study = library.analyze("visit.mkv", "study")
    assert [list(each.setup.room.zones) for each in study.recordings.values()] == [["tea"], []]
    assert study.events.groupby("recording")["participant"].first().to_dict() == {
        "visit": "007",
        "brief": "=P2",
    }
    assert "'=P2" in study.events_path.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("visit.mkv --manifest m.csv", "not both"),
        ("--manifest m.csv", "none of its files exist"),
        ("visit.mkv --jobs 0", "1 or more"),
        ("visit.mkv --scheduler nonsense://", "no Dask scheduler answers"),
    ],
)
def test_a_mistake_leaves_no_study(homebody, options, cause):
    Path("m.csv").write_text("file\nfilms/visit.mkv\n")
    assert cause in homebody(f"analyze {options} --out study", status=1).problems[0]
    assert not Path("study").exists()


def test_processes_give_the_same_results_though_one_dies(expected):
    def kill():
        next(child for child in psutil.Process().children() if "LokyProcess" in str(child.cmdline())).kill()

    saboteur = Saboteur(kill)
    study = library.analyze(FILES, "study", room="room.toml", pose=False, jobs=2, listener=saboteur)
    assert sorted(saboteur.saved) == NAMES
    assert study.events_path.read_text() == expected


def test_a_cluster_gives_the_same_results_though_the_command_and_a_worker_die(expected, cluster):
    address, workers = cluster
    options = ["--out", "study", "--room", "room.toml", "--no-pose", "--scheduler", address]
    command = subprocess.Popen([sys.executable, "-m", "homebody", "analyze", *FILES, *options])
    finished = set(wait_for(lambda: library.Study.open("study").recordings))
    command.kill()
    command.wait()
    assert finished <= library.Study.open("study").recordings.keys() < set(NAMES)

    saboteur = Saboteur(workers[0].kill)
    study = library.analyze(
        FILES, "study", room="room.toml", pose=False, scheduler=address, listener=saboteur
    )
    assert sorted(saboteur.saved) == NAMES
    assert study.events_path.read_text() == expected
    assert not list(Path("study").glob("*partial*"))
