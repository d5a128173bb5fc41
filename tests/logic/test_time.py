import tracemalloc

import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.logic import Rules
from tests.logic.test_exact import problog

# Each operator, spelt out over instants 0, 1, 2, ... that are a second apart.
UNROLLED = {
    "held_for(a, 2)": "q(T) :- t(T), T >= 2, S is T - 2, \\+ off(a, S, T).",
    "happened_within(a, 2)": "q(T) :- t(T), S is T - 2, on(a, S, T).",
    "starts(a)": "q(T) :- is(a, T), S is T - 1, off(a, S, T).",
    "ends(a, 2)": "q(T) :- t(T), \\+ is(a, T), S is T - 2, on(a, S, T).",
    "until(a, b)": "q(T) :- t(T), \\+ is(b, T), (is(a, T) ; T > 0, S is T - 1, q(S)).",
    "before(a, b, 2)": "q(T) :- spell(b, S, T), R is S - 2, U is S - 1, Q is R - 1, on(a, Q, U).",
    "during(a, b)": "q(T) :- spell(a, S, T), R is S - 1, \\+ off(b, R, T).",
    "overlaps(a, b)": "q(T) :- spell(b, S, T), R is S - 1, is(a, R), off(a, S, T).",
}
HELPERS = """
t(T) :- between(0, 6, T).
on(C, S, T) :- t(K), K >= S, K =< T, is(C, K).
off(C, S, T) :- t(K), K >= S, K =< T, \\+ is(C, K).
spell(C, S, T) :- t(T), t(S), 0 < S, S =< T, R is S - 1, \\+ is(C, R), \\+ off(C, S, T).
query(q(T)) :- t(T).
"""
EVERY_OPERATOR = [
    *UNROLLED,
    "held_for(a, 3, 2)",
    "happened_within(b, 3, 2)",
    "held_for(happened_within(a, 1), 4)",
]


def answer(formula, times_s, **inputs):
    return Rules.from_text(f"q :- {formula}. query(q).", list(inputs)).evaluate(inputs, times_s)["q"]


def unrolled(text):
    answers = problog((text + HELPERS).replace("is(", "true_at("))
    return [answers[f"q({instant})"] for instant in range(7)]


