"""Posture, level and position from silhouettes or boxes, without depth."""

from dataclasses import replace

import numpy as np
import pandas as pd

from homebody.core.body_classes import POSTURE_MATRIX
from homebody.core.body_state import POSTURES, BodyState
from homebody.core.camera import Camera
from homebody.core.joints import has_joints
from homebody.core.observations import BOX_COLUMNS, Scene
from homebody.facts.appearance_evidence import read_appearance_evidence
from homebody.facts.colour_fall import compute_fall_probability
from homebody.facts.colour_figure import EDGE, LEAST_SLOPE, Reading, slope_down
from homebody.facts.colour_priors import (
    compute_support_weights,
    stillness,
    weights_from_history,
    weights_from_place,
)
from homebody.facts.joint_anchors import guide_anchors
from homebody.facts.limbs import LEANING_PRIOR, Limbs
from homebody.facts.soft import above, below, smooth

POSTURE_WINDOW_S, PLACE_WINDOW_S = 0.5, 0.7
CROSSING_S, BREAK_S, RECORDING_END_S = 2.0, 2.5, 1.1
WHOLE_SHARE = 0.85  # of the greatest height that somebody shows while crossing the edge
RAISED_DOUBT = 0.45  # how much lying that only looks raised, with no bed found, still counts as on the floor
HIDDEN_FEET = 0.25  # box heights; less is within the network's error
TALLEST_M = 2.0
SEEN_SD, HIDDEN_SD, HELD_SD = 0.03, 0.15, 0.15  # box heights
SURE = 0.97  # the most that one look can show
HELD_DOUBT, CUT_DOUBT = 0.1, 0.04
FARTHEST_M, SCALE_SD = 40.0, 0.05
BENT_DEG, SUREST_LEAN = 30.0, 0.98
LEAN_WEIGHT = 0.5  # the joints come from the same silhouette, so they are only partly new evidence


def describe_body(rows: pd.DataFrame, times_s: np.ndarray, camera: Camera, scene: Scene) -> BodyState:
    """One person's state at each of their rows."""
    boxes, unseen = rows[BOX_COLUMNS].to_numpy(float), 1 - rows["seen"].to_numpy(float)
    reading = _read(rows, boxes, times_s, camera, scene)
    if appearance := read_appearance_evidence(rows, times_s):
        reading = replace(reading, states=appearance.fuse_silhouette(reading.states))
        reading = reading.weighted(compute_support_weights(boxes, scene))
    uncertainty = 1 - appearance.weights if appearance else np.ones(len(rows))  # left by appearance
    postures = smooth(reading.states @ POSTURE_MATRIX, times_s, POSTURE_WINDOW_S)
    if has_joints(rows):
        postures = _with_lean(postures, Limbs(rows, times_s, camera).leaning(BENT_DEG), uncertainty)
    lying_raised = reading.chance("lying_raised")
    lying_down = reading.chance("lying_on_floor") + RAISED_DOUBT * lying_raised * uncertainty
    down = lying_down + reading.chance("sitting_on_floor")
    floor_level = smooth(down, times_s, POSTURE_WINDOW_S)
    sureness = SURE - HELD_DOUBT * unseen - CUT_DOUBT * (boxes[:, 3] > 1 - EDGE)
    sureness *= (1 + rows["score"].to_numpy(float).clip(0, 1)) / 2

    hidden = smooth(reading.hidden_below, times_s, PLACE_WINDOW_S).clip(0)
    hidden *= above(hidden, HIDDEN_FEET, HIDDEN_FEET / 6) * (1 - postures[:, POSTURES.index("lying")])
    heights = boxes[:, 3] - boxes[:, 1]
    hidden *= _within_stature(boxes, hidden * heights, camera)
    anchors = _anchors(rows, hidden * heights)
    anchor_sd = heights * (SEEN_SD + HIDDEN_SD * hidden + HELD_SD * unseen)
    position_m, position_sd_m = _place(smooth(anchors["feet"], times_s, PLACE_WINDOW_S), anchor_sd, camera)
    anchors = guide_anchors(anchors, rows, times_s, camera)
    return BodyState(
        posture=postures * sureness[:, None] + (1 - sureness[:, None]) / len(POSTURES),
        floor_level=floor_level * sureness,
        dropped=SURE
        * compute_fall_probability(
            rows, times_s, smooth(lying_down, times_s, POSTURE_WINDOW_S), scene.width / scene.height
        ),
        position_m=position_m,
        position_sd_m=position_sd_m,
        top_m=smooth(reading.top_m, times_s, POSTURE_WINDOW_S),
        anchors=anchors,
        anchor_sd=anchor_sd,
        lying_raised=smooth(lying_raised * appearance.person_probabilities, times_s, POSTURE_WINDOW_S)
        if appearance
        else None,
    )


