"""A recording's observations and film, held while it is being looked at."""

from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from homebody.app.film import Film
from homebody.calibration.camera import calibrate
from homebody.calibration.result import Calibration
from homebody.core.joints import JOINT_COLUMNS, has_joints, stick_figure
from homebody.core.observations import BOX_COLUMNS
from homebody.core.ontology import is_a
from homebody.core.view import VIEW_COLUMNS, camera_moved
from homebody.room import Room
from homebody.study import Recording, Study
from homebody.study.review.pieces import owner
from homebody.study.review.result import Review

DECIMALS = 4  # of picture units


class Perceived:
    """What lasts until the recording is analysed again."""

    def __init__(self, study: Study, recording: Recording) -> None:
        self._recording, self.observations = recording, study.observations(recording.name)
        self._film: Film | None = None
        self._opening = Lock()
        self._calibrated: tuple[Room, Calibration] | None = None

    def film(self) -> Film:
        """A failure is not remembered, since a drive may be plugged in later."""
        with self._opening:
            self._film = self._film or Film(self._recording, self.observations.frame_times_s)
        return self._film

    def calibration(self, room: Room) -> Calibration:
        """Of a room's zones, only those that are ignored bear on its camera."""
        ignored = {name: zone for name, zone in room.zones.items() if is_a(zone.kind, "ignore")}
        room = room.model_copy(update={"zones": ignored})
        if not self._calibrated or self._calibrated[0] != room:
            self._calibrated = room, calibrate(self.observations, room)
        return self._calibrated[1]

    def instants(self, start_s: float, end_s: float, review: Review) -> list[dict[str, Any]]:
        """From the one in force at the start: who was where, and how the camera had moved."""
        instants, people = self.observations.instants, self.observations.people
        first, stop = np.searchsorted(instants["time_s"], [start_s, end_s], side="right").tolist()
        shown = instants.iloc[max(first - 1, 0) : stop]
        views = (
            shown[VIEW_COLUMNS].to_numpy().tolist()
            if camera_moved(self.observations)
            else [None] * len(shown)
        )
        listed = {
            instant: {"time_s": time_s, "view": view, "people": []}
            for instant, time_s, view in zip(shown.index, shown["time_s"], views, strict=True)
        }
        rows = people[people["instant"].between(max(first - 1, 0), stop - 1)]
        for instant, track, figure in zip(rows["instant"], rows["person"], self._figures(rows), strict=True):
            if person := owner(review.pieces, track, listed[instant]["time_s"]):
                listed[instant]["people"].append({"person": person, **figure})
        return list(listed.values())

    def _figures(self, rows: pd.DataFrame) -> list[dict[str, Any]]:
        scene = self.observations.scene
        joints = rows[JOINT_COLUMNS].to_numpy() if has_joints(rows) else np.full(len(rows), np.nan)
        each = zip(rows[BOX_COLUMNS].to_numpy(float), rows["seen"] > 0, joints, strict=True)
        return [figure_of(*own, (scene.width, scene.height)) for own in each]


def figure_of(box: np.ndarray, seen: bool, joints: np.ndarray, size: tuple[int, int]) -> dict[str, Any]:
    """What the page draws of a person. `joints` are NaN if there are none."""
    figure = {"box": box.round(DECIMALS).tolist(), "seen": seen}
    if np.isfinite(joints).all():
        sticks, sure, head, radius = stick_figure(joints, size)
        figure |= {"sticks": (sticks / size).round(DECIMALS).tolist(), "sure": sure.tolist()}
        figure["head"] = np.append(head / size, radius / size[1]).round(DECIMALS).tolist()
    return figure
