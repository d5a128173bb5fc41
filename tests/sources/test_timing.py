import numpy as np
import pytest

from homebody.sources.timing import Clock, Grid


def picked(times_s, rate_hz):
    grid = Grid(rate_hz)
    return [index for index, time_s in enumerate(times_s) if grid.wants(time_s)]


@pytest.mark.parametrize(("fps", "every"), [(1, 1), (5, 1), (10, 1), (30, 3), (60, 6)])
def test_jitter_does_not_change_which_frames_are_picked(fps, every):
    times_s = (np.arange(600) + np.random.default_rng(0).uniform(-0.15, 0.15, 600)) / fps
    assert picked(times_s - times_s[0], 10) == list(range(0, 600, every))


@pytest.mark.parametrize("fps", [12, 15, 25, 29.97])
def test_other_frame_rates_keep_to_the_rate_asked_for(fps):
    times_s = np.arange(round(100 * fps)) / fps
    chosen_s = times_s[picked(times_s, 10)]
    assert len(chosen_s) == pytest.approx(1000, abs=1)
    assert np.diff(chosen_s).max() < 0.1 + 1 / fps


def test_a_gap_is_not_followed_by_a_burst():
    times_s = np.concatenate([np.arange(3), 300 + np.arange(9)]) / 30
    assert picked(times_s, 10) == [0, 3, 6, 9]


def test_the_clock_rises_whatever_the_stamps_do():
    clock = Clock(0.1)
    times_s = [clock.tell(stamp_s) for stamp_s in (50.0, 50.1, None, 50.2, 50.3, 0.0, 0.1, 9.1)]
    assert times_s == pytest.approx([0, 0.1, 0.2, 0.2, 0.3, 0.4, 0.5, 9.5], abs=0.002)
    assert min(np.diff(times_s)) > 0
