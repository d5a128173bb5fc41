import shutil

import cv2
import numpy as np
import pytest

from homebody.core.camera import Intrinsics
from homebody.core.errors import InputError
from homebody.sources import open_source
from homebody.sources.rig import Lens, Rig, camera_matrix, combine
from tests import videos

BAG = "camera-formats/realsense/single_depth_color_640x480.bag"


def test_f6_an_azure_kinect_file_gives_depth_with_its_calibration(data):
    source = open_source([data / "camera-formats/azure-kinect/recording.mkv"])
    (frame,) = source.frames()
    readings = frame.depth_mm[frame.depth_mm > 0]
    assert 165 <= readings.min() < 170
    assert 3000 < readings.max() <= 3690
    assert frame.colour.shape == (576, 640, 3)
    assert (source.intrinsics.cx, source.intrinsics.cy) == pytest.approx((332.8, 348.8), abs=0.1)
    assert source.faults == []


def test_a_realsense_bag_gives_depth_colour_and_intrinsics(data):
    source = open_source([data / BAG])
    frames = list(source.frames())
    assert source.frame_times_s == pytest.approx([0, 0.168], abs=0.001)
    assert (source.intrinsics.fx, source.intrinsics.cx) == pytest.approx((390.43, 331.39), abs=0.01)
    assert np.mean(frames[0].depth_mm > 0) == pytest.approx(0.93, abs=0.01)
    assert np.mean(frames[0].colour.any(axis=2)) == pytest.approx((390.43 / 613.3) ** 2, abs=0.02)
    assert source.sample(2, 160)[1].depth_mm.shape == (120, 160)


def test_f7_a_cut_off_bag_is_refused_with_advice(data, tmp_path):
    path = shutil.copyfile(data / BAG, tmp_path / "cut.bag")
    with pytest.raises(InputError, match="reindex"):
        open_source([videos.cut_off(path)])


@pytest.mark.parametrize("point_m", [(0.9, -0.5, 2.0), (-0.2, 0.1, 0.6), (1.0, 1.0, 7.0)])
def test_a_point_lands_where_the_pinhole_says_in_both_pictures(point_m):
    depth = Lens(Intrinsics(640, 576, 505, 505, 330, 340), np.array([-0.3, 0.1, 0, 0, 0]))
    tilt = cv2.Rodrigues(np.array([-0.09, 0.01, 0.0]))[0]
    colour = Lens(
        Intrinsics(1280, 720, 610, 610, 640, 365), np.array([0.1, 0, 0, 0]), tilt, np.r_[-0.03, 0, 0]
    )

    def draw(lens, background, value):
        seen_m = lens.rotation @ point_m + lens.translation_m
        spot = cv2.projectPoints(
            seen_m, np.zeros(3), np.zeros(3), camera_matrix(lens.intrinsics), lens.distortion
        )
        picture = cv2.circle(background, spot[0].ravel().round().astype(int).tolist(), 12, value, -1)
        return lambda size: cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST_EXACT)

    rig, near_mm = Rig(depth, colour), round(point_m[2] * 1000)
    show_depth = draw(depth, np.full((576, 640), near_mm + 1, np.uint16), near_mm)
    rgb, depth_mm = combine(
        show_depth, draw(colour, np.zeros((720, 1280, 3), np.uint8), (255,) * 3), rig, (320, 288)
    )
    expected = rig.intrinsics.project(np.array(point_m)) * (320, 288) - 0.5
    for mask in (depth_mm == near_mm, rgb[..., 0] > 127):
        assert np.argwhere(mask).mean(axis=0)[::-1] == pytest.approx(expected, abs=0.75)
