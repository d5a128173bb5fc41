from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import load_file
from scipy.special import erf, softmax

from homebody.networks.dino import embed


def bicubic_matrix(size, source):
    """PyTorch's bicubic resampling without aligned corners: Keys' kernel with a = -0.75, edges repeated."""
    matrix = np.zeros((size, source))
    for row in range(size):
        at = (row + 0.5) * source / size - 0.5
        for tap in range(int(np.floor(at)) - 1, int(np.floor(at)) + 3):
            d = abs(at - tap)
            weight = 1.25 * d**3 - 2.25 * d**2 + 1 if d <= 1 else -0.75 * (d**3 - 5 * d**2 + 8 * d - 4)
            matrix[row, np.clip(tap, 0, source - 1)] += weight
    return matrix


def plain_dino(weights, rgb):
    """The network as its authors define it, sharing no code with the graph."""

    def linear(x, name):
        return x @ weights[f"{name}.weight"].reshape(-1, x.shape[1]).T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / np.sqrt(x.var(axis=1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    rows, columns = rgb.shape[0] // 14, rgb.shape[1] // 14
    x = (rgb / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    x = x.reshape(rows, 14, columns, 14, 3).transpose(0, 2, 4, 1, 3).reshape(rows * columns, -1)
    places = weights["embeddings.position_embeddings"][0]
    grid = np.kron(bicubic_matrix(rows, 37), bicubic_matrix(columns, 37)) @ places[1:]
    x = linear(x, "embeddings.patch_embeddings.projection") + grid
    x = np.vstack([weights["embeddings.cls_token"][0] + places[0], x])
    for name in (f"encoder.layer.{layer}" for layer in range(12)):
        q, k, v = (
            np.hsplit(linear(norm(x, f"{name}.norm1"), f"{name}.attention.attention.{part}"), 6)
            for part in ("query", "key", "value")
        )
        mixed = np.hstack([softmax(q[head] @ k[head].T / 8, axis=1) @ v[head] for head in range(6)])
        x = x + linear(mixed, f"{name}.attention.output.dense") * weights[f"{name}.layer_scale1.lambda1"]
        hidden = linear(norm(x, f"{name}.norm2"), f"{name}.mlp.fc1")
        hidden = hidden * (1 + erf(hidden / np.sqrt(2))) / 2
        x = x + linear(hidden, f"{name}.mlp.fc2") * weights[f"{name}.layer_scale2.lambda1"]
    return norm(x, "layernorm")


@pytest.mark.parametrize("size", [(42, 70), (84, 28)])
def test_the_graph_agrees_with_a_plain_reading_of_the_weights(dino, size):
    pictures = np.random.default_rng(0).integers(0, 256, (2, *size, 3), np.uint8)
    tokens, expected = embed(pictures), plain_dino(load_file(dino), pictures[1])
    np.testing.assert_allclose(tokens.whole[1], expected[0], atol=2e-3)
    np.testing.assert_allclose(tokens.patches[1].reshape(-1, 384), expected[1:], atol=2e-3)
    assert tokens.patches.shape == (2, size[0] // 14, size[1] // 14, 384)


def test_a_side_that_would_be_cropped_is_refused():
    with pytest.raises(ValueError, match="multiples of 14"):
        embed(np.zeros((1, 28, 30, 3), np.uint8))


def test_threads_that_share_a_network_get_their_own_answers(dino):
    batches = np.random.default_rng(0).integers(0, 256, (6, 1, 28, 28, 3), np.uint8)
    with ThreadPoolExecutor(3) as pool:
        together = [tokens.whole for tokens in pool.map(embed, batches)]
    np.testing.assert_array_equal(together, [embed(batch).whole for batch in batches])
