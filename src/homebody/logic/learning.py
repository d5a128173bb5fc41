"""Fitting a program's probabilities to known answers, by gradients through its circuit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from homebody.logic.grounding import Parameter
from homebody.logic.rules import Rules

SLIP = 0.01  # the chance that a known answer is wrong, which keeps a hopeless instant from ruling the fit
EDGE = 0.005  # a number written as 0 or 1 starts about this far inside, where it has a gradient
MOST_STEPS = 60


@dataclass(frozen=True)
class Example:
    """A sequence of instants, with what should have been answered."""

    rules: Rules  # those of all examples have the same parameters
    inputs: Mapping[str, np.ndarray]
    times_s: np.ndarray
    truths: Mapping[str, np.ndarray]  # for each query, whether it holds
    weights: Mapping[str, np.ndarray]  # such as the seconds that each instant lasts; 0 where it is not known
    observed: np.ndarray | None = None


class _Choices:
    """The heads of a clause compete with each other and with none, so each clause is a softmax."""

    def __init__(self, parameters: Sequence[Parameter], free: list[int]) -> None:
        self._free, self._written = free, np.array([parameter.value for parameter in parameters])
        clauses = np.array([parameter.clause for parameter in parameters])
        self._siblings = (clauses[:, None] == clauses[free]).astype(float)
        self._rivals = self._siblings[free]
        self._prior = self._written[free] * (1 - EDGE) + EDGE / (self._rivals.sum(axis=1) + 1)
        self.start = np.log(self._prior / (1 - self._rivals @ self._prior))

    def values(self, logits: np.ndarray) -> np.ndarray:
        """Heads that are not fitted keep their shares of what the fitted ones leave."""
        chosen = np.exp(logits) / (1 + self._rivals @ np.exp(logits))
        left, was_left = (1 - self._siblings @ shares for shares in (chosen, self._written[self._free]))
        values = self._written * left / np.maximum(was_left, 1e-9)
        values[self._free] = chosen
        return values

    def add_prior(
        self, weight: float, chosen: np.ndarray, loss: float, slopes: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """The loss with a Dirichlet prior, and its gradient by the logits, from `slopes` by the values."""
        none = (1 - self._rivals @ self._prior) * np.log(1 - self._rivals @ chosen) / self._rivals.sum(axis=1)
        surprise = -(self._prior * np.log(chosen) + none).sum()
        by_logits = chosen * (slopes - self._rivals @ (chosen * slopes))
        return loss + weight * surprise, by_logits + weight * (chosen - self._prior)


def fit(examples: Sequence[Example], prior_weight: float = 5.0) -> np.ndarray:
    """The values of `Rules.parameters` with the least cross-entropy; the written ones where nothing tells.

    Each written number counts as `prior_weight` of examples that bear it out.
    """
    from scipy.optimize import minimize

    free = sorted({number for example in examples for number in example.rules.used_parameters})
    choices = _Choices(examples[0].rules.parameters, free)

    def objective(logits: np.ndarray) -> tuple[float, np.ndarray]:
        values = choices.values(logits)
        losses, slopes = zip(*(_loss(example, values) for example in examples), strict=True)
        return choices.add_prior(prior_weight, values[free], sum(losses), np.sum(slopes, axis=0)[free])

    if not free:
        return choices.values(choices.start)
    bounds = [(-8.0, 8.0)] * len(free)
    best = minimize(
        objective,
        choices.start,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxfun": MOST_STEPS, "ftol": 1e-5},
    )
    return choices.values(best.x)


def _loss(example: Example, values: np.ndarray) -> tuple[float, np.ndarray]:
    rules = example.rules.reweighted(values)
    answers = rules.stream().update(example.inputs, example.times_s, example.observed)
    loss, slopes = 0.0, {}
    for query, truth in example.truths.items():
        right = SLIP + (1 - 2 * SLIP) * np.where(truth, answers[query], 1 - answers[query])
        loss -= float(example.weights[query] @ np.log(right))
        slopes[query] = example.weights[query] * np.where(truth, -1, 1) * (1 - 2 * SLIP) / right
    return loss, rules.gradient(example.inputs, slopes, example.times_s, example.observed).parameters
