import numpy as np
import pytest

from homebody.people.appearance import Look, describe

BOX = (0.4, 0.1, 0.6, 0.9)
RED, BLUE = (190, 50, 50), (60, 80, 150)


def picture(top, bottom, gain=1.0, seed=0):
    rgb = np.full((100, 100, 3), 140.0)
    rgb[10:50, 40:60], rgb[50:90, 40:60] = top, bottom
    return (rgb * gain + np.random.default_rng(seed).normal(0, 2, rgb.shape)).clip(0, 255).astype(np.uint8)


def distance(first, second):
    return Look(first).differences(Look(second))[0]


@pytest.mark.parametrize("gain", [0.5, 1.3, (1.15, 1.0, 0.8)])
def test_exposure_and_white_balance_cancel(gain):
    assert distance(describe(picture(RED, BLUE), BOX), describe(picture(RED, BLUE, gain, seed=1), BOX)) < 0.2


@pytest.mark.parametrize("other", [(15, 18, 45), (50, 50, 50), (40, 22, 14)])
def test_black_is_told_from_navy_charcoal_and_brown(other):
    black = describe(picture(15, 15), BOX)
    assert distance(black, describe(picture(15, 15, seed=1), BOX)) < 0.25
    assert distance(black, describe(picture(other, other), BOX)) > 0.5


def test_lying_down_changes_the_look_little():
    upright = picture(RED, BLUE)
    assert distance(describe(upright, BOX), describe(np.rot90(upright), (0.1, 0.4, 0.9, 0.6))) < 0.25


def test_a_mask_leaves_out_the_background():
    rgb, mask = picture(RED, BLUE), np.zeros((100, 100), bool)
    mask[10:90, 40:60] = True
    wide = (0.35, 0.1, 0.95, 0.9)
    assert distance(describe(rgb, BOX), describe(rgb, wide, mask)) < 0.2
    assert distance(describe(rgb, BOX), describe(rgb, wide)) > 0.5


def test_what_lies_outside_the_picture_is_left_empty():
    rgb = picture(RED, BLUE)
    assert describe(rgb, (0.4, 0.6, 0.6, 1.4)).sum(axis=1) == pytest.approx([1, 1, 0, 0])
    assert Look(describe(rgb, (1.2, 0.1, 1.4, 0.9))).differences(Look(describe(rgb, BOX))) is None
