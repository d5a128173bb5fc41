"""SigLIP base (Zhai and others, 2023): image and text towers, built as OpenVINO graphs from the weights."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from homebody.core.errors import InputError
from homebody.networks.hub import HubFile
from homebody.networks.layers import Layers, Node
from homebody.networks.runtime import compile_network, ops, ov

WEIGHTS = HubFile(
    "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "model.safetensors"
)
WEIGHTS_SHA256 = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
EMBEDDING_SIZE, HEAD_COUNT, LAYER_COUNT = 768, 12, 12
IMAGE_SIDE, PATCH_SIDE = 224, 16  # Pixels.
GRID_SIDE = IMAGE_SIDE // PATCH_SIDE
TEXT_TOKEN_COUNT = 64
FEATURE_LAYER_NUMBERS = (4, 8, 11)
MIN_PATCH_WEIGHT = 1e-3
LAYER_NORM_EPSILON = 1e-6


class ImageEncoder:
    """The image tower. Threads may share an instance."""

    def __init__(self, weights_path: Path) -> None:
        layers = _load_tower(weights_path, "vision_model")
        images = ops.parameter([1, IMAGE_SIDE, IMAGE_SIDE, 3], np.uint8)
        planes = ops.transpose(ops.convert(images, np.float32), [0, 3, 1, 2])
        planes = ops.subtract(ops.divide(planes, np.float32(127.5)), np.float32(1))
        kernel = layers.constant("embeddings.patch_embedding.weight")
        patches = ops.convolution(planes, kernel, [PATCH_SIDE] * 2, [0, 0], [0, 0], [1, 1])
        layer_outputs = _encode_tokens(layers, layers.tokens(patches, "embeddings.patch_embedding.bias"))
        tokens = layers.layer_norm(layer_outputs[-1], "post_layernorm")
        features = [
            ops.mvn(layer_outputs[number - 1], [2], True, LAYER_NORM_EPSILON, "inside_sqrt")
            for number in FEATURE_LAYER_NUMBERS
        ]
        self._encoder = compile_network(ov.Model([tokens, ops.concat(features, 2)], [images]))
        self._pooler = compile_network(_build_pooler(layers))

    def encode_image(self, rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Encode `rgb`, a uint8 array (IMAGE_SIDE, IMAGE_SIDE, 3), into two arrays with a row per patch.

        They are the final tokens, and the normalized outputs of the layers `FEATURE_LAYER_NUMBERS`.
        """
        outputs = self._encoder([np.ascontiguousarray(rgb[None])])
        return outputs[0][0], outputs[1][0]

    def pool_tokens(self, tokens: np.ndarray, patch_weights: np.ndarray) -> np.ndarray:
        """Return a unit-length embedding for each row of `patch_weights`, which scales the attention.

        A row of ones gives SigLIP's own image embedding.
        """
        bias = np.log(patch_weights + MIN_PATCH_WEIGHT, dtype=np.float32)
        embeddings = self._pooler([tokens[None], bias[None, None]])[0][0]
        return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)


def embed_texts(weights_path: Path, token_ids: np.ndarray) -> np.ndarray:
    """Return a unit-length embedding for each row of `token_ids`, shape (n, TEXT_TOKEN_COUNT)."""
    layers = _load_tower(weights_path, "text_model")
    token_vectors = ops.parameter([1, TEXT_TOKEN_COUNT, EMBEDDING_SIZE], np.float32)
    tokens = layers.layer_norm(_encode_tokens(layers, token_vectors)[-1], "final_layer_norm")
    network = compile_network(ov.Model([layers.linear(tokens, "head")], [token_vectors]))
    vocabulary = layers.weights["embeddings.token_embedding.weight"]
    embeddings = np.array([network([vocabulary[row][None]])[0][0, -1] for row in token_ids])
    return embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)


def _load_tower(weights_path: Path, tower_name: str) -> Layers:
    """Read the tensors of `tower_name` from `weights_path`, without the name's prefix."""
    prefix = f"{tower_name}."
    try:
        with safe_open(weights_path, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(prefix)]  # noqa: SIM118
            weights: Mapping[str, np.ndarray] = {
                name.removeprefix(prefix): file.get_tensor(name) for name in names
            }
    except SafetensorError as error:
        raise InputError(weights_path, f"not a safetensors file ({error})") from error
    return Layers(weights, EMBEDDING_SIZE, HEAD_COUNT, LAYER_NORM_EPSILON)


def _encode_tokens(layers: Layers, tokens: Node) -> list[Node]:
    """Add the position embeddings to `tokens`, and return the output of each pre-norm transformer block."""
    outputs = []
    tokens = ops.add(tokens, layers.constant("embeddings.position_embedding.weight"))
    for layer_index in range(LAYER_COUNT):
        name = f"encoder.layers.{layer_index}"
        normalized = layers.layer_norm(tokens, f"{name}.layer_norm1")
        attended = layers.attention(
            *(layers.linear(normalized, f"{name}.self_attn.{part}_proj") for part in "qkv")
        )
        tokens = ops.add(tokens, layers.linear(attended, f"{name}.self_attn.out_proj"))
        tokens = _add_mlp(layers, tokens, f"{name}.layer_norm2", f"{name}.mlp")
        outputs.append(tokens)
    return outputs


def _build_pooler(layers: Layers) -> ov.Model:
    """Return the attention-pooling head, which takes the tokens and a row of attention biases per output."""
    tokens = ops.parameter([1, GRID_SIDE**2, EMBEDDING_SIZE], np.float32)
    attention_bias = ops.parameter([1, 1, -1, GRID_SIDE**2], np.float32)
    weights = np.split(layers.weights["head.attention.in_proj_weight"], 3)
    biases = np.split(layers.weights["head.attention.in_proj_bias"], 3)
    query, key, value = (
        ops.add(ops.matmul(node, weight, False, True), bias)
        for node, weight, bias in zip(
            (layers.constant("head.probe"), tokens, tokens), weights, biases, strict=True
        )
    )
    pooled = layers.linear(layers.attention(query, key, value, attention_bias), "head.attention.out_proj")
    return ov.Model([_add_mlp(layers, pooled, "head.layernorm", "head.mlp")], [tokens, attention_bias])


def _add_mlp(layers: Layers, tokens: Node, norm_name: str, mlp_name: str) -> Node:
    hidden = ops.gelu(layers.linear(layers.layer_norm(tokens, norm_name), f"{mlp_name}.fc1"), "tanh")
    return ops.add(tokens, layers.linear(hidden, f"{mlp_name}.fc2"))
