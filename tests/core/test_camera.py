import numpy as np
import pytest

from homebody.core.camera import Camera, Intrinsics, Mount

CAMERA = Camera(Intrinsics(640, 480, 568, 569, 312, 243), Mount(2.36, 27, 13))


def test_pitch_and_roll_follow_the_floors_normal():
    assert CAMERA.mount.axes[2] == pytest.approx([0.20, -0.87, -0.45], abs=0.01)
    again = Mount.from_plane(CAMERA.mount.axes[2], 2.36)
    assert (again.pitch_deg, again.roll_deg) == pytest.approx((27, 13))


def test_the_optical_axis_meets_the_floor_straight_ahead():
    centre = np.array([312.5 / 640, 243.5 / 480])
    assert CAMERA.locate_at_height(centre) == pytest.approx([0, 2.36 / np.tan(np.radians(27)), 0], abs=1e-9)


@pytest.mark.parametrize("size", [(640, 480), (160, 120)])
def test_a_point_survives_projection_at_any_resolution(size):
    point = np.array([0.7, 3.5, 0.9])
    smaller = Camera(CAMERA.intrinsics.resized(*size), CAMERA.mount)
    assert smaller.locate_at_height(CAMERA.project(point), 0.9) == pytest.approx(point)