def with_lasting_doubt(name, quarters):
    draw = "; ".join(f"0.25::draw({name}, {level})" for level in range(4))
    return f"{draw}.\n" + "".join(
        f"is({name}, {instant}) :- draw({name}, U), U < {level}.\n" for instant, level in enumerate(quarters)
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("formula", UNROLLED)
def test_each_operator_equals_problog_unrolled(formula, seed):
    a, b = np.random.default_rng(seed).integers(0, 5, (2, 7))
    expected = unrolled(with_lasting_doubt("a", a) + with_lasting_doubt("b", b) + UNROLLED[formula])
    assert answer(formula, np.arange(7), a=a / 4, b=b / 4) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("formula", ["held_for(a, 2)", "happened_within(a, 2)"])
def test_a_correlation_time_gives_the_markov_chain_unrolled(formula):
    a, remembers = np.random.default_rng(0).uniform(0.1, 0.9, 7), np.exp(-1 / 3)
    both = remembers * np.minimum(a[1:], a[:-1]) + (1 - remembers) * a[1:] * a[:-1]
    chain = f"{a[0]}::is(a, 0).\n" + "".join(
        f"{stays}::is(a, {k + 1}) :- is(a, {k}).\n{turns}::is(a, {k + 1}) :- \\+ is(a, {k}).\n"
        for k, (stays, turns) in enumerate(zip(both / a[:-1], (a[1:] - both) / (1 - a[:-1]), strict=True))
    )
    expected = unrolled(chain + UNROLLED[formula])
    assert answer(formula.replace("2)", "2, 3)"), np.arange(7), a=a) == pytest.approx(expected, abs=1e-9)


def test_an_operator_is_taken_as_independent_of_the_rest_of_its_rule():
    """The stated approximation at its worst: the exact answer is 0.5."""
    assert answer("held_for(a, 1), a", [0, 1], a=[0.5, 0.5])[-1] == 0.25


@pytest.mark.parametrize("rate_hz", [1, 30])
def test_a_long_weak_signal_stays_weak_and_a_long_strong_one_strong(rate_hz):
    times_s = np.arange(3600 * rate_hz + 1) / rate_hz
    weak = np.random.default_rng(0).uniform(0, 0.2, len(times_s))
    assert answer("happened_within(a, 3600)", times_s, a=weak).max() <= 0.2
    assert answer("held_for(a, 3600)", times_s, a=1 - weak)[-1] >= 0.8


@pytest.mark.parametrize("formula", EVERY_OPERATOR)
def test_the_frame_rate_does_not_matter(formula):
    a, b = np.repeat(np.random.default_rng(3).random((2, 8)), 5, axis=1)
    slow = answer(formula, np.arange(40), a=a, b=b)
    fast = answer(formula, np.arange(1200) / 30, a=np.repeat(a, 30), b=np.repeat(b, 30))
    assert fast[::30] == pytest.approx(slow, abs=0.08 if formula.endswith("3, 2)") else 1e-9)


def every_operator():
    return Rules.from_text(
        "".join(f"q({i}) :- {f}. " for i, f in enumerate(EVERY_OPERATOR)) + "query(q(_)).", "ab"
    )


@pytest.mark.parametrize("pieces", [300, 17])
def test_feeding_in_pieces_equals_feeding_at_once(pieces):
    random, rules = np.random.default_rng(1), every_operator()
    times_s, (a, b) = random.exponential(0.4, 300).cumsum(), random.uniform(-0.2, 1.2, (2, 300)).clip(0, 1)
    stream = rules.stream()
    parts = [
        stream.update({"a": a[i], "b": b[i]}, times_s[i]) for i in np.array_split(np.arange(300), pieces)
    ]
    for query, expected in rules.evaluate({"a": a, "b": b}, times_s).items():
        assert np.concatenate([part[query] for part in parts]) == pytest.approx(expected, abs=1e-9)


def test_memory_is_bounded_on_an_endless_stream():
    stream, random, held = every_operator().stream(), np.random.default_rng(0), []
    tracemalloc.start()
    for start in range(0, 20_000, 1000):
        stream.update({"a": random.random(1000), "b": random.random(1000)}, np.arange(start, start + 1000))
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < held[4] + 20_000


def test_variables_are_shared_with_the_rule_or_stand_for_anyone():
    text = "same(Z) :- held_for(at(Z), 2). anywhere :- held_for(at(_), 2). query(same(_)). query(anywhere)."
    inputs = {"at(x)": [1, 1, 0, 0, 0], "at(y)": [0, 0, 1, 1, 1]}
    answers = Rules.from_text(text, list(inputs)).evaluate(inputs, range(5))
    expected = {"same(x)": [0, 0, 0, 0, 0], "same(y)": [0, 0, 0, 0, 1], "anywhere": [0, 0, 1, 1, 1]}
    assert {query: values.tolist() for query, values in answers.items()} == expected


@pytest.mark.parametrize(
    ("formula", "times_s", "cause"),
    [
        ("held_for(a, 1)", None, "need the time"),
        ("held_for(a, 1)", [1, 0], "must not go back"),
        ("held_for(a, -1)", [0, 1], "line 1: 'held_for' needs a number of seconds"),
        ("held_for(a, long)", [0, 1], "line 1"),
        ("a ; happened_within(q, 1)", [0, 1], "line 1: 'q' depends on its own past"),
    ],
)
def test_misuse_is_refused(formula, times_s, cause):
    with pytest.raises(InputError, match=cause):
        answer(formula, times_s, a=[1, 1])
