"""Where people are, how fast they go and how high they reach, in metres and with error bars."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from homebody.calibration.camera import calibrate
from homebody.calibration.placing import place_room
from homebody.calibration.result import Calibration
from homebody.core.body_state import POSTURES
from homebody.core.camera import Camera
from homebody.core.observations import Observations
from homebody.facts.colour_body import FARTHEST_M
from homebody.facts.colour_figure import EDGE, slope_down
from homebody.facts.coverage import Coverage
from homebody.facts.person import PersonFacts, Setting
from homebody.facts.places import list_places
from homebody.facts.tracks import find_people
from homebody.room import Room

COLUMNS = ["time_s", "person", "seen", "x_m", "y_m", "position_sd_m"]
COLUMNS += ["speed_m_s", "speed_sd_m_s", "top_m", "top_sd_m"]
SPEED_SPAN_S = 1.0
BODY_SD_M = 0.12  # between the lowest point of a silhouette and the spot beneath the body
PASSING_SHARE = 0.5  # of a place's own error, which comes and goes within a speed's span
# The error of a height that depth shows, that a silhouette's top shows, and that its shape suggests.
DEPTH_TOP_SD_M, SHOWN_TOP_SD_M, GUESSED_TOP_SD_M = 0.04, 0.05, 0.25


def measure_people(observations: Observations, room: Room) -> pd.DataFrame:
    """A row of `COLUMNS` for each person at each instant. Errors are standard deviations."""
    calibration, scene = calibrate(observations, room), observations.scene
    setting = Setting(scene, calibration.camera, list_places(place_room(room, scene).room))
    people = find_people(observations.people, Coverage.from_observations(observations), setting)
    tables = [_measure(person, calibration, scene.sensor == "depth") for person in people]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS)


@dataclass(frozen=True)
class _Sight:
    """What was seen of a body, apart from the camera, so that it can be measured with any."""

    xy: np.ndarray  # (2, n, 2): the spot beneath the body, and the point above it at the body's top
    depths_m: np.ndarray | None

    @classmethod
    def of(cls, spots_m: np.ndarray, tops_m: np.ndarray, camera: Camera, has_depth: bool) -> Self:
        points_m = np.array([np.column_stack([spots_m, z]) for z in (np.zeros_like(tops_m), tops_m)], float)
        return cls(camera.project(points_m), camera.mount.to_camera(points_m)[..., 2] if has_depth else None)

    def places_m(self, camera: Camera) -> np.ndarray:
        """(n, 3): the spot on the floor, and the height of the top."""
        if self.depths_m is not None:
            return camera.locate(self.xy[1], self.depths_m[1])
        spots_m = camera.locate_at_height(self.xy[0], far_m=FARTHEST_M)[:, :2]
        return np.column_stack([spots_m, _height_over(spots_m, self.xy[1], camera)])


def _measure(person: PersonFacts, calibration: Calibration, has_depth: bool) -> pd.DataFrame:
    body, line, camera = person.body, person.timeline, calibration.camera
    spot_sd_m, tops_m, top_sd_m = (
        (body.position_sd_m, body.top_m, DEPTH_TOP_SD_M) if has_depth else _in_colour(person, camera)
    )
    sight = _Sight.of(body.position_m, tops_m, camera, has_depth)
    limits_s = line.spread(line.times_s[line.firsts]), line.spread(line.times_s[line.lasts])
    ends_s = np.clip(line.times_s + np.array([[-0.5], [0.5]]) * SPEED_SPAN_S, *limits_s)
    spans_s = np.where(ends_s[1] > ends_s[0], ends_s[1] - ends_s[0], np.nan)

    def measured(camera: Camera) -> np.ndarray:
        x_m, y_m, top_m = sight.places_m(camera).T
        before_m, after_m = np.interp(ends_s, line.times_s, x_m + 1j * y_m)
        return np.array([x_m, y_m, np.abs(after_m - before_m) / spans_s, top_m])

    (x_m, y_m, speed_m_s, top_m), sds = measured(camera), calibration.sd(measured)
    columns = [line.times_s, person.number, person.seen(), x_m, y_m, np.hypot(np.hypot(*sds[:2]), spot_sd_m)]
    columns += [
        speed_m_s,
        np.hypot(sds[2], PASSING_SHARE * spot_sd_m / spans_s),
        top_m,
        np.hypot(sds[3], top_sd_m),
    ]
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def _in_colour(person: PersonFacts, camera: Camera) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The spot's own error, the top, and its own error. The top of a lying figure is not over its spot."""
    body, heads = person.body, person.rows[["head_x", "y0"]].to_numpy(float)
    feet = body.anchors["feet"]
    nearer = feet + np.outer(body.anchor_sd, (0, 1))
    spots_m, nearer_m = (camera.locate_at_height(xy, far_m=FARTHEST_M)[:, :2] for xy in (feet, nearer))
    shown = (body.posture[:, POSTURES.index("lying")] < 0.5) & (heads[:, 1] > EDGE)
    shown_m = _height_over(body.position_m, heads, camera)
    shown_sd_m = np.hypot(SHOWN_TOP_SD_M, _height_over(nearer_m, heads, camera) - shown_m)
    shown &= shown_sd_m < GUESSED_TOP_SD_M
    return (
        np.hypot(np.hypot(*(nearer_m - spots_m).T), BODY_SD_M),
        np.where(shown, shown_m, body.top_m),
        np.where(shown, shown_sd_m, GUESSED_TOP_SD_M),
    )


def _height_over(spots_m: np.ndarray, xy: np.ndarray, camera: Camera) -> np.ndarray:
    return camera.mount.height_m - np.hypot(*spots_m.T) * slope_down(xy[:, 0], xy[:, 1], camera)
