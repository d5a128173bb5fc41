"""The fusion of appearance samples with the silhouette and with beds."""

import numpy as np
import pandas as pd
import pytest

from homebody.calibration.outlines import box_outline
from homebody.core.body_classes import APPEARANCE_CLASSES, APPEARANCE_COLUMNS, BODY_CLASSES
from homebody.core.observations import Furniture, Observations, Scene
from homebody.facts.appearance_evidence import read_appearance_evidence
from homebody.pipeline.reason import Reasoner
from homebody.room import CameraSettings, Room, Zone

TALL, WIDE = (0.45, 0.3, 0.55, 0.85), (0.3, 0.72, 0.7, 0.85)
MAT = Furniture("bed", (0.1, 0.6, 0.9, 0.98), 0.95)


def build_rows(boxes, samples):
    """`samples` maps a row index to a class and its probability. Rows are 0.1 s apart."""
    rows = pd.DataFrame(boxes, columns=["x0", "y0", "x1", "y1"]).assign(person=1, score=0.99, seen=1.0)
    rows["instant"], rows[APPEARANCE_COLUMNS] = rows.index, np.nan
    for part, y in (("head", rows.y0), ("hips", (rows.y0 + rows.y1) / 2), ("feet", rows.y1)):
        rows[f"{part}_x"], rows[f"{part}_y"], rows[f"{part}_depth_m"] = (rows.x0 + rows.x1) / 2, y, np.nan
    for index, (name, probability) in samples.items():
        probabilities = np.where(np.array(APPEARANCE_CLASSES) == name, probability, (1 - probability) / 6)
        rows.loc[index:, APPEARANCE_COLUMNS[:-1]] = probabilities
        rows.loc[index:, APPEARANCE_COLUMNS[-1]] = np.arange(len(rows) - index) / 10
    return rows


def get_classes(rows):
    return [
        BODY_CLASSES[index]
        for index in read_appearance_evidence(rows, rows.index.to_numpy() / 10).probabilities.argmax(axis=1)
    ]


def find_activities(rows, furniture=(), zones=None):
    times_s = np.arange(len(rows)) / 10
    instants = pd.DataFrame({"time_s": times_s, "frame": rows.index, "blind": ""})
    observations = Observations(
        Scene("colour", 640, 480, len(rows) / 10, furniture=furniture), instants, rows
    )
    room = Room(zones=zones or {}, camera=CameraSettings(height_m=1.5, pitch_deg=10, roll_deg=0))
    return set(Reasoner(room).reason(observations).events.activity)


def test_rows_without_a_sample_give_no_evidence():
    assert read_appearance_evidence(build_rows([TALL] * 5, {}), np.arange(5) / 10) is None


def test_a_late_sample_applies_from_the_change_of_shape():
    rows = build_rows([TALL] * 10 + [WIDE] * 10, {3: ("standing", 0.95), 17: ("lying_on_floor", 0.95)})
    assert get_classes(rows) == ["standing"] * 10 + ["lying_on_floor"] * 10


def test_a_weak_sample_does_not_change_the_posture_of_an_unmoved_body():
    samples = {0: ("lying_on_floor", 0.97), 10: ("lying_raised", 0.55), 20: ("lying_on_floor", 0.96)}
    assert set(get_classes(build_rows([WIDE] * 30, samples))) == {"lying_on_floor"}


def test_a_detected_bed_does_not_hide_a_body_that_appears_on_the_floor():
    rows = build_rows([WIDE] * 40, {0: ("lying_on_floor", 0.95)})
    proposed = {"bed": Zone(kind="bed", polygon=box_outline(MAT.upper_box).round(3).tolist())}
    assert "on_floor" in find_activities(rows, (MAT,), proposed)


def test_a_drawn_bed_hides_a_body_that_appears_on_the_floor():
    rows = build_rows([WIDE] * 40, {0: ("lying_on_floor", 0.95)})
    drawn = {"futon": Zone(kind="bed", polygon=[[0.2, 0.6], [0.8, 0.6], [0.8, 0.95], [0.2, 0.95]])}
    assert {"lying", "on_floor"} & find_activities(rows, (MAT,), drawn) == {"lying"}


@pytest.mark.parametrize(("name", "expected"), [("lying_raised", "lying"), ("sitting", "sitting")])
def test_a_wide_silhouette_is_not_on_the_floor_against_its_appearance(name, expected):
    activities = find_activities(build_rows([WIDE] * 40, {0: (name, 0.97)}))
    assert expected in activities and "on_floor" not in activities
