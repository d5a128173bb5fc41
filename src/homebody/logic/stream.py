"""Rules evaluated over instants as they come."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from homebody.core.errors import InputError, suggest

if TYPE_CHECKING:
    from homebody.logic.rules import Rules

PIECE = 8192  # instants evaluated together: enough to hide NumPy's overhead, few enough for the cache
_ROUNDING = 1e-5  # of probabilities that were computed in single precision


class Stream:
    """One sequence of instants, fed in pieces of any size, with the same answers however it is cut."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._operators = {
            node: back.start(*back.seconds) for node, back in rules.evaluator.lookbacks.items()
        }
        self._exclusive = [used for group in rules.exclusive if len(used := rules.inputs.keys() & group) > 1]
        self._latest_s = -np.inf

    def update(
        self,
        inputs: Mapping[str, ArrayLike] | None = None,
        times_s: ArrayLike | None = None,
        observed: np.ndarray | None = None,
    ) -> dict[str, np.ndarray]:
        """Where `observed` is false, operators of time take no condition to hold, not even a negated one."""
        arrays, times, count = self.check(inputs or {}, times_s)
        outputs = self._rules.outputs
        answers = np.empty((len(outputs), count))
        for piece, values in self.forward(arrays, times, observed, count):
            for row, node in enumerate(outputs.values()):
                answers[row, piece] = values[node]
        return dict(zip(outputs, answers, strict=True))

    def forward(
        self,
        arrays: dict[str, np.ndarray],
        times_s: np.ndarray,
        observed: np.ndarray | None,
        count: int,
        keep: bool = False,
    ) -> Iterator[tuple[slice, list[Any]]]:
        """The value of each node, for one piece of what `check` gave at a time."""
        names = self._rules.inputs
        for start in range(0, count, PIECE):
            piece = slice(start, min(start + PIECE, count))
            table = np.empty((len(names), piece.stop - start))
            for row, name in zip(table, names, strict=True):
                row[:] = arrays[name][piece] if arrays[name].size > 1 else arrays[name]
            # Python's own floats are many times faster than arrays of one element.
            inputs = dict(zip(names, table[:, 0].tolist() if count == 1 else table, strict=True))
            self._check_probabilities(table, inputs)
            look_back = partial(self._look_back, times_s[piece], 1.0 if observed is None else observed[piece])
            try:
                yield piece, self._rules.evaluator.forward(inputs, look_back, keep)
            except ZeroDivisionError:
                raise self._rules.program.error("the evidence is impossible at some instant") from None

    def _look_back(self, times_s: np.ndarray, observed: Any, node: int, values: list[Any]) -> Any:
        nodes = self._rules.circuit.lookbacks[node].conditions
        conditions = [np.minimum(values[node], 1.0, out=np.empty(len(times_s))) * observed for node in nodes]
        result = self._operators[node](times_s, *conditions)
        return result.item() if len(result) == 1 else result

    def check(
        self, inputs: Mapping[str, ArrayLike], times_s: ArrayLike | None
    ) -> tuple[dict[str, np.ndarray], np.ndarray, int]:
        """The inputs by their proper names, their times, and how many instants there are."""
        spellings = self._rules.spellings
        arrays = {}
        for name, given in inputs.items():
            known = spellings.get(name) or spellings.get(name.replace(" ", ""))
            if known is None:
                raise InputError("inputs", f"'{name}' is not an input{suggest(name, spellings)}")
            arrays[known] = np.asarray(given)
        if missing := self._rules.inputs.keys() - arrays.keys():
            raise InputError("inputs", f"no probabilities are given for '{min(missing)}'")
        times = np.atleast_1d(np.asarray(0.0 if times_s is None else times_s, dtype=float))
        shapes = {array.shape for array in arrays.values()} - {()} | (
            {times.shape} if times_s is not None else set()
        )
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise InputError("inputs", "each must be one number, or a list with one for every instant")
        if self._operators:
            self._advance(None if times_s is None else times)
        return arrays, times, shapes.pop()[0] if shapes else 1

    def _advance(self, times_s: np.ndarray | None) -> None:
        if times_s is None:
            raise InputError("times_s", "rules that use time need the time of each instant")
        if len(times_s):
            if not (
                self._latest_s <= times_s[0] <= times_s[-1] < np.inf and (times_s[1:] >= times_s[:-1]).all()
            ):
                raise InputError("times_s", "times must be finite and must not go back")
            self._latest_s = times_s[-1]

    def _check_probabilities(self, table: np.ndarray, inputs: dict[str, Any]) -> None:
        if table.size and not -_ROUNDING <= table.min() <= table.max() <= 1 + _ROUNDING:
            name = next(name for name, row in inputs.items() if not np.all(abs(row - 0.5) <= 0.5 + _ROUNDING))
            raise InputError("inputs", f"'{name}' has a probability that is not between 0 and 1")
        for group in self._exclusive:
            if np.any(sum(inputs[name] for name in group) > 1 + _ROUNDING):
                raise InputError(
                    "inputs", f"{', '.join(sorted(group))} are exclusive but add up to more than 1"
                )
