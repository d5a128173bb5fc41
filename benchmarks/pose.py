"""Joint errors on real depth and on rendered actors, overlap with real outlines, and CPU time.

Errors are mean distances in metres, with the joints taken relative to the hips and nothing else aligned. The
library holds none of this data, but the constants of fitting and sequencing were chosen on `utd-mhad` and on
one `hdm05` clip in five.
"""

import os
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from benchmarks.support import poses
from benchmarks.support.clips import urfd
from benchmarks.support.peers import run_peer
from benchmarks.support.poses import KINECT, WORKING_LENS, in_metres, recover
from homebody.body.skeleton import Joint
from homebody.core.camera import Intrinsics
from homebody.core.detection import Silhouette
from homebody.pose import PoseEstimator
from homebody.pose.capsules import body_mask
from homebody.pose.placing import USUAL_STATURE_M

KINECT_HIPS = 3
QUICK_STEP = 4
PEER_CLIPS = 3


def run(data: Path, quick: bool) -> dict[str, float]:
    step = QUICK_STEP if quick else 1
    figures = real(data) | rendered(data, step) | outlines(data, step)
    if not quick:
        figures["mediapipe_cpu_ms"] = _mediapipe_cpu_ms(data)
        figures["vs_mediapipe"] = figures["mediapipe_cpu_ms"] / figures["pose_cpu_ms"]
    return figures


def real(data: Path) -> dict[str, float]:
    subjects, found_m, true_m, lookups, cpu_s = [], defaultdict(list), [], 0, 0.0
    for subject, silhouettes, joints_m in poses.kinect_clips(data):
        estimator = PoseEstimator(KINECT)
        start_s = time.process_time()
        found_m["real"].append(in_metres(recover(estimator, silhouettes), KINECT))
        cpu_s, lookups = cpu_s + time.process_time() - start_s, lookups + estimator.lookups
        flat = recover(PoseEstimator(KINECT), [Silhouette(each.mask) for each in silhouettes])
        found_m["real_silhouette"].append(in_metres(flat, KINECT))
        subjects += [subject] * len(joints_m)
        true_m.append(joints_m - joints_m[:, KINECT_HIPS, None])
    truth_m, people = np.concatenate(true_m), np.array(subjects)
    ours_m = {name: _from_hips(np.concatenate(clips)) for name, clips in found_m.items()}
    ours_m["real_constant"] = np.zeros_like(ours_m["real"])
    return {
        f"{name}_mean_m": _mapped_error_m(joints_m, truth_m, people) for name, joints_m in ours_m.items()
    } | {
        "pose_cpu_ms": 1000 * cpu_s / len(people),
        "lookup_cpu_ms": 1000 * cpu_s / lookups,
    }


def _mapped_error_m(ours_m: np.ndarray, kinects_m: np.ndarray, subjects: np.ndarray) -> float:
    """Each of Kinect's joints is one of ours plus a fixed offset, both chosen on the other subjects."""
    errors_m = []
    for subject in np.unique(subjects):
        tested = subjects == subject
        gaps_m = kinects_m[:, :, None] - ours_m[:, None]
        misses_m = np.linalg.norm(gaps_m - gaps_m[~tested].mean(axis=0), axis=-1)
        matches = misses_m[~tested].mean(axis=0).argmin(axis=1)
        errors_m.append(misses_m[tested][:, np.arange(len(matches)), matches])
    return float(np.concatenate(errors_m).mean())


