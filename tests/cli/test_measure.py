"""From a simulated depth film of the tests to the table and the study page."""

import io
import shutil
from pathlib import Path

import pandas as pd
import pytest

import homebody as library
from homebody.core.trial import Trial
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from tests.reviewing import do

SCRIPT = """seed 5
room 7 5.5
recording rate 5
camera at 3 0.2 height 1.4 facing 90 pitch 8 view 78 size 192 144
chair at 1.3 4.2 facing 0
person ann on chair pace 1.3
ann: tug
"""


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder, simulation = tmp_path_factory.mktemp("clinic"), Simulation(Script(SCRIPT))
    video = write_simulation(simulation, folder, "depth")
    start_s, end_s = simulation.truth.query("activity == 'tug'").iloc[0][["start_s", "end_s"]]
    (folder / "visits.csv").write_text(
        f"file,participant,visit,room,test,go_s\n{video.name},=<b>P1,V1,room,TUG,{start_s - 0.5:.2f}\n"
    )
    library.analyze(out=folder / "study", manifest=folder / "visits.csv", pose=False)
    return folder / "study", video.stem, start_s, end_s


@pytest.fixture
def measure(analysed, homebody):
    shutil.copytree(analysed[0], "study")
    return lambda options: pd.read_csv(io.StringIO(homebody(f"measure study {options}").out))


def test_the_manifest_s_trial_is_timed_and_shown(analysed, measure):
    _, name, start_s, end_s = analysed
    (row,) = measure("--test tug").itertuples()
    assert (row.recording, row.participant, row.visit) == (name, "'=<b>P1", "V1")
    assert row.duration_s == pytest.approx(end_s - start_s + 0.5, abs=0.5)
    assert row.distance_m == pytest.approx(3, abs=0.3)
    page = Path("study/report.html").read_text()
    assert "1 of 1 trial measured" in page
    assert "<b>P1" not in page
    assert measure("--test tug --by participant")[["duration_s", "trials"]].values.tolist() == [
        [row.duration_s, 1]
    ]


def test_what_is_marked_in_the_app_counts_at_once(analysed, measure):
    _, name, start_s, _ = analysed
    before_s = measure("--test tug")["duration_s"][0]
    do(library.Study.open("study"), "mark_trial", "first", Trial("tug", go_s=start_s - 1.5), name=name)
    assert measure("--test tug")["duration_s"].tolist() == pytest.approx([before_s + 1], abs=0.02)


def test_a_test_that_was_not_done_has_a_reason(measure, homebody):
    (row,) = measure("--test chair-stand").itertuples()
    assert (pd.isna(row.duration_s), row.reason) == (True, "1 stand in a row seen, not 5")
    assert "could not be measured" in homebody("measure study --test night").problems[-1]
