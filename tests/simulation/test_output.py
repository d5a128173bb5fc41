import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from homebody.body.skeleton import Joint
from homebody.cli import app
from homebody.core.errors import InputError
from homebody.room.file import load_room
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.sources import open_source

TEXT = "camera size 160 120\ncounter at 3 4.2\nperson ann at 2.5 2.5\nann: go to counter\nrecording for 2\n"


def test_the_command_writes_what_the_product_reads(tmp_path):
    (tmp_path / "my visit.txt").write_text(TEXT)
    out = tmp_path / "new" / "out"
    assert (
        CliRunner().invoke(app, ["simulate", str(tmp_path / "my visit.txt"), "--out", str(out)]).exit_code
        == 0
    )

    simulation = Simulation(Script(TEXT))
    for read, made in zip(open_source([out / "my visit.mkv"]).frames(), simulation.frames(), strict=True):
        assert read.time_s == pytest.approx(made.time_s)
        assert np.array_equal(read.depth_mm, made.depth_mm)
        assert np.abs(read.colour.astype(int) - made.colour).mean() < 4
    assert load_room(out / "room.toml") == simulation.room
    assert pd.read_csv(out / "truth.csv").iloc[0].tolist() == ["my visit", 1, "present", 0, 2]
    assert np.loadtxt(out / "gt.txt", delimiter=",")[:, 0].tolist() == list(range(1, 21))
    crown_m = next(simulation.shots()).figures[1].joints_m[Joint.CROWN, 2]
    assert pd.read_parquet(out / "joints.parquet").crown_z_m[0] == pytest.approx(crown_m)


@pytest.mark.parametrize("tracks", ["depth", "colour"])
def test_one_track_alone(tmp_path, tracks):
    source = open_source([write_simulation(Simulation(Script("recording for 1")), tmp_path, tracks)])
    assert (source.has_depth, source.has_colour) == (tracks == "depth", tracks == "colour")


def test_a_rerun_gives_the_same_bytes_but_never_replaces_the_users_work(tmp_path):
    video = write_simulation(Simulation(Script(TEXT)), tmp_path)
    first = video.read_bytes()
    assert write_simulation(Simulation(Script(TEXT)), tmp_path).read_bytes() == first
    with pytest.raises(InputError, match="not from this script"):
        write_simulation(Simulation(Script(TEXT, "other")), tmp_path)
    (tmp_path / "room.toml").write_text("# mine")
    with pytest.raises(InputError, match=r"room\.toml: was edited"):
        write_simulation(Simulation(Script(TEXT)), tmp_path)
    assert (tmp_path / "room.toml").read_text() == "# mine"


def test_an_interrupted_run_leaves_nothing(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_simulation(Simulation(Script(TEXT)), tmp_path, progress=interrupt)
    assert not list(tmp_path.iterdir())
