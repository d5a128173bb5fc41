import numpy as np
import pytest

from homebody.detectors.objects import KINDS, Objects
from homebody.people.colour.detector_runner import RateLimitedDetector


def found(*rows):
    scores = np.zeros((len(rows), len(KINDS)))
    for number, (_, kind, score) in enumerate(rows):
        scores[number, KINDS.index(kind)] = score
    return Objects.from_scores(np.array([box for box, _, _ in rows], float).reshape(-1, 4), scores)


@pytest.mark.parametrize(
    ("other", "kept"),
    [
        (((1, 1, 11, 31), "person", 0.8), 1),
        (((0, 0, 10, 10), "person", 0.8), 1),
        (((20, 0, 30, 30), "person", 0.8), 2),
        (((0, 0, 10, 30), "bed", 0.8), 2),
        (((20, 0, 30, 30), "person", 0.1), 1),
    ],
    ids=["repeat", "part", "neighbour", "other kind", "unlikely"],
)
def test_duplicates_are_dropped(other, kept):
    objects = found(other, ((0, 0, 10, 30), "person", 0.9))
    assert len(objects) == kept
    assert objects.scores[0] == 0.9


def test_nothing_found_is_a_valid_value():
    assert found().of_kind("person").boxes.shape == (0, 4)


class FindsWhite:
    def detect(self, rgb, size):
        rows, columns = np.nonzero(rgb[..., 0] == 255)
        return found(((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1), "person", 1.0))


@pytest.mark.parametrize("turns", [0, 1, 3])
def test_boxes_come_back_from_turned_and_cropped_looks_where_they_were(turns):
    picture = np.full((200, 400, 3), 200, np.uint8)
    picture[120:150, 300:380] = 255
    box = np.array([0.75, 0.6, 0.95, 0.75])
    detector = RateLimitedDetector(FindsWhite())
    assert detector.detect_in_frame(picture, turns).boxes[0] == pytest.approx(box)
    assert detector.detect_near_box(picture, box, turns)[0].boxes[0] == pytest.approx(box)
