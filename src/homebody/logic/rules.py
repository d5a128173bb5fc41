"""A ProbLog program, ready to be asked about many instants."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from homebody.core.errors import InputError
from homebody.logic.circuit import Evaluator
from homebody.logic.compiler import COMPILING_LIMIT_S, Compiler
from homebody.logic.grounding import ground
from homebody.logic.program import Node, Program, body, heads, sensed
from homebody.logic.sandbox import OutOfTime, time_limit
from homebody.logic.stream import Stream
from homebody.logic.temporal import CHANGE_S

NUDGE = 0.002  # of a parameter; operators are linear over most such steps, and round to far less


@dataclass(frozen=True)
class Gradient:
    parameters: np.ndarray  # in the order of `Rules.parameters`, summed over the instants
    inputs: dict[str, np.ndarray]  # at each instant


class Rules:
    """Compiled once, then evaluated for any number of instants. The semantics are in docs/rules.md.

    `inputs` and `queries` map each name to its ground term. `parameters` lists the probabilities that are
    written as numbers, and where.
    """

    def __init__(self, program: Program, exclusive: Sequence[Sequence[str]] = ()) -> None:
        formula, self.parameters = ground(program)
        self.program, self.exclusive = program, exclusive
        try:
            with program.blaming(), time_limit(COMPILING_LIMIT_S + 1):  # the compiler's own limit says more
                self._compile(formula)
        except OutOfTime:
            raise program.error("has too large a term, or too many queries, to be compiled") from None

    def _compile(self, formula: Node) -> None:
        compiler = Compiler(self.program, formula, self.parameters, self.exclusive)
        compiler.check_disjunctions()
        self.outputs = {str(query): compiler.answer(query, key) for query, key in formula.queries()}
        self.queries: dict[str, Node] = {str(query): query for query, _ in formula.queries()}
        self.inputs: dict[str, Node] = compiler.input_terms
        self.circuit = compiler.circuit
        self.spellings = {name: name for name in self.inputs}
        self.evaluator = self._new_evaluator()

    @classmethod
    def from_text(
        cls, text: str, inputs: Sequence[str] = (), exclusive: Sequence[Sequence[str]] = ()
    ) -> Self:
        """`inputs` are ground atoms whose probabilities `evaluate` is given, in place of any in the text.

        They are independent, except that at most one of each list in `exclusive` is true.
        """
        program = Program()
        spelt = [*inputs, *(name for group in exclusive for name in group)]
        atoms = {name: _parse_atom(name) for name in spelt}
        given = {str(atom): atom for atom in atoms.values()}
        groups = [[str(atoms[name]) for name in group] for group in exclusive]
        if sum(map(len, groups)) > len({name for group in groups for name in group}):
            raise InputError("exclusive", "an input may be listed only once")
        for clause in program.parse(text, "rules"):
            names = [str(head.with_probability()) for head in heads(clause)]
            if body(clause) is not None or not given.keys() >= set(names):
                program.clauses.append(clause)
            elif len(names) > 1:
                groups.append(names)
        program.clauses += map(sensed, given.values())
        rules = cls(program, groups)
        rules.spellings = {name: name for name in given} | {name: str(atoms[name]) for name in spelt}
        return rules

    @property
    def memory_s(self) -> float:
        """How far back the operators with a window can see, nested ones included."""
        reach_s = dict.fromkeys(sorted(self.evaluator.nodes), 0.0)
        for node in reach_s:
            if back := self.circuit.lookbacks.get(node):
                unstated_s = CHANGE_S if len(back.conditions) == 1 else 0.0  # as in starts(A)
                window_s = back.seconds[0] if back.seconds else unstated_s
                reach_s[node] = window_s + max(reach_s[part] for part in back.conditions)
            elif step := self.circuit.steps.get(node):
                reach_s[node] = max(reach_s[step[1]], reach_s[step[2]])
        return max(reach_s.values(), default=0.0)

    @property
    def has_lasting_states(self) -> bool:
        """Whether an answer can depend on more than the last `memory_s`."""
        return any(len(back.conditions) > 1 for back in self.evaluator.lookbacks.values())

    @property
    def used_parameters(self) -> list[int]:
        """The places in `parameters` of those that some query depends on."""
        return self._parameters_among(self.evaluator.nodes)

    def about(self, queries: Iterable[str]) -> Self:
        """The part of the circuit that these queries need, with only its inputs."""
        other = copy(self)
        other.queries = {query: self.queries[query] for query in queries}
        other.outputs = {query: self.outputs[query] for query in other.queries}
        other.evaluator = other._new_evaluator()
        needed = other.evaluator.nodes
        other.inputs = {
            name: term for name, term in self.inputs.items() if self.circuit.inputs[name] in needed
        }
        return other

    def evaluate(
        self, inputs: Mapping[str, ArrayLike] | None = None, times_s: ArrayLike | None = None
    ) -> dict[str, np.ndarray]:
        """Each query's probability at each instant. Only rules that use time need `times_s`."""
        return self.stream().update(inputs, times_s)

    def stream(self) -> Stream:
        return Stream(self)

    def reweighted(self, values: Sequence[float] | np.ndarray) -> Self:
        """The same circuit with other values for `parameters`."""
        other = copy(self)
        other.parameters = [
            replace(old, value=float(new)) for old, new in zip(self.parameters, values, strict=True)
        ]
        other.evaluator = other._new_evaluator()
        return other

    def gradient(
        self,
        inputs: Mapping[str, ArrayLike],
        weights: Mapping[str, ArrayLike],
        times_s: ArrayLike | None = None,
        observed: np.ndarray | None = None,
    ) -> Gradient:
        """Of the sum, over queries and instants, of `weights` times the answers.

        With a loss's derivatives as the weights, it is that loss's gradient. A parameter beneath an operator
        of time is differentiated by nudging it. An input's derivative leaves out what passes through them.
        """
        stream = self.stream()
        arrays, times, count = stream.check(inputs, times_s)
        result = Gradient(np.zeros(len(self.parameters)), {name: np.zeros(count) for name in self.inputs})
        total = 0.0
        for piece, values in stream.forward(arrays, times, observed, count, keep=True):
            seeds: dict[int, Any] = {}
            for query, weight in weights.items():
                node = self.outputs[query]
                seeds[node] = seeds.get(node, 0.0) + np.broadcast_to(weight, count)[piece]
            total += sum(np.sum(seed * values[node]) for node, seed in seeds.items())
            slopes = self.evaluator.backward(values, seeds)
            for number, node in self.circuit.parameters.items():
                result.parameters[number] += np.sum(slopes[node])
            for name in self.inputs:
                result.inputs[name][piece] = slopes[self.circuit.inputs[name]]
        written = np.array([parameter.value for parameter in self.parameters])
        for number in self._parameters_among(self.circuit.beneath(self.evaluator.lookbacks)):
            step = -NUDGE if written[number] >= NUDGE else NUDGE  # down, so that no sum passes 1
            nudged = self.reweighted(written + step * (np.arange(len(written)) == number))
            answers = nudged.stream().update(inputs, times_s, observed)
            moved = sum(np.sum(np.multiply(weight, answers[query])) for query, weight in weights.items())
            result.parameters[number] = (moved - total) / step
        return result

    def _parameters_among(self, nodes: set[int]) -> list[int]:
        return sorted(number for number, node in self.circuit.parameters.items() if node in nodes)

    def _new_evaluator(self) -> Evaluator:
        values = [parameter.value for parameter in self.parameters]
        try:
            return Evaluator(self.circuit, values, list(self.outputs.values()))
        except ZeroDivisionError:
            raise self.program.error("the evidence is impossible") from None


def _parse_atom(name: str) -> Node:
    terms = Program().parse(f"{name}.", f"the input '{name}'")
    if len(terms) != 1 or heads(terms[0]) != terms or not terms[0].is_ground():
        raise InputError(f"the input '{name}'", "must be one atom without variables")
    return terms[0]
