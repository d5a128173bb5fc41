"""Whether a frame shows the room at all, so that time when it does not counts as unobserved."""

import math

import cv2
import numpy as np

from homebody.core.frame import Frame
from homebody.people.freeze import FreezeWatch

CELLS_ACROSS = 32
DARK_LEVEL, BRIGHT_LEVEL = 32, 224  # these only name the cause: a dim picture with edges is not blind
EDGE_LEVELS = 3.0  # an edge between cells passes this, plus a multiple of the pixels' noise
EDGE_NOISES = 1.5
FLAT_LEVELS = 4.0  # the range of a picture that is all one shade
FLAT_SHARE = 0.9  # of its cells; the rest may hold a clock drawn by the camera
FEWEST_EDGES = 0.005  # as a share of the cells
SMOOTH_EDGES, DETAILED_EDGES = 0.02, 0.1
NEAREST_MM = 250  # a reading nearer than this is of something against the lens
FEWEST_READINGS = 0.01  # as a share of the pixels
REMNANT = 0.2  # of the usual edges or readings
USUAL_S = 10.0  # over which the usual is averaged
MOVED_LEVELS, MOVED_MM = 32, 100  # more than compression changes a pixel
SAMPLES_ACROSS = 80
CLOSE_LOOK_S = 1.0
SAME_CONTRAST = 0.1


class Visibility:
    """`update` gives "", "dark", "covered", "glare" or "frozen". Depth decides where there is any.

    A freeze is known only some time after it began, so `since_s` may lie before the first frame to report it.
    """

    def __init__(self) -> None:
        self.since_s = 0.0
        self._cause = ""
        self._freeze = FreezeWatch()
        self._usual: float | None = None  # share of edges or readings
        self._last_s = 0.0
        self._clear = (0.0, 0.0, 0.0)  # the time, contrast and edges of the last close look

    def update(self, frame: Frame) -> str:
        if frame.depth_mm is not None:
            samples, moved = thin(frame.depth_mm), MOVED_MM
            cause, content = self._judge_depth(samples)
        else:
            assert frame.colour is not None
            samples, moved = cv2.cvtColor(thin(frame.colour), cv2.COLOR_RGB2GRAY), MOVED_LEVELS
            cause, content = self._glance(frame.colour, samples, frame.time_s)
        since_s = frame.time_s
        if cause:
            self._freeze.interrupt()
        elif self._freeze.update(frame.time_s, samples, moved):
            cause, since_s = "frozen", self._freeze.since_s
        else:
            self._learn(content, frame.time_s)
        if cause != self._cause:
            self._cause, self.since_s = cause, since_s
        self._last_s = frame.time_s
        return cause

    def _learn(self, content: float, time_s: float) -> None:
        usual = content if self._usual is None else self._usual
        self._usual = content + (usual - content) * math.exp((self._last_s - time_s) / USUAL_S)

    def _judge_depth(self, depth_mm: np.ndarray) -> tuple[str, float]:
        readings = np.count_nonzero(depth_mm >= NEAREST_MM) / depth_mm.size
        return "covered" if readings < max(FEWEST_READINGS, REMNANT * (self._usual or 0)) else "", readings

    def _glance(self, rgb: np.ndarray, samples: np.ndarray, time_s: float) -> tuple[str, float]:
        """A picture that has kept the contrast of a recent clear one is not looked at closely."""
        contrast = cv2.meanStdDev(samples)[1].item()
        clear_s, clear_contrast, edges = self._clear
        if (
            time_s - clear_s < CLOSE_LOOK_S
            and abs(contrast - clear_contrast) < SAME_CONTRAST * clear_contrast
        ):
            return "", edges
        cause, edges = self._judge_colour(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
        self._clear = (time_s, 0.0 if cause else contrast, edges)
        return cause, edges

    def _judge_colour(self, grey: np.ndarray) -> tuple[str, float]:
        """Blind if its edges are all but gone, and it is either flat, or smooth where it once had detail."""
        cells = average_cells(grey)
        edges, usual = share_of_edges(cells, thin(grey)), self._usual or 0.0
        if edges >= max(FEWEST_EDGES, REMNANT * usual):
            return "", edges
        level = float(np.median(cells))
        flat = np.mean(np.abs(cells - level) <= FLAT_LEVELS / 2) >= FLAT_SHARE
        if not flat and not (edges < SMOOTH_EDGES and usual >= DETAILED_EDGES):
            return "", edges
        return "dark" if level < DARK_LEVEL else "glare" if level > BRIGHT_LEVEL else "covered", edges


def thin(picture: np.ndarray) -> np.ndarray:
    """Every few pixels, not averaged, so that the sensor's noise is kept."""
    step = max(1, max(picture.shape) // SAMPLES_ACROSS)
    size = (max(1, picture.shape[1] // step), max(1, picture.shape[0] // step))
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST)


def average_cells(grey: np.ndarray) -> np.ndarray:
    side = max(1, min(max(grey.shape) // CELLS_ACROSS, *grey.shape))
    sums = cv2.integral(grey)[::side, ::side]
    return (sums[1:, 1:] - sums[1:, :-1] - sums[:-1, 1:] + sums[:-1, :-1]).astype(np.float32) / side**2


def share_of_edges(cells: np.ndarray, samples: np.ndarray) -> float:
    """Second differences, so that the smooth shading of a hand or cloth over the lens gives none."""
    noise = cv2.norm(samples[:, 1:], samples[:, :-1], cv2.NORM_L1) / samples.size
    bends = np.abs(cv2.Laplacian(cells, cv2.CV_32F)[1:-1, 1:-1])
    return np.count_nonzero(bends > EDGE_LEVELS + EDGE_NOISES * noise) / cells.size
