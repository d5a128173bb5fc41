"""What to show where a moved camera no longer looks: the room as it was, and nobody who was passing."""

import cv2
import numpy as np

LOOK_EVERY_S = 0.5
SMALL_SIDE = 160  # pixels, at which movement is looked for
MOVED_LEVELS = 14
AROUND_MOVEMENT = np.ones((15, 15), np.uint8)  # spans the plain middle of a body, which shows none
_GRID = np.s_[4::8, 4::8]


class Margins:
    """Pictures are RGB, all on one canvas, with a mask (uint8) of the part that the camera saw.

    Each place starts as the first sample shows it. When the camera follows somebody, that is before they
    get there. It is then kept up to date wherever the picture is at rest.
    """

    def __init__(self, samples: list[tuple[np.ndarray, np.ndarray]]) -> None:
        first, first_seen = samples[0]
        self._room, known = first.copy(), first_seen.copy()
        alike = [rgb for rgb, seen in samples if np.array_equal(seen, first_seen)]
        if len(alike) > 2:
            self._room = np.sort(alike, axis=0)[len(alike) // 2]
        for rgb, seen in samples:
            exposed = cv2.convertScaleAbs(rgb, alpha=1 / self._gain(rgb, seen & known))
            cv2.copyTo(exposed, seen & ~known, self._room)
            known |= seen
        self._looked_s = -np.inf
        self._earlier: tuple[np.ndarray, np.ndarray] | None = None

    def filled(self, rgb: np.ndarray, seen: np.ndarray) -> np.ndarray:
        return cv2.copyTo(rgb, seen, cv2.convertScaleAbs(self._room, alpha=self._gain(rgb, seen)))

    def learn(self, rgb: np.ndarray, seen: np.ndarray, time_s: float) -> None:
        if time_s - self._looked_s < LOOK_EVERY_S:
            return
        gain, scale = self._gain(rgb, seen), SMALL_SIDE / max(seen.shape)
        exposed = cv2.convertScaleAbs(rgb, alpha=1 / gain)
        small, small_seen = (cv2.resize(each, None, fx=scale, fy=scale) for each in (exposed, seen))
        if self._earlier:
            earlier, earlier_seen = self._earlier
            both = (small_seen & earlier_seen) == 255
            moved = cv2.blur(cv2.absdiff(small, earlier), (3, 3)).max(axis=-1) > MOVED_LEVELS / gain
            resting = both & (cv2.dilate((moved & both).view(np.uint8), AROUND_MOVEMENT) == 0)
            resting_pixels = cv2.resize(
                resting.view(np.uint8), seen.shape[::-1], interpolation=cv2.INTER_NEAREST
            )
            cv2.copyTo(exposed, resting_pixels & seen, self._room)
        self._looked_s, self._earlier = time_s, (small, small_seen)

    def _gain(self, rgb: np.ndarray, seen: np.ndarray) -> float:
        """How much brighter a picture is than the remembered room."""
        ratios = ((rgb[_GRID][..., 1] + 1.0) / (self._room[_GRID][..., 1] + 1.0))[seen[_GRID] > 0]
        return float(np.median(ratios)) if len(ratios) else 1.0
