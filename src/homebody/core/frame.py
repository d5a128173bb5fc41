"""One analysed instant of a recording."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Frame:
    """Upright pictures with their time. Where both are present they have one size and are registered."""

    time_s: float  # from the recording's first frame
    index: int  # among all the source's frames, from 0
    colour: np.ndarray | None = None  # height × width × 3, uint8, RGB
    depth_mm: np.ndarray | None = None  # height × width, uint16, 0 for no reading
    # The normalized box that the camera saw, where stabilization has filled in the rest from other times.
    filmed_region: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)
    is_last: bool = False  # No frame follows, so work that would wait for later frames is due now.
