"""DETR with a ResNet-50 backbone (Carion and others, 2020), built as a graph straight from its weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from homebody.networks.layers import Layers, Node
from homebody.networks.runtime import ops, ov

WIDTH, HEADS, LAYERS = 256, 8, 6
BLOCKS_PER_STAGE = (3, 4, 6, 3)
STRIDE = 32
BACKBONE = "model.backbone.conv_encoder.model"
EPSILON = 1e-5


def build_detr(weights: Mapping[str, np.ndarray]) -> Any:
    """A model of any picture size, from a normalised picture and its `position_code` to logits and boxes."""
    graph = _Graph(weights, WIDTH, HEADS, EPSILON)
    picture = ops.parameter([1, 3, -1, -1], np.float32)
    positions = ops.parameter([1, -1, WIDTH], np.float32)
    objects = graph.decode(graph.encode(graph.backbone(picture), positions), positions)
    boxes = objects
    for layer, activation in enumerate((ops.relu, ops.relu, ops.sigmoid)):
        boxes = activation(graph.linear(boxes, f"bbox_predictor.layers.{layer}"))
    return ov.Model([graph.linear(objects, "class_labels_classifier"), boxes], [picture, positions])


def position_code(height: int, width: int) -> np.ndarray:
    """The sine code of each cell of the backbone's output. The picture's sides are multiples of STRIDE."""
    half = WIDTH // 2
    periods = 10000.0 ** (2 * (np.arange(half) // 2) / half)
    rows, columns = height // STRIDE, width // STRIDE
    codes = []
    for along in np.meshgrid(
        np.arange(1, rows + 1) / rows, np.arange(1, columns + 1) / columns, indexing="ij"
    ):
        angles = 2 * np.pi * along[..., None] / periods
        codes.append(np.where(np.arange(half) % 2, np.cos(angles), np.sin(angles)))
    return np.concatenate(codes, axis=-1).reshape(1, -1, WIDTH).astype(np.float32)


class _Graph(Layers):
    def backbone(self, picture: Node) -> Node:
        x = ops.relu(self.normalised_convolution(picture, f"{BACKBONE}.conv1", f"{BACKBONE}.bn1", 2))
        x = ops.max_pool(x, [2, 2], [1, 1], [1, 1], [1, 1], [3, 3]).output(0)
        for stage, blocks in enumerate(BLOCKS_PER_STAGE, 1):
            for block in range(blocks):
                x = self.bottleneck(
                    x, f"{BACKBONE}.layer{stage}.{block}", 2 if stage > 1 and not block else 1
                )
        x = self.convolution(x, self.weights["model.input_projection.weight"], 1)
        return self.tokens(x, "model.input_projection.bias")

    def bottleneck(self, x: Node, name: str, stride: int) -> Node:
        y = ops.relu(self.normalised_convolution(x, f"{name}.conv1", f"{name}.bn1", 1))
        y = ops.relu(self.normalised_convolution(y, f"{name}.conv2", f"{name}.bn2", stride))
        y = self.normalised_convolution(y, f"{name}.conv3", f"{name}.bn3", 1)
        if f"{name}.downsample.0.weight" in self.weights:
            x = self.normalised_convolution(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return ops.relu(ops.add(x, y))

    def normalised_convolution(self, x: Node, name: str, norm: str, stride: int) -> Node:
        """A convolution with its frozen batch normalisation folded in."""
        scale = self.weights[f"{norm}.weight"] / np.sqrt(self.weights[f"{norm}.running_var"] + EPSILON)
        shift = self.weights[f"{norm}.bias"] - self.weights[f"{norm}.running_mean"] * scale
        x = self.convolution(x, self.weights[f"{name}.weight"] * scale[:, None, None, None], stride)
        return ops.add(x, shift[None, :, None, None])

    @staticmethod
    def convolution(x: Node, kernel: np.ndarray, stride: int) -> Node:
        padding = [kernel.shape[-1] // 2] * 2
        return ops.convolution(
            x, ops.constant(kernel, shared_memory=True), [stride] * 2, padding, padding, [1, 1]
        )

    def encode(self, x: Node, positions: Node) -> Node:
        for layer in range(LAYERS):
            name = f"model.encoder.layers.{layer}"
            placed = ops.add(x, positions)
            x = self.feed_forward(self.attend(x, placed, placed, x, f"{name}.self_attn"), name)
        return x

    def decode(self, memory: Node, positions: Node) -> Node:
        queries = self.weights["model.query_position_embeddings.weight"][None]
        keys = ops.add(memory, positions)
        x = ops.constant(np.zeros_like(queries))
        for layer in range(LAYERS):
            name = f"model.decoder.layers.{layer}"
            placed = ops.add(x, queries)
            x = self.attend(x, placed, placed, x, f"{name}.self_attn")
            x = self.attend(x, ops.add(x, queries), keys, memory, f"{name}.encoder_attn")
            x = self.feed_forward(x, name)
        return self.layer_norm(x, "model.decoder.layernorm")

    def attend(self, x: Node, query: Node, key: Node, value: Node, name: str) -> Node:
        parts = {"q": query, "k": key, "v": value}
        mixed = self.attention(*(self.linear(parts[part], f"{name}.{part}_proj") for part in parts))
        change = self.linear(mixed, f"{name}.out_proj")
        return self.layer_norm(ops.add(x, change), f"{name}_layer_norm")

    def feed_forward(self, x: Node, name: str) -> Node:
        change = self.linear(ops.relu(self.linear(x, f"{name}.fc1")), f"{name}.fc2")
        return self.layer_norm(ops.add(x, change), f"{name}.final_layer_norm")