def rendered(data: Path, step: int) -> dict[str, float]:
    errors_m, expected_m, upright_m = defaultdict(list), defaultdict(list), []
    for clip in poses.rendered_clips(data, step):
        truth_m = _from_hips(clip.joints_m)
        upright_m.append(_facing_ahead(truth_m @ clip.mount.axes.T))
        for name, seen in (("unhidden", clip.whole), ("hidden", clip.hidden)):
            for prefix, silhouettes in (
                ("", seen),
                ("silhouette_", [Silhouette(each.mask) for each in seen]),
            ):
                joints = recover(PoseEstimator(WORKING_LENS, clip.mount), silhouettes)
                found_m = np.nan_to_num(
                    _from_hips(in_metres(joints, WORKING_LENS))
                )  # no pose is all at the hips
                errors_m[prefix + name].append(np.linalg.norm(found_m - truth_m, axis=-1))
                expected_m[prefix + name].append(joints[..., 3])
    figures = {f"{name}_mean_m": float(np.concatenate(each).mean()) for name, each in errors_m.items()}
    for prefix in ("", "silhouette_"):
        figures[f"{prefix}hidden_ratio"] = (
            figures[f"{prefix}hidden_mean_m"] / figures[f"{prefix}unhidden_mean_m"]
        )
    for name in errors_m:
        within = np.concatenate(errors_m[name]) <= 2 * np.concatenate(expected_m[name])
        figures[f"{name}_within_twice_stated"] = float(within[:, 1:].mean())
    all_m = np.concatenate(upright_m)
    return figures | {
        "constant_mean_m": float(np.linalg.norm(all_m - np.median(all_m, axis=0), axis=-1).mean())
    }


def _facing_ahead(joints_m: np.ndarray) -> np.ndarray:
    """The constant pose is told which way the hips face, which ours is not."""
    level = joints_m[..., 0] + 1j * joints_m[..., 1]
    level *= np.exp(-1j * np.angle(level[:, Joint.LEFT_HIP, None] - level[:, Joint.RIGHT_HIP, None]))
    return np.stack([level.real, level.imag, joints_m[..., 2]], axis=-1)


def outlines(data: Path, step: int) -> dict[str, float]:
    """Intersection over union: whole, and behind a drawn wall that hides a third of the body at first."""
    lens, overlaps = Intrinsics.from_field_of_view(320, 240), defaultdict(list)
    for masks in poses.outline_clips(data, step):
        cover = poses.lower_part(masks[0], 1 / 3)
        row = int(cover[:, 0].argmax())
        wall = [(0, row / lens.height), (1, row / lens.height), (1, 1), (0, 1)]
        whole = recover(PoseEstimator(lens), [Silhouette(mask) for mask in masks])
        partial = recover(
            PoseEstimator(lens, occlusions=[wall]), [Silhouette(mask & ~cover) for mask in masks]
        )
        for mask, *joints in zip(masks, whole, partial, strict=True):
            body, guessed = (_body(each, lens) for each in joints)
            box = cv2.rectangle(np.zeros(mask.shape, np.uint8), cv2.boundingRect(mask.view(np.uint8)), 1, -1)
            cases = {
                "outline_iou": (body, True),
                "outline_box_iou": (box > 0, True),
                "outline_visible_part_iou": (guessed, ~cover),
                "outline_hidden_part_iou": (guessed, cover),
                "outline_hidden_part_extruded_iou": (mask[row - 1], cover),
            }
            for name, (ours, region) in cases.items():
                if (mask & region).any():
                    overlaps[name].append(np.sum(ours & mask & region) / np.sum((ours | mask) & region))
    return {name: float(np.mean(values)) for name, values in overlaps.items()}


def _body(joints: np.ndarray, lens: Intrinsics) -> np.ndarray:
    if np.isnan(joints).any():
        return np.zeros((lens.height, lens.width), bool)
    return body_mask(in_metres(joints, lens), USUAL_STATURE_M, lens)


def _from_hips(joints_m: np.ndarray) -> np.ndarray:
    return joints_m - joints_m[:, Joint.PELVIS, None]


def _mediapipe_cpu_ms(data: Path) -> float:
    """For each frame of a few clips, less the time that it takes to start."""

    def timed(*clips: Path) -> tuple[float, int]:
        before = os.times()
        frames = sum(map(len, run_peer("mediapipe_pose", *clips)))
        after = os.times()
        return (
            after.children_user + after.children_system - before.children_user - before.children_system,
            frames,
        )

    timed()  # installs it
    (idle_s, _), (busy_s, frames) = timed(), timed(*urfd(data, "colour", quick=True)[:PEER_CLIPS])
    return 1000 * (busy_s - idle_s) / frames
