"""A rules file reaches nothing outside itself, and comes to an end."""

import time
from contextlib import suppress

import pytest

from homebody.core.errors import InputError
from homebody.logic import Rules, compiler, grounding, rules
from homebody.logic.sandbox import OutOfTime, time_limit


@pytest.mark.parametrize(
    "template",
    [
        ":- use_module('{folder}/code.py').",
        ":- use_module(library('../../../../../../../../../../../..{folder}/code.py')).",
        "q :- G =.. [use_module, '{folder}/code.py'], call(G). query(q).",
        "q :- '_use_module'(none, '{folder}/code.py'). query(q).",
        ":- consult('{folder}/more.pl').",
        ":- ['{folder}/more.pl'].",
        ":- use_module(library(db)). :- sqlite_load('{folder}/new.db').",
        ":- use_module(library(assert)).",
        "0.5::a. q :- subquery(a, _). query(q).",
        "q :- writeln(hello). query(q).",
    ],
)
def test_nothing_outside_can_be_reached(template, tmp_path, capsys):
    (tmp_path / "code.py").write_text(f"open('{tmp_path}/ran', 'w').close()")
    (tmp_path / "more.pl").write_text("a.")
    with pytest.raises(InputError, match=r"not allowed|may load only"):
        Rules.from_text(template.format(folder=tmp_path))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["code.py", "more.pl"]
    assert capsys.readouterr().out == ""


TANGLE = """n(X) :- between(1, 40, X). 0.5::a(X) :- n(X). 0.5::b(X) :- n(X).
first :- a(_). second :- a(X), b(X).
q :- first, second. query(q)."""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("n(0).\nn(X) :- n(Y), X is Y + 1. query(n(_)).", "line 1: 'n' has too many instances"),
        ("up(X) :- up(s(X)). query(up(0)).", "'up' has too many instances|nested without end"),
        ("up(X) :- up(f(X, X)). query(up(0)).", "'up' has too many instances"),
        ("q :- between(1, 1000000000, X), X < 0. query(q).", "'q' has too many instances"),
        ("0.5::a(X) :- between(1, 60, X). q(L) :- findall(X, a(X), L). query(q(_)).", "too many instances"),
        ("q :- X is 9 ** (9 ** 9), X > 0. query(q).", "grows without bound"),
        ("(9 ** (9 ** 9))::q. query(q).", "grows without bound"),
        ("q :- length(_, 2000000000). query(q).", "too long a term"),
        ("d(0,a). d(N,f(X,X)) :- N>0, M is N-1, d(M,X). query(d(60,_)).", "too large a term|too many inst"),
        (TANGLE, "line 3: 'q' ties too many uncertain facts"),
    ],
)
def test_a_program_without_end_is_refused_with_its_cause(text, cause, monkeypatch):
    monkeypatch.setattr(grounding, "GROUNDING_LIMIT_S", 0.2)
    monkeypatch.setattr(rules, "COMPILING_LIMIT_S", 0.5)
    monkeypatch.setattr(compiler, "MAX_DIAGRAM_NODES", 20_000)
    started_s = time.process_time()
    with pytest.raises(InputError, match=cause):
        Rules.from_text(text)
    assert time.process_time() - started_s < 3


def test_a_time_limit_holds_though_its_first_stop_is_swallowed():
    give_up_s = time.process_time() + 10
    with pytest.raises(OutOfTime), time_limit(0.1):
        with suppress(OutOfTime):
            while time.process_time() < give_up_s:
                pass
        while time.process_time() < give_up_s:
            pass


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.\nb :- a\nc.", "rules, line [23]: "),
        ("a.\n1.5::b. query(b).", "line 2: the probability 1.5 is not between 0 and 1"),
        (
            "a.\n0.6::b; 0.6::c :- a. query(b). query(c).",
            "line 2: the probabilities of a disjunction add up to more than 1",
        ),
        ("tall.\nb :- tal. query(b).", "line 2: no fact or rule is named 'tal'; the nearest name is 'tall'"),
        ("0.5::c. a :- c, \\+ b. b :- \\+ a. query(a).", "[Nn]egative cycle"),
        ("0.5::a. evidence(a). evidence(a, false). query(a).", "evidence is impossible"),
    ],
)
def test_a_mistake_gets_one_line(text, message):
    with pytest.raises(InputError, match=message) as caught:
        Rules.from_text(text).evaluate()
    assert "\n" not in str(caught.value)
