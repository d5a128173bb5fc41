"""Regression tests of the whole colour path on real clips. The classifier was fitted on this room."""

import cv2
import numpy as np
import pytest

import homebody
from benchmarks.support.replay import Replay
from homebody.core.body_classes import APPEARANCE_CLASSES, APPEARANCE_COLUMNS
from homebody.core.frame import Frame
from homebody.people.colour.box_appearance import classify_box
from homebody.pipeline.perceive import Perception
from homebody.sources import Source, open_source
from homebody.sources.streams.capture import Clip, Shape

pytestmark = pytest.mark.usefixtures("detr", "appearance_model")


@pytest.fixture(scope="module")
def fall_images(data):
    """Images of somebody who lies on a patterned mat, and of the same room without them."""
    frames = list(open_source([data / "home-clips/gmdcsa24/s3-fall-19.mp4"]).frames(10, 640))
    lying, empty = frames[-1].colour, frames[-1].colour.copy()
    height, width, _ = empty.shape
    empty[height // 2 :, : width * 11 // 20] = lying[height // 2 :, : width * 11 // 20 : -1][
        :, np.arange(width * 11 // 20) % (width // 3)
    ]
    return lying, empty


def watch_images(directory, get_image, start_s, end_s):
    """Play `get_image(time_s)`, with sensor noise, through the live path."""
    watch_path, rng = directory / "watch.toml", np.random.default_rng(0)
    watch_path.write_text('study = "study"\n[cameras.room]\naddress = 0\n[alerts.on_floor]\nafter_s = 4')
    frames = [
        Frame(
            time_s, index, cv2.add(get_image(time_s), rng.integers(0, 5, get_image(time_s).shape, np.uint8))
        )
        for index, time_s in enumerate(np.arange(start_s, end_s, 0.25).tolist())
    ]
    replay = Replay(watch_path, 1.8e9, start_s)
    outlook, shape = replay.outlooks["room"], Shape(frames[0].colour.shape[1::-1], False, None)
    perception = Perception(Source([Clip(shape, frames[:4])]), outlook.perception, outlook.setup.room)
    replay.play(replay.analyst(perception), frames)
    return replay


def test_the_model_locates_and_classifies_a_lying_person(appearance_model, fall_images):
    crop = appearance_model.encode_region(fall_images[0], np.array([0.0, 0.0, 1.0, 1.0]))
    box = crop.people.boxes[0]
    assert crop.people.scores[0] > 0.5 and box[1] > 0.45
    assert APPEARANCE_CLASSES[appearance_model.classify_body(crop, box).argmax()] == "lying_on_floor"
    curtain_box = np.array([0.3, 0.0, 0.7, 0.3])
    assert APPEARANCE_CLASSES[appearance_model.classify_body(crop, curtain_box).argmax()] == "no_person"


def test_a_fall_on_a_patterned_mat_is_on_the_floor(data, tmp_path):
    study = homebody.analyze(data / "home-clips/gmdcsa24/s3-fall-01.mp4", tmp_path / "study", pose=False)
    events = study.events.set_index("activity")
    assert events.loc["on_floor", "duration_s"] > 2 and "fall" in events.index
    assert all(piece.box[3] < 0.9 for piece in study.recordings["s3-fall-01"].scene.furniture)
    assert set(APPEARANCE_COLUMNS) <= set(study.observations("s3-fall-01").people)


def test_an_alert_for_somebody_lying_from_the_start_lasts_through_infrared(fall_images, tmp_path):
    grey = cv2.cvtColor(cv2.cvtColor(fall_images[0], cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    infrared = cv2.convertScaleAbs(grey, alpha=0.7, beta=70)
    replay = watch_images(tmp_path, lambda time_s: fall_images[0] if time_s < 12 else infrared, 0, 30)
    ((raised_s, _),) = replay.told("raised")
    assert raised_s < 12 and not replay.told("over")
    assert replay.board.status(1.8e9 + 30)["cameras"]["room"]["doing"].keys() >= {"on_floor"}


def test_an_alert_outlasts_a_restart_and_ends_when_the_floor_is_empty(fall_images, tmp_path):
    lying, empty = fall_images
    assert watch_images(tmp_path, lambda _: lying, 0, 12).told("raised")
    replay = watch_images(tmp_path, lambda time_s: lying if time_s < 35 else empty, 20, 60)
    ((over_s, _),) = replay.told("over")
    assert 35 < over_s < 55 and not replay.told("raised")


def test_a_position_in_darkness_is_not_judged_empty(appearance_model, fall_images):
    box, scale = np.array([0.2, 0.6, 0.5, 0.95]), np.ones(4)
    assert classify_box(appearance_model, fall_images[1], box, scale).is_clearly_empty
    dark = fall_images[0].copy()
    dark[len(dark) // 2 :] //= 40
    assert not classify_box(appearance_model, dark, box, scale).is_clearly_empty
