"""The body as rounded rods along the skeleton: enough to say where its outline and surface lie."""

import cv2
import numpy as np

from homebody.body import skeleton as sk
from homebody.body.skeleton import Joint
from homebody.core.camera import Intrinsics

_SUBPIXEL_BITS = 2


def _rods() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each rod's two ends as weights of the joints, and its radius in statures."""
    at = np.eye(len(Joint))
    skull, waist = at[Joint.SKULL], at[Joint.WAIST]
    to_crown, to_nose = at[Joint.CROWN] - skull, at[Joint.NOSE] - skull
    rods = [
        (skull + 0.22 * to_crown + 0.2 * to_nose, skull + 0.55 * to_crown, 0.048),
        (at[Joint.NECK], skull, 0.032),
        (at[Joint.LEFT_SHOULDER], at[Joint.RIGHT_SHOULDER], 0.033),
    ]
    for side, outward in zip(sk.SIDES, sk.OUTWARD, strict=True):
        shoulder, elbow, wrist, fingers, hip, knee, ankle, toes = at[Joint.LEFT_SHOULDER + side :: 2]
        aside = 0.15 * outward * (at[Joint.LEFT_SHOULDER] - at[Joint.RIGHT_SHOULDER])
        rods += [
            (0.3 * at[Joint.PELVIS] + 0.7 * hip, waist + aside, 0.068),
            (waist + aside, 0.32 * waist + 0.68 * at[Joint.NECK] + aside, 0.066),
            (shoulder, elbow, 0.029),
            (elbow, wrist, 0.023),
            (wrist, 0.25 * wrist + 0.75 * fingers, 0.018),
            (hip, knee, 0.046),
            (knee, ankle, 0.032),
            (ankle, 0.15 * ankle + 0.85 * toes, 0.027),
        ]
    starts, ends, radii = zip(*rods, strict=True)
    return np.array(starts, np.float32), np.array(ends, np.float32), np.array(radii, np.float32)


STARTS, ENDS, RADII = _rods()
_CHANGES = ENDS - STARTS


def nearest_rods(points: np.ndarray, joints: np.ndarray, radii: np.ndarray) -> tuple[np.ndarray, ...]:
    """For points (n, d) and bodies (k, len(Joint), d) with rods' radii (k, rods), in two or three dimensions:

    how far each point is outside each body (k, n), the outward normal there (k, n, d), and the weights of the
    joints (k, n, len(Joint)) that give the spot on the nearest rod's axis. In three dimensions the camera
    looks along z, and a point behind a rod's axis is measured from the side of it that shows.
    """
    starts, spans = STARTS @ joints, _CHANGES @ joints
    lengths2 = np.vecdot(spans, spans)[..., None] + 1e-8
    along = spans @ points.T - np.vecdot(starts, spans)[..., None]
    shares = np.minimum(np.maximum(along / lengths2, 0), 1)
    squares = np.vecdot(points, points) - 2 * starts @ points.T + np.vecdot(starts, starts)[..., None]
    gaps = np.sqrt(np.abs(squares + shares * (shares * lengths2 - 2 * along))) - radii[..., None]
    rods = gaps.argmin(axis=1)
    chosen = np.arange(len(joints))[:, None], rods, np.arange(len(points))
    weights = STARTS.take(rods, axis=0) + _CHANGES.take(rods, axis=0) * shares[chosen][..., None]
    away = points - weights @ joints
    gaps, normals = gaps[chosen], away / np.sqrt(np.vecdot(away, away) + 1e-10)[..., None]
    if points.shape[1] == 3:
        bulges2 = radii[chosen[:2]] ** 2 - np.vecdot(away[..., :2], away[..., :2])
        behind = (away[..., 2] > 0) & (bulges2 > 0)
        gaps[behind], normals[behind] = away[behind, 2] + np.sqrt(bulges2[behind]), (0, 0, 1)
    return gaps, normals, weights


def body_mask(joints_m: np.ndarray, stature_m: float, lens: Intrinsics, thickness: float = 1.0) -> np.ndarray:
    """The pixels that a body in camera coordinates covers, with its rods `thickness` times as thick."""
    ends_m = np.stack([STARTS @ joints_m, ENDS @ joints_m], axis=1)
    in_front = (ends_m[..., 2] > RADII[:, None] * stature_m).all(axis=1)
    ends_m, radii_m = ends_m[in_front], RADII[in_front] * stature_m * thickness
    pixels = (lens.project(ends_m) * (lens.width, lens.height) - 0.5) * 2**_SUBPIXEL_BITS
    widths = np.rint(2 * radii_m * lens.fx / ends_m[..., 2].mean(axis=1) - 0.5).clip(1).astype(int)
    mask = np.zeros((lens.height, lens.width), np.uint8)
    for (start, end), width in zip(np.rint(pixels).astype(int).tolist(), widths.tolist(), strict=True):
        cv2.line(mask, start, end, 1, width, shift=_SUBPIXEL_BITS)
    return mask.view(bool)
