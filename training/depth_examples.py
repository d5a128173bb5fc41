"""Simulated depth pictures as the head detector learns from them: roughened, with their heads labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from homebody.core.camera import Camera
from homebody.people.depth.crowns import possible_heads_m
from homebody.people.depth.heads import offsets_m
from training.depth_clutter import Random
from training.depth_snapshots import Person

RIGHT_M, DOUBTFUL_M, ALONG_M = 0.12, 0.2, 0.4  # from a true head: across the line of sight, and along it
LEAST_HEAD, LEAST_SHOULDERS = 0.5, 0.25  # the shares that show, in a true one
SMALL_PICTURES, HOLED_PICTURES = 0.1, 0.35
RUMPLE_PIXELS, RUMPLE_M, WARP_PIXELS = 7, 0.02, 0.9  # the grain, and the greatest deviations
HOLE_PIXELS, HOLE_RIM_PIXELS = 40, 6  # the grain of large holes, and of their outlines
BODY_REACH_M = 0.5


@dataclass(frozen=True, slots=True)
class Picture:
    """With its possible heads in camera metres: the true ones, their torsos, and the false ones."""

    depth_mm: np.ndarray
    camera: Camera
    true_m: np.ndarray
    torsos_m: np.ndarray
    false_m: np.ndarray

    @property
    def depth_m(self) -> np.ndarray:
        return self.depth_mm * np.float32(0.001)


def labelled(depth_mm: np.ndarray, camera: Camera, people: Sequence[Person]) -> Picture:
    heads_m = possible_heads_m(depth_mm * np.float32(0.001), depth_mm > 0, camera)
    false, true, torsos_m = np.ones(len(heads_m), bool), [], []
    for person in people if len(heads_m) else ():
        across_m, along_m = offsets_m(heads_m, camera.mount.to_camera(person.head_m))
        across_m[along_m > ALONG_M] = np.inf
        false &= across_m > DOUBTFUL_M
        shows = person.head_shown >= LEAST_HEAD and person.shoulders_shown >= LEAST_SHOULDERS
        if shows and across_m.min() < RIGHT_M:
            true.append(across_m.argmin())
            torsos_m.append(camera.mount.to_camera(person.torso_m))
    return Picture(depth_mm, camera, heads_m[true], np.reshape(torsos_m, (-1, 3)), heads_m[false])


def roughened(
    depth_mm: np.ndarray, camera: Camera, people: Sequence[Person], rng: Random
) -> tuple[np.ndarray, Camera]:
    """Real hair and clothes are not the simulator's smooth solids, and some recordings are small."""
    height, width = depth_mm.shape
    coarse = rng.standard_normal((height // RUMPLE_PIXELS, width // RUMPLE_PIXELS, 3), np.float32)
    coarse *= rng.random() * np.array([WARP_PIXELS, WARP_PIXELS, 1000 * RUMPLE_M], np.float32)
    across, down, rumples_mm = cv2.split(cv2.resize(coarse, (width, height)))
    rows, columns = np.indices(depth_mm.shape, np.float32, sparse=True)
    warped = cv2.remap(
        depth_mm, columns + across, rows + down, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
    depth_mm = ((warped + rumples_mm) * (warped > 0)).astype(np.uint16)
    if rng.random() < HOLED_PICTURES:
        depth_mm[_holes(depth_mm, camera, people, rng)] = 0
    if rng.random() > SMALL_PICTURES:
        return depth_mm, camera
    size = width // 2, height // 2
    small = replace(camera, intrinsics=camera.intrinsics.resized(*size))
    return cv2.resize(depth_mm, size, interpolation=cv2.INTER_NEAREST_EXACT), small


def _holes(depth_mm: np.ndarray, camera: Camera, people: Sequence[Person], rng: Random) -> np.ndarray:
    """Glass and gloss give large ragged holes, mostly far away, and leave scraps of every shape."""
    height, width = depth_mm.shape
    large, fine = (
        cv2.resize(rng.standard_normal((height // grain, width // grain), np.float32), (width, height))
        for grain in (HOLE_PIXELS, HOLE_RIM_PIXELS)
    )
    bodies_m = np.zeros(depth_mm.shape, np.float32)
    for person in people:
        if (range_m := camera.mount.to_camera(person.torso_m)[2]) > BODY_REACH_M:
            centre = (camera.project(person.torso_m) * (width, height)).astype(int).tolist()
            cv2.circle(bodies_m, centre, int(BODY_REACH_M * camera.intrinsics.fx / range_m), range_m, -1)
    depth_m = depth_mm * np.float32(0.001)
    return (large + 0.6 * fine + 0.2 * depth_m > rng.uniform(1.3, 2.0)) & (
        abs(depth_m - bodies_m) > BODY_REACH_M
    )
