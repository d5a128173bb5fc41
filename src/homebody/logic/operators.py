"""The operators of time, and how a program that uses them becomes plain ProbLog.

Each use turns into a probabilistic fact, whose probability `temporal` works out from the past of its
conditions. Each condition turns into a predicate of its own.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from problog.logic import And, Clause, Not, Or, Term, Var

from homebody.logic import temporal
from homebody.logic.program import Node, body, heads, make_clause, variable_names

OVER_TIME = "over_time"  # the functor of such a fact's probability


@dataclass(frozen=True, slots=True)
class Operator:
    start: Callable[..., Callable]  # from the numbers after the conditions, to a function with a fresh memory
    conditions: int


OPERATORS = {
    f"{start.__name__}/{arity}": Operator(start, conditions)
    for start, conditions, arities in (
        (temporal.held_for, 1, (2, 3)),
        (temporal.happened_within, 1, (2, 3)),
        (temporal.starts, 1, (1, 2)),
        (temporal.ends, 1, (1, 2)),
        (temporal.until, 2, (2,)),
        (temporal.before, 2, (3,)),
        (temporal.during, 2, (2,)),
        (temporal.overlaps, 2, (2,)),
    )
    for arity in arities
}


def operators_left_to(clauses: list[Node]) -> dict[str, Operator]:
    """A program that has its own `before/3`, say, keeps it."""
    defined = {head.signature for clause in clauses for head in heads(clause)}
    return {signature: operator for signature, operator in OPERATORS.items() if signature not in defined}


def is_connective(goal: Node) -> bool:
    return isinstance(goal, And | Or | Not) or goal.signature == "not/1"


def goals(formula: Node | None, operators: dict[str, Operator]) -> Iterator[Node]:
    """Every call in a rule's body, those inside operators included."""
    if formula is None or isinstance(formula, Var):
        return
    if is_connective(formula):
        inner = formula.args
    else:
        yield formula
        inner = (
            formula.args[: operators[formula.signature].conditions] if formula.signature in operators else ()
        )
    for part in inner:
        yield from goals(part, operators)


def conjuncts(formula: Node | None) -> list[Node]:
    """The parts of a rule's body that must all hold."""
    if isinstance(formula, And):
        return [part for side in formula.args for part in conjuncts(side)]
    return [] if formula is None else [formula]


class _Expansion:
    def __init__(self, operators: dict[str, Operator]) -> None:
        self.clauses: list[Node] = []
        self._operators = operators
        self._numbers = count()

    def add(self, clause: Node) -> None:
        old_body = body(clause)
        if any(goal.signature in self._operators for goal in goals(old_body, self._operators)):
            mentions = Counter(name for part in (*heads(clause), old_body) for name in variable_names(part))
            clause = make_clause(heads(clause), self._replace(old_body, mentions))
        self.clauses.append(clause)

    def _replace(self, goal: Node, mentions: Counter[str]) -> Node:
        if is_connective(goal):
            parts = [self._replace(part, mentions) for part in goal.args]
            return type(goal)(*parts) if isinstance(goal, And | Or) else Not("\\+", parts[0])
        if goal.signature not in self._operators:
            return goal
        split = self._operators[goal.signature].conditions
        conditions = [self._name(condition, mentions, goal.location) for condition in goal.args[:split]]
        use = Term(goal.functor, *conditions, *goal.args[split:], location=goal.location)
        fact = Term(f"_{goal.functor}_{next(self._numbers)}", location=goal.location)
        fact = fact.with_args(*map(Var, dict.fromkeys(variable_names(use))))
        # `possible` finds the values of open variables without making the present a part of the answer.
        needed = conditions[:1] if goal.functor == "until" else conditions
        binding = And.from_list([Term("possible", condition) for condition in needed])
        self.clauses.append(Clause(fact.with_probability(Term(OVER_TIME, use)), binding))
        return fact

    def _name(self, condition: Node, mentions: Counter[str], location: Node) -> Node:
        """A variable that is mentioned nowhere else stands for anyone at each instant, as under negation."""
        inside = Counter(variable_names(condition))
        shared = [Var(name) for name in inside if mentions[name] > inside[name]]
        head = Term(f"_condition_{next(self._numbers)}", *shared, location=location)
        self.clauses.append(Clause(head, self._replace(condition, mentions)))
        return head


def expand(clauses: list[Node]) -> list[Node]:
    expansion = _Expansion(operators_left_to(clauses))
    for clause in clauses:
        expansion.add(clause)
    return expansion.clauses
