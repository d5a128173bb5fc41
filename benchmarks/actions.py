"""J-HMDB's 21 actions on its three official splits, from the video alone, beside the paper's rivals."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.preprocessing import normalize

from benchmarks.support import jhmdb
from benchmarks.support.rivals import CLASSIFIERS
from homebody.actions import SparseGP, fisher
from homebody.actions.trajectories import KINDS

WORDS = 64
BINS = 10
SHOTS = (1, 3, 5, 10)
NOISY_SHARE = 0.2  # of the training labels, and of all samples' features
NOISE = 2.0  # the length of what is added to a noisy sample, in its own lengths
TIMED_CLIPS = 12


def run(data: Path, quick: bool) -> dict[str, float]:
    """A quick run leaves out the rivals."""
    clips = jhmdb.list_clips(data)
    classes, paths = clips["label"].factorize()[0], list(clips["path"])
    splits = [(clips[f"split{number}"] == "train").to_numpy() for number in (1, 2, 3)]
    blocks = _describe(paths, np.all(splits, axis=0))
    samples = _join(list(blocks.values()))
    figures = {
        **_score("_trajectories", _join([blocks[kind] for kind in KINDS]), classes, splits),
        **_score("_dinov2", _join([blocks["scene"], blocks["actor"]]), classes, splits),
        **_score("", samples, classes, splits),
        "commonest_accuracy": fmean(np.mean(classes[~t] == np.bincount(classes[t]).argmax()) for t in splits),
        "trajectories_fps": _frames_per_cpu_s(paths[:: len(paths) // TIMED_CLIPS]),
    }
    return figures if quick else figures | _compare(samples, classes, splits)


def _describe(paths: list[Path], never_tested: np.ndarray) -> dict[str, np.ndarray]:
    """Each kind of feature, centred and at unit length. Only clips that no split tests are fitted to."""
    found = jhmdb.load_trajectories(paths)
    words = fisher.fit_vocabularies([found[clip] for clip in np.flatnonzero(never_tested)], WORDS)
    described = [
        {kind: fisher.normalise(vector) for kind, vector in fisher.encode(each, words).items()} | tokens
        for each, tokens in zip(found, jhmdb.load_tokens(paths, found), strict=True)
    ]
    blocks = {kind: np.array([each[kind] for each in described], np.float32) for kind in described[0]}
    return {kind: normalize(rows - rows[never_tested].mean(axis=0)) for kind, rows in blocks.items()}


def _join(blocks: list[np.ndarray]) -> np.ndarray:
    """Side by side, and turned into as few dimensions as keep every distance, which only saves time."""
    variances, axes = np.linalg.eigh(sum(rows @ rows.T for rows in blocks).astype(float) / len(blocks))
    return axes * np.sqrt(variances.clip(0))


def _score(
    suffix: str, samples: np.ndarray, classes: np.ndarray, splits: list[np.ndarray]
) -> dict[str, float]:
    found = [SparseGP().fit(samples[t], classes[t]).predict_proba(samples[~t]) for t in splits]
    right = [each.argmax(axis=1) == classes[~t] for each, t in zip(found, splits, strict=True)]
    sure = np.concatenate(found).max(axis=1)
    gaps = np.bincount(np.minimum(sure * BINS, BINS - 1).astype(int), sure - np.concatenate(right))
    return {
        f"accuracy{suffix}": fmean(map(np.mean, right)),
        f"calibration_error{suffix}": float(np.abs(gaps).sum() / len(sure)),
    }


def _compare(samples: np.ndarray, classes: np.ndarray, splits: list[np.ndarray]) -> dict[str, float]:
    rng, figures = np.random.default_rng(0), dict[str, float]()
    for train in splits:
        for trial, features, labels, taught in _trials(samples, classes, train, rng):
            for name, predict in CLASSIFIERS.items():
                right = predict(features[taught], labels[taught], features[~train]) == classes[~train]
                figures[f"{trial}_{name}"] = figures.get(f"{trial}_{name}", 0) + right.mean() / len(splits)
    return figures


def _trials(
    samples: np.ndarray, classes: np.ndarray, train: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Each with its name, the features, the labels, and which samples are taught."""
    count, kinds = len(classes), classes.max() + 1
    yield "clean", samples, classes, train
    noise = NOISE * normalize(rng.normal(size=samples.shape)) * (rng.random((count, 1)) < NOISY_SHARE)
    yield "noisy_features", samples + noise, classes, train
    wrong = rng.integers(1, kinds, count) * (rng.random(count) < NOISY_SHARE)
    yield "noisy_labels", samples, (classes + wrong) % kinds, train
    shuffled = [rng.permutation(np.flatnonzero(train & (classes == kind))) for kind in range(kinds)]
    for shots in SHOTS:
        yield f"examples_{shots}", samples, classes, np.concatenate([own[:shots] for own in shuffled])


def _frames_per_cpu_s(paths: list[Path]) -> float:
    """With every frame traced, though the accuracies need only every other. Decoding is not counted."""
    clips = [jhmdb.read_pictures(path) for path in paths]
    started_s = time.process_time()
    for pictures in clips:
        jhmdb.trace(pictures, step=1)
    return sum(map(len, clips)) / (time.process_time() - started_s)
