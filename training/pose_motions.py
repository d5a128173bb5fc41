"""The poses of the library: CMU's motion capture and the simulator's actions, varied. All are in statures."""

import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from homebody.body import skeleton as sk
from homebody.body.mocap import Capture, read_capture
from homebody.body.skeleton import Joint, axes_along
from homebody.core.errors import InputError
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

SCENE = """room 6 6
counter at 3 5.7
telephone at 5.7 4.5
medicine_cabinet at 5.7 3
tablet at 3.6 0.4
bed at 0.9 4.6
sofa at 0.5 2
armchair at 5.3 1.2
chair at 4.2 4.2
person p at 3 3"""
ACTS = (
    *("drink at counter for 14", "phone at telephone for 8", "phone here for 6", "phone here pacing for 8"),
    *(
        "pills at medicine_cabinet for 12",
        "pay at tablet for 6",
        "read on armchair for 5",
        "sit on sofa for 5",
    ),
    *("sit on chair for 4\np: phone here for 5", "chair_stands on chair count 2", "sit on bed for 3"),
    *(
        "lie on bed back for 3",
        "lie on bed side for 3",
        "lie on sofa for 3",
        "reach for 2",
        "reach left for 2",
    ),
    *(f"go to 3 2.6\np: {act} for 3" for act in ("bend", "crouch", "kneel", "tie_shoes", "sit_on_floor")),
    *(f"lie on floor at 3 2.6 {way} for 2" for way in ("back", "side", "front")),
    *(f"fall {way} at 3 2.6 for 2" for way in ("forward", "backward", "left", "right", "faint")),
    "wait for 8",
)
RATE_HZ = 6.0
WALKING_WEIGHT = 0.25  # most of a script is spent getting from one act to the next
CAPTURED_SHARE = 0.45
BORROWED_ARM = 0.3
# Each joint with those that it carries, and the deviation in degrees of the turn that varies it.
HINGES = (
    (Joint.SKULL, [Joint.CROWN, Joint.NOSE], 8),
    (Joint.WAIST, list(range(Joint.NECK, Joint.LEFT_HIP)), 5),
    *(
        (joint + side, list(range(joint + side + 2, end, 2)), sd_deg)
        for side in sk.SIDES
        for joint, end, sd_deg in (
            (Joint.LEFT_ELBOW, Joint.LEFT_HIP, 12),
            (Joint.LEFT_SHOULDER, Joint.LEFT_HIP, 10),
            (Joint.LEFT_KNEE, len(Joint), 5),
            (Joint.LEFT_HIP, len(Joint), 6),
        )
    ),
)


def captures(folder: Path) -> Iterator[Capture]:
    """Every trial of a motion capture set."""
    with tempfile.TemporaryDirectory() as unpacked, tarfile.open(folder / "motions.tar.xz") as archive:
        archive.extractall(unpacked, filter="data")
        paths = {path.name: path for path in Path(unpacked).rglob("*.a??")}
        for trial in pd.read_csv(folder / "index.csv", dtype=str).itertuples():
            yield read_capture(paths[trial.skeleton], paths[f"{trial.trial}.amc"])


def captured(data: Path) -> np.ndarray:
    return np.concatenate([each.joints() / each.build.height_m for each in captures(data / "cmu-mocap")])


def acted(seeds: range) -> np.ndarray:
    """Each seed's person does every act, from getting down to getting up again."""
    poses = []
    for seed in seeds:
        rng = np.random.default_rng(seed)
        steps = [f"p: {act}" for act in rng.permutation(ACTS)]
        try:
            simulation = Simulation(Script("\n".join([f"seed {seed}", SCENE, *steps])))
        except InputError:
            continue
        actor, times_s = simulation.world.actors[0], np.arange(0, simulation.duration_s, 1 / RATE_HZ)
        walking = actor.in_states(times_s, lambda state: "walking" in state)
        kept = ~walking | (rng.random(len(times_s)) < WALKING_WEIGHT)
        poses.append(actor.joints(times_s[kept]) / actor.build.height_m)
    return np.concatenate(poses)


def varied(captures: np.ndarray, acts: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """A draw from both sources. Rare captured postures are favoured, and limbs are borrowed and turned."""
    tops = np.digitize(captures[:, Joint.CROWN, 2], (0.6, 0.75, 0.9))
    weights = np.bincount(tops)[tops] ** -0.4
    from_captures = rng.choice(captures, round(count * CAPTURED_SHARE), p=weights / weights.sum())
    poses = rng.permutation(np.concatenate([from_captures, rng.choice(acts, count - len(from_captures))]))
    lowest = poses[..., 2].min(axis=1)
    for side in sk.SIDES:
        _borrow_arm(poses, rng.permutation(poses), side, rng.random(count) < BORROWED_ARM)
    boldness = rng.exponential(0.8, (count, 1)).clip(0, 2.5)
    for hinge, carried, sd_deg in HINGES:
        turns = Rotation.from_rotvec(rng.normal(0, sd_deg, (count, 3)) * boldness, degrees=True).as_matrix()
        pivot = poses[:, hinge, None]
        poses[:, carried] = pivot + (poses[:, carried] - pivot) @ turns
    poses[..., 2] += (lowest - poses[..., 2].min(axis=1))[:, None]
    return poses


def _borrow_arm(poses: np.ndarray, donors: np.ndarray, side: int, chosen: np.ndarray) -> None:
    def chest(joints: np.ndarray) -> np.ndarray:
        spine = joints[:, Joint.NECK] - joints[:, Joint.WAIST]
        return axes_along(spine, joints[:, Joint.LEFT_SHOULDER] - joints[:, Joint.RIGHT_SHOULDER])

    shoulder, arm = Joint.LEFT_SHOULDER + side, slice(Joint.LEFT_ELBOW + side, Joint.LEFT_HIP, 2)
    held = (donors[:, arm] - donors[:, shoulder, None]) @ chest(donors) @ chest(poses).transpose(0, 2, 1)
    held += poses[:, shoulder, None]
    chosen = chosen & (held[..., 2].min(axis=1) > poses[..., 2].min(axis=1))  # not through the floor
    poses[chosen, arm] = held[chosen]
