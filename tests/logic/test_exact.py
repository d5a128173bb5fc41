"""The engine against the ProbLog library itself."""

import platform

import numpy as np
import pytest
from problog import get_evaluatable
from problog.errors import InconsistentEvidenceError
from problog.program import PrologString

from homebody.core.errors import InputError
from homebody.logic import Rules

INPUTS = ["i(a)", "i(b)", "j(a)", "j(b)"]
BACK_END = "ddnnf" if platform.machine() == "x86_64" else "sdd"  # the first is faster, but only built for x86


def problog(text):
    answers = get_evaluatable(BACK_END).create_from(PrologString(text)).evaluate()
    return {str(query): value for query, value in answers.items()}


def random_program(random):
    """Two strata of two predicates, recursive within a stratum and negating only lower ones."""

    def chance(most=1.0):
        return round(random.uniform(0.02, most), 2)

    lines = [f"{chance()}::e({x},{y})." for x in "ab" for y in "ab"]
    lines.append(f"{chance(0.5)}::f(a); {chance(0.5)}::f(b).")
    lower = ["f", "i", "j"]
    for stratum in range(2):
        own = [f"p{stratum}", f"q{stratum}"]
        for head in (*own, own[0]):
            literals = [f"{random.choice(lower)}(X)"]
            if random.random() < 0.5:
                literals = ["e(X,Y)", f"{random.choice(lower + own)}(Y)"]
            if random.random() < 0.5:
                literals.append(f"\\+ {random.choice(lower)}({random.choice(['X', 'a'])})")
            heads = [
                f"{head}(X)",
                f"{chance()}::{head}(X)",
                f"{chance(0.5)}::{own[0]}(X); {chance(0.5)}::{own[1]}(X)",
            ]
            lines.append(f"{random.choice(heads)} :- {', '.join(literals)}.")
        lower += own
    lines += [f"query({name}({random.choice(['_', 'a'])}))." for name in lower]
    lines += [
        f"evidence({random.choice(lower)}({random.choice(['a', 'b'])}), {random.choice(['true', 'false'])})."
        for _ in range(random.integers(3))
    ]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(40))
def test_random_programs_have_problogs_answers(seed):
    random = np.random.default_rng(seed)
    text, values = random_program(random), random.uniform(0.01, 0.49, (4, 2)).round(3)
    given, exclusive = dict(zip(INPUTS, values, strict=True)), [["i(a)", "j(a)"]]
    facts = "\n{}::i(a); {}::j(a). {}::i(b). {}::j(b)."
    try:
        expected = problog(text + facts.format(*values[[0, 2, 1, 3], -1]))
    except InconsistentEvidenceError:
        with pytest.raises(InputError, match="evidence is impossible"):
            Rules.from_text(text, INPUTS, exclusive).evaluate(given)
        return
    answers = Rules.from_text(text, INPUTS, exclusive).evaluate(given)
    assert {query: answer[-1] for query, answer in answers.items()} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "text",
    [
        "0.3::a. 0.3::a. b :- a. query(b). query(\\+b).",
        "a. b :- fail. c(1) :- b. query(a). query(b). query(c(_)).",
        "1/3::d(D,1); 2/3::d(D,2) :- between(1,3,D). s(S) :- d(1,A), d(2,B), S is A+B. query(s(_)).",
        "w(a,0.2). w(b,0.7). P::h(X) :- w(X,P). any :- h(_). query(any). query(h(X)) :- w(X,_).",
        ":- use_module(library(lists)). 0.4::a(X) :- member(X,[1,2,3]). "
        "n(N) :- findall(X,a(X),L), length(L,N). query(n(_)).",
        "0.6::a. 0.5::b :- a. 0.3::\\+b :- a. query(b).",
        "0.5::a. 0.5::b. c :- a ; not(b). evidence(c). evidence(\\+b). query(a).",
        "0.5::s(1). 0.4::s(2). ok :- forall(between(1,2,X), s(X)). query(ok).",
        "0::a. 1::b. 0.5::'C d'(\"x\"). query(a). query(b). query('C d'(_)).",
        "before(a,b,c). 0.2::starts(x). q :- before(_,_,_), starts(_). query(q).",
        "0.5::parameter(1). 0.4::sensed(a). query(parameter(_)). query(sensed(_)).",
        "0.1::a; 0.2::b; 0.7::c. 0.5::a. evidence(c,false). query(a). query(b).",
        "0.5::a.",
    ],
)
def test_a_program_without_inputs_has_one_exact_answer(text):
    answers = Rules.from_text(text).evaluate({})
    assert {query: answer.tolist() for query, answer in answers.items()} == {
        query: [pytest.approx(value, abs=1e-9)] for query, value in problog(text).items()
    }


