"""What joints add to the facts, in simulated rooms: with pose, and without (`off`).

Facts are scored by their mean squared error against the same facts of the true joints, and `bending` against
the script; anchors by their mean distance from the true ones, in metres across the picture.
`depth` and `colour` start from true silhouettes, and `finder` from the depth pictures, as `analyze` does.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.visits import observe
from homebody.body.skeleton import ANKLES, Joint
from homebody.core.body_state import POSTURES, BodyState
from homebody.core.detection import Silhouette
from homebody.core.joints import JOINT_COLUMNS
from homebody.core.observations import Scene
from homebody.facts import colour_body, depth_body
from homebody.facts.limbs import Limbs
from homebody.facts.person import ARM_PRIORS
from homebody.people.colour.log_colour import downscale_frame
from homebody.people.colour.silhouette import compute_mask_box, measure_silhouette
from homebody.people.tracking import TrackPoint
from homebody.pipeline.recorder import KEPT_JOINTS, Recorder
from homebody.pose import PoseEstimator
from homebody.simulation.protocol import participant
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

SEEDS, QUICK_SEEDS = range(1020, 1028), range(1020, 1024)
VISIT_S, STEP_S = 180.0, 0.5
LEAST_PIXELS = 60
LEANING_DEG = 30
HIDDEN_FEET_M = 0.15  # beneath all that shows
CHORES_ROOM = "room 5 5\ntable at 2.2 2.2\nchair at 4.2 2.5\nsofa at 2.5 4.5\nperson p at 3.5 3.5"
CHORES = ("bend", "bend", "crouch", "kneel", "tie_shoes", "wait", "reach", "sit on chair", "sit on sofa")
CHORE_SPOTS = ("3.3 3.3", "3.4 1.5", "1.5 3.4", "2.4 3.2", "3.3 2.3")


def run(data: Path, quick: bool) -> dict[str, float]:
    scores = defaultdict(list)
    seeds = QUICK_SEEDS if quick else SEEDS
    scripts = [script for seed in seeds for script in (participant(seed, VISIT_S), _chores(seed))]
    trials = [(_with_true_silhouettes, script) for script in scripts]
    trials += [(_with_depth_finder, _chores(seed)) for seed in seeds[::3]]
    for score, script in trials:
        for name, values in score(Simulation(script)).items():
            scores[name].append(values)
    return {name: float(np.nanmean(np.concatenate(values))) for name, values in scores.items()}


def _chores(seed: int) -> Script:
    """Much stooping and sitting round a table, of which a visit has little."""
    rng = np.random.default_rng(seed)
    camera = f"camera at 0.15 0.15 height {rng.uniform(1.2, 2.6):.2f}"
    steps = (
        f"p: go to {rng.choice(CHORE_SPOTS)} facing {rng.integers(360)}\np: {chore} for 4"
        for chore in rng.permutation(CHORES)
    )
    return Script("\n".join([f"seed {seed}", CHORES_ROOM, camera, *steps]))


def _with_true_silhouettes(simulation: Simulation) -> dict[str, np.ndarray]:
    camera, lens = simulation.camera, simulation.camera.intrinsics
    times_s, joints_m, rows = _observe(simulation)
    truth = _Truth(simulation, times_s, joints_m)
    rows["off"] = rows["colour"].drop(columns=JOINT_COLUMNS)
    turn = np.random.default_rng(0).uniform(0, 2 * np.pi) + times_s / 20
    towards_m = np.column_stack([np.cos(turn), np.sin(turn)])

    def facts(limbs: Limbs) -> dict[str, np.ndarray]:
        return limbs.gestures(ARM_PRIORS) | {
            "facing": limbs.facing(towards_m),
            "leaning": limbs.leaning(LEANING_DEG),
        }

    true_facts, scores = facts(truth.limbs), {}
    for sensor, table in rows.items():
        for name, chances in facts(Limbs(table, times_s, camera)).items():
            scores[f"{name}_{sensor}_brier"] = (chances - (true_facts[name] > 0.5)) ** 2
    scene = Scene("colour", lens.width, lens.height, simulation.duration_s)
    beneath_m = (truth.anchors["feet"][:, 1] - rows["off"]["y1"].to_numpy()) * truth.metres[:, 1]
    for case in ("colour", "off"):
        scores |= truth.scores(case, colour_body.describe_body(rows[case], times_s, camera, scene))
        scores[f"hidden_feet_anchor_{case}_m"] = scores[f"feet_anchor_{case}_m"][beneath_m > HIDDEN_FEET_M]
    return scores | {"bending_never_brier": truth.bending.astype(float)}


def _with_depth_finder(simulation: Simulation) -> dict[str, np.ndarray]:
    seen = observe(simulation, pose=True).observations
    rows = seen.people[seen.people.person == seen.people.person.mode()[0]].reset_index(drop=True)
    times_s, world = seen.instants.time_s.to_numpy()[rows.instant], simulation.world
    truth, scores = _Truth(simulation, times_s, world.to_room(world.actors[0].joints(times_s))), {}
    for case, table in (("finder", rows), ("finder_off", rows.drop(columns=JOINT_COLUMNS))):
        scores |= truth.scores(case, depth_body.describe_body(table, times_s, simulation.camera, seen.scene))
    leaning = Limbs(rows, times_s, simulation.camera).leaning(LEANING_DEG)
    return scores | {"bending_finder_lean_alone_brier": (leaning - truth.bending) ** 2}


class _Truth:
    def __init__(self, simulation: Simulation, times_s: np.ndarray, joints_m: np.ndarray) -> None:
        camera, lens = simulation.camera, simulation.camera.intrinsics
        depths_m = camera.mount.to_camera(joints_m)[..., 2:]
        exact = np.concatenate([camera.project(joints_m), depths_m, np.full_like(depths_m, 1e-3)], axis=-1)
        table = pd.DataFrame(exact[:, KEPT_JOINTS].reshape(len(times_s), -1), columns=JOINT_COLUMNS)
        self.limbs = Limbs(table, times_s, camera)
        self.anchors = {
            "hand": self.limbs.hand()[0],
            "hips": exact[:, Joint.PELVIS, :2],
            "head": exact[:, Joint.CROWN, :2],
            "feet": camera.project(joints_m[:, ANKLES].mean(axis=1) * (1, 1, 0)),
        }
        self.metres = np.array([lens.width / lens.fx, lens.height / lens.fy]) * depths_m[:, Joint.PELVIS]
        self.bending = simulation.world.actors[0].in_states(times_s, lambda state: "bending" in state)

    def scores(self, case: str, body: BodyState) -> dict[str, np.ndarray]:
        return {
            f"{name}_anchor_{case}_m": np.hypot(*((body.anchors[name] - place) * self.metres).T)
            for name, place in self.anchors.items()
        } | {f"bending_{case}_brier": (body.posture[:, POSTURES.index("bending")] - self.bending) ** 2}


def _observe(simulation: Simulation) -> tuple[np.ndarray, np.ndarray, dict[str, pd.DataFrame]]:
    """The times at which the participant shows, their true joints, and their rows from each sensor."""
    lens, mount = simulation.camera.intrinsics, simulation.camera.mount
    recorders = {sensor: Recorder(PoseEstimator(lens, mount)) for sensor in ("depth", "colour")}
    times_s, joints_m = [], []
    for shot in simulation.shots(np.arange(0, simulation.duration_s, STEP_S), colour=False):
        mask = downscale_frame((shot.labels == 1).astype(np.uint8) * 255) > 127
        if np.count_nonzero(mask) < LEAST_PIXELS or 1 not in shot.figures:
            continue
        found, depth_m = (
            measure_silhouette(mask, compute_mask_box(mask), 1.0),
            shot.frame.depth_mm / np.float32(1000),
        )
        silhouettes = {
            "colour": Silhouette(mask),
            "depth": Silhouette((shot.labels == 1) & (depth_m > 0), depth_m),
        }
        for sensor, recorder in recorders.items():
            instant = recorder.add_instant(shot.frame, "", 0.0)
            recorder.add_points([TrackPoint(instant, 1, replace(found, silhouette=silhouettes[sensor]))])
        times_s.append(shot.frame.time_s)
        joints_m.append(shot.figures[1].joints_m)
    for recorder in recorders.values():
        recorder.flush()
    return np.array(times_s), np.array(joints_m), {name: each.tables()[1] for name, each in recorders.items()}
