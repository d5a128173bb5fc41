"""The faults of real cameras, added to a perfect picture."""

# mypy: allow-untyped-decorators

import cv2
import numpy as np
from numba import njit

from homebody.body.render import Canvas
from homebody.core.camera import Intrinsics

# A structured-light sensor of the Kinect and Xtion kind.
STEP_AT_ONE_METRE_M = 0.003  # it measures disparity in equal steps, so depth steps grow with distance squared
BASELINE_M = 0.075  # to the projector, whose shadows fall to the left of near things
NEAREST_M, FURTHEST_M = 0.5, 9.6
WEAKEST_ECHO = 0.0038  # per square metre of range; half of the readings are lost here
FLICKER_STEPS = 0.36  # up to twice this where the echo is weak
FIXED_ERROR_STEPS = 0.3
SPECKLE_RAD = 0.005  # the grain of the noise
EDGE_WOBBLE_RAD = 0.0022
BRIDGED_SHADOW_RAD = 0.005  # the sensor matches windows, which span a narrower shadow
SAME_SURFACE = 0.95  # as a ratio of depths
HOLE_SPREAD = 0.4
BLIND_MARGIN = 0.0125  # of the width, at the right

COLOUR_NOISE = 2.0  # grey levels
INFRARED_NOISE = 7.0
_STEPS_AT_ONE_METRE = np.float32(1 / STEP_AT_ONE_METRE_M)
_TILE_MARGIN = 160  # noise is cut from one larger tile, at another place for each frame


def _smooth_noise(rng: np.random.Generator, shape: tuple[int, int], sigma_px: float) -> np.ndarray:
    noise = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), sigma_px)
    return noise / noise.std()


def _window(tile: np.ndarray, index: int) -> np.ndarray:
    top, left = np.random.default_rng(index).integers(_TILE_MARGIN, size=2)
    return tile[top : top - _TILE_MARGIN, left : left - _TILE_MARGIN]


class DepthSensor:
    """Noise and steps that grow with distance, ragged edges, shadows, and holes where the echo is weak."""

    def __init__(self, lens: Intrinsics, rng: np.random.Generator, noise: float = 1.0) -> None:
        shape, grain_px = (lens.height, lens.width), SPECKLE_RAD * lens.fx
        tile = (lens.height + _TILE_MARGIN, lens.width + _TILE_MARGIN)
        wobble_px = EDGE_WOBBLE_RAD * lens.fx * noise
        self._flicker = np.stack(
            [
                _smooth_noise(rng, tile, grain_px) * wobble_px,
                _smooth_noise(rng, tile, grain_px) * wobble_px,
                _smooth_noise(rng, tile, grain_px) * FLICKER_STEPS * noise,
                np.exp(_smooth_noise(rng, tile, 0.8 * grain_px) * HOLE_SPREAD * 0.6),
            ],
            axis=-1,
        )
        self._fixed_steps = _smooth_noise(rng, shape, 3 * grain_px) * FIXED_ERROR_STEPS * noise
        self._weakest = np.exp(_smooth_noise(rng, shape, 1.3 * grain_px) * HOLE_SPREAD) * WEAKEST_ECHO * noise
        self._weakest[:, round(lens.width * (1 - BLIND_MARGIN)) :] = np.inf
        self._shadow_px_m, self._bridged_px = BASELINE_M * lens.fx, BRIDGED_SHADOW_RAD * lens.fx

    def read(self, canvas: Canvas, index: int) -> np.ndarray:
        """Millimetres, 0 for no reading. The same frame `index` gives the same noise."""
        flicker = _window(self._flicker, index)
        echo = _shadowed(canvas.depth_m, canvas.echo, self._shadow_px_m, self._bridged_px)
        return _measure(canvas.depth_m, echo, flicker, self._fixed_steps, self._weakest)


@njit(cache=True, fastmath=True, error_model="numpy")
def _shadowed(depth_m: np.ndarray, echo: np.ndarray, shadow_px_m: float, bridged_px: float) -> np.ndarray:
    """No echo from what the projector, off to the right, cannot light."""
    lit = np.empty_like(echo)
    for v in range(depth_m.shape[0]):
        edge = 1e9
        for u in range(depth_m.shape[1] - 1, -1, -1):
            column = u - shadow_px_m / depth_m[v, u]
            lit[v, u] = echo[v, u] if column < edge + bridged_px else 0.0
            edge = min(edge, column)
    return lit


@njit(cache=True, fastmath=True, error_model="numpy")
def _measure(
    depth_m: np.ndarray, echo: np.ndarray, flicker: np.ndarray, fixed_steps: np.ndarray, weakest: np.ndarray
) -> np.ndarray:
    """Each pixel looks a little to either side, and near things win: outlines come out ragged and fat."""
    height, width = depth_m.shape
    depth_mm = np.empty((height, width), np.uint16)
    for v in range(height):
        for u in range(width):
            across, down, steps_off, hole_odds = (
                flicker[v, u, 0],
                flicker[v, u, 1],
                flicker[v, u, 2],
                flicker[v, u, 3],
            )
            x, y = _pixel(u, across, width), _pixel(v, down, height)
            other_x, other_y = _pixel(u, -across, width), _pixel(v, -down, height)
            if depth_m[other_y, other_x] < SAME_SURFACE * depth_m[y, x]:
                x, y = other_x, other_y
            z = depth_m[y, x]
            weakness = weakest[v, u] * z * z / (echo[y, x] + np.float32(1e-9))
            if NEAREST_M < z < FURTHEST_M and weakness * hole_odds < 1:
                steps = _STEPS_AT_ONE_METRE / z + steps_off * (np.float32(1) + weakness) + fixed_steps[v, u]
                depth_mm[v, u] = np.rint(np.float32(1000) * _STEPS_AT_ONE_METRE / np.rint(steps))
            else:
                depth_mm[v, u] = 0
    return depth_mm


@njit(cache=True, fastmath=True)
def _pixel(index: int, shift: float, size: int) -> np.uint32:
    return np.uint32(min(max(np.float32(index) + np.rint(shift), np.float32(0)), np.float32(size - 1)))


class ColourSensor:
    def __init__(self, lens: Intrinsics, rng: np.random.Generator, noise: float = 1.0) -> None:
        grain = rng.standard_normal((lens.height + _TILE_MARGIN, lens.width + _TILE_MARGIN, 3), np.float32)
        self._grain = np.clip(128 + grain * COLOUR_NOISE * noise + 0.5, 0, 255).astype(np.uint8)
        self._infrared_blur_px = lens.width / 320

    def read(self, canvas: Canvas, index: int, light: float = 1.0) -> np.ndarray:
        soft = cv2.GaussianBlur(canvas.colour, (3, 3), 0.55)
        return cv2.addWeighted(soft, light, _window(self._grain, index), 1.0, -128)

    def read_infrared(self, canvas: Canvas, index: int) -> np.ndarray:
        grey = cv2.GaussianBlur(
            cv2.cvtColor(canvas.colour, cv2.COLOR_RGB2GRAY), (0, 0), self._infrared_blur_px
        )
        gain = INFRARED_NOISE / COLOUR_NOISE
        grain = np.ascontiguousarray(_window(self._grain, index)[..., 0])
        return cv2.cvtColor(cv2.addWeighted(grey, 0.8, grain, gain, 15 - 128 * gain), cv2.COLOR_GRAY2RGB)
