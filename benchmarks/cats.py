"""A cat detector trained as `homebody detector train` does it, on pictures kept out, beside OpenCV's cascade.

Three tenths of the cats, dogs and houses are the test. `--quick` leaves out the paper's three claims.
"""

import tempfile
import time
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.support.cat_claims import claims
from benchmarks.support.peers import run_peer
from homebody.detectors.stationary.detector import LEAST_SCORE, StationaryDetector
from homebody.detectors.stationary.examples import Example
from homebody.detectors.stationary.search import SIZE_STEP, SMALLEST_HEAD_PX
from homebody.detectors.stationary.validation import Curve, Search
from homebody.detectors.stationary.view import SIZE, make_poses
from homebody.formats.marked_images import read_marked_images
from homebody.formats.marks import MarkedImage
from homebody.pipeline.user_detector import learn
from homebody.sources import open_source

RATES = (0.13, 0.5, 1.88)  # false alarms per 640×480: the cascade's, the target's and the paper's
TARGET_RATE = 0.5
SOURCES = {"oxford": ("Abyssinian", "Bengal"), "asirra": "asirra", "web": "web", "mscat": "mscat"}
SMALL_HEAD_PX = 32
CASCADE_STEP = 1.1  # OpenCV's default
TIMED_PICTURES = 20


def run(data: Path, quick: bool) -> dict[str, float]:
    images = [*read_marked_images(data / "cats"), *read_marked_images(data / "home-scenes")]
    start_s = time.process_time()
    trained = learn([image for image in images if not _is_test(image)], "cat")
    figures = {"training_cpu_min": (time.process_time() - start_s) / 60}
    test = [image for image in images if _is_test(image)]
    figures |= measure(trained.detector, test, data)
    if not quick:
        cats, rooms = _examples(test, "cat"), _examples(test, None)
        figures |= claims(trained.detector.hierarchy, trained.material.training, cats, rooms, TARGET_RATE)
    return figures


def measure(detector: StationaryDetector, test: list[MarkedImage], data: Path) -> dict[str, float]:
    cats, rooms, search = _examples(test, "cat"), _examples(test, None), partial(_find, detector)
    ours, cascade = Curve.of(search, cats, rooms), Curve.of(_cascade_search(cats + rooms), cats, rooms)
    threshold = ours.least_score_at(TARGET_RATE)

    def found(examples: list[Example]) -> float:
        return Curve.of(search, examples, rooms[:1]).found_share(threshold)

    figures = {"test_heads": len(ours.hits), "test_rooms": len(rooms), "test_rooms_in_640x480": ours.area}
    for name, curve in (("", ours), ("cascade_", cascade)):
        figures |= {f"{name}found_at_{rate}": curve.found_share(curve.least_score_at(rate)) for rate in RATES}
    middle = Curve.of(_middle, cats, rooms)
    figures |= {
        "middle_box_found": middle.found_share(0),
        "middle_box_false_alarms": middle.false_alarm_rate(0),
        "default_score_found": ours.found_share(LEAST_SCORE),
        "default_score_false_alarms": ours.false_alarm_rate(LEAST_SCORE),
    }
    for source, prefix in SOURCES.items():
        figures[f"found_{source}"] = found(
            _examples([i for i in test if i.path.name.startswith(prefix)], "cat")
        )
    return figures | {
        "found_at_32_px": found([cat.scaled(min(1, SMALL_HEAD_PX / cat.marks[0, SIZE])) for cat in cats]),
        "dogs_taken_for_cats": found(_examples(test, "dog")),
        "bedroom_video_false_alarms": Curve.of(search, cats[:1], _bedroom(data)).false_alarm_rate(threshold),
        **_speed(detector, rooms),
    }


def _is_test(image: MarkedImage) -> bool:
    return zlib.crc32((image.group or image.path.name).encode()) % 10 < 3


def _examples(images: Sequence[MarkedImage], label: str | None) -> list[Example]:
    """Every marked head counts, however small, and its size is its width."""
    return [
        _example(image.grey(), [mark.box for mark in image.marks])
        for image in images
        if (image.marks[0].label if image.marks else None) == label
    ]


def _example(grey: np.ndarray, boxes: Sequence[Sequence[float]] = ()) -> Example:
    return Example(grey, _poses(np.reshape(boxes, (-1, 4))), np.empty((0, 4)))


def _poses(boxes: np.ndarray) -> np.ndarray:
    x0, y0, x1, y1 = boxes.T
    return make_poses((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0)


def _bedroom(data: Path) -> list[Example]:
    """Frames of a real camera, with a person in them. Training saw neither."""
    clips = sorted((data / "gmdcsa24").rglob("*.mp4"))
    frames = (frame for clip in clips for frame in open_source([clip]).sample(2, 640))
    return [_example(cv2.cvtColor(frame.colour, cv2.COLOR_RGB2GRAY)) for frame in frames]


def _find(detector: StationaryDetector, grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    boxes, scores = detector.find(grey, 0.0)
    return _poses(boxes), scores


def _middle(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The trivial guess for a portrait."""
    height, width = grey.shape
    return make_poses(np.array([width / 2]), np.array([0.4 * height]), 0.4 * min(grey.shape)), np.ones(1)


def _cascade(pictures: Sequence[np.ndarray], size_step: float) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "pictures.npz"), *pictures)
        return run_peer("cat_cascade", path, size_step, SMALLEST_HEAD_PX)


def _cascade_search(examples: Sequence[Example]) -> Search:
    """Its score is the number of windows that agree."""
    answers = {}
    for example, found in zip(
        examples, _cascade([each.grey for each in examples], CASCADE_STEP), strict=True
    ):
        corners = np.reshape(found["boxes"], (-1, 2, 2)).cumsum(axis=1)
        answers[id(example.grey)] = _poses(corners.reshape(-1, 4)), np.array(found["scores"], float)
    return lambda grey: answers[id(grey)]


def _speed(detector: StationaryDetector, rooms: list[Example]) -> dict[str, float]:
    def cpu_ms(pictures: list[np.ndarray]) -> float:
        start_s = time.process_time()
        for picture in pictures:
            detector.find(picture)
        return 1000 * (time.process_time() - start_s) / len(pictures)

    pictures = [cv2.resize(room.grey, (640, 480)) for room in rooms[:TIMED_PICTURES]]
    figures = {"cpu_ms": cpu_ms(pictures)}
    for name, step in (("cascade_cpu_ms", CASCADE_STEP), ("cascade_our_step_cpu_ms", SIZE_STEP)):
        figures[name] = 1000 * float(np.mean([each["cpu_s"] for each in _cascade(pictures, step)]))
    return figures | {
        "speedup": figures["cascade_cpu_ms"] / figures["cpu_ms"],
        "speedup_our_step": figures["cascade_our_step_cpu_ms"] / figures["cpu_ms"],
        "cpu_ms_4000x3000": cpu_ms([cv2.resize(picture, (4000, 3000)) for picture in pictures[:3]]),
    }
