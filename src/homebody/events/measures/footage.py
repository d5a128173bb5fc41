"""What the measures know of a recording, worked out only when one of them asks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from homebody.calibration.camera import calibrate
from homebody.calibration.result import GOOD_SCALE_SD, Calibration
from homebody.core.camera import Camera
from homebody.core.coding import UNOBSERVED
from homebody.core.observations import Observations
from homebody.core.trial import Trial
from homebody.events.agreement import spans
from homebody.events.measures.tracks import Track, follow_bodies
from homebody.events.measures.transfers import Transfer, find_rises, find_sits
from homebody.room import Room

COARSEST_STEP_S = 0.35  # between analysed instants, for timing a movement
WALKERS_BLIP_S, STAYERS_BLIP_S = 2.5, 12.0

type Row = dict[str, Any]


class NotMeasuredError(Exception):
    """Why a trial has no figures, in words for its row of the table."""


@dataclass(frozen=True)
class Bodies:
    tracks: list[Track]

    @cached_property
    def rises(self) -> list[Transfer]:
        return self._in_order(find_rises)

    @cached_property
    def sits(self) -> list[Transfer]:
        return self._in_order(find_sits)

    def _in_order(self, find: Callable[[Track], list[Transfer]]) -> list[Transfer]:
        return sorted((each for track in self.tracks for each in find(track)), key=lambda each: each.middle_s)


@dataclass(frozen=True)
class Footage:
    events: pd.DataFrame  # corrected, and without the examiners'
    duration_s: float
    room: Room
    read_observations: Callable[[], Observations]
    read_tasks: Callable[[], Sequence[str]]  # the daily activities that were looked for

    @cached_property
    def observations(self) -> Observations:
        return self.read_observations()

    @cached_property
    def calibration(self) -> Calibration:
        return calibrate(self.observations, self.room)

    def length_m(self, ends_m: np.ndarray) -> float | None:
        """Between two places on the floor (2, 2), if the camera is known well enough for that."""
        camera, points_m = self.calibration.camera, np.column_stack([ends_m, np.zeros(2)])
        xy, depths_m = camera.project(points_m), camera.mount.to_camera(points_m)[:, 2]

        def length(other: Camera) -> float:
            has_depth = self.observations.scene.sensor == "depth"
            first, second = other.locate(xy, depths_m) if has_depth else other.locate_at_height(xy)
            return float(np.linalg.norm(second - first))

        return length(camera) if self.calibration.sd(length) <= GOOD_SCALE_SD * length(camera) else None

    @cached_property
    def people(self) -> set[int]:
        return set(self.events["person"].dropna())

    @cached_property
    def moving(self) -> Bodies:
        return self._bodies(WALKERS_BLIP_S)

    @cached_property
    def on_the_spot(self) -> Bodies:
        """Steadier, and wrong for whoever walks towards the camera and back."""
        return self._bodies(STAYERS_BLIP_S)

    @cached_property
    def spliced(self) -> Bodies:
        """For when tracking has split somebody. One movement may then be in two tracks."""
        return self._bodies(WALKERS_BLIP_S, spliced=True)

    def _bodies(self, feet_blip_s: float, spliced: bool = False) -> Bodies:
        if np.median(np.diff(self.observations.instants["time_s"], prepend=0)) > COARSEST_STEP_S:
            raise NotMeasuredError("fewer than 3 instants a second were analysed, too few to time a movement")
        camera = self.calibration.camera
        return Bodies(follow_bodies(self.observations, camera, self.people, feet_blip_s, spliced))

    def check(self, trial: Trial) -> None:
        if max(trial.go_s or 0.0, trial.start_s or 0.0) >= self.duration_s:
            raise NotMeasuredError(f"the trial starts after the recording's end, at {self.duration_s:.1f} s")
        if trial.person is not None and trial.person not in self.people:
            raise NotMeasuredError(f"there is no person {trial.person}, or they are marked as the examiner")
        if not self.people:
            raise NotMeasuredError("no participant was seen")

    def window_s(self, trial: Trial) -> tuple[float, float]:
        start_s = trial.start_s if trial.go_s is None else trial.go_s
        return start_s or 0.0, min(trial.end_s or self.duration_s, self.duration_s)

    def spans(self, *activities: str, people: Sequence[int] | None = None) -> np.ndarray:
        """The time in which any of these activities goes on."""
        chosen = self.events["activity"].isin(activities)
        if people is not None:
            chosen &= self.events["person"].isin(people)
        return spans.union([self.events.loc[chosen, ["start_s", "end_s"]].to_numpy(float)])

    def unobserved_s(self, start_s: float, end_s: float) -> float:
        return spans.shared(self.spans(UNOBSERVED), np.array([[start_s, end_s]]))
