"""The layers that transformers have in common, as graph nodes over named weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from homebody.networks.runtime import ops

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_SD = np.array([0.229, 0.224, 0.225], np.float32)

Node = Any


def imagenet_input(pictures: np.ndarray) -> np.ndarray:
    """RGB bytes (n, height, width, 3) as the standardised planes (n, 3, height, width) that networks take."""
    standard = (pictures.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_SD
    return np.ascontiguousarray(standard.transpose(0, 3, 1, 2))


class Layers:
    """Tokens are (batch, count, width) throughout."""

    def __init__(self, weights: Mapping[str, np.ndarray], width: int, heads: int, epsilon: float) -> None:
        self.weights, self._width, self._heads, self._epsilon = weights, width, heads, epsilon

    def constant(self, name: str) -> Node:
        return ops.constant(self.weights[name], shared_memory=True)

    def linear(self, x: Node, name: str) -> Node:
        return ops.add(
            ops.matmul(x, self.constant(f"{name}.weight"), False, True), self.constant(f"{name}.bias")
        )

    def layer_norm(self, x: Node, name: str) -> Node:
        normal = ops.mvn(x, [2], True, self._epsilon, "inside_sqrt")
        return ops.add(ops.multiply(normal, self.constant(f"{name}.weight")), self.constant(f"{name}.bias"))

    def tokens(self, planes: Node, bias: str) -> Node:
        """A token for each cell of a convolution's output, row by row."""
        flat = ops.reshape(planes, [0, self._width, -1], True)
        return ops.add(ops.transpose(flat, [0, 2, 1]), self.constant(bias))

    def attention(self, query: Node, key: Node, value: Node, bias: Node | None = None) -> Node:
        """Return multi-head attention over projected tokens, with `bias` added to the attention logits."""
        head_width = self._width // self._heads

        def heads(x: Node) -> Node:
            return ops.transpose(ops.reshape(x, [0, 0, self._heads, head_width], True), [0, 2, 1, 3])

        affinity = ops.matmul(heads(query), heads(key), False, True)
        logits = ops.multiply(affinity, np.float32(head_width**-0.5))
        weights = ops.softmax(logits if bias is None else ops.add(logits, bias), 3)
        mixed = ops.transpose(ops.matmul(weights, heads(value), False, False), [0, 2, 1, 3])
        return ops.reshape(mixed, [0, 0, self._width], True)
