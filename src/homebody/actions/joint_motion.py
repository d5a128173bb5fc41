"""How the joints lie and move in each second, whichever way the person faces and whichever hand they use."""

import numpy as np
import pandas as pd

from homebody.actions.seconds import KEYS, lens_of
from homebody.core.camera import Intrinsics
from homebody.core.joints import JOINT_NAMES, joint
from homebody.core.observations import Scene

PAIRED = ("wrist", "elbow", "knee", "ankle")
SPANS = (
    *(("wrist", other) for other in ("nose", "neck", "pelvis")),
    *(("elbow", other) for other in ("nose", "pelvis")),
    ("knee", "neck"),
    ("ankle", "pelvis"),
)
SPEED_S = 0.3  # a speed counts as the distance that it covers in this time
FASTEST_MPS = 2.0  # more is a joint that was misplaced


def joint_motion(people: pd.DataFrame, scene: Scene) -> np.ndarray:
    """A row of lengths in metres for each of `list_seconds`, which is NaN if the person was not seen."""
    places = {name: _locate(joint(people, name), lens_of(scene)) for name in JOINT_NAMES}
    steps_s = people.groupby("person")["time_s"].diff().to_numpy()

    def sides(name: str) -> np.ndarray:
        return np.stack([places[f"left_{name}"], places[f"right_{name}"]], axis=1)

    def speeds(points: np.ndarray) -> np.ndarray:
        moves = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=-1)
        return SPEED_S * np.minimum(moves / steps_s[:, None], FASTEST_MPS)

    pelvis, neck = places["pelvis"][:, None], places["neck"][:, None]
    pairs = [np.linalg.norm(sides(name) - places[other][:, None], axis=-1) for name, other in SPANS]
    pairs += [(sides(name) - neck)[..., 1] for name in PAIRED]
    pairs += [speeds(sides(name) - neck) for name in PAIRED]
    singles = [np.linalg.norm(np.diff(sides(name), axis=1), axis=-1) for name in PAIRED]
    singles += [
        (neck - pelvis)[..., 1],
        (places["nose"][:, None] - neck)[..., 1],
        speeds(neck),
        speeds(pelvis),
    ]
    lengths = pd.DataFrame(np.hstack([*(np.sort(pair, axis=1) for pair in pairs), *singles]))
    by_second = lengths.groupby([people[key].to_numpy() for key in KEYS])
    return np.hstack([by_second.mean(), by_second.std(ddof=0)]).astype(np.float32)


def _locate(values: np.ndarray, lens: Intrinsics) -> np.ndarray:
    return lens.rays(values[:, :2]) * values[:, 2:3]