def _read(
    rows: pd.DataFrame, boxes: np.ndarray, times_s: np.ndarray, camera: Camera, scene: Scene
) -> Reading:
    telling = _nearest_telling(boxes, times_s, scene.duration_s)
    place = weights_from_place(rows, stillness(rows, times_s), scene)[telling]
    reading = Reading.of(rows.iloc[telling], camera).weighted(place)
    return reading.weighted(weights_from_history(boxes[telling], reading.chance("standing"), times_s, camera))


def _with_lean(postures: np.ndarray, leaning: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Weighs bending against standing and sitting. Lying stays as it is."""
    leaning, upright = leaning.clip(1 - SUREST_LEAN, SUREST_LEAN), postures[:, :-1].copy()
    odds = leaning / (1 - leaning) * (1 - LEANING_PRIOR) / LEANING_PRIOR
    upright[:, POSTURES.index("bending")] *= odds ** (LEAN_WEIGHT * weights)
    upright *= (1 - postures[:, -1:]) / np.maximum(upright.sum(axis=1, keepdims=True), 1e-12)
    return np.column_stack([upright, postures[:, -1]])


def _within_stature(boxes: np.ndarray, hidden: np.ndarray, camera: Camera) -> np.ndarray:
    """Seen from above, hidden legs make a figure taller, and nobody is taken to be a giant."""
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    top, feet = (slope_down(middle, y, camera) for y in (boxes[:, 1], boxes[:, 3] + hidden))
    tall_m = camera.mount.height_m * (1 - top.clip(0) / np.maximum(feet, LEAST_SLOPE))
    return below(tall_m, TALLEST_M, TALLEST_M / 100)


def _anchors(rows: pd.DataFrame, hidden: np.ndarray) -> dict[str, np.ndarray]:
    """`hidden` is how much of the body is out of sight below, in picture units. No hand shows in a box."""
    x, y, bottom = rows[["hips_x", "hips_y", "y1"]].to_numpy(float).T
    hips = np.column_stack([x, y + hidden / 2])
    head = rows[["head_x", "head_y"]].to_numpy(float)
    return {"feet": np.column_stack([x, bottom + hidden]), "hips": hips, "hand": hips, "head": head}


def _place(feet: np.ndarray, sd: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The spot on the floor, and its uncertainty."""
    spot_m, nearer_m = (
        camera.locate_at_height(xy, far_m=FARTHEST_M)[:, :2] for xy in (feet, feet + np.outer(sd, (0, 1)))
    )
    return spot_m, np.hypot(*(nearer_m - spot_m).T) + SCALE_SD * np.hypot(*spot_m.T)


def _nearest_telling(boxes: np.ndarray, times_s: np.ndarray, duration_s: float) -> np.ndarray:
    """For each row, the one whose shape stands for it. A limb that crosses the edge shows no posture."""
    at_side = (boxes[:, 0] < EDGE) | (boxes[:, 2] > 1 - EDGE)
    at_edge = at_side | (boxes[:, 3] > 1 - EDGE)
    shown, rows = (boxes[:, 3] - boxes[:, 1]) / (1 + at_side), np.arange(len(times_s))

    def first_whole(inwards: np.ndarray) -> int:
        crossing = inwards[np.abs(times_s[inwards] - times_s[inwards[0]]) < CROSSING_S]
        if not at_edge[crossing].any():
            return int(inwards[0])
        return int(crossing[np.argmax(shown[crossing] >= WHOLE_SHARE * shown[crossing].max())])

    for visit in np.split(rows, np.flatnonzero(np.diff(times_s) > BREAK_S) + 1):
        first = first_whole(visit) if times_s[visit[0]] > RECORDING_END_S else visit[0]
        last = first_whole(visit[::-1]) if times_s[visit[-1]] < duration_s - RECORDING_END_S else visit[-1]
        visit.clip(min(first, last), max(first, last), out=visit)
    return rows
