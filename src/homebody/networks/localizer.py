"""The person localizer: a small convolutional head that predicts a box for each of SigLIP's patches."""

from collections.abc import Mapping

import numpy as np

from homebody.networks.layers import Layers
from homebody.networks.runtime import compile_network, ops, ov
from homebody.networks.siglip import GRID_SIDE

PATCH_CENTRES = (np.stack(np.meshgrid(*[np.arange(GRID_SIDE)] * 2), -1).reshape(-1, 2) + 0.5) / GRID_SIDE


class Localizer:
    """A linear projection, residual blocks of two 3 × 3 convolutions, and a linear output."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        weights = {name: array.astype(np.float32) for name, array in weights.items()}
        channel_count, feature_count = weights["projection.weight"].shape
        self._layers = layers = Layers(weights, channel_count, 1, 0.0)  # The graph shares its arrays.
        features = ops.parameter([1, GRID_SIDE**2, feature_count], np.float32)
        planes = ops.transpose(layers.linear(features, "projection"), [0, 2, 1])
        planes = ops.reshape(planes, [1, channel_count, GRID_SIDE, GRID_SIDE], False)
        for first_index in range(0, sum(name.startswith("convolutions") for name in weights) // 2, 2):
            residual = planes
            for name in (f"convolutions.{first_index}", f"convolutions.{first_index + 1}"):
                kernel = layers.constant(f"{name}.weight")
                residual = ops.convolution(ops.relu(residual), kernel, [1, 1], [1, 1], [1, 1], [1, 1])
                residual = ops.add(residual, weights[f"{name}.bias"][:, None, None])
            planes = ops.add(planes, residual)
        tokens = ops.transpose(ops.reshape(ops.relu(planes), [1, channel_count, -1], False), [0, 2, 1])
        self._network = compile_network(ov.Model([ops.sigmoid(layers.linear(tokens, "output"))], [features]))

    def predict_boxes(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return for each row of `features` a normalized person box, and its expected IoU as a score."""
        outputs = self._network([features[None]])[0][0]
        boxes = np.hstack([PATCH_CENTRES - outputs[:, 1:3], PATCH_CENTRES + outputs[:, 3:]])
        return boxes.clip(0, 1), outputs[:, 0]
