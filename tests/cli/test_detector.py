import io
import shutil
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

from homebody.core.detection import box_ious
from homebody.detectors.stationary.detector import StationaryDetector
from homebody.pipeline import perceive, user_detector
from homebody.study import Study
from tests.colour_rooms import KeyedDetector
from tests.marked import HEIGHT, QUICK_RECIPE, WIDTH, rectangle, scene, with_sign, write_labelme, write_signs
from tests.videos import room_picture, with_noise, write_pictures, write_video


@pytest.fixture(scope="module", autouse=True)
def quick_recipe():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(user_detector, "RECIPE", QUICK_RECIPE)
        yield


@pytest.fixture(scope="module")
def model(tmp_path_factory, quick_recipe):
    folder = tmp_path_factory.mktemp("signs")
    write_pictures(folder / "rooms", [room_picture(WIDTH, HEIGHT, seed) for seed in range(50, 62)])
    user_detector.train_detector([write_signs(folder / "marked", 44), folder / "rooms"], folder / "sign.npz")
    return folder / "sign.npz"


def test_train_shows_its_steps_and_its_curve(homebody):
    write_signs(Path("marked"), 14)
    write_labelme(Path("marked/lamp.json"), room_picture(), [rectangle([5, 5, 60, 60], "lamp")])
    write_labelme(Path("marked/tiny.json"), room_picture(), [rectangle([5, 5, 11, 8], "Sign ")])
    said = homebody("detector train marked marked/3.json --out sign")
    assert "Learnt 'sign' from 1" in said.out and "without bodies" in said.out
    assert ["0.05", "100%"] in [line.split()[:2] for line in said.out.splitlines()]
    assert "Learning the coarse search" in said.problems
    notes = " ".join(said.problems)
    assert "not 'lamp'" in notes and "1 box left out" in notes and "no picture is without marks" in notes
    assert StationaryDetector.load("sign").aspect == pytest.approx(2, abs=0.1)


def test_run_finds_unseen_signs_in_their_own_shape_and_none_in_an_empty_room(homebody, model):
    pictures, boxes = zip(*map(scene, range(100, 106)), strict=True)
    write_pictures(Path("new"), [*pictures, room_picture(WIDTH, HEIGHT, 99)], [f"{n}.png" for n in range(7)])
    found = pd.read_csv(io.StringIO(homebody("detector run", model, "new --min-score 0.5").out))
    assert list(found.columns) == ["image", "x0", "y0", "x1", "y1", "score"]
    assert list(found.image) == [f"new/{n}.png" for n in range(6)]
    assert box_ious(found.iloc[:, 1:5].to_numpy(), np.array(boxes)).diagonal().min() > 0.5
    assert StationaryDetector.load(model).hierarchy.body


def test_a_large_picture_gives_boxes_in_its_own_pixels(model):
    picture, box = scene(100)
    boxes, _ = StationaryDetector.load(model).find(cv2.resize(picture[..., 0], None, fx=12, fy=12))
    assert box_ious(boxes[:1], 12 * np.array([box])) > 0.5


@pytest.mark.parametrize("shape", [(1, 1), (10, 3000), (23, 23), (3000, 30)])
def test_a_picture_of_any_shape_can_be_searched(model, shape):
    assert not len(StationaryDetector.load(model).find(np.full(shape, 90, np.uint8))[1])


def test_a_bad_picture_does_not_stop_the_others_and_a_name_stays_text(homebody, model):
    Path("broken.png").write_text("no picture")
    cv2.imwrite("=sum.png", scene(100)[0])
    said = homebody("detector run", model, "broken.png missing.png =sum.png", status=1)
    assert said.out.splitlines()[1].startswith("'=sum.png,")
    assert "broken.png: cannot be read" in said.problems[0] and "missing.png: no such" in said.problems[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train few --out m", "'sign' is marked in 3 pictures; 12 are needed"),
        ("train few --label sing --out m", "nothing is marked as 'sing'.*'sign'"),
        ("train few/0.png --out m", "nothing is marked in these pictures"),
        ("train few --out room.toml", "room.toml: is already there and is not a detector"),
        ("train nowhere --out m", "nowhere: no such file"),
        ("run room.toml few/0.png", "room.toml: not a model"),
    ],
)
def test_mistakes_are_named_and_change_nothing(homebody, words, cause):
    write_signs(Path("few"), 3)
    before = {path: path.stat().st_mtime_ns for path in Path().iterdir()}
    assert pd.Series(homebody("detector", words, status=1).problems).str.contains(cause).all()
    assert {path: path.stat().st_mtime_ns for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: arrays.pop("head_leaves"),
        lambda arrays: arrays["grid_features"].fill(999),
        lambda arrays: arrays["head_view"].put(4, 3),
        lambda arrays: arrays["calibration"].fill(np.nan),
    ],
)
def test_a_damaged_model_is_refused(homebody, model, damage):
    arrays = dict(np.load(model))
    damage(arrays)
    np.savez("damaged.npz", **arrays)
    assert "damaged" in homebody("detector run damaged.npz any.png", status=1).problems[0].split(":")[-1]


def test_a_rooms_detector_gives_facts_and_a_new_model_is_looked_with_again(
    homebody, model, perceived, monkeypatch
):
    monkeypatch.setattr(perceive, "load_detector", lambda _: KeyedDetector())
    room, rng = room_picture(WIDTH, HEIGHT, 99), np.random.default_rng(0)
    shown = [room] * 15 + [with_sign(room, 40, 50, 26)[0]] * 15 + [with_sign(room, 120, 50, 26)[0]] * 15
    write_video(Path("hall.mkv"), [with_noise(picture, 2, rng) for picture in shown], fps=5)
    shutil.copy(model, "sign.npz")
    zone = '[zones.left]\nkind = "area"\npolygon = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]\n'
    Path("hall.toml").write_text(f'[detectors]\nsign = "sign.npz"\n{zone}')
    Path("sign.pl").write_text(
        "shown :- spotted(sign). aside :- spotted_in(sign, left). query(shown). query(aside)."
    )
    command = "analyze hall.mkv --out study --room hall.toml --rules sign.pl --no-pose"
    homebody(command)
    events = Study.open("study").events.set_index("activity")[["start_s", "end_s"]]
    assert list(events.loc["shown"]) == pytest.approx([3, 9], abs=0.3)
    assert list(events.loc["aside"]) == pytest.approx([3, 6], abs=0.3)

    homebody(command)
    assert len(perceived) == 1
    np.savez("sign.npz", **dict(np.load(model)) | {"calibration": np.array([1.0, -99])})
    homebody(command)
    assert len(perceived) == 2 and "shown" not in set(Study.open("study").events.activity)
