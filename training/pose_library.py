"""Rebuild the shipped pose library: `python -m training.pose_library DATA`. It takes about 20 CPU minutes.

DATA holds `cmu-mocap`. No other data set is read. The network first learns everyday poses, and then goes on
to low postures and hidden legs, which are harder.
"""

import argparse
import math
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from homebody.body.skeleton import Joint
from homebody.pose import descriptor as layout
from homebody.pose.library import FILED_UNDER, OFFSET_STEP, SHIPPED, PoseLibrary
from homebody.pose.placing import MIRROR_ORDER, ROWS
from homebody.pose.studio import examples
from training import pose_motions, pose_network, pose_postures

ACTORS = 14
POSES_PER_ROUND = 25_000
ROUNDS, EPOCHS = 6, 13
HARD_ROUNDS, HARD_EPOCHS = 3, 5
HARD_HIDDEN_BELOW, HARD_DRAWN_SHARE = 0.7, 0.55
HELD_SHARE = 0.06  # of the examples. The network never meets these, so their offsets are true errors
REVISED_SHARE = 0.55  # of the everyday examples, that are kept beside the hard ones
BUMP_KNOTS, HIGHEST_BUMP_SD_M = (9, 6), 0.04

type Examples = tuple[np.ndarray, np.ndarray]  # descriptors and relative poses


def mirrored(descriptors: np.ndarray, poses: np.ndarray) -> Examples:
    """The examples, and then their mirror images."""
    order = np.arange(layout.DESCRIPTOR_SIZE)
    bins = [*(-np.arange(layout.HEADINGS) % layout.HEADINGS), *range(layout.HEADINGS, layout.FRAGMENT_BINS)]
    cells = order[layout.FRAGMENTS].reshape(layout.CELLS, layout.CELLS, -1)
    order[layout.FRAGMENTS] = cells[:, ::-1, bins].ravel()
    for grid in (layout.FILL, layout.RELIEF):
        order[grid] = order[grid].reshape(layout.GRID_ROWS, -1)[:, ::-1].ravel()
    flipped = poses[:, [*MIRROR_ORDER, -1]]
    flipped[:, :-1, 0] *= -1
    return np.concatenate([descriptors, descriptors.take(order, axis=1)]), np.concatenate([poses, flipped])


def clothed(descriptors: np.ndarray, poses: np.ndarray, rng: np.random.Generator) -> Examples:
    """Mirrored too, with smooth bumps on the relief, as bellies and clothes make.

    Without them the network tells front from back by details of the rendered body that real ones lack.
    """
    descriptors, poses = mirrored(descriptors, poses)
    grid = layout.GRID_COLUMNS, layout.GRID_ROWS
    knots = np.eye(np.prod(BUMP_KNOTS), dtype=np.float32).reshape(-1, *BUMP_KNOTS)
    bumps = np.array([cv2.resize(knot, grid, interpolation=cv2.INTER_CUBIC).ravel() for knot in knots])
    for rows in np.array_split(np.flatnonzero(descriptors[:, layout.HAS_DEPTH]), 20):
        heights_m = rng.normal(size=(len(rows), len(bumps))) * rng.uniform(
            0, HIGHEST_BUMP_SD_M, (len(rows), 1)
        )
        relief_m = layout.expanded_m(descriptors[rows, layout.RELIEF].astype(np.float32))
        relief_m += heights_m.astype(np.float32) @ bumps * descriptors[rows, layout.FILL]
        descriptors[rows, layout.RELIEF] = layout.compressed(relief_m)
    return descriptors, poses


def everyday_examples(captures: np.ndarray, acts: np.ndarray, count: int, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    return examples(pose_motions.varied(captures, acts, count, rng), rng)


def hard_examples(captures: np.ndarray, acts: np.ndarray, count: int, seed: int) -> Examples:
    rng = np.random.default_rng(ROUNDS + seed)
    drawn = pose_postures.drawn_postures(round(HARD_DRAWN_SHARE * count), rng)
    poses = np.concatenate([drawn, pose_motions.varied(captures, acts, count - len(drawn), rng)])
    return examples(rng.permutation(poses), rng, HARD_HIDDEN_BELOW)


def joined(parts: Iterable[Examples]) -> Examples:
    descriptors, poses = map(np.concatenate, zip(*parts, strict=True))
    return descriptors, poses


def split(whole: Examples, share: float) -> tuple[Examples, Examples]:
    descriptors, poses = whole
    count = round(share * len(poses))
    return (descriptors[:count], poses[:count]), (descriptors[count:], poses[count:])


def first_layers(everyday: Examples) -> tuple[np.ndarray, ...]:
    rng = np.random.default_rng(0)
    return pose_network.fit(*clothed(*split(everyday, HELD_SHARE)[1], rng), EPOCHS, rng)


def finish(start: tuple[np.ndarray, ...], everyday: Examples, hard: Examples) -> PoseLibrary:
    rng = np.random.default_rng(1)
    revised = [split(part, REVISED_SHARE)[0] for part in split(everyday, HELD_SHARE)]
    held, taught = (joined(pair) for pair in zip(revised, split(hard, HELD_SHARE), strict=True))
    layers = pose_network.fit(*clothed(*taught, rng), HARD_EPOCHS, rng, start)
    return _filed(layers, *clothed(*held, rng))


def _filed(layers: tuple[np.ndarray, ...], descriptors: np.ndarray, poses: np.ndarray) -> PoseLibrary:
    nothing = np.empty((0, FILED_UNDER), np.int16), np.empty(0, np.uint8), np.empty((0, ROWS, 3), np.int16)
    library = PoseLibrary(layers, np.eye(len(Joint)), *nothing).with_examples(descriptors, poses)
    expected = library.read(descriptors.astype(np.float32))[1].errors[np.arange(len(poses)), library.readings]
    errors = (library.offsets * OFFSET_STEP / expected[..., None])[:, :-1]
    coupling = np.linalg.cholesky(np.corrcoef(errors.swapaxes(0, 1).reshape(len(Joint), -1).clip(-3, 3)))
    return PoseLibrary(layers, coupling.astype(np.float32), library.keys, library.readings, library.offsets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument(
        "--size", type=float, default=1.0, help="the share of the usual examples, for a trial"
    )
    options = parser.parse_args()
    if options.size < 1 and options.out == SHIPPED:
        parser.error("a trial needs --out, so that it does not replace the shipped library")
    actors, count = math.ceil(options.size * ACTORS), round(options.size * POSES_PER_ROUND)
    motions = pose_motions.captured(options.data), pose_motions.acted(range(actors))
    everyday = joined(everyday_examples(*motions, count, seed) for seed in range(ROUNDS))
    hard = joined(hard_examples(*motions, count, seed) for seed in range(HARD_ROUNDS))
    finish(first_layers(everyday), everyday, hard).save(options.out)


if __name__ == "__main__":
    main()
