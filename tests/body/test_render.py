import numpy as np
import pytest

from homebody.body.flesh import Outfit, flesh
from homebody.body.pose import solve
from homebody.body.render import NOTHING_M, Canvas
from homebody.body.skeleton import Build
from homebody.body.solids import BALL, BOX, TUBE, Surface, block, labelled, solid, transformed
from homebody.core.camera import Intrinsics, Mount
from homebody.simulation import postures
from homebody.simulation.spot import Spot

LENS = Intrinsics(321, 241, 300.0, 300.0, 160.0, 120.0)
GREY = Surface((0.5, 0.5, 0.5))
OUTFIT = Outfit(GREY, GREY, GREY, GREY, GREY)


def drawn(*solids):
    canvas = Canvas.blank(LENS)
    canvas.draw(np.vstack(solids))
    return canvas


@pytest.mark.parametrize(
    ("kind", "area_px"), [(BALL, np.pi * 300**2 / 35), (BOX, (300 / 2.5) ** 2), (TUBE, np.pi * 60**2)]
)
def test_solids_have_their_true_depth_and_outline(kind, area_px):
    canvas = drawn(block((-0.5, -0.5, 2.5), (0.5, 0.5, 3.5), GREY, kind))
    assert canvas.depth_m[120, 160] == pytest.approx(2.5)
    assert (canvas.depth_m < NOTHING_M).sum() == pytest.approx(area_px, rel=0.02)


def test_a_tube_tapers():
    upright = np.array([[0.2, 0, 0], [0, 0, 0.5], [0, 0.2, 0]])
    widths = (drawn(solid(TUBE, np.array([0, 0, 5.0]), upright, GREY, 0.5)).depth_m < NOTHING_M).sum(axis=1)
    assert (widths[105], widths[135]) == pytest.approx((18, 30), abs=1.5)


def test_the_nearer_solid_wins_in_either_order_and_none_shows_from_behind():
    near = labelled(block((-1, -1, 2), (0, 1, 2.1), GREY), 1)
    far = labelled(block((-1, -1, 3), (1, 1, 3.1), GREY), 2)
    behind = labelled(block((-1, -1, -3), (1, 1, -1), GREY, BALL), 3)
    assert np.array_equal(drawn(near, far, behind).labels, drawn(far, near).labels)
    assert list(drawn(near, far).labels[120, [140, 180]]) == [1, 2]


def test_a_floor_that_runs_behind_the_camera_is_drawn():
    assert drawn(block((-9, 1, -9), (9, 1.1, 9), GREY)).depth_m[220, 160] == pytest.approx(3.0)


def test_a_body_has_a_head_a_narrower_neck_and_shoulders():
    build, mount = Build(), Mount(1.4, 0, 0)
    body = flesh(solve(postures.standing(build, Spot(0, 3, 270)), build), build, OUTFIT)
    canvas = drawn(transformed(body, mount.axes.T, mount.to_camera(np.zeros(3))))
    widths_cm = np.trim_zeros((canvas.depth_m < NOTHING_M).sum(axis=1))  # a pixel is a centimetre
    assert 14 <= widths_cm[:18].max() <= 19
    assert 9 <= widths_cm[18:28].min() <= 13
    assert 40 <= widths_cm[30:45].max() <= 50
