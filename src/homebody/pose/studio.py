"""Poses photographed from many views, with the occlusions and faults that real silhouettes have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from homebody.body.flesh import Outfit, flesh
from homebody.body.render import NOTHING_M, Canvas
from homebody.body.skeleton import Build, Joint
from homebody.body.solids import transformed
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.detection import Silhouette
from homebody.pose.descriptor import describe
from homebody.pose.placing import relative_pose
from homebody.pose.sight import Sight, take_sight

POSES_PER_BODY = 40
PITCHES_DEG, STEEP_PITCHES_DEG, STEEP_SHARE = (-8, 42), (42, 75), 0.1
DISTANCES_M, STATURES_PIXELS = (1.8, 6.5), (40, 100)
ROLL_SD_DEG = 6.0
WITH_DEPTH, WITH_FLOOR = 0.6, 0.8  # shares of the pictures; the second, of those with depth
HIDDEN_BELOW, HIDDEN_BESIDE, HIDDEN_ABOVE = 0.4, 0.12, 0.05
MAPPED = 0.6  # the share of occluders that are known without depth
FLOOR_CUTS_M = (0.02, 0.1)  # so near the floor, depth cannot tell a body from it


@dataclass(frozen=True, eq=False)
class Photograph:
    camera: Camera
    joints_m: np.ndarray  # in camera coordinates
    body_m: np.ndarray  # the depth of the body alone
    floor_m: np.ndarray  # the depth of the floor alone

    @property
    def mask(self) -> np.ndarray:
        return self.body_m < NOTHING_M


def photograph(solids: np.ndarray, joints_m: np.ndarray, camera: Camera, to_room: np.ndarray) -> Photograph:
    """One body, moved into the room by the affine map `to_room` (3, 4)."""
    lens, axes = camera.intrinsics, camera.mount.axes
    matrix, shift = axes.T @ to_room[:, :3], camera.mount.to_camera(to_room[:, 3])
    canvas = Canvas.blank(lens)
    canvas.draw(transformed(solids, matrix, shift))
    across, down = (np.arange(lens.width) - lens.cx) / lens.fx, (np.arange(lens.height) - lens.cy) / lens.fy
    drop = -(axes[2, 0] * across + (axes[2, 1] * down + axes[2, 2])[:, None]).astype(np.float32)
    floor_m = camera.mount.height_m / np.maximum(drop, camera.mount.height_m / NOTHING_M)
    return Photograph(camera, joints_m @ matrix.T + shift, canvas.depth_m, floor_m)


def standing_at(centre_m: np.ndarray, turn: float, distance_m: float) -> np.ndarray:
    """The map (3, 4) that turns a body about `centre_m`, and puts that `distance_m` ahead along the floor."""
    cos, sin = np.cos(turn), np.sin(turn)
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return np.column_stack([matrix, np.array([0, distance_m, 0]) - matrix @ (centre_m * (1, 1, 0))])


def sensed(shot: Photograph, occluder: np.ndarray, rng: np.random.Generator) -> Silhouette:
    """What a depth finder would hand on, with something in front of the body on the pixels `occluder`."""
    body_m, mask = shot.body_m, shot.mask
    if rng.random() < 0.5:  # structured light fattens outlines
        body_m = np.where(mask, body_m, cv2.erode(body_m, np.ones(rng.integers(1, 3, 2), np.uint8)))
    distance_m = float(shot.joints_m[Joint.PELVIS, 2])
    depth_m = np.minimum(body_m, shot.floor_m)
    depth_m[occluder] = body_m.min() - rng.uniform(0.1, 0.5)
    above_floor = shot.camera.mount.height_m * (1 - body_m / shot.floor_m) > rng.uniform(*FLOOR_CUTS_M)
    step_m = np.float32(0.003 * distance_m**2 * rng.uniform(0.3, 1.2))
    depth_m = np.rint(depth_m / step_m + rng.random(mask.shape, np.float32) - 0.5) * step_m
    return Silhouette((body_m < NOTHING_M) & above_floor & ~occluder, depth_m)


def examples(
    poses: np.ndarray, rng: np.random.Generator, hidden_below: float = HIDDEN_BELOW
) -> tuple[np.ndarray, np.ndarray]:
    """Descriptors and relative poses from one random view of each of `poses` (n, len(Joint), 3).

    `poses` are in statures above the floor. One that its occluders leave too little of is skipped.
    `hidden_below` is the share that have something in front of their lower part.
    """
    descriptors, relative = [], []
    for shot, height_m in photographs(poses, rng):
        if sight := _spoilt_sight(shot, rng, hidden_below):
            descriptors.append(describe(sight).astype(np.float16))
            relative.append(relative_pose(shot.joints_m, height_m, sight))
    return np.array(descriptors), np.array(relative, np.float32)


def photographs(poses: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[Photograph, float]]:
    """One random view of each pose, in statures, with the stature in metres that it was given."""
    for first in range(0, len(poses), POSES_PER_BODY):
        build = replace(Build.draw(rng), height_m=rng.uniform(1.48, 1.92))
        batch_m = poses[first : first + POSES_PER_BODY] * build.height_m
        for joints_m, solids in zip(batch_m, flesh(batch_m, build, Outfit.draw(rng)), strict=True):
            centre_m = (joints_m.min(axis=0) + joints_m.max(axis=0)) / 2
            radius_m = np.linalg.norm(joints_m - centre_m, axis=1).max() + 0.2
            pitch = np.radians(
                rng.uniform(*(STEEP_PITCHES_DEG if rng.random() < STEEP_SHARE else PITCHES_DEG))
            )
            range_m = rng.uniform(*DISTANCES_M)
            pitch = max(pitch, np.arcsin((0.4 - centre_m[2]) / range_m))  # the camera is never on the floor
            focal = rng.uniform(*STATURES_PIXELS) * range_m / build.height_m
            side = int(2.2 * radius_m * focal / range_m) + 8
            lens = Intrinsics(side, side, focal, focal, (side - 1) / 2, (side - 1) / 2)
            mount = Mount(
                centre_m[2] + range_m * np.sin(pitch), np.degrees(pitch), rng.normal(0, ROLL_SD_DEG)
            )
            to_room = standing_at(centre_m, rng.uniform(0, 2 * np.pi), range_m * np.cos(pitch))
            yield photograph(solids, joints_m, Camera(lens, mount), to_room), build.height_m


def _spoilt_sight(shot: Photograph, rng: np.random.Generator, hidden_below: float) -> Sight | None:
    lens, box = shot.camera.intrinsics, np.array(cv2.boundingRect(shot.mask.view(np.uint8)))
    occluder = _occluder(shot.mask.shape, box, rng, hidden_below)
    if rng.random() < WITH_DEPTH:
        seen = sensed(shot, occluder, rng)
        mask = _patched(seen.mask, box, rng, holes=0.35, lumps=0.0)
        if rng.random() < 0.1:  # out of the picture, or behind something too dark to give a reading
            assert seen.depth_m is not None
            seen.depth_m[occluder] = 0
        mount = shot.camera.mount if rng.random() < WITH_FLOOR else None
        return take_sight(replace(seen, mask=mask), lens, mount)
    mask = cv2.dilate(shot.mask.view(np.uint8), np.ones(rng.integers(1, 4, 2), np.uint8)).view(bool)
    mask = _patched(mask, box, rng, holes=0.9, lumps=0.7) & ~occluder
    return take_sight(Silhouette(mask), lens, hidden=occluder if rng.random() < MAPPED else None)


def _occluder(
    shape: tuple[int, ...], box: np.ndarray, rng: np.random.Generator, hidden_below: float
) -> np.ndarray:
    """Furniture and the picture's edges, as slanted straight cuts. `box` is left, top, width and height."""
    y = ((np.arange(shape[0], dtype=np.float32) - box[1]) / max(box[3], 1))[:, None]
    x = (np.arange(shape[1], dtype=np.float32) - box[0]) / max(box[2], 1)
    x = x if rng.random() < 0.5 else 1 - x
    occluder = np.zeros(shape, bool)
    if rng.random() < hidden_below:
        level, edge = y + rng.normal(0, 0.1) * (x - 0.5), rng.uniform(0.4, 0.9)
        occluder |= (level > edge) & (level < edge + rng.choice((1, 1, 1, 0.2))) & (x > rng.uniform(-2, 0.6))
    if rng.random() < HIDDEN_BESIDE:
        occluder |= x + rng.normal(0, 0.3) * (y - 0.5) > rng.uniform(0.5, 0.9)
    if rng.random() < HIDDEN_ABOVE:
        occluder |= y < rng.uniform(0.05, 0.35)
    return occluder


def _patched(
    mask: np.ndarray, box: np.ndarray, rng: np.random.Generator, holes: float, lumps: float
) -> np.ndarray:
    """With so many patches, on average, lost to the background and gained from shadows and loose clothes."""
    patched = mask.astype(np.uint8)
    for value, count in ((0, rng.poisson(holes)), (1, rng.poisson(lumps))):
        for _ in range(count):
            centre = box[:2] + box[2:] * (rng.random(), rng.random() ** (1 - 0.6 * value))
            radii = np.sqrt(box[2] * box[3]) * rng.uniform(0.03, 0.2, 2)
            cv2.ellipse(
                patched, (centre.tolist(), (2 * radii).tolist(), rng.uniform(0, 180)), value, cv2.FILLED
            )
    return patched.view(bool)
