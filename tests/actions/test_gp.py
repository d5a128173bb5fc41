import numpy as np
import pytest
from sklearn.datasets import make_blobs, make_moons
from sklearn.utils.estimator_checks import parametrize_with_checks

from homebody.actions import SparseGP


@parametrize_with_checks([SparseGP()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def moons():
    samples, classes = make_moons(2600, noise=0.3, random_state=0)
    return SparseGP().fit(samples[:600], classes[:600]), samples[600:], classes[600:]


def test_probabilities_mean_what_they_say_where_classes_overlap(moons):
    gp, samples, classes = moons
    probability = gp.predict_proba(samples)[:, 1]
    assert np.mean((probability > 0.5) == classes) > 0.89
    for low, high in ((0, 0.1), (0.1, 0.5), (0.5, 0.9), (0.9, 1)):
        inside = (low < probability) & (probability <= high)
        assert probability[inside].mean() == pytest.approx(classes[inside].mean(), abs=0.07)


def test_the_covariance_is_sparse_symmetric_and_positive_definite(moons):
    covariance = moons[0].covariance_
    matrix = (covariance.factor @ covariance.factor.T).toarray() + covariance.noise * np.eye(600)
    assert np.allclose(matrix, matrix.T)
    assert np.linalg.eigvalsh(matrix).min() > 0
    assert np.mean(matrix != 0) < 0.4


def test_the_sparse_solve_is_the_exact_regression(moons):
    covariance, targets = moons[0].covariance_, np.random.default_rng(0).normal(size=(600, 2))
    signal = (covariance.factor @ covariance.factor.T).toarray()
    exact = signal @ np.linalg.solve(signal + covariance.noise * np.eye(600), targets)
    assert np.abs(covariance.denoise(targets) - exact).max() < 0.05


def test_far_from_the_data_it_is_unsure(moons):
    gp, samples, _ = moons
    far = np.array([[40.0, 40.0]])
    assert gp.predict_latent(far)[1][0] > 3 * np.median(gp.predict_latent(samples[:50])[1])
    assert gp.predict_proba(far)[0] == pytest.approx(0.5, abs=0.1)


def test_features_in_unlike_units_need_no_scaling():
    samples, classes = make_moons(600, noise=0.1, random_state=0)
    samples = samples * (1e4, 1e-3) + 1e6
    assert SparseGP().fit(samples[:300], classes[:300]).score(samples[300:], classes[300:]) > 0.97


def test_one_example_of_each_class_will_do():
    samples, classes = make_blobs(200, 10, centers=4, random_state=0)
    samples = np.hstack([samples, np.random.default_rng(0).normal(0, 0.1, (200, 300))])
    firsts = np.unique(classes, return_index=True)[1]
    assert SparseGP().fit(samples[firsts], classes[firsts]).score(samples, classes) == 1


def test_likeness_within_a_group_gives_no_confidence():
    rng = np.random.default_rng(0)
    groups = np.arange(400) // 10
    samples = rng.normal(size=(40, 8))[groups] + rng.normal(0, 0.05, (400, 8))
    classes, new = rng.permutation(np.arange(40) % 2)[groups], rng.normal(size=(200, 8))
    assert SparseGP().fit(samples, classes, groups).predict_proba(new).max(axis=1).mean() < 0.65
