import cv2
import numpy as np
import pytest

from homebody.actions import fisher
from homebody.actions.histograms import DIRECTIONS
from homebody.actions.trajectories import KINDS, dense_trajectories


def texture(seed, size):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=size), (0, 0), 2.5)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def film(step=(0, 0), pan=0, count=8):
    """A patch that moves by `step` pixels a frame before a wall, filmed by a camera that pans."""
    wall, patch, frames = texture(0, (120, 220)), texture(1, (40, 40)), []
    for number in range(count):
        x, y = np.add((60, 40), np.multiply(step, number))
        scene = wall.copy()
        scene[y : y + 40, x : x + 40] = patch
        frames.append(np.ascontiguousarray(scene[:, pan * number : pan * number + 160]))
    return frames


@pytest.mark.parametrize(("step", "direction"), [((3, 0), 0), ((0, 3), 2), ((-3, 0), 4)])
def test_shape_and_flow_follow_the_movement(step, direction):
    found = dense_trajectories(film(step), 10, 100)
    assert np.median(found.descriptors["shape"].sum(axis=1), axis=0) == pytest.approx(np.sign(step), abs=0.1)
    assert (
        found.descriptors["hof"][..., :DIRECTIONS].astype(float).sum(axis=(0, 1, 2, 3)).argmax() == direction
    )


def test_the_cameras_movement_is_not_the_actors():
    assert len(dense_trajectories(film(pan=3), 10, 500)) == 500
    assert len(dense_trajectories(film(pan=3), 10, 500, moving_camera=True)) < 25


def test_mirroring_gives_what_a_mirror_would_show():
    frames = film((3, 1))
    seen = dense_trajectories([np.ascontiguousarray(frame[:, ::-1]) for frame in frames], 10, 2000)
    found = dense_trajectories(frames, 10, 2000)
    for kind in KINDS:
        wanted, mirrored, plain = (
            each.descriptors[kind].astype(float).mean(axis=0) for each in (seen, found.mirrored(), found)
        )
        assert np.linalg.norm(mirrored - wanted) < np.linalg.norm(plain - wanted)


def test_fisher_vectors_tell_movements_apart_and_stillness_is_zero():
    across, down, again, still = (
        dense_trajectories(film(s), 10, 200) for s in ((3, 0), (0, 3), (-2, 0), (0, 0))
    )
    words = fisher.fit_vocabularies([across, down], 4)
    across, down, again, still = (
        np.concatenate([*map(fisher.normalise, fisher.encode(each, words).values())])
        for each in (across, down, again, still)
    )
    assert again @ across > again @ down + 0.3
    assert not still.any()
