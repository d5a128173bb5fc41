"""Studies as each format was first written, of simulated people."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import homebody

STORED = Path(__file__).parent / "stored"


def copy_of(number, tmp_path):
    return shutil.copytree(STORED / f"format-{number}", tmp_path / "study")


@pytest.mark.parametrize("number", sorted(each.name.removeprefix("format-") for each in STORED.iterdir()))
def test_its_events_are_those_that_it_wrote(number, tmp_path):
    folder = copy_of(number, tmp_path)
    written, study = pd.read_csv(folder / "events.csv"), homebody.Study.open(folder)
    pd.testing.assert_frame_equal(
        study.events[written.columns[:7]], written.iloc[:, :7], check_dtype=False, atol=0.001
    )


def test_format_1_opens_whole(tmp_path):
    study = homebody.Study.open(copy_of(1, tmp_path))
    setup, findings = study.recordings["s"].setup, study.findings("s")
    assert (list(setup.room.zones), [rules.name for rules in setup.rules]) == (["door"], ["resting.pl"])
    assert len(study.observations("s").people) == len(findings.people[1].times_s) == 191
    assert "fall" in {reason.activity for reason in findings.reasons}


def test_format_1_is_scored_again_without_its_video(tmp_path):
    folder = copy_of(1, tmp_path)
    (folder / "evaluation.json").unlink()
    starts_s = homebody.reason(folder).events.groupby("activity")["start_s"].first()
    assert starts_s[["resting", "fall"]].tolist() == pytest.approx([4.3, 13.4], abs=0.5)
    assert (folder / "evaluation.json").exists()
    assert "on_floor" in (folder / "report.html").read_text(encoding="utf-8")


def test_format_2_keeps_its_labels_and_corrections_when_scored_again(tmp_path):
    study = homebody.reason(copy_of(2, tmp_path))
    events = study.events.set_index("activity")
    assert set(events["person_name"]) == {"Zoë"} and set(study.machine_events["person"]) == {1, 2}
    assert events.loc["reading", ["start_s", "end_s", "review"]].tolist() == [8, 12, "added"]
    assert study.recordings["visit"].labels == {"participant": "P01", "visit": "1"}
    assert study.snapshot("visit").review.trials["first"].go_s == 5
    assert len(study.observations("visit").people) == 560
