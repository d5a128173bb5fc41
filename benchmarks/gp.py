"""`SparseGP`'s time and memory, beside scikit-learn's GP classifier, on generated clusters."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.preprocessing import scale

from homebody.actions import SparseGP

FEATURES, CLASSES, TESTED = 20, 3, 2000
TUNED_ON = 500  # samples
SMALL, COMPARED, LARGE = 200, 5000, 20_000


def run(data: Path, quick: bool) -> dict[str, float]:
    """The peer's kernel is tuned on a few samples beforehand, outside its time. Its default tunes on all."""
    compared, large = (COMPARED // 5, LARGE // 5) if quick else (COMPARED, LARGE)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        large_s, large_accuracy, large_gb = fresh.submit(_alone, large).result()
    samples, classes = _generate(compared)
    kernel = 10.0 * RBF(FEATURES**0.5)
    tuned = GaussianProcessClassifier(kernel).fit(samples[:TUNED_ON], classes[:TUNED_ON] == 0).kernel_
    _try(SparseGP(), SMALL)  # so that compiled code is loaded
    (own_s, own), (peer_s, peer) = (
        _try(each, compared) for each in (SparseGP(), GaussianProcessClassifier(tuned, optimizer=None))
    )
    return {
        "samples": compared,
        "speedup": peer_s / own_s,
        "cpu_s": own_s,
        "sklearn_cpu_s": peer_s,
        "accuracy": own,
        "sklearn_accuracy": peer,
        "commonest_accuracy": float(np.bincount(classes[-TESTED:]).max() / TESTED),
        "small_cpu_s": _try(SparseGP(), SMALL)[0],
        "large_samples": large,
        "large_peak_gb": large_gb,
        "large_cpu_s": large_s,
        "large_accuracy": large_accuracy,
    }


def _generate(count: int) -> tuple[np.ndarray, np.ndarray]:
    """`count` samples to fit to, then `TESTED` more."""
    samples, classes = make_classification(
        count + TESTED, FEATURES, n_informative=10, n_classes=CLASSES, random_state=0
    )
    return scale(samples), classes


def _try(classifier: SparseGP | GaussianProcessClassifier, count: int) -> tuple[float, float]:
    """The CPU seconds to fit and to give probabilities, and the accuracy."""
    (samples, classes), started_s = _generate(count), time.process_time()
    probabilities = classifier.fit(samples[:count], classes[:count]).predict_proba(samples[count:])
    return time.process_time() - started_s, float(np.mean(probabilities.argmax(axis=1) == classes[count:]))


def _alone(count: int) -> tuple[float, float, float]:
    """With the peak memory of the whole process."""
    figures, usage = _try(SparseGP(), count), resource.getrusage(resource.RUSAGE_SELF)
    return *figures, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
