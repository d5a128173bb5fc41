import numpy as np
import pytest

from homebody.logic import Rules
from homebody.logic.learning import Example, fit


def fitted(text, true_values, inputs):
    """Truth is drawn from the same rules with other numbers."""
    random, count = np.random.default_rng(0), 6000
    rules, times_s = Rules.from_text(text, inputs), np.arange(count, dtype=float)
    given = {name: (random.random(count) < 0.4) * 1.0 for name in inputs}
    answers = rules.reweighted(true_values).evaluate(given, times_s)
    truths = {query: random.random(count) < answer for query, answer in answers.items()}
    return fit([Example(rules, given, times_s, truths, dict.fromkeys(truths, np.ones(count)))])


def test_the_numbers_behind_the_truth_are_found():
    text = (
        "0.5::q :- a. 1.0::q :- b. 0.3::r; 0.3::s; 0.4::t :- a. 0.7::idle :- a. query(q). query(r). query(s)."
    )
    values = fitted(text, [0.8, 0.2, 0.6, 0.1, 0.3, 0.1], ["a", "b"])
    assert values == pytest.approx([0.8, 0.2, 0.6, 0.1, 0.3, 0.7], abs=0.03)
    assert values[2:5].sum() == pytest.approx(1)


@pytest.mark.parametrize("use", ["happened_within(c, 2)", "held_for(c, 1)", "until(c, b)"])
def test_a_number_beneath_an_operator_of_time_is_found(use):
    assert fitted(f"0.9::c :- a. q :- {use}. query(q).", [0.4], ["a", "b"]) == pytest.approx([0.4], abs=0.04)
