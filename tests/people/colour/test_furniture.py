from types import SimpleNamespace

import numpy as np
import pytest

from homebody.core.observations import Stage
from homebody.detectors.objects import KINDS, Objects
from homebody.people.colour.furniture import FurnitureMap

RGB = np.zeros((48, 64, 3), np.uint8)
BED_BOX, MAT_BOX = (0.2, 0.4, 0.7, 0.75), (0.0, 0.75, 1.0, 1.0)


def detect_bed(furniture, box):
    objects = Objects(np.array([box]), np.array([0.99]), np.array([KINDS.index("bed")]))
    furniture.add_detections(objects, RGB, is_initial=True)
    return [piece.box for piece in furniture.pieces]


def test_a_bed_that_is_the_ground_plane_is_rejected():
    furniture = FurnitureMap(Stage("box", floor_edge=(0.5, 0.65)), None)
    assert detect_bed(furniture, MAT_BOX) == []
    assert detect_bed(furniture, BED_BOX) == [BED_BOX]


@pytest.mark.parametrize(("probability", "expected"), [(0.9, [BED_BOX]), (0.1, [])])
def test_a_bed_must_look_like_one(probability, expected):
    model = SimpleNamespace(encode_around_box=lambda *_: None, classify_resting_place=lambda *_: probability)
    assert detect_bed(FurnitureMap(None, model), BED_BOX) == expected


@pytest.mark.parametrize(
    ("feet", "expected"), [((0.45, 0.6), []), ((0.45, 0.74), [BED_BOX])], ids=["on", "beside"]
)
def test_a_bed_that_people_walk_on_is_rejected_for_good(feet, expected):
    furniture = FurnitureMap(None, None)
    detect_bed(furniture, BED_BOX)
    for _ in range(15):
        furniture.record_step(np.array(feet), 0.1)
    assert detect_bed(furniture, BED_BOX) == expected
