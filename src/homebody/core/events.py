"""What reasoning concludes about one recording."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.core.explanation import Explanation

EVENT_COLUMNS = ["recording", "person", "activity", "start_s", "end_s", "duration_s", "probability"]


@dataclass(frozen=True)
class PersonCurves:
    """One person's instants, with where they were and how probable each activity was."""

    times_s: np.ndarray
    feet: np.ndarray  # (n, 2) picture units
    probabilities: dict[str, np.ndarray]


@dataclass(frozen=True)
class Findings:
    """`events` begins with `EVENT_COLUMNS` less `recording`. `person` is empty (NA) for `unobserved`."""

    events: pd.DataFrame
    people: dict[int, PersonCurves]
    camera: Camera
    notices: tuple[str, ...]  # what was estimated or is in doubt, in plain words
    reasons: tuple[Explanation, ...] = ()  # of a typical moment in each event that a task's rule gave
    misses: tuple[Explanation, ...] = ()  # of the nearest miss of each task that has no event
