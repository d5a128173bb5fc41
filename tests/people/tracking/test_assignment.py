import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from homebody.people.tracking.assignment import best_pairs, margin


def test_the_short_cuts_find_the_best_total():
    random = np.random.default_rng(0)
    for _ in range(300):
        matrix = random.normal(size=random.integers(1, 5, 2)).clip(0)
        pairs = best_pairs({(row, column): score for (row, column), score in np.ndenumerate(matrix) if score})
        assert len(set(pairs.values())) == len(pairs)
        best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
        assert sum(matrix[row, column] for column, row in pairs.items()) == pytest.approx(best)


def test_the_margin_is_what_a_swap_would_lose():
    scores = {(0, 0): 9.0, (0, 1): 8.0, (1, 0): 7.0, (1, 1): 8.0, (2, 2): 5.0}
    pairs = best_pairs(scores)
    assert [margin(scores, pairs, column) for column in range(3)] == [2, 2, 5]
