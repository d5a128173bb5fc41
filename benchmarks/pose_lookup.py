"""Looking a pose up from one silhouette: by the library's fitted key, and by the paper's embedding.

Errors are mean joint distances in metres, relative to the hips, before any fitting, for simulated views of
`hdm05`'s actors. `hidden` views lack their lower third, and both methods are told so. The embedding searches
about as many silhouettes as a model of 10 MB could hold.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.support.poses import lower_part
from homebody.body.skeleton import Joint
from homebody.core.detection import Silhouette
from homebody.pose import PoseLibrary, ShapeIndex
from homebody.pose.descriptor import describe
from homebody.pose.placing import USUAL_STATURE_M, placed
from homebody.pose.sight import take_sight
from homebody.pose.studio import Photograph, photographs
from training.pose_motions import captured, captures
from training.pose_postures import drawn_postures

CAPTURED_ENTRIES, DRAWN_ENTRIES, QUERIES = 4000, 2000, 300
NEIGHBOURS = 8


def run(data: Path, quick: bool) -> dict[str, float]:
    rng = np.random.default_rng(0)
    known = [rng.choice(captured(data), CAPTURED_ENTRIES), drawn_postures(DRAWN_ENTRIES, rng)]
    masks, filed_m = zip(
        *((shot.mask, pose_m) for shot, pose_m in _views(np.vstack(known), rng)), strict=True
    )
    index, entries_m = ShapeIndex(masks, oriented=True, method="embedding"), np.array(filed_m)
    actors = np.concatenate([each.joints() / each.build.height_m for each in captures(data / "hdm05")])
    scores = defaultdict(list)
    for shot, truth_m in _views(rng.choice(actors, QUERIES), rng):
        for case, cover in (("whole", np.zeros_like(shot.mask)), ("hidden", lower_part(shot.mask, 1 / 3))):
            start_s = time.process_time()
            key_m = _by_key(shot, cover)
            middle_s = time.process_time()
            embedding_m = np.median(entries_m[index.search(shot.mask, NEIGHBOURS, cover)], axis=0)
            scores[f"{case}_key_cpu_ms"].append(1000 * (middle_s - start_s))
            scores[f"{case}_embedding_cpu_ms"].append(1000 * (time.process_time() - middle_s))
            found_m = {"key": key_m, "embedding": embedding_m, "both": (key_m + embedding_m) / 2}
            for name, pose_m in (found_m | {"constant": entries_m.mean(axis=0)}).items():
                scores[f"{case}_{name}_m"].append(np.linalg.norm(pose_m - truth_m, axis=1).mean())
    return {name: float(np.mean(values)) for name, values in scores.items()}


def _views(poses: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[Photograph, np.ndarray]]:
    """Each with its joints from the hips, at the usual stature."""
    for shot, stature_m in photographs(poses, rng):
        yield shot, (shot.joints_m - shot.joints_m[Joint.PELVIS]) * (USUAL_STATURE_M / stature_m)


def _by_key(shot: Photograph, cover: np.ndarray) -> np.ndarray:
    sight = take_sight(Silhouette(shot.mask & ~cover), shot.camera.intrinsics, hidden=cover)
    if sight is None:
        return np.zeros((len(Joint), 3))
    readings = PoseLibrary.load().look_up(describe(sight))
    joints_m = np.tensordot(readings.chances, placed(readings.poses, sight)[0], axes=1) @ sight.axes
    return joints_m - joints_m[Joint.PELVIS]
