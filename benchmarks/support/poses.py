"""Clips of silhouettes with known poses, real and rendered, and our joints for them."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy.io import loadmat

from homebody.body.flesh import Outfit, flesh
from homebody.body.skeleton import Joint
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.detection import Silhouette
from homebody.pose import PoseEstimator
from homebody.pose.studio import photograph, sensed, standing_at
from training.pose_motions import captures

FRAME_STEP, STEP_S = 3, 0.1  # all three sets have 30 frames a second, and the product analyses 10
KINECT = Intrinsics(320, 240, 285.63, 285.63, 160.0, 120.0)
WORKING_LENS = Intrinsics(160, 120, 145.0, 145.0, 79.5, 59.5)  # what the depth finder reduces a picture to
CAMERA_HEIGHTS_M, DISTANCES_M, AIM_M = (1.0, 2.6), (3.0, 4.5), 0.9
HIDDEN_SHARES = (1 / 3, 1 / 2)  # of the body's height in each picture


@dataclass(frozen=True)
class RenderedClip:
    mount: Mount
    joints_m: np.ndarray  # in camera coordinates
    whole: list[Silhouette]
    hidden: list[Silhouette]


def recover(estimator: PoseEstimator, silhouettes: Sequence[Silhouette]) -> np.ndarray:
    """(n, len(Joint), 4) as the product stores them; NaN where there was too little to see."""
    points = [p for n, each in enumerate(silhouettes) for p in estimator.update(n, n * STEP_S, 1, each)]
    joints = np.full((len(silhouettes), len(Joint), 4), np.nan)
    for point in points + estimator.flush():
        joints[point.instant] = point.joints
    return joints


def in_metres(joints: np.ndarray, lens: Intrinsics) -> np.ndarray:
    return lens.rays(joints[..., :2]) * joints[..., 2:3]


def kinect_clips(data: Path) -> Iterator[tuple[str, list[Silhouette], np.ndarray]]:
    """Each `utd-mhad` clip's subject, silhouettes and Kinect's joints in camera coordinates."""
    for path in sorted((data / "utd-mhad/Depth").glob("*.mat")):
        depths_m = (
            np.moveaxis(loadmat(path)["d_depth"], -1, 0)[::FRAME_STEP].astype(np.float32, order="C") / 1000
        )
        skeleton = loadmat(data / "utd-mhad/Skeleton" / path.name.replace("depth", "skeleton"))["d_skel"]
        joints_m = np.moveaxis(skeleton, -1, 0)[::FRAME_STEP] * (1, -1, 1)
        yield path.name.split("_")[1], [Silhouette(each > 0, each) for each in depths_m], joints_m


def rendered_clips(data: Path, step: int) -> Iterator[RenderedClip]:
    """The actors of `hdm05`, of whom the library holds nothing, each clip from a random side and height."""
    for number, capture in islice(enumerate(captures(data / "hdm05")), 0, None, step):
        rng, motion_m = np.random.default_rng(number), capture.joints()[::FRAME_STEP]
        height_m, distance_m, share = (
            rng.uniform(*span) for span in (CAMERA_HEIGHTS_M, DISTANCES_M, HIDDEN_SHARES)
        )
        mount = Mount(height_m, np.degrees(np.arctan2(height_m - AIM_M, distance_m)), 0.0)
        to_room = standing_at(motion_m.mean(axis=(0, 1)), rng.uniform(0, 2 * np.pi), distance_m)
        bodies = zip(flesh(motion_m, capture.build, Outfit.draw(rng)), motion_m, strict=True)
        shots = [photograph(*body, Camera(WORKING_LENS, mount), to_room) for body in bodies]
        yield RenderedClip(
            mount,
            np.array([shot.joints_m for shot in shots]),
            [sensed(shot, np.zeros_like(shot.mask), rng) for shot in shots],
            [sensed(shot, lower_part(shot.mask, share), rng) for shot in shots],
        )


def outline_clips(data: Path, step: int) -> Iterator[np.ndarray]:
    """The masks (n, 240, 320) of each `jhmdb-silhouettes` clip that shows a full body."""
    index = pd.read_csv(data / "jhmdb-silhouettes/index.csv", dtype={"id": str})
    with zipfile.ZipFile(data / "jhmdb-silhouettes/clips.zip") as archive:
        for name in index.id[index.body == "f"][::step]:
            strip = cv2.imdecode(np.frombuffer(archive.read(f"masks/{name}.png"), np.uint8), 0)
            yield strip.reshape(-1, 240, 320)[::FRAME_STEP] > 0


def lower_part(mask: np.ndarray, share: float) -> np.ndarray:
    """Everything below the line that cuts this share off the silhouette's height."""
    _, top, _, height = cv2.boundingRect(mask.view(np.uint8))
    part = np.zeros_like(mask)
    part[round(top + (1 - share) * height) :] = True
    return part
