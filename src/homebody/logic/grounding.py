"""From a program to a formula without variables or cycles, by ProbLog's own grounder."""

from dataclasses import dataclass

from problog.engine import UnknownClause
from problog.formula import LogicDAG, LogicFormula
from problog.logic import Constant, Term

from homebody.core.errors import InputError, suggest
from homebody.logic.operators import OPERATORS, OVER_TIME, expand, goals, operators_left_to
from homebody.logic.program import Node, Program, body, heads, make_clause
from homebody.logic.sandbox import OutOfTime, SealedEngine, time_limit

GROUNDING_LIMIT_S = 5.0
CONDITION = "condition"  # the label, in the formula, of what operators of time look back on
PARAMETER = "parameter"


@dataclass(frozen=True, slots=True)
class Parameter:
    """A probability written as a number, which all the instances of its rule share."""

    head: str
    value: float
    file: str
    line: int | None
    offset: int  # of the number's first character in the file's text
    clause: int  # the heads of one annotated disjunction share this, and sum to at most 1


def _number_parameters(program: Program) -> tuple[list[Node], list[Parameter]]:
    clauses, parameters = [], []
    for number, clause in enumerate(program.clauses):
        numbered = []
        for head in heads(clause):
            written = head.probability
            if isinstance(written, Constant) and not written.is_string():
                if not 0 <= written.value <= 1:
                    raise program.error(f"the probability {written} is not between 0 and 1", head.location)
                file, line = program.place(head.location)
                name, offset = str(head.with_probability()), written.location[1]
                parameters.append(Parameter(name, float(written.value), file, line, offset, number))
                head = head.with_probability(
                    Term(PARAMETER, Constant(len(parameters) - 1), location=head.location)
                )
            numbered.append(head)
        clauses.append(make_clause(numbered, body(clause)))
    return clauses, parameters


def _refuse_loops_through_time(program: Program) -> None:
    operators = operators_left_to(program.clauses)
    calls: dict[str, set[str]] = {}
    uses = []
    for clause in program.clauses:
        called = list(goals(body(clause), operators))
        for head in heads(clause):
            calls.setdefault(head.signature, set()).update(goal.signature for goal in called)
            uses += [(head, goal) for goal in called if goal.signature in operators]
    for head, use in uses:
        reached, fresh = set[str](), {goal.signature for goal in goals(use, operators)}
        while fresh:
            reached |= fresh
            fresh = {callee for caller in fresh for callee in calls.get(caller, ())} - reached
        if head.signature in reached:
            cause = f"'{head.functor}' depends on its own past; write a lasting state as until(Start, Stop)"
            raise program.error(cause, use.location)


def unknown_predicate(signature: str, known: set[str]) -> str:
    """Why a call such as `standng/1` cannot be answered, and what may have been meant."""
    name, arity = signature.rsplit("/", 1)
    known_pairs = [other.rsplit("/", 1) for other in sorted(known | set(OPERATORS)) if other[0].isalpha()]
    if arities := [other_arity for other, other_arity in known_pairs if other == name]:
        return f"'{name}' takes {' or '.join(arities)} argument(s), not {arity}"
    return f"no fact or rule is named '{name}'" + suggest(name, (other for other, _ in known_pairs))


def _ground_conditions(engine: SealedEngine, database: Node, formula: Node) -> None:
    """Conditions may use operators themselves, so the formula grows while it is searched."""
    index = 0
    while (index := index + 1) <= len(formula):
        use = getattr(formula.get_node(index), "probability", None)
        if isinstance(use, Term) and use.functor == OVER_TIME:
            for condition in use.args[0].args[: OPERATORS[use.args[0].signature].conditions]:
                engine.ground(database, condition, formula, label=CONDITION)


def ground(program: Program) -> tuple[Node, list[Parameter]]:
    engine = SealedEngine()
    try:
        with program.blaming(), time_limit(GROUNDING_LIMIT_S):
            _refuse_loops_through_time(program)
            clauses, parameters = _number_parameters(program)
            database = engine.prepare(program.with_clauses(expand(clauses)).to_problog())
            formula = engine.ground_all(database, LogicFormula())
            _ground_conditions(engine, database, formula)
            return LogicDAG.create_from(formula), parameters
    except OutOfTime:
        own = {head.functor for clause in program.clauses for head in heads(clause)} - {"query", "evidence"}
        name, location = next(
            (call for call, _ in engine.calls.most_common() if call[0] in own), ("query", None)
        )
        cause = f"'{name}' has too many instances, or recurses without end"
        raise program.error(
            f"{cause}: grounding was stopped after {GROUNDING_LIMIT_S:g} s", location
        ) from None
    except InputError as error:
        if isinstance(unknown := error.__cause__, UnknownClause):
            known = {head.signature for clause in program.clauses for head in heads(clause)}
            raise InputError(error.path, unknown_predicate(unknown.signature, known), error.line) from None
        raise
