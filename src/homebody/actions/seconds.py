"""Each person's time, cut into the whole seconds for which an action is judged."""

import numpy as np
import pandas as pd

from homebody.core.camera import Intrinsics
from homebody.core.observations import BOX_COLUMNS, POINT_COLUMNS, Observations, Scene

KEYS = ["person", "second"]


def timed_people(observations: Observations) -> pd.DataFrame:
    """`people`, with each row's `time_s` and the `second` in which that lies."""
    people = observations.people
    times_s = observations.instants["time_s"].to_numpy()[people["instant"].to_numpy(int)]
    clock = pd.DataFrame({"time_s": times_s, "second": second_of(times_s)}, people.index)
    return pd.concat([people, clock], axis=1)


def second_of(times_s: np.typing.ArrayLike) -> np.ndarray:
    return np.floor(np.add(times_s, 1e-6)).astype(int)


def lens_of(scene: Scene) -> Intrinsics:
    """Never the room file's, so that editing that changes nothing that was learnt."""
    return scene.lens or Intrinsics.from_field_of_view(scene.width, scene.height)


def list_seconds(people: pd.DataFrame) -> pd.DataFrame:
    """From `timed_people`: in the order of `KEYS`, the box that holds the person, and their usual points."""
    ends = dict(zip(BOX_COLUMNS, ("min", "min", "max", "max"), strict=True))
    seconds = (
        people.groupby(KEYS)
        .agg(ends | dict.fromkeys([*POINT_COLUMNS["head"], "hips_depth_m"], "median"))
        .reset_index()
    )
    seconds[BOX_COLUMNS] = seconds[BOX_COLUMNS].clip(0, 1)
    return seconds


def around(seconds: pd.DataFrame, values: np.ndarray, reach_s: int) -> np.ndarray:
    """Each row's mean with the same person's rows within so many seconds. Nearer ones count more."""
    people, clock = (seconds[key].to_numpy() for key in KEYS)
    totals, weights = np.zeros(values.shape, np.float32), np.zeros((len(values), 1), np.float32)
    for shift in range(-reach_s, reach_s + 1):
        other = np.arange(len(values)) + shift
        inside, other = (other >= 0) & (other < len(values)), other.clip(0, len(values) - 1)
        weight = (reach_s + 1 - abs(clock[other] - clock)).clip(0) * (inside & (people[other] == people))
        totals += weight[:, None] * values[other]
        weights += weight[:, None]
    return totals / weights
