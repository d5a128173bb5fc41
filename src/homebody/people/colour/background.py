"""Background subtraction on log-colour images."""

from dataclasses import dataclass

import cv2
import numpy as np

from homebody.people.colour.log_colour import BLACK_OFFSET


@dataclass(frozen=True)
class BackgroundConfig:
    """Differences are in log brightness or opponent colour; gradients are per pixel."""

    learning_time_s: float = 2.0
    noise_time_s: float = 1.0
    noise_sigma_count: float = 3.5
    # Changes that lighting and shadows seldom cause.
    min_darkening: float = 0.8
    min_brightening: float = 0.42
    min_colour_change: float = 0.13
    min_edge_gradient: float = 0.075
    min_weak_change: float = 0.11  # Counts only between strong changes.
    min_motion: float = 0.1
    min_texture_gradient: float = 0.02
    max_shadow_texture_change: float = 0.5  # Fraction of a texture's gradient.


CONFIG = BackgroundConfig()
_OPENING_KERNEL = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))
_CLOSING_KERNEL = np.ones((9, 9), np.uint8)
_TEXTURE_WINDOW = (5, 5)
_SAMPLE_GRID = np.s_[2::6, 2::6]


class BackgroundModel:
    """A running average of the empty room that compensates exposure and white balance and ignores shadows."""

    def __init__(self, image: np.ndarray) -> None:
        self.background_image = image.copy()
        self.current_image = image  # The latest frame, at the exposure of `background_image`.
        self.motion_times_s = np.full(image.shape[:2], -np.inf)  # When each pixel last changed.
        self.motion_fraction = 0.0  # Of the latest frame.
        self.log_exposure = 0.0  # Of the latest frame, relative to `background_image`.
        self._motion_reference = cv2.extractChannel(image, 0)
        blurred = cv2.GaussianBlur(self._motion_reference, (0, 0), 1.0)
        self._noise = 2 * _compute_median_difference(self._motion_reference, blurred)
        self._learning_mask = np.ones(image.shape[:2], bool)

    def segment_foreground(self, image: np.ndarray, time_s: float, elapsed_s: float) -> np.ndarray:
        """Make `image` the current frame and return its foreground mask."""
        offset = estimate_exposure_offset(image, self.background_image, self._learning_mask)
        self.log_exposure, image = float(offset[0]), cv2.subtract(image, np.append(offset, 0.0))
        noise = _compute_median_difference(image[..., 0], self.current_image[..., 0])
        self._noise += min(elapsed_s / CONFIG.noise_time_s, 1.0) * (noise - self._noise)
        self.current_image = image
        brightness, background = cv2.extractChannel(image, 0), cv2.extractChannel(self.background_image, 0)
        margin = cv2.exp(-cv2.max(brightness, background)) * (CONFIG.noise_sigma_count * self._noise)
        moved = _remove_specks(cv2.absdiff(brightness, self._motion_reference) - margin > CONFIG.min_motion)
        np.copyto(self._motion_reference, brightness, where=moved)
        self.motion_times_s[moved] = time_s
        self.motion_fraction = np.count_nonzero(moved) / moved.size
        return _threshold_change(cv2.subtract(image, self.background_image), background, margin)

    def update_background(self, protected_mask: np.ndarray, elapsed_s: float) -> None:
        """Blend the current frame into the background, except around `protected_mask`."""
        learning_mask = 1 - cv2.dilate(protected_mask.view(np.uint8), _CLOSING_KERNEL)
        self._learning_mask = learning_mask.view(bool)
        rate = min(elapsed_s / CONFIG.learning_time_s, 0.5)
        cv2.accumulateWeighted(self.current_image, self.background_image, rate, learning_mask)

    def absorb_pixels(self, mask: np.ndarray) -> None:
        """Copy the current frame into the background at `mask`."""
        cv2.copyTo(self.current_image, mask.view(np.uint8), self.background_image)


def estimate_exposure_offset(image: np.ndarray, background: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return the median of `image - background` within `mask`, for each channel."""
    changes = (image[_SAMPLE_GRID] - background[_SAMPLE_GRID])[mask[_SAMPLE_GRID]]
    middle = len(changes) // 2
    return np.partition(changes, middle, axis=0)[middle] if len(changes) else np.zeros(3, np.float32)


def compute_gradient_magnitude(values: np.ndarray) -> np.ndarray:
    across, down = (cv2.Sobel(values, -1, dx, 1 - dx, ksize=1, scale=0.5) for dx in (1, 0))
    return cv2.magnitude(across, down)


def _compute_median_difference(brightness: np.ndarray, other: np.ndarray) -> float:
    """Return the median linear difference of two log-brightness images, relative to the bright level."""
    samples = brightness[_SAMPLE_GRID]
    differences = np.abs(samples - other[_SAMPLE_GRID]) * np.maximum(np.exp(samples), BLACK_OFFSET)
    return float(np.partition(differences.ravel(), differences.size // 2)[differences.size // 2])


def _threshold_change(change: np.ndarray, background: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Return where `change` exceeds the noise `margin` and is no shadow, which is soft and keeps texture."""
    brightness, red, yellow = cv2.split(change)
    gradient, magnitude = compute_gradient_magnitude(brightness), np.abs(brightness) - margin
    weak = magnitude > CONFIG.min_weak_change
    strong = (magnitude > CONFIG.min_darkening) | ((magnitude > CONFIG.min_brightening) & (brightness > 0))
    strong |= cv2.magnitude(red, yellow) - 1.5 * margin > CONFIG.min_colour_change
    strong |= weak & (gradient - 0.4 * margin > CONFIG.min_edge_gradient)
    texture = cv2.blur(compute_gradient_magnitude(background), _TEXTURE_WINDOW)
    is_no_shadow = (texture < CONFIG.min_texture_gradient) | (
        cv2.blur(gradient, _TEXTURE_WINDOW) > CONFIG.max_shadow_texture_change * texture
    )
    closed = cv2.morphologyEx((strong & is_no_shadow).view(np.uint8), cv2.MORPH_CLOSE, _CLOSING_KERNEL)
    return _remove_specks((strong | weak) & closed.view(bool))


def _remove_specks(mask: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _OPENING_KERNEL).view(bool)
