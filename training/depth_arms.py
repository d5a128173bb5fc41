"""Fit `homebody/models/depth_arms.npz`: python -m training.depth_arms CACHE_DIR

Bodies are simulated once and kept in CACHE_DIR. Their labels come from their joints, not from their scripts.
"""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, f1_score
from sklearn.neural_network import MLPClassifier

import homebody
from homebody.body.skeleton import Joint
from homebody.core.ontology import GESTURES
from homebody.facts.limbs import AT_HEAD, FORWARD, HANGING, OUT, RAISED, RAISED_FORWARD, SIDEWAYS
from homebody.people.depth.arms import MODEL, describe_shape
from homebody.people.depth.cloud import Cloud
from training.arm_rooms import Body, bodies

SEEDS, HELD_OUT = range(10_000, 11_000), 60
COPIES = 2  # each varied, and every other mirrored
SIZE_SD, TILT_SD, TURN_SD, SCATTER_M = 0.045, 0.025, 0.12, 0.015
SCHEDULE = ((10, 1e-3), (4, 3e-4), (2, 5e-5))  # passes, and their learning rate


def cached_rooms(cache: Path) -> list[list[Body]]:
    cache.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS:
        if not (path := cache / f"{seed}.pickle").exists():
            path.write_bytes(pickle.dumps(bodies(seed)))
    return [pickle.loads((cache / f"{seed}.pickle").read_bytes()) for seed in SEEDS]


def gestures(body: Body) -> list[bool]:
    joints = body.joints_m / body.stature_m
    left = (joints[Joint.LEFT_SHOULDER] - joints[Joint.RIGHT_SHOULDER])[:2]
    left /= np.linalg.norm(left)
    wrists = joints[[Joint.LEFT_WRIST, Joint.RIGHT_WRIST]]
    axes = np.array([[left[1], -left[0], 0], [*left, 0], [0, 0, 1]])
    forward, aside, up = axes @ (wrists - joints[Joint.PELVIS]).T
    at_head = np.linalg.norm(wrists - joints[Joint.SKULL], axis=1) < AT_HEAD
    free = (up > HANGING) & ~at_head
    reaching = free & ((forward > OUT) | (abs(aside) > SIDEWAYS))
    handling = free & ((forward > FORWARD) | ((forward > RAISED_FORWARD) & (up > RAISED)))
    return [reaching.any(), (reaching | handling).any(), at_head.any()]


def varied(cloud: Cloud, mirrored: bool, rng: np.random.Generator) -> Cloud:
    """Other builds and stoops than the simulator's, a floor fitted a little off, and a noisier sensor."""
    change = np.diag(rng.lognormal(0, SIZE_SD, 3))
    change[:2, 2] = rng.normal(0, TILT_SD, 2)
    change[(0, 1), (1, 0)] = rng.normal(0, TURN_SD) * np.array([1, -1])
    centre_m = cloud.centre_m[:, None]
    points_m = centre_m + change @ (cloud.points_m - centre_m)
    points_m += rng.normal(0, rng.uniform(0, SCATTER_M), points_m.shape)
    points_m[0] *= -1 if mirrored else 1
    return replace(cloud, points_m=points_m, areas_m2=cloud.areas_m2 * change[0, 0] * change[2, 2])


def fit(examples: list[Body]) -> MLPClassifier:
    rng = np.random.default_rng(0)
    inputs = [
        describe_shape(varied(body.cloud, copy % 2 == 1, rng), body.camera_height_m)
        for body in examples
        for copy in range(COPIES)
    ]
    labels = np.repeat([gestures(body) for body in examples], COPIES, axis=0)
    network = MLPClassifier((256, 64), batch_size=256, alpha=0.03, warm_start=True, random_state=0)
    for passes, rate in SCHEDULE:
        network.set_params(max_iter=passes, learning_rate_init=rate).fit(np.array(inputs), labels)
    return network


def report(network: MLPClassifier, examples: list[Body]) -> None:
    inputs = np.array([describe_shape(body.cloud, body.camera_height_m) for body in examples])
    labels = np.array([gestures(body) for body in examples])
    for name, truth, found in zip(GESTURES, labels.T, network.predict_proba(inputs).T, strict=True):
        precision, f1 = average_precision_score(truth, found), f1_score(truth, found > 0.5)
        print(f"{name}: average precision {precision:.2f} (chance {truth.mean():.2f}), F1 {f1:.2f}")


def main(cache: Path) -> None:
    rooms = cached_rooms(cache)
    network = fit([body for room in rooms[HELD_OUT:] for body in room])
    layers = zip(network.coefs_, network.intercepts_, strict=True)
    arrays = {f"arms_{number}": np.vstack(layer).astype(np.float16) for number, layer in enumerate(layers)}
    np.savez_compressed(Path(homebody.__file__).parent / "models" / MODEL, **arrays)
    report(network, [body for room in rooms[:HELD_OUT] for body in room])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
