"""The small networks that ship in `homebody/models`, which need nothing but NumPy."""

from functools import cache
from importlib.resources import files

import numpy as np


def run_perceptron(model: str, network: str, values: np.ndarray) -> np.ndarray:
    """The last layer's raw outputs. A model's file may hold several networks."""
    *hidden, last = _layers(model, network)
    for layer in hidden:
        values = np.maximum(values @ layer[:-1] + layer[-1], 0)
    return values @ last[:-1] + last[-1]


@cache
def _layers(model: str, network: str) -> list[np.ndarray]:
    """Each is its weights, with the biases as a last row."""
    with files("homebody").joinpath("models", model).open("rb") as file:
        return [layer.astype(np.float32) for name, layer in np.load(file).items() if name.startswith(network)]
