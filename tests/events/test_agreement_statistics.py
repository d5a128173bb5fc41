import numpy as np
import pytest

from homebody.events.agreement.statistics import icc, kappa, limits_of_agreement, pearson

# Shrout and Fleiss (1979), table 2: six targets and four judges. Their ICC(2,1) is 0.29.
JUDGES = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]])
# Bland and Altman (1986), table 1: peak flow of 17 people by the mini and the large Wright meter.
MINI = [512, 430, 520, 428, 500, 600, 364, 380, 658, 445, 432, 626, 260, 477, 259, 350, 451]
LARGE = [494, 395, 516, 434, 476, 557, 413, 442, 650, 433, 417, 656, 267, 478, 178, 423, 427]


def test_icc_is_shrout_and_fleiss_s():
    assert icc(JUDGES) == pytest.approx(0.29, abs=0.005)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[88, 14, 18], [10, 40, 10], [2, 6, 12]], 0.492),  # Cohen (1960), table 2
        ([[20, 5], [10, 15]], 0.4),
        ([[90, 0], [10, 0]], 0.0),  # always saying the commonest class
    ],
)
def test_kappa(table, expected):
    assert kappa(np.array(table)) == pytest.approx(expected, abs=0.001)


def test_limits_are_bland_and_altman_s():
    pairs = np.column_stack([MINI, LARGE])
    low, high = limits_of_agreement(pairs)
    assert (low + high) / 2 == pytest.approx(-2.1, abs=0.05)
    assert (high - low) / 2 / 1.96 == pytest.approx(38.8, abs=0.05)
    assert pearson(pairs) == pytest.approx(0.94, abs=0.005)


def test_a_constant_bias_hides_from_r_but_not_from_icc():
    pairs = np.array([(10, 40), (20, 50), (30, 60)])
    assert pearson(pairs) == pytest.approx(1)
    assert icc(pairs) < 0.2


def test_what_the_data_do_not_define_is_none():
    two, constant = np.array([(1, 2), (3, 4)]), np.full((5, 2), 7.1)
    assert [pearson(two), icc(two), limits_of_agreement(two), pearson(constant), icc(constant)] == [None] * 5
    assert kappa(np.array([[50, 0], [0, 0]])) is None
