"""An arithmetic circuit as a list of steps, each of which works on a number or on an array of instants."""

import operator
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

ZERO, ONE = 0, 1


@dataclass(frozen=True, slots=True)
class Lookback:
    """An operator of time with its numbers, applied to the nodes of its conditions."""

    start: Callable[..., Callable]
    seconds: tuple[float, ...]
    conditions: tuple[int, ...]


def _rest(one: Any, total: Any) -> Any:
    return abs(one - total)  # rounding can leave a sum a hair above 1


def _ratio(joint: Any, evidence: Any) -> Any:
    if np.any(evidence <= 0):
        raise ZeroDivisionError
    return joint / evidence


# The derivative of a step's result by each operand, given both operands.
_DERIVATIVES: dict[Callable, Callable[[Any, Any], tuple[Any, Any]]] = {
    operator.add: lambda first, second: (1.0, 1.0),
    operator.mul: lambda first, second: (second, first),
    _rest: lambda first, second: (1.0, -1.0),
    _ratio: lambda first, second: (1 / second, -first / second**2),
}


class Circuit:
    """Nodes are numbers, in an order in which they can be computed. Equal steps share one node."""

    def __init__(self) -> None:
        self.constants: dict[int, float] = {ZERO: 0.0, ONE: 1.0}
        self.inputs: dict[str, int] = {}
        self.parameters: dict[int, int] = {}  # from the parameter's number
        self.lookbacks: dict[int, Lookback] = {}
        self.steps: dict[int, tuple[Callable, int, int]] = {}
        self._nodes: dict[Hashable, int] = {0.0: ZERO, 1.0: ONE}

    def __len__(self) -> int:
        return len(self._nodes)

    def _node(self, key: Hashable) -> int:
        return self._nodes.setdefault(key, len(self._nodes))

    def constant(self, value: float) -> int:
        self.constants[node := self._node(value)] = value
        return node

    def input(self, name: str) -> int:
        return self.inputs.setdefault(name, self._node(name))

    def parameter(self, number: int) -> int:
        return self.parameters.setdefault(number, self._node(("parameter", number)))

    def lookback(self, lookback: Lookback) -> int:
        self.lookbacks[node := self._node(lookback)] = lookback
        return node

    def beneath(self, nodes: Iterable[int]) -> set[int]:
        """The nodes that these nodes' values depend on, themselves included."""
        found = set(nodes)
        for index in range(max(found, default=ONE), ONE, -1):
            if index in found and index in self.steps:
                found.update(self.steps[index][1:])
            elif index in found and index in self.lookbacks:
                found.update(self.lookbacks[index].conditions)
        return found

    def _step(self, function: Callable, first: int, second: int) -> int:
        self.steps[node := self._node((function, first, second))] = (function, first, second)
        return node

    def product(self, first: int, second: int) -> int:
        first, second = sorted((first, second))
        return {ZERO: ZERO, ONE: second}[first] if first <= ONE else self._step(operator.mul, first, second)

    def total(self, nodes: Sequence[int]) -> int:
        terms = sorted(node for node in nodes if node != ZERO)
        return reduce(lambda first, second: self._step(operator.add, first, second), terms or [ZERO])

    def rest(self, nodes: Sequence[int]) -> int:
        """One less their sum."""
        return self._step(_rest, ONE, self.total(nodes))

    def ratio(self, joint: int, evidence: int) -> int:
        return joint if evidence == ONE else self._step(_ratio, joint, evidence)


class Evaluator:
    """A circuit with its parameters' values. What does not change with time is computed here, once."""

    def __init__(self, circuit: Circuit, parameters: Sequence[float], outputs: Sequence[int]) -> None:
        self.nodes = circuit.beneath(outputs)
        self.lookbacks = {node: back for node, back in circuit.lookbacks.items() if node in self.nodes}
        self._inputs = {name: node for name, node in circuit.inputs.items() if node in self.nodes}
        self._steps = {node: step for node, step in circuit.steps.items() if node in self.nodes}
        self._fixed: list[Any] = [circuit.constants.get(node) for node in range(len(circuit))]
        for number, node in circuit.parameters.items():
            self._fixed[node] = float(parameters[number])
        varying: dict[int, tuple[Callable | None, int, int]] = dict.fromkeys(self.lookbacks, (None, 0, 0))
        for node, (function, first, second) in self._steps.items():
            if self._fixed[first] is None or self._fixed[second] is None:
                varying[node] = (function, first, second)
            else:
                self._fixed[node] = function(self._fixed[first], self._fixed[second])
        # Dropping each array after its last use keeps the rest in the processor's cache.
        needed = {*outputs, *(node for back in self.lookbacks.values() for node in back.conditions)}
        self._plan = []
        for node, (step, first, second) in sorted(varying.items(), reverse=True):
            self._plan.append((node, step, first, second, tuple({first, second} - needed)))
            needed |= {first, second}
        self._plan.reverse()

    def forward(
        self, inputs: Mapping[str, Any], look_back: Callable[[int, list[Any]], Any], keep: bool = False
    ) -> list[Any]:
        """The value of each node. Only the outputs' are left, unless `keep` is set."""
        values = self._fixed.copy()
        for name, node in self._inputs.items():
            values[node] = inputs[name]
        for node, function, first, second, spent in self._plan:
            values[node] = function(values[first], values[second]) if function else look_back(node, values)
            if not keep:
                for operand in spent:
                    values[operand] = None
        return values

    def backward(self, values: list[Any], seeds: Mapping[int, Any]) -> list[Any]:
        """For each node, the derivative of the outputs' sum weighted by `seeds`, instant by instant."""
        slopes: list[Any] = [seeds.get(node, 0.0) for node in range(len(values))]
        for node, (function, first, second) in reversed(self._steps.items()):
            by_first, by_second = _DERIVATIVES[function](values[first], values[second])
            slopes[first] = slopes[first] + slopes[node] * by_first
            slopes[second] = slopes[second] + slopes[node] * by_second
        return slopes
