from itertools import islice

import cv2
import numpy as np
import pytest

from homebody.core.frame import Frame
from homebody.people.visibility import Visibility
from homebody.sources import open_source
from tests import videos

RATE_HZ = 10
ROOM = videos.room_picture()
WALK = videos.walk(50)
DEPTH = videos.depth_walk(50)
SHADE = np.broadcast_to((60 + 50 * np.sin(np.linspace(0, 2, 160)))[None, :, None], ROOM.shape)
CLOCK = cv2.putText(np.zeros_like(ROOM), "12:00", (2, 8), cv2.FONT_HERSHEY_PLAIN, 0.5, (255, 255, 255))


def blind_spells(frames):
    """The cause, start and end of each."""
    visibility, spells = Visibility(), {}
    for frame in frames:
        if cause := visibility.update(frame):
            spells[cause, visibility.since_s] = frame.time_s + 1 / RATE_HZ
    return [(cause, start_s, end_s) for (cause, start_s), end_s in spells.items()]


def spell(cause, start_s, end_s, within_s=0.11):
    return cause, pytest.approx(start_s, abs=within_s), pytest.approx(end_s, abs=within_s)


def as_frames(pictures, field="colour"):
    return (Frame(index / RATE_HZ, index, **{field: picture}) for index, picture in enumerate(pictures))


def noisy(pictures, sd=3):
    random = np.random.default_rng(0)
    return [videos.with_noise(picture, sd, random) for picture in pictures]


def compressed(tmp_path, pictures, **options):
    return open_source([videos.write_video(tmp_path / "clip.mp4", pictures, options=options)]).frames()


@pytest.fixture(scope="module")
def visit(data):
    source = open_source([data / "one-by-one/one-by-one-person-detection.mp4"])
    return [frame.colour for frame in islice(source.frames(RATE_HZ, 256), 200)]


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (ROOM * 0, "dark"),
        (CLOCK, "dark"),
        (ROOM * 0 + 90, "covered"),
        (SHADE, "covered"),
        (ROOM | 255, "glare"),
    ],
)
def test_r12_a_featureless_picture_is_blind_for_as_long_as_it_lasts(picture, cause):
    pictures = noisy(WALK) + noisy([picture] * 60) * 10 + noisy(WALK)
    assert blind_spells(as_frames(pictures)) == [spell(cause, 5, 65)]


def test_r5_one_white_frame_is_one_blind_instant():
    assert blind_spells(as_frames([*WALK, ROOM | 255, *WALK])) == [spell("glare", 5, 5.1, 0.01)]


@pytest.mark.parametrize(
    "degrade",
    [
        lambda picture: picture / 6,
        lambda picture: cv2.GaussianBlur(picture[..., [1, 1, 1]], (0, 0), 2),
        lambda picture: videos.with_figure(picture * 0 + 128, 0.5),
    ],
    ids=["a sixth of the light", "infrared", "a figure in a bare room"],
)
def test_a_poor_picture_is_not_blind(degrade):
    poor = noisy(map(degrade, WALK))
    assert blind_spells(as_frames(poor)) == []
    assert blind_spells(as_frames(WALK + poor)) == []


@pytest.mark.parametrize("reading_mm", [0, 80])
def test_r12_depth_with_something_against_the_lens_is_covered(reading_mm):
    pictures = DEPTH + [DEPTH[0] * 0 + reading_mm] * 600 + DEPTH
    assert blind_spells(as_frames(pictures, "depth_mm")) == [spell("covered", 5, 65)]


def test_darkness_does_not_blind_depth():
    assert blind_spells(Frame(index / 10, index, ROOM * 0, each) for index, each in enumerate(DEPTH)) == []


def test_r12_each_freeze_is_dated_back_to_its_start():
    live = noisy(WALK)
    pictures = (live + live[-1:] * 600) * 2 + live
    assert blind_spells(as_frames(pictures)) == [spell("frozen", 4.9, 65), spell("frozen", 69.9, 130)]


def test_r12_frozen_depth_is_found():
    random = np.random.default_rng(0)
    live = [picture + random.integers(0, 20, picture.shape, np.uint16) for picture in DEPTH]
    assert blind_spells(as_frames(live + live[-1:] * 600, "depth_mm")) == [spell("frozen", 4.9, 65)]


def test_r2_half_an_hour_motionless_in_a_noiseless_picture_is_not_frozen():
    assert blind_spells(as_frames(WALK + WALK[-1:] * 18000)) == []


@pytest.mark.parametrize("interval", ["250", "20"])
def test_r12_a_real_clip_frozen_and_then_compressed_is_found(tmp_path, visit, interval):
    pictures = visit[:140] + visit[140:141] * 600 + visit[140:]
    assert blind_spells(compressed(tmp_path, pictures, crf="23", g=interval)) == [spell("frozen", 14, 74, 2)]


@pytest.mark.parametrize("quality", ["23", "35"])
def test_r2_a_motionless_person_in_compressed_video_is_not_frozen(tmp_path, visit, quality):
    still = noisy(visit[140:141] * 37, sd=2) * 25
    assert blind_spells(compressed(tmp_path, visit[:140] + still, crf=quality)) == []


@pytest.mark.parametrize("interval", ["250", "12"])
def test_a_drawn_figure_that_stops_before_a_photograph_is_not_frozen(tmp_path, visit, interval):
    pictures = [videos.with_figure(visit[0], x) for x in np.linspace(0.1, 0.7, 50)]
    assert blind_spells(compressed(tmp_path, pictures + pictures[-1:] * 600, crf="23", g=interval)) == []
