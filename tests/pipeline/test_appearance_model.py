"""Analysis with an appearance model that is missing or given wrongly."""

import numpy as np
import pytest
from safetensors.numpy import save_file

import homebody
from homebody.core.errors import HomebodyError, InputError
from homebody.detectors import appearance
from homebody.networks.siglip import WEIGHTS
from homebody.pipeline import perceive
from tests.colour_rooms import KeyedDetector, draw, standing
from tests.videos import write_video


@pytest.fixture
def video_path(tmp_path, monkeypatch):
    monkeypatch.setattr(perceive, "load_detector", lambda _: KeyedDetector())
    return write_video(
        tmp_path / "visit.mp4", [draw([standing(0.3 + index / 100)], index=index) for index in range(20)]
    )


def fail_to_download(_):
    raise HomebodyError("the model could not be downloaded")


def test_analysis_runs_without_the_model_and_says_so(video_path, tmp_path, monkeypatch):
    monkeypatch.setattr(appearance, "load_appearance_model", fail_to_download)
    with pytest.warns(UserWarning, match="Without the appearance model.*could not be downloaded"):
        study = homebody.analyze(video_path, tmp_path / "study", pose=False)
    assert "walking" in set(study.events.activity)
    assert "Without the appearance model" in study.report_path.read_text(encoding="utf-8")


def test_a_recording_is_perceived_again_once_the_model_is_available(
    video_path, tmp_path, monkeypatch, appearance_model
):
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="Without the appearance model"):
        patch.setattr(appearance, "load_appearance_model", fail_to_download)
        homebody.analyze(video_path, tmp_path / "study", pose=False)
    study = homebody.analyze(video_path, tmp_path / "study", pose=False)
    assert not study.recordings["visit"].scene.warnings
    assert "appearance_age_s" in study.observations("visit").people


def test_results_from_a_local_copy_of_the_model_survive_a_run_without_it(
    video_path, tmp_path, monkeypatch, appearance_model
):
    homebody.analyze(video_path, tmp_path / "study", pose=False, appearance_model=WEIGHTS.fetch())
    monkeypatch.setattr(appearance, "load_appearance_model", fail_to_download)
    study = homebody.analyze(video_path, tmp_path / "study", pose=False)
    assert "appearance_age_s" in study.observations("visit").people


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "expected the file model.safetensors"),
        ("text", "not a safetensors file"),
        ("other", "not the weights of"),
    ],
)
def test_a_wrong_model_path_is_refused_before_any_work(video_path, tmp_path, name, message):
    (tmp_path / "text").write_text("no weights")
    save_file({"weight": np.zeros(3)}, tmp_path / "other")
    with pytest.raises(InputError, match=message):
        homebody.analyze(video_path, tmp_path / "study", appearance_model=tmp_path / name)
    assert not (tmp_path / "study").exists()
