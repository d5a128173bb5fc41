"""Where cameras usually are, and what a picture's stage and a known length add to that."""

import numpy as np

from homebody.calibration.sampling import Belief, Candidates, log_student
from homebody.core.observations import Stage
from homebody.room.room import Scale

TYPICAL_HEIGHT_M, HEIGHT_SD = 1.5, 0.45
AIMED_AT_M, AIM_SD_DEG = (3.5, 0.9), 8.0  # people aim a camera at about the middle of the room
USUAL_ROLL_DEG = 1.5  # most cameras are set straight, but some are far from it
TYPICAL_FOCAL, FOCAL_SD = 1.35, 0.28  # half diagonals: a view of 73°, and 58° to 89° for most
ANY_CAMERA = Belief(np.array([0.2, 0.0, np.log(TYPICAL_FOCAL)]), np.diag([0.25, 0.05, 0.3]) ** 2)
HORIZON_SD_DEG, HORIZON_MISSED = 3.0, 0.05  # the second is the likelihood far from a template's horizon
# How far off the floor ends, the spread of its logarithm, and how often a template finds that place.
FLOOR_END_M, FLOOR_END_SD, FLOOR_END_FOUND = 5.0, 0.55, 0.7
LENGTH_SD, MARK_SD = 0.015, 0.004  # relative; in picture units


def usual_camera(log_heights: np.ndarray, cameras: Candidates) -> np.ndarray:
    heights_m = np.exp(log_heights)
    aims = np.arctan2(heights_m - AIMED_AT_M[1], np.maximum(AIMED_AT_M[0], 2 * heights_m))
    pitch, roll, log_focal = cameras.values.T[..., None]
    return (
        log_student(((pitch - aims) / np.radians(AIM_SD_DEG)) ** 2)
        + log_student(((log_heights - np.log(TYPICAL_HEIGHT_M)) / HEIGHT_SD) ** 2)
        - 1.5 * np.log1p((roll / np.radians(USUAL_ROLL_DEG)) ** 2)
        + log_student(((log_focal - np.log(TYPICAL_FOCAL)) / FOCAL_SD) ** 2)
    )


def horizon_lies(stage: Stage, cameras: Candidates) -> np.ndarray:
    misses = np.arctan(cameras.slopes(np.array([[0.5, stage.horizon]]))) / np.radians(HORIZON_SD_DEG)
    return np.log(np.exp(log_student(misses**2)) + HORIZON_MISSED)


def floor_ends(stage: Stage, log_heights: np.ndarray, cameras: Candidates) -> np.ndarray:
    """The template's floor meets a wall below the horizon, and at about the depth of a room."""
    distances = np.abs(cameras.floor_spots(np.array([stage.floor_edge])))
    misses = (np.log(distances / FLOOR_END_M) + log_heights) / FLOOR_END_SD
    return np.log(FLOOR_END_FOUND * np.exp(-0.5 * misses**2) / FLOOR_END_SD + 1 - FLOOR_END_FOUND)


def known_length(scale: Scale, log_heights: np.ndarray, cameras: Candidates) -> np.ndarray:
    assert scale.between and scale.length_m
    marks = np.array(scale.between)
    lengths = np.abs(np.diff(cameras.floor_spots(marks)))
    sd = np.hypot(LENGTH_SD, MARK_SD / np.linalg.norm(marks[1] - marks[0]))
    return -0.5 * ((np.log(lengths / scale.length_m) + log_heights) / sd) ** 2
