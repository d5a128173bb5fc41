"""DINOv2, small (Oquab and others, 2023): general picture features, from a graph built on its weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import cv2
import numpy as np
from safetensors.numpy import load_file

from homebody.networks.hub import HubFile
from homebody.networks.layers import Layers, Node, imagenet_input
from homebody.networks.runtime import Network, compile_network, ops, ov

WEIGHTS = HubFile("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors")
WIDTH, HEADS, LAYERS = 384, 6, 12
PATCH = 14  # pixels
EPSILON = 1e-6
TOKENS_AT_ONCE = 1024  # larger batches take more memory and are no faster


@dataclass(frozen=True, slots=True)
class Tokens:
    whole: np.ndarray  # (n, WIDTH): the class token
    patches: np.ndarray  # (n, rows, columns, WIDTH)


def embed(pictures: np.ndarray) -> Tokens:
    """The last layer's normalised tokens of RGB bytes (n, height, width, 3), with sides that PATCH divides.

    The weights (88 MB) are downloaded on first use.
    """
    count, height, width, _ = pictures.shape
    if height % PATCH or width % PATCH:
        raise ValueError(f"the sides of a {width} × {height} picture are not multiples of {PATCH}")
    rows, columns = height // PATCH, width // PATCH
    tokens = np.empty((count, 1 + rows * columns, WIDTH), np.float32)
    batch = max(1, TOKENS_AT_ONCE // (rows * columns))
    for first in range(0, count, batch):
        inputs = [imagenet_input(pictures[first : first + batch]), _position_code(rows, columns)]
        tokens[first : first + batch] = _network()(inputs)[0]
    return Tokens(tokens[:, 0], tokens[:, 1:].reshape(count, rows, columns, WIDTH))


@cache
def _weights() -> Mapping[str, np.ndarray]:
    return load_file(WEIGHTS.fetch("run this once where {address} can be reached"))


@lru_cache(maxsize=8)
def _position_code(rows: int, columns: int) -> np.ndarray:
    """The class token with its place, then the patches' places, stretched from the square that was learnt."""
    places = _weights()["embeddings.position_embeddings"][0]
    side = round(np.sqrt(len(places) - 1))
    planes = places[1:].T.reshape(WIDTH, side, side)
    stretched = [cv2.resize(plane, (columns, rows), interpolation=cv2.INTER_CUBIC) for plane in planes]
    first = _weights()["embeddings.cls_token"][0] + places[:1]
    return np.concatenate([first, np.reshape(stretched, (WIDTH, -1)).T])[None]


@cache
def _network() -> Network:
    layers = Layers(_weights(), WIDTH, HEADS, EPSILON)
    pictures = ops.parameter([-1, 3, -1, -1], np.float32)
    positions = ops.parameter([1, -1, WIDTH], np.float32)
    projection = "embeddings.patch_embeddings.projection"
    kernel = layers.constant(f"{projection}.weight")
    planes = ops.convolution(pictures, kernel, [PATCH, PATCH], [0, 0], [0, 0], [1, 1])
    x = ops.add(
        ops.pad(layers.tokens(planes, f"{projection}.bias"), [0, 1, 0], [0, 0, 0], "constant"), positions
    )
    for layer in range(LAYERS):
        x = _block(layers, x, f"encoder.layer.{layer}")
    return compile_network(ov.Model([layers.layer_norm(x, "layernorm")], [pictures, positions]))


def _block(layers: Layers, x: Node, name: str) -> Node:
    normal = layers.layer_norm(x, f"{name}.norm1")
    mixed = layers.attention(
        *(layers.linear(normal, f"{name}.attention.attention.{part}") for part in ("query", "key", "value"))
    )
    change = layers.linear(mixed, f"{name}.attention.output.dense")
    x = ops.add(x, ops.multiply(change, layers.constant(f"{name}.layer_scale1.lambda1")))
    hidden = ops.gelu(layers.linear(layers.layer_norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"), "erf")
    change = layers.linear(hidden, f"{name}.mlp.fc2")
    return ops.add(x, ops.multiply(change, layers.constant(f"{name}.layer_scale2.lambda1")))
