"""Scripts of people, for `tests.scripted.observe`."""

import numpy as np

from tests.scripted import between


def walking(times_s, start_s, end_s, from_m=-1.5):
    """To and fro at 0.6 m/s."""
    walked_m = 0.6 * (times_s.clip(start_s, end_s) - start_s)
    return {"x_m": from_m + 1.5 - np.abs(walked_m % 3 - 1.5)}


def on_floor(times_s, *spans, fell=True):
    down = np.any([between(times_s, *span) for span in spans], axis=0)
    dropped = np.any([between(times_s, start_s - 0.7, start_s + 0.2) for start_s, _ in spans], axis=0)
    return {
        "posture": np.where(down, "lying", "standing"),
        "floor_level": 0.97 * down,
        "dropped": 0.95 * dropped * fell,
    }


def times_of(told):
    return [time_s for time_s, _ in told]