def test_much_unlikely_evidence_is_not_taken_for_impossible():
    text = "0.01::a(X) :- between(0, 200, X). evidence(a(X)) :- between(1, 200, X). query(a(0))."
    assert Rules.from_text(text).evaluate()["a(0)"] == pytest.approx([0.01])


def test_queries_name_a_person_or_are_open():
    text = "0.9::drink(P) :- close_to(P,kettle). phone(P) :- close_to(P,phone)."
    text += " query(phone(5)). query(drink(_))."
    inputs = {"close_to(5, kettle)": [0.5, 1], "close_to(6,kettle)": 0.1, "close_to(5,phone)": [0, 0.3]}
    answers = Rules.from_text(text, list(inputs)).evaluate(inputs)
    expected = {"phone(5)": [0, 0.3], "drink(5)": [0.45, 0.9], "drink(6)": [0.09, 0.09]}
    assert {query: answer.round(9).tolist() for query, answer in answers.items()} == expected


def test_an_input_replaces_the_probability_in_the_text():
    rules = Rules.from_text("0.5::a. 0.2::b; 0.3::c. q :- a, (b ; c). query(q).", ["a", "b", "c"])
    assert rules.evaluate({"a": [0.1], "b": [0.5], "c": [0.5]})["q"] == pytest.approx([0.1])


def test_many_rules_that_meet_in_one_stay_small():
    zones = [f"z({index})" for index in range(100)]
    rules = Rules.from_text("0.9::at(Z) :- z(Z), up. any :- at(_). query(z(_)). query(any).", [*zones, "up"])
    assert len(rules.circuit) < 2000
    answers = rules.evaluate(dict.fromkeys(zones, 0.01) | {"up": 0.5})
    assert answers["any"] == pytest.approx([0.5 * (1 - 0.991**100)])


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"a": [0.5]}, "no probabilities are given for 'b'"),
        ({"a": [0.5], "b": [0.5], "bb": [0.5]}, "nearest name is 'b'"),
        ({"a": [0.5], "b": [np.nan]}, "'b' has a probability"),
        ({"a": [0.5, 1.5], "b": [0, 0]}, "'a' has a probability"),
        ({"a": [0.5, 0.5], "b": [0.5, 0.5, 0.5]}, "one for every instant"),
        ({"a": [0.6], "b": [0.6]}, "add up to more than 1"),
    ],
)
def test_bad_inputs_are_refused(inputs, cause):
    with pytest.raises(InputError, match=cause):
        Rules.from_text("q :- a ; b. query(q).", ["a", "b"], [["a", "b"]]).evaluate(inputs)


def test_gradients_agree_with_finite_differences():
    text = "0.3::r. 0.6::q; 0.2::s :- a, \\+ b. 0.7::q :- r, c. e :- q ; b. evidence(e). query(q). query(s)."
    random, step = np.random.default_rng(0), 1e-6
    rules = Rules.from_text(text, ["a", "b", "c"], [["b", "c"]])
    inputs = {name: random.uniform(0.1, 0.4, 5) for name in "abc"}
    weights = {name: random.normal(size=5) for name in "qs"}

    def loss(rules, inputs):
        return sum(weights[query] * answer for query, answer in rules.evaluate(inputs).items())

    gradient, base = rules.gradient(inputs, weights), loss(rules, inputs)
    values = np.array([parameter.value for parameter in rules.parameters])
    assert [float(text[parameter.offset :][:3]) for parameter in rules.parameters] == values.tolist()
    moved = [(loss(rules.reweighted(values + step * unit), inputs) - base).sum() for unit in np.eye(4)]
    assert gradient.parameters == pytest.approx(np.array(moved) / step, abs=1e-4)
    for name in inputs:
        moved = loss(rules, inputs | {name: inputs[name] + step}) - base
        assert gradient.inputs[name] == pytest.approx(moved / step, abs=1e-4)
