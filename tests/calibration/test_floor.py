from dataclasses import astuple

import cv2
import numpy as np
import pytest

from homebody.calibration.floor import fit_floor
from homebody.core.camera import Intrinsics, Mount
from tests.depth_rooms import BLACK, HIGH, LENS, LEVEL, box, film, walls


def picture(things, mount):
    return film(things, 1, mount, rate_hz=1)[0].depth_mm


def assert_close(fitted, mount):
    assert fitted.height_m == pytest.approx(mount.height_m, abs=0.06)
    assert astuple(fitted)[1:] == pytest.approx(astuple(mount)[1:], abs=1.2)


@pytest.mark.parametrize("mount", [HIGH, LEVEL, Mount(0.6, -5, 0), Mount(2.8, 65, -5), Mount(2, 20, -35)])
def test_the_mount_is_recovered(mount):
    assert_close(fit_floor(picture(walls(), mount), LENS), mount)


def test_a_bed_that_fills_most_of_the_picture_is_not_the_floor():
    mount = Mount(2.0, 45, 0)
    assert_close(fit_floor(picture([*walls(3), box(-2, 0.2, 0, 0.9, 3, 0.5)], mount), LENS), mount)


def test_a_floor_that_is_mostly_holes():
    depth_mm = picture(walls(), HIGH)
    depth_mm[np.random.default_rng(0).random(depth_mm.shape) < 0.75] = 0
    assert_close(fit_floor(depth_mm, LENS), HIGH)


def test_a_strip_of_floor_is_enough():
    mount = Mount(1.4, 0, 3)
    assert_close(fit_floor(picture(walls(4), mount), LENS), mount)


@pytest.mark.parametrize("things", [walls(floor=BLACK), [*walls(floor=BLACK), box(-1, 2, 0, 1, 4, 0.5)]])
def test_no_floor_is_invented(things):
    assert fit_floor(picture(things, LEVEL), LENS) is None


def test_a_blank_picture_has_no_floor():
    assert fit_floor(np.zeros((120, 160), np.uint16), LENS) is None


def test_a_real_rolled_camera_gives_the_same_answer_every_time(data):
    depth_mm = cv2.imread(str(data / "ist-piv/filinha/1.png"), cv2.IMREAD_UNCHANGED)
    lens = Intrinsics(640, 480, 567.9, 568.86, 312.12, 242.57)
    assert_close(fit_floor(depth_mm, lens), Mount(2.36, 27, 13))
    assert fit_floor(depth_mm, lens) == fit_floor(depth_mm, lens)
