import cv2
import numpy as np
import pytest

from homebody.calibration.frame_alignment import estimate_frame_shift
from tests.hand_held import moved
from tests.videos import room_picture

SIZE = (320, 240)
GREY = cv2.cvtColor(room_picture(*SIZE), cv2.COLOR_RGB2GRAY)


def test_the_shift_of_a_pan_is_recovered():
    shift = estimate_frame_shift(GREY, moved(GREY, across=0.02, down=-0.03), SIZE)
    assert shift[:2, 2] == pytest.approx([6.4, -7.2], abs=1)


@pytest.mark.parametrize(
    "other", [np.zeros_like(GREY), 255 - GREY[::-1, ::-1]], ids=["black", "another view"]
)
def test_frames_of_different_views_give_no_shift(other):
    assert estimate_frame_shift(GREY, other, SIZE) is None
