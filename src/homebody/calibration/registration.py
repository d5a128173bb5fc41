"""The homography that lays landmarks on a picture's edges, in pixels at the working size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from homebody.calibration.landmarks import Edges, Landmarks
from homebody.core.view import transformed

ON_EDGE = 0.8  # pixels
SURE, FAIR, FAINT, CHANCE = 0.55, 0.35, 0.25, 0.12  # shares of the landmarks that lie on edges
HINT, OUTDONE = 0.22, 3.0  # a share again, and a ratio of two
FEWEST_LANDMARKS, MANY_LANDMARKS = 30, 45
REACHES = (6, 4, 2)  # pixels, in successive rounds
STIFFNESS = 1600.0  # how firmly the fit keeps to a shift, a roll and a zoom where the edges leave it free
INERTIA = 0.01
SEARCH_CELLS = 80  # along the picture
FARTHEST = 0.33  # shift, as a share of the picture
ROLLS_DEG = (0, -3, 3, -6, 6, -9, 9, -12, 12)
RIVALS = 3
# Of a homography's first eight entries, the sums that are zero for a shift, a roll and a zoom.
_BENDS = np.array([np.eye(8)[0] - np.eye(8)[4], np.eye(8)[1] + np.eye(8)[3], np.eye(8)[6], np.eye(8)[7]])


@dataclass(frozen=True)
class Fit:
    marks: Landmarks
    edges: Edges
    homography: np.ndarray

    @cached_property
    def placed(self) -> Landmarks:
        """Those that fall within the picture."""
        placed = self.marks.moved(self.homography)
        return placed[placed.inside(self.edges.size)]

    @cached_property
    def found(self) -> np.ndarray:
        return np.abs(self.edges.offsets(self.placed, 1)) < ON_EDGE

    @cached_property
    def support(self) -> float:
        return self.placed.share(self.found) if len(self.placed) >= FEWEST_LANDMARKS else 0.0

    @property
    def is_credible(self) -> bool:
        return self.support >= FAIR and self._is_spread(FEWEST_LANDMARKS)

    def outdoes(self, other: Fit) -> bool:
        """Too little of the room shows for it to be credible, but the other explains far less."""
        return self.support >= max(HINT, OUTDONE * other.support) and self._is_spread(MANY_LANDMARKS)

    def _is_spread(self, count: int) -> bool:
        found = self.placed[self.found]
        return len(found) >= count and found.span(self.edges.size)

    def refined(self, reaches: Sequence[int] = REACHES) -> Fit:
        """Each landmark is drawn to the edge across from it, by reweighted least squares."""
        homography = self.homography
        for reach in reaches:
            placed = self.marks.moved(homography)
            offsets = self.edges.offsets(placed, reach)
            near = np.isfinite(offsets) & placed.inside(self.edges.size)
            if np.count_nonzero(near) < FEWEST_LANDMARKS / 2:
                break
            targets = Landmarks(placed.points + offsets[:, None] * placed.normals, placed.normals)
            homography = _solve(self.marks.points[near], targets[near], homography, reach, self.edges.size)
        return Fit(self.marks, self.edges, homography)

    def searched(self, rolls_deg: Sequence[float] = ROLLS_DEG) -> Fit:
        """The best fit at any shift from this one, and at these further rolls."""
        field = _coarse_spectrum(self.edges)
        starts = [_roll(roll_deg, self.edges.size) @ self.homography for roll_deg in rolls_deg]
        peaks = [(*_best_shift(self.marks.moved(start), field, self.edges.size), start) for start in starts]
        peaks.sort(key=lambda peak: -peak[0])
        fits = (Fit(self.marks, self.edges, shift @ start).refined() for _, shift, start in peaks[:RIVALS])
        best = max(fits, key=lambda fit: fit.support)
        return best if best.support >= SURE else max(best, best.refined(), key=lambda fit: fit.support)

    def rules_out(self, shown: Landmarks) -> bool:
        """Whether a picture with these landmarks is of another view, and not merely too dim to tell."""
        size, known = self.edges.size, self.marks
        telling = min(len(known), len(shown)) >= 2 * FEWEST_LANDMARKS and len(shown) >= len(known) / 2
        return telling and known.span(size) and shown.span(size) and self.support < CHANCE


def displacement(first: np.ndarray, second: np.ndarray, size: tuple[int, int]) -> float:
    """How far apart two homographies put a point that is halfway to a corner, at most."""
    points = np.array([(0.25, 0.25), (0.75, 0.25), (0.25, 0.75), (0.75, 0.75)]) * size
    return float(np.hypot(*(transformed(first, points) - transformed(second, points)).T).max())


def in_picture_units(homography: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    to_pixels = units_to_pixels(size)
    converted = np.linalg.inv(to_pixels) @ homography @ to_pixels
    return converted / converted[2, 2]


def units_to_pixels(size: tuple[int, int]) -> np.ndarray:
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def _solve(
    points: np.ndarray, targets: Landmarks, start: np.ndarray, reach: int, size: tuple[int, int]
) -> np.ndarray:
    unit = max(size) / 2
    centred = np.array([[1, 0, -size[0] / 2], [0, 1, -size[1] / 2], [0, 0, unit]]) / unit
    uncentred = np.linalg.inv(centred)
    sources = np.column_stack([transformed(centred, points), np.ones(len(points))])
    normals = targets.normals
    levels = (transformed(centred, targets.points) * normals).sum(axis=1)
    rows = np.hstack([normals[:, :1] * sources, normals[:, 1:] * sources, -levels[:, None] * sources[:, :2]])
    before = (centred @ start @ uncentred).ravel()
    entries = before = before[:8] / before[8]
    prior = (STIFFNESS / unit**2) ** 2 * _BENDS.T @ _BENDS + INERTIA**2 * np.eye(8)
    for scale in np.array([1 / 2, 1 / 4, 1 / 8]) * reach / unit:
        weighted = rows.T / (1 + ((rows @ entries - levels) / scale) ** 2) ** 2
        entries = np.linalg.solve(weighted @ rows + prior, weighted @ levels + INERTIA**2 * before)
    return uncentred @ np.append(entries, 1).reshape(3, 3) @ centred


def _roll(angle_deg: float, size: tuple[int, int]) -> np.ndarray:
    return np.vstack([cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), angle_deg, 1), (0, 0, 1)])


def _coarse_spectrum(edges: Edges) -> np.ndarray:
    """Of the edges' directions in each cell, with faint and strong edges counting alike."""
    cell = max(edges.size) // SEARCH_CELLS
    size = edges.size[0] // cell, edges.size[1] // cell
    squares = edges.orientations[: size[1] * cell, : size[0] * cell]
    parts = cv2.merge([squares.real, squares.imag, np.abs(squares)])
    cells = cv2.GaussianBlur(cv2.resize(parts, size, interpolation=cv2.INTER_AREA), (3, 3), 0.6)
    field = (cells[..., 0] + 1j * cells[..., 1]) / (cv2.blur(cells[..., 2], (3, 3)) + 0.5)
    padded = [cv2.getOptimalDFTSize(round(side * (1 + FARTHEST))) for side in field.shape]
    return np.fft.fft2(field, padded)


def _best_shift(marks: Landmarks, spectrum: np.ndarray, size: tuple[int, int]) -> tuple[float, np.ndarray]:
    """The height of the peak of their correlation, and its shift as a homography."""
    marks, cell = marks[marks.inside(size)], max(size) // SEARCH_CELLS
    votes = np.zeros(spectrum.shape, np.complex64)
    x, y = ((marks.points + 0.5) // cell).astype(int).T
    votes[y, x] = (marks.normals @ (1, 1j)) ** 2
    rows, columns = (
        np.arange(-reach, reach + 1) for reach in (FARTHEST * np.array(size[::-1]) / cell).astype(int)
    )
    correlation = np.fft.ifft2(spectrum * np.fft.fft2(votes).conj()).real[np.ix_(rows, columns)]
    peak = np.unravel_index(correlation.argmax(), correlation.shape)
    shift = np.eye(3)
    shift[:2, 2] = cell * columns[peak[1]], cell * rows[peak[0]]
    return float(correlation[peak]), shift
