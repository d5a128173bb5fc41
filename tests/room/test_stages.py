import cv2
import numpy as np
import pytest
from scipy.stats import gennorm

from homebody.core.errors import HomebodyError
from homebody.room import classify_stage, fit_stage
from homebody.room.stages import features
from homebody.room.stages.classifier import STAGES, StageClassifier
from homebody.room.stages.templates import Region, fit_template
from homebody.room.stages.weibull import fit_weibull
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

FURNITURE = "door at 5 2\ncupboard at 1.6 4.2\nshelf at 4.7 3.6\ncounter at 3.4 4.2"


@pytest.fixture(scope="module")
def corner():
    camera = "camera at 0.15 0.15 height 1.5 facing 45 pitch 6 size 320 240"
    return next(Simulation(Script(f"{camera}\n{FURNITURE}")).frames([0], depth=False)).colour


def side_wall():
    """A back wall, with a darker wall that comes nearer on the left, and a floor."""
    picture = np.full((240, 320, 3), 200, np.uint8)
    cv2.fillPoly(picture, [np.array([(0, 0), (100, 0), (100, 150), (0, 220)])], (140, 130, 120))
    cv2.fillPoly(picture, [np.array([(0, 220), (100, 150), (320, 150), (320, 240), (0, 240)])], (90, 50, 20))
    return picture


@pytest.mark.parametrize(("beta", "gamma"), [(2.0, 0.6), (10.0, 1.0), (5.0, 2.0)])
def test_the_fit_recovers_an_integrated_weibull(beta, gamma):
    samples = gennorm.rvs(gamma, scale=beta * gamma ** (1 / gamma), size=(1, 20_000), random_state=0)
    assert np.ravel(fit_weibull(samples)) == pytest.approx((beta, gamma), rel=0.07)


def test_a_corner_is_known_without_a_network(corner):
    chances = classify_stage(corner, dino=False)
    assert next(iter(chances)) == "corner"
    assert set(chances) == set(STAGES) and sum(chances.values()) == pytest.approx(1)
    assert classify_stage(corner[:, ::-1], dino=False) == pytest.approx(chances, abs=0.1)


def test_a_corner_is_known_with_dino(dino, corner):
    assert next(iter(classify_stage(corner))) == "corner"


def test_without_the_download_there_is_a_warning_and_an_answer(corner, monkeypatch):
    def unreachable(_):
        raise HomebodyError("the model could not be downloaded")

    monkeypatch.setattr(features, "_layout", unreachable)
    with pytest.warns(UserWarning, match="could not be downloaded"):
        assert classify_stage(corner) == classify_stage(corner, dino=False)


@pytest.mark.parametrize(
    "convert",
    [
        lambda rgb: rgb / 255,
        lambda rgb: rgb.astype(int),
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA),
        lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
    ],
)
def test_the_form_of_the_array_changes_nothing(corner, convert):
    assert classify_stage(convert(corner), dino=False) == pytest.approx(classify_stage(corner, dino=False))


@pytest.mark.parametrize(
    "wrong", [np.zeros((3, 99, 99)), np.zeros((0, 0, 3)), np.full((99, 99, 3), np.nan), "a.png"]
)
def test_what_is_no_picture_is_refused(wrong):
    with pytest.raises(HomebodyError, match="a picture"):
        classify_stage(wrong)


def test_a_blank_picture_has_a_template():
    assert fit_stage(np.zeros((48, 64, 3), np.uint8), dino=False).depth(8, 6).shape == (6, 8)


def test_the_classifier_learns_groups_and_the_stages_within_them():
    rng = np.random.default_rng(0)
    means = dict(zip(STAGES, rng.normal(size=(len(STAGES), 20)), strict=True))

    def picture(stage):
        return {"weibull": np.tile(rng.normal(means[stage], 0.3), (2, 1))}

    classifier = StageClassifier.fit([picture(stage) for stage in STAGES * 4], STAGES * 4)
    assert tuple(STAGES[classifier.predict_proba(picture(stage)).argmax()] for stage in STAGES) == STAGES


@pytest.mark.parametrize(("side", "step"), [("left", 1), ("right", -1)])
def test_the_template_finds_the_side_the_floor_and_the_depths(side, step):
    picture = side_wall()[:, ::step]
    template = fit_template("1 side-wall", picture)
    assert template.side == side
    assert template.floor_edge[1] == pytest.approx(150 / 240, abs=0.04)
    assert np.mean((template.regions(320, 240) == Region.FLOOR) == (picture[..., 0] == 90)) > 0.95
    depth = template.depth(320, 240)[:, ::step]
    assert depth[120, 5] < depth[120, 200] > depth[230, 200]
