"""All that is taken from the video about one person in one second."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd

from homebody.actions.crops import Channel, cut_out, frame_person, picture_of, split_seconds
from homebody.actions.histograms import gradient_cells
from homebody.actions.joint_motion import joint_motion
from homebody.actions.seconds import list_seconds, timed_people
from homebody.actions.trajectories import Trajectories, dense_trajectories
from homebody.core.frame import Frame
from homebody.core.joints import has_joints
from homebody.core.observations import BOX_COLUMNS, Observations

RATE_HZ = 10.0
MAX_SIDES: dict[Channel, int] = {"depth": 640, "colour": 960}
MOST_TRAJECTORIES = 80  # in each view
CELL_PX, STRONGEST_EDGE = 8, 12.0  # an outline counts no more than the step from an arm to the chest
STIR_CELLS = 28
JOINTS = "joints"


@dataclass(frozen=True, slots=True)
class Glimpse:
    trajectories: dict[str, Trajectories]  # by view
    measures: dict[str, np.ndarray]  # flat, by what they are of


def glimpse_seconds(
    frames: Iterable[Frame], channel: Channel, observations: Observations, wanted: np.ndarray | None = None
) -> Iterator[tuple[int, Glimpse]]:
    """In order of time, each with its row of `list_seconds`. No frame is read after the last `wanted` row."""
    people = timed_people(observations)
    seconds = list_seconds(people)
    wanted = np.ones(len(seconds), bool) if wanted is None else wanted
    if not wanted.any():
        return
    joints = joint_motion(people, observations.scene) if has_joints(people) else None
    boxes, company = seconds[BOX_COLUMNS].to_numpy(float), seconds.groupby("second").indices
    last = seconds["second"][wanted].max()
    for second, own_frames in split_seconds(frames):
        rows = np.asarray(company.get(second, []), int)
        for row in rows[wanted[rows]]:
            own_first = boxes[[row, *rows[rows != row]]]
            glimpse = _glimpse(own_frames, channel, observations, seconds.iloc[row], own_first)
            if joints is not None:
                glimpse.measures[JOINTS] = joints[row]
            yield row, glimpse
        if second >= last:
            return


def _glimpse(
    frames: Sequence[Frame], channel: Channel, observations: Observations, row: pd.Series, boxes: np.ndarray
) -> Glimpse:
    size = np.array(picture_of(frames[0], channel).shape[1::-1])
    rate_hz = (len(frames) - 1) / (frames[-1].time_s - frames[0].time_s or 1) or RATE_HZ
    glimpse = Glimpse({}, {})
    for view, square in frame_person(row.to_dict(), observations.scene, size).items():
        crops = cut_out(frames, channel, observations, square, boxes)
        greys = [crop if channel == "depth" else cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY) for crop in crops]
        moving = greys if len(greys) > 1 else greys * 2
        glimpse.trajectories[view] = dense_trajectories(moving, rate_hz, MOST_TRAJECTORIES)
        glimpse.measures[f"{view}_edges"] = _edges(greys)
        if view == "upper":
            glimpse.measures["stir"] = _stir(greys)
        if channel == "colour":
            glimpse.measures[f"{view}_looks"] = _looks(crops[len(crops) // 2])
    return glimpse


def _edges(greys: Sequence[np.ndarray]) -> np.ndarray:
    """What holds still, such as a book, leaves no trajectory. The mean picture shows it, with less noise."""
    mean = cv2.GaussianBlur(np.mean(greys, axis=0, dtype=np.float32), (0, 0), 1.0)
    return np.sqrt(cv2.GaussianBlur(gradient_cells(mean, CELL_PX, STRONGEST_EDGE), (0, 0), 0.7)).ravel()


def _stir(greys: Sequence[np.ndarray]) -> np.ndarray:
    """Where the picture changes."""
    small = [cv2.resize(grey, (STIR_CELLS, STIR_CELLS), interpolation=cv2.INTER_AREA) for grey in greys]
    return np.sqrt(cv2.GaussianBlur(np.std(small, axis=0, dtype=np.float32), (0, 0), 1.0)).ravel()


def _looks(picture: np.ndarray) -> np.ndarray:
    from homebody.networks.dino import embed  # depth needs neither the runtime nor the download

    tokens = embed(picture[None])
    return np.concatenate([tokens.whole[0], tokens.patches[0].mean(axis=(0, 1))])
