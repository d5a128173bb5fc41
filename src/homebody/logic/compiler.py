"""From a ground formula to an arithmetic circuit, through sentential decision diagrams.

The vtree is right-linear, so a diagram tests variables in one order. Each query gets its own order, that in
which its rules mention them: any one order for all queries is exponentially bad for some.
"""

import math
import time
from collections.abc import Sequence
from functools import cache, cached_property, reduce

from problog.logic import Constant, Term
from pysdd.sdd import SddManager, Vtree

from homebody.logic.circuit import ONE, ZERO, Circuit, Lookback
from homebody.logic.grounding import CONDITION, PARAMETER, Parameter
from homebody.logic.operators import OPERATORS, OVER_TIME
from homebody.logic.program import Node, Program

COMPILING_LIMIT_S = 5.0
MAX_DIAGRAM_NODES = 400_000
MAX_PAIRED_NODES = 50_000_000  # joining two diagrams cannot be interrupted, and may visit every pair of nodes
MAX_CHOICES = 3_000  # in one query; the diagrams' library recurses once for each
SUM_SLACK = 1e-6


class Compiler:
    def __init__(
        self, program: Program, formula: Node, parameters: list[Parameter], exclusive: Sequence[Sequence[str]]
    ) -> None:
        self.circuit = Circuit()
        self.input_terms: dict[str, Node] = {}
        self._query: Node = Term("evidence")
        self._program, self._formula, self._parameters = program, formula, parameters
        self._deadline_s = time.process_time() + COMPILING_LIMIT_S
        self._group_of_input = {name: number for number, group in enumerate(exclusive) for name in group}
        self._conditions = dict(formula.get_names(CONDITION))
        self._evidence = self._independent_parts([key for _, key in formula.evidence()])
        variables = min(max(formula.atomcount, 1), MAX_CHOICES)
        self._manager = SddManager.from_vtree(Vtree(var_count=variables, vtree_type="right"))
        self._weight = cache(self._new_weight)
        self._probability = cache(self._new_probability)

    def answer(self, query: Node, key: int | None) -> int:
        """The node for the probability of the formula's node `key`, given the evidence."""
        self._query = query
        return self._given_evidence(key)

    def _given_evidence(self, key: int | None) -> int:
        """Evidence that shares nothing with the key is left out, or much of it would underflow together."""
        own, circuit = self._causes(key) if self._evidence else set(), self.circuit
        related = [each for causes, keys in self._evidence if causes & own for each in keys]
        answer = circuit.ratio(self._probability(key, *related), self._probability(*related))
        return circuit.product(answer, self._possible)

    @cached_property
    def _possible(self) -> int:
        """A node that is 1, or that refuses impossible evidence."""
        chances = (self._probability(*keys) for _, keys in self._evidence)
        return reduce(self.circuit.product, (self.circuit.ratio(chance, chance) for chance in chances), ONE)

    def _independent_parts(self, keys: list[int | None]) -> list[tuple[set[object], list[int | None]]]:
        """Groups of keys, each with the causes that it shares with no other."""
        parts: list[tuple[set[object], list[int | None]]] = []
        for key in keys:
            causes = self._causes(key)
            joined = [part for part in parts if part[0] & causes]
            parts = [part for part in parts if not part[0] & causes]
            others = [other for _, some in joined for other in some]
            parts.append((causes.union(*(shared for shared, _ in joined)), [*others, key]))
        return parts

    def _causes(self, key: int | None) -> set[object]:
        return set(self._exclusive_groups(self._children_first([key] if key else [])))

    def _new_probability(self, *keys: int | None) -> int:
        """That all the keys hold. ProbLog writes true as 0, false as None, and negation as a minus sign."""
        if None in keys:
            return ZERO
        roots = [key for key in keys if key]
        order = self._children_first(roots)
        groups = list(self._exclusive_groups(order).values())
        diagrams = self._choice_diagrams(groups)
        for index in order:
            if index not in diagrams:
                node = self._formula.get_node(index)
                diagrams[index] = self._join(node.children, diagrams, type(node).__name__ == "conj")
        weights = [[self._weight(atom) for atom in group] for group in groups]
        return self._to_circuit(self._join(roots, diagrams, conjoin=True), weights)

    def _children_first(self, roots: list[int]) -> list[int]:
        order: dict[int, None] = {}
        stack = [(abs(root), False) for root in reversed(roots)]
        while stack:
            index, expanded = stack.pop()
            if expanded:
                order[index] = None
            elif index not in order:
                children = getattr(self._formula.get_node(index), "children", ())
                stack += [(index, True), *((abs(child), False) for child in reversed(children) if child)]
        return list(order)

    def _exclusive_groups(self, order: list[int]) -> dict[object, list[int]]:
        """The atoms, in groups of which at most one is true. Different groups are independent."""
        groups: dict[object, list[int]] = {}
        for index in order:
            node = self._formula.get_node(index)
            if hasattr(node, "probability"):
                name = str(node.probability.args[0]) if node.probability.functor == "sensed" else None
                key = (
                    (self._group_of_input.get(name), "given") if name in self._group_of_input else node.group
                )
                groups.setdefault(index if key is None else key, []).append(index)
        if sum(map(len, groups.values())) > MAX_CHOICES:
            raise self._refusal(f"rests on more than {MAX_CHOICES:,} uncertain facts")
        return groups

    def _choice_diagrams(self, groups: list[list[int]]) -> dict[int, Node]:
        """An atom is chosen when its variable is the first true one of its group."""
        diagrams: dict[int, Node] = {}
        for group in groups:
            none_yet = self._manager.true()
            for atom in group:
                variable = self._manager.literal(len(diagrams) + 1)
                diagrams[atom], none_yet = none_yet & variable, none_yet & ~variable
        return diagrams

    def _join(self, keys: Sequence[int], diagrams: dict[int, Node], conjoin: bool) -> Node:
        joined = self._manager.true() if conjoin else self._manager.false()
        for key in reversed(keys):  # later variables first, so that each part is only put on top
            part = self._manager.true() if key == 0 else diagrams[key] if key > 0 else ~diagrams[-key]
            self._check_size(joined, part)
            joined = joined & part if conjoin else joined | part
        return joined

    def _check_size(self, first: Node, second: Node) -> None:
        nodes = self._manager.count()
        risky = nodes**2 > MAX_PAIRED_NODES and second.count() * nodes > MAX_PAIRED_NODES
        too_big = nodes > MAX_DIAGRAM_NODES or (risky and first.count() * second.count() > MAX_PAIRED_NODES)
        if too_big or time.process_time() > self._deadline_s:
            raise self._refusal("ties too many uncertain facts together to be compiled")

    def _refusal(self, cause: str) -> Exception:
        location = self._program.definition(self._query.signature)
        return self._program.error(f"'{self._query.functor}' {cause}", location)

    def _to_circuit(self, root: Node, weights: list[list[int]]) -> int:
        """Each group becomes one weighted sum over its outcomes, so the weights need no rescaling."""
        group_of: dict[int, tuple[int, list[int]]] = {}
        variable = 1
        for group in weights:
            group_of |= dict.fromkeys(range(variable, variable + len(group)), (variable, group))
            variable += len(group)
        nodes = {self._manager.false().id: ZERO, self._manager.true().id: ONE}
        stack = [root]
        while stack:
            self._check_size(root, self._manager.true())
            if stack[-1].id in nodes:
                stack.pop()
                continue
            first_variable, group = group_of[self._split(stack[-1])[0]]
            outcomes = self._outcomes(stack[-1], first_variable, len(group))
            if waiting := [outcome for outcome in outcomes if outcome.id not in nodes]:
                stack += waiting
            else:
                nodes[stack.pop().id] = self._mixture(group, [nodes[outcome.id] for outcome in outcomes])
        return nodes[root.id]

    def _split(self, diagram: Node) -> tuple[int, Node, Node]:
        """The variable that a diagram tests first, and what is left if that is true, and if it is false."""
        if diagram.is_literal():
            literal, left, other = diagram.literal, self._manager.true(), self._manager.false()
        elif diagram.is_decision():
            (prime, left), (_, other) = diagram.elements()
            literal = prime.literal
        else:
            return 0, diagram, diagram
        return (literal, left, other) if literal > 0 else (-literal, other, left)

    def _outcomes(self, diagram: Node, first_variable: int, size: int) -> list[Node]:
        """What is left when each atom of a group is chosen, and last when none is."""
        outcomes = []
        for variable in range(first_variable, first_variable + size):
            tested, if_true, if_false = self._split(diagram)
            outcomes.append(if_true if tested == variable else diagram)
            diagram = if_false if tested == variable else diagram
        return [*outcomes, diagram]

    def _mixture(self, weights: list[int], outcomes: list[int]) -> int:
        *chosen, otherwise = outcomes
        shares: dict[int, list[int]] = {}
        for weight, outcome in zip(weights, chosen, strict=True):
            if outcome != otherwise:
                shares.setdefault(outcome, []).append(weight)
        circuit = self.circuit
        terms = [circuit.product(circuit.total(share), outcome) for outcome, share in shares.items()]
        if otherwise != ZERO:
            rest = circuit.rest([weight for share in shares.values() for weight in share])
            terms.append(circuit.product(rest, otherwise))
        return circuit.total(terms)

    def _new_weight(self, atom: int) -> int:
        probability = self._formula.get_node(atom).probability
        if probability.signature == "sensed/1":
            self.input_terms[name := str(probability.args[0])] = probability.args[0]
            return self.circuit.input(name)
        if probability.signature == f"{PARAMETER}/1":
            return self.circuit.parameter(int(probability.args[0]))
        if probability.signature == f"{OVER_TIME}/1":
            return self._lookback(probability.args[0])
        return self.circuit.constant(self._fixed_probability(probability))

    def _fixed_probability(self, term: Node) -> float:
        if term.signature == f"{PARAMETER}/1":
            return self._parameters[int(term.args[0])].value
        value = float(term)
        if not -SUM_SLACK <= value <= 1 + SUM_SLACK:
            raise self._program.error(f"the probability {term} is not between 0 and 1", term.location)
        return value

    def check_disjunctions(self) -> None:
        for constraint in self._formula.constraints():
            terms = [self._formula.get_node(atom).probability for atom in constraint.nodes]
            if len(terms) > 1 and sum(map(self._fixed_probability, terms)) > 1 + SUM_SLACK:
                cause = "the probabilities of a disjunction add up to more than 1"
                raise self._program.error(cause, terms[0].location)

    def _lookback(self, use: Node) -> int:
        operator = OPERATORS[use.signature]
        numbers = use.args[operator.conditions :]
        is_word = [not term.arity and not isinstance(term, Constant) for term in numbers]
        seconds = (0.0,) if any(is_word) else tuple(map(float, numbers))
        if not all(0 < value < math.inf for value in seconds):
            raise self._program.error(f"'{use.functor}' needs a number of seconds above 0", use.location)
        keys = [self._conditions[condition] for condition in use.args[: operator.conditions]]
        return self.circuit.lookback(
            Lookback(operator.start, seconds, tuple(map(self._given_evidence, keys)))
        )
