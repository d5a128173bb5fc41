"""Posture, level and position from the measures that depth gives of a body."""

import numpy as np
import pandas as pd

from homebody.core.body_state import BodyState
from homebody.core.camera import Camera
from homebody.core.observations import Scene
from homebody.core.ontology import GESTURES
from homebody.facts.depth_descent import dropped
from homebody.facts.depth_figure import Figure, locate
from homebody.facts.depth_posture import estimate_postures
from homebody.facts.joint_anchors import GUIDED_IN_DEPTH, guide_anchors
from homebody.facts.soft import above, in_pieces, smooth

HIP_SHARE = {"standing": 0.53, "sitting": 0.42, "bending": 0.6}  # of the height of the top
SEEN_SD_M, HIDDEN_FEET_SD_M, HELD_SD_M = 0.05, 0.08, 0.25
RANGE_SD = 0.01  # metres for each metre of distance
HELD_OUT_M, OVER_FURNITURE_M = (0.41, 0.025), (1.0, 0.025)  # with their softness
GESTURE_WINDOW_S = 1.5
SURE = 0.98  # the most that one look can show


def describe_body(rows: pd.DataFrame, times_s: np.ndarray, camera: Camera, scene: Scene) -> BodyState:
    """One person's state at each of their rows, from the past and up to a second of the future."""
    figure = Figure.from_rows(rows, times_s, camera)
    descent = dropped(figure, times_s)
    posture, floor_level = estimate_postures(figure, times_s, descent)
    sureness = SURE - 0.1 * (1 - figure.seen) - 0.04 * figure.cut_below

    sd_m = SEEN_SD_M + RANGE_SD * figure.range_m
    sd_m = sd_m + HIDDEN_FEET_SD_M * figure.cut_below + HELD_SD_M * (1 - figure.seen)
    anchors_m = _anchors_m(figure, posture)
    anchors = {name: in_pieces(camera.project, point_m) for name, point_m in anchors_m.items()}
    return BodyState(
        posture=posture * sureness[:, None] + (1 - sureness[:, None]) / posture.shape[1],
        floor_level=floor_level * sureness,
        dropped=descent * SURE,
        position_m=anchors_m["feet"][:, :2],
        position_sd_m=sd_m,
        top_m=figure.top_m,
        anchors=guide_anchors(anchors, rows, times_s, camera, GUIDED_IN_DEPTH),
        anchor_sd=sd_m / figure.range_m * camera.intrinsics.fy / camera.intrinsics.height,
    )


def describe_arms(rows: pd.DataFrame, times_s: np.ndarray, camera: Camera) -> dict[str, np.ndarray]:
    """The probability of each gesture. Somebody out of sight is taken to go on as they last showed."""
    head_m, chest_m, hand_m = (locate(rows, part, camera) for part in ("head", "chest", "hand"))
    # An arm that plainly sticks out counts, even in a pose that the network never met.
    held_out = above(np.hypot(*(hand_m - (head_m + chest_m) / 2).T[:2]), *HELD_OUT_M)
    held_out *= above(hand_m[:, 2], *OVER_FURNITURE_M)
    signs = {name: rows[name].to_numpy(np.float32) for name in GESTURES}
    signs |= {name: np.maximum(signs[name], held_out) for name in ("reaching", "handling")}
    steady = smooth(np.stack([*signs.values()]).T, times_s, GESTURE_WINDOW_S)
    return dict(zip(signs, SURE * steady.T, strict=True))


def _anchors_m(figure: Figure, posture: np.ndarray) -> dict[str, np.ndarray]:
    """The feet are on the floor beneath the body, whether or not they show."""
    spot_m = figure.centre_m[:, :2]
    hips_m = (
        posture[:, :3] @ np.array([*HIP_SHARE.values()], np.float32) * figure.top_m
        + posture[:, 3] * figure.centre_m[:, 2]
    )
    return {
        "feet": np.column_stack([spot_m, np.zeros_like(hips_m)]),
        "hips": np.column_stack([spot_m, hips_m]),
        "head": figure.head_m,
        "hand": figure.hand_m,
    }
