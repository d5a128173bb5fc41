import subprocess
import sys

import cv2
import numpy as np
import pytest

from homebody.pose import ShapeIndex
from homebody.pose.embedding import EmbeddedShapes, embed
from homebody.pose.fragments import outlines, visible_stretches

COUNT = 24


def blob(seed, size=160, turn=0.0):
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    waves = sum(rng.uniform(0, 0.16) * np.cos(n * angles + rng.uniform(0, 7)) for n in range(2, 9))
    points = size * (0.5 + 0.5j + 0.25 * (1 + waves) * np.exp(1j * (angles + turn)))
    corners = np.column_stack([points.real, points.imag]).round().astype(np.int32)
    return cv2.fillPoly(np.zeros((size, size), np.uint8), [corners], 255)


@pytest.fixture(scope="module")
def masks():
    return [blob(seed) for seed in range(COUNT)]


@pytest.mark.parametrize("method", ["chains", "embedding"])
def test_size_and_rotation_do_not_matter(masks, method):
    index = ShapeIndex(masks, method=method)
    assert [index.search(blob(seed, 300, 1.0), k=1)[0] for seed in range(COUNT)] == list(range(COUNT))


def test_a_mirror_image_is_the_same_shape(masks):
    index = ShapeIndex(masks)
    assert [index.search(mask[:, ::-1], k=1)[0] for mask in masks] == list(range(COUNT))


@pytest.mark.parametrize("method", ["chains", "embedding"])
def test_orientation_tells_a_shape_from_itself_upside_down(method):
    index = ShapeIndex([blob(0, turn=np.pi), blob(0)], oriented=True, method=method)
    assert index.search(blob(0, 240)).tolist() == [1, 0]
    assert index.search(blob(0, 240, np.pi)).tolist() == [0, 1]


def test_hidden_pixels_are_undefined_and_not_missing(masks):
    index, hidden = ShapeIndex(masks), np.zeros((160, 160), bool)
    hidden[90:] = True
    told = sum(index.search(mask * ~hidden, 1, hidden)[0] == n for n, mask in enumerate(masks))
    untold = sum(index.search(mask * ~hidden, 1)[0] == n for n, mask in enumerate(masks))
    assert told >= COUNT - 1 > untold
    assert np.array_equal(
        index.distances(masks[0] | hidden, hidden), index.distances(masks[0] * ~hidden, hidden)
    )


def test_a_pole_leaves_two_curves_that_both_count(masks):
    index, hidden = ShapeIndex(masks), np.zeros((160, 160), bool)
    hidden[:, 74:86] = True
    assert sum(index.search(mask, 1, hidden)[0] == n for n, mask in enumerate(masks)) >= COUNT - 1


def test_a_cover_elsewhere_changes_nothing(masks):
    index, hidden = ShapeIndex(masks), np.zeros((160, 160), bool)
    hidden[:3, :3] = True
    assert np.array_equal(index.distances(masks[3], hidden), index.distances(masks[3]))


def test_a_distance_depends_on_its_pair_alone(masks):
    assert ShapeIndex(masks).distances(masks[5])[:3] == pytest.approx(
        ShapeIndex(masks[:3]).distances(masks[5]), 1e-3
    )


def test_the_embedding_weighs_what_is_visible_and_gives_l1_distances():
    first, second = (outlines(blob(seed))[0] for seed in (0, 1))
    hidden = np.zeros((160, 160), bool)
    hidden[100:] = True
    whole, part = (
        embed([first], first.length, False),
        embed(visible_stretches(second, hidden), second.length, False),
    )
    assert whole[1].sum() == pytest.approx(1)
    assert 0.2 < part[1].sum() < 0.7
    one, other = (dict(zip(*each, strict=True)) for each in (whole, part))
    expected = sum(abs(one.get(cell, 0) - other.get(cell, 0)) for cell in {*one, *other})
    found = EmbeddedShapes([first], False).distances(visible_stretches(second, hidden), second.length)
    assert found == pytest.approx([expected])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"mask": np.zeros((9, 9))}, "holds no shape"),
        ({"mask": np.ones((9, 9, 3))}, "2D"),
        ({"mask": np.ones((9, 9)), "hidden": np.ones((9, 9))}, "holds no shape"),
        ({"mask": np.ones((9, 9)), "hidden": np.ones((4, 9))}, r"hidden is \(4, 9\)"),
        ({"mask": np.ones((9, 9)), "k": -1}, "negative"),
    ],
)
def test_a_query_that_cannot_be_answered_is_refused(masks, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ShapeIndex(masks[:2]).search(**arguments)


def test_it_is_reached_from_a_bare_import():
    code = "import homebody; print(homebody.pose.ShapeIndex([[[1, 1], [1, 1]]]).search([[1, 1], [1, 1]]))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[0]\n"
