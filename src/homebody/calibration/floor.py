"""The floor's plane, fitted to one depth picture."""

import cv2
import numpy as np

from homebody.core.camera import Intrinsics, Mount

WORKING_WIDTH = 160
NORMAL_REACH = 3  # pixels to either side, over which a surface's direction is taken
HYPOTHESES = 300
SCORED_POINTS = 2500
MAX_ROLL_DEG = 50.0  # beyond these a floor cannot be told from a wall
PITCH_RANGE_DEG = (-25.0, 75.0)
HEIGHT_RANGE_M = (0.25, 5.0)
FACING_UP = np.cos(np.radians(25))
MIN_SHARE = 0.008  # of the picture, that a floor must cover
BELOW_PENALTY = 2.0
MAX_SHARE_BELOW = 0.08
LOWEST_FURNITURE_M = 0.2  # a level surface this far beneath another shows that the upper one is no floor


def fit_floor(depth_mm: np.ndarray, intrinsics: Intrinsics) -> Mount | None:
    """Where the camera hangs, or None if no floor is in view. The same picture gives the same answer.

    RANSAC finds the largest level surface with little beneath it. That may be a bed or a table, so the
    fit then steps down to the lowest surface parallel to it.
    """
    points, normals, pixel_count = oriented_points(depth_mm, intrinsics)
    needed = MIN_SHARE * pixel_count
    plane = _largest_level_plane(points, normals) if len(points) >= needed else None
    if plane is None:
        return None
    plane = _refine(plane, points, normals)
    while (lower := _plane_beneath(plane, points, normals, needed)) is not None:
        plane = lower
    on, below = _on_and_below(plane[None], points, normals)
    if on.sum() < needed or below.mean() > MAX_SHARE_BELOW or not _plausible(plane[None])[0]:
        return None
    return Mount.from_plane(plane[:3], plane[3])


def oriented_points(depth_mm: np.ndarray, intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray, int]:
    """Camera points that have a direction, their unit normals towards the camera, and the pixel count."""
    step = max(1, depth_mm.shape[1] // WORKING_WIDTH)
    height, width = depth_mm.shape
    rows, columns = np.mgrid[0:height:step, 0:width:step]
    rays = intrinsics.rays(np.stack([(columns + 0.5) / width, (rows + 0.5) / height], axis=-1))
    depth_m = depth_mm[::step, ::step] / 1000
    valid = (depth_m > 0).astype(float)
    points = rays * depth_m[..., None]
    # Averaging over the readings alone lets a floor that is speckled with holes keep its direction.
    weight = cv2.blur(valid, (3, 3))
    smooth = cv2.blur(points, (3, 3)) / np.where(weight > 0.01, weight, np.nan)[..., None]
    reach = NORMAL_REACH
    smooth = np.pad(smooth, ((reach, reach), (reach, reach), (0, 0)), mode="edge")
    across = smooth[reach:-reach, 2 * reach :] - smooth[reach:-reach, : -2 * reach]
    down = smooth[2 * reach :, reach:-reach] - smooth[: -2 * reach, reach:-reach]
    normals = np.cross(down, across)
    lengths = np.linalg.norm(normals, axis=-1)
    usable = (depth_m > 0) & (lengths > 0)
    return points[usable], normals[usable] / lengths[usable, None], depth_m.size


def _plausible(planes: np.ndarray) -> np.ndarray:
    """Planes are rows of an upward unit normal and the camera's height."""
    pitch = np.degrees(np.arcsin(np.clip(-planes[:, 2], -1, 1)))
    roll = np.degrees(np.arctan2(planes[:, 0], -planes[:, 1]))
    pitched = (pitch > PITCH_RANGE_DEG[0]) & (pitch < PITCH_RANGE_DEG[1])
    raised = (planes[:, 3] > HEIGHT_RANGE_M[0]) & (planes[:, 3] < HEIGHT_RANGE_M[1])
    return pitched & raised & (np.abs(roll) < MAX_ROLL_DEG)


def _thickness_m(points: np.ndarray) -> np.ndarray:
    """How far from its plane a reading of the floor may lie."""
    return 0.015 + 0.007 * points[:, 2]


def _on_and_below(planes: np.ndarray, points: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, ...]:
    heights = (planes[:, :3] @ points.T + planes[:, 3:]) / _thickness_m(points)
    return (np.abs(heights) < 1) & (planes[:, :3] @ normals.T > FACING_UP), heights < -3


def _largest_level_plane(points: np.ndarray, normals: np.ndarray) -> np.ndarray | None:
    random = np.random.default_rng(0)
    local = np.column_stack([normals, -(points * normals).sum(axis=1)])
    seeds = np.flatnonzero(_plausible(local))
    if not len(seeds):
        return None
    corners = points[random.choice(seeds, (3, HYPOTHESES))]
    spanned = np.cross(corners[1] - corners[0], corners[2] - corners[0])
    spanned /= np.maximum(np.linalg.norm(spanned, axis=1, keepdims=True), 1e-9)
    wide = np.column_stack([spanned, -(spanned * corners[0]).sum(axis=1)])
    planes = np.vstack([wide * np.sign(wide[:, 3:]), local[random.choice(seeds, HYPOTHESES)]])
    planes = planes[_plausible(planes)]
    scored = slice(None, None, max(1, len(points) // SCORED_POINTS))
    on, below = _on_and_below(planes, points[scored], normals[scored])
    support = on.sum(axis=1)
    return planes[np.argmax(support**2 / (1 + support + BELOW_PENALTY * below.sum(axis=1)))]


def _refine(plane: np.ndarray, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Least squares on the plane's own points, a few times over."""
    for _ in range(5):
        own = points[_on_and_below(plane[None], points, normals)[0][0]]
        if len(own) < 3:
            break
        centre = own.mean(axis=0)
        scatter = np.cov(own.T) + 1e-3 * (np.eye(3) - np.outer(plane[:3], plane[:3]))  # steadies a strip
        up = np.linalg.eigh(scatter)[1][:, 0]
        up *= np.sign(up @ plane[:3])
        plane = np.append(up, -up @ centre)
    return plane


def _plane_beneath(
    plane: np.ndarray, points: np.ndarray, normals: np.ndarray, needed: float
) -> np.ndarray | None:
    heights_m = points @ plane[:3] + plane[3]
    drops_m = -heights_m[(heights_m < -LOWEST_FURNITURE_M) & (normals @ plane[:3] > FACING_UP)]
    if len(drops_m) < needed:
        return None
    lower = _refine(np.append(plane[:3], plane[3] + np.median(drops_m)), points, normals)
    covered = _on_and_below(lower[None], points, normals)[0].sum()
    return lower if covered >= needed and lower[3] > plane[3] + LOWEST_FURNITURE_M / 2 else None
