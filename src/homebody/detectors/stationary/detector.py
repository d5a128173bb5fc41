"""A trained detector: from a picture to boxes with probabilities, and its file."""

import zipfile
import zlib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from homebody.core.errors import InputError
from homebody.detectors.stationary.examples import resized
from homebody.detectors.stationary.hierarchy import Hierarchy
from homebody.detectors.stationary.view import SIZE

FORMAT = 1
MAX_MODEL_BYTES = 50_000_000
LONGEST_SIDE_PX = 1280  # larger pictures are shrunk
LEAST_SCORE = 0.3


@dataclass(frozen=True, slots=True)
class StationaryDetector:
    hierarchy: Hierarchy
    aspect: float  # of the thing's usual box, width over height
    calibration: np.ndarray  # the slope and offset from the hierarchy's score to log odds

    def find(self, grey: np.ndarray, least_score: float = LEAST_SCORE) -> tuple[np.ndarray, np.ndarray]:
        """Boxes (n, 4) in the pixels of a uint8 picture, and their probabilities, best first."""
        if grey.ndim != 2 or grey.dtype != np.uint8 or not grey.size:
            raise ValueError(f"the picture should be grey and of uint8, not {grey.shape} of {grey.dtype}")
        working, scale = resized(grey, working_scale(grey.shape, self.aspect))
        poses, scores = self.hierarchy.search(working)
        centres, reach = poses[:, :SIZE], poses[:, [SIZE]] / 2
        boxes = np.hstack([(centres - reach) / scale, (centres + reach) / scale])
        probabilities = self.probabilities(scores)
        kept = probabilities >= least_score
        return boxes[kept].clip(0, np.tile(grey.shape[::-1], 2)), probabilities[kept]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return 0.5 + 0.5 * np.tanh((self.calibration[0] * scores + self.calibration[1]) / 2)

    def save(self, path: str | PathLike[str]) -> None:
        arrays = self.hierarchy.to_arrays() | {"calibration": self.calibration}
        with Path(path).open("wb") as file:
            np.savez_compressed(
                file, allow_pickle=False, detector_format=FORMAT, aspect=self.aspect, **arrays
            )

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        path = Path(path)
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > MAX_MODEL_BYTES:
                    raise ValueError("too large")
                if arrays["detector_format"] != FORMAT:
                    raise InputError(path, "a detector of another version of Homebody; train it again")
                aspect, calibration = arrays["aspect"].item(), arrays["calibration"].reshape(2)
                if not (0.01 < aspect < 100 and np.isfinite(calibration).all()):
                    raise ValueError("out of range")
                return cls(Hierarchy.from_arrays(arrays), aspect, calibration)
        except OSError as error:
            raise InputError(path, (error.strerror or "cannot be read").lower()) from None
        except KeyError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error:
            raise InputError(path, "not a model made by 'homebody detector train', or damaged") from None


def working_scale(shape: tuple[int, ...], aspect: float) -> np.ndarray:
    """Along x and y, so that the picture is not too large, and the thing sought is square in it."""
    return min(1, LONGEST_SIDE_PX / max(shape)) * aspect ** np.array([-0.5, 0.5])
