"""Drawing what was found onto one frame."""

import cv2
import numpy as np
import pandas as pd

from homebody.calibration.placing import place_room
from homebody.core.frame import Frame
from homebody.core.joints import JOINT_COLUMNS, has_joints, stick_figure
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.core.view import as_filmed, to_source
from homebody.core.wording import format_clock
from homebody.report.activities import UNOBSERVED, URGENT, activity_colour, activity_rank, person_colour
from homebody.report.false_colour import FalseColour
from homebody.report.pen import CHARCOAL, WHITE, Pen, rgb
from homebody.room import Room

MAX_BLEND_S = 1.0  # boxes glide between analysed instants no further apart than this


class Painter:
    def __init__(
        self, observations: Observations, events: pd.DataFrame, room: Room, size: tuple[int, int]
    ) -> None:
        self._size, self._zones = size, place_room(room, observations.scene).room.zones
        self._observations = observations = as_filmed(observations)
        self._false_colour, self._pen = FalseColour(), Pen(size)
        self._times_s = observations.instants["time_s"].to_numpy()
        people = observations.people.sort_values("instant", kind="stable")
        self._first_rows = np.searchsorted(people["instant"], np.arange(len(self._times_s) + 2))
        self._persons, self._seen = people["person"].to_numpy(), people["seen"].to_numpy()
        self._boxes = people[BOX_COLUMNS].to_numpy() * np.tile(size, 2)
        self._joints = people[JOINT_COLUMNS].to_numpy() if has_joints(people) else None
        self._spans_s = events[["start_s", "end_s"]].to_numpy()
        self._doers, self._activities = (
            events["person"].fillna(0).to_numpy(int),
            events["activity"].to_numpy(),
        )

    def paint(self, frame: Frame) -> np.ndarray:
        picture = cv2.resize(self._backdrop(frame), self._size)
        for name, zone in self._zones.items():
            self._pen.zone(picture, name, to_source(self._observations, frame.time_s, np.array(zone.polygon)))
        now = (self._spans_s[:, 0] <= frame.time_s) & (frame.time_s < self._spans_s[:, 1])
        for row, box in self._people_at(frame.time_s):
            person, seen = int(self._persons[row]), self._seen[row] > 0.5
            self._figure(picture, row, (box - self._boxes[row]).reshape(2, 2).mean(axis=0))
            self._person(picture, person, box, seen, set(self._activities[now & (self._doers == person)]))
        clock = format_clock(frame.time_s) + (
            f"  {UNOBSERVED}" if UNOBSERVED in self._activities[now] else ""
        )
        self._pen.labels(picture, [(clock, CHARCOAL)], np.array([0, self._size[1]]))
        return picture

    def _backdrop(self, frame: Frame) -> np.ndarray:
        if frame.colour is not None:
            return frame.colour
        assert frame.depth_mm is not None
        return self._false_colour.paint(frame.depth_mm)

    def _people_at(self, time_s: float) -> list[tuple[int, np.ndarray]]:
        """Each one's latest row, and their box on its way to the next."""
        instant = int(np.searchsorted(self._times_s, time_s + 1e-6, side="right")) - 1
        if instant < 0:
            return []
        first, following, end = self._first_rows[instant : instant + 3]
        later = dict(zip(self._persons[following:end], self._boxes[following:end], strict=True))
        step_s = self._times_s[instant + 1] - self._times_s[instant] if later else np.inf
        share = (time_s - self._times_s[instant]) / step_s if step_s <= MAX_BLEND_S else 0.0
        return [
            (row, box + share * (later.get(self._persons[row], box) - box))
            for row, box in enumerate(self._boxes[first:following], start=first)
        ]

    def _figure(self, picture: np.ndarray, row: int, shift: np.ndarray) -> None:
        """Limbs that are only guessed are thin."""
        if self._joints is None or np.isnan(self._joints[row, 0]):
            return
        sticks, sure, head, radius = stick_figure(self._joints[row], self._size)
        lines, centre = np.rint(sticks + shift).astype(np.int32), np.rint(head + shift).astype(int).tolist()
        colour = person_colour(int(self._persons[row]))
        cv2.polylines(picture, list(lines[~sure]), False, rgb(WHITE), 1, cv2.LINE_AA)
        for ink, width in ((WHITE, 4), (colour, 2)) if sure.any() else ():
            cv2.polylines(picture, list(lines[sure]), False, rgb(ink), width, cv2.LINE_AA)
            cv2.circle(picture, centre, round(radius), rgb(ink), width, cv2.LINE_AA)

    def _person(self, picture: np.ndarray, person: int, box: np.ndarray, seen: bool, doing: set[str]) -> None:
        x0, y0, x1, y1 = np.rint(box).astype(int).tolist()
        colour = activity_colour("fall") if doing.intersection(URGENT) else person_colour(person)
        cv2.rectangle(picture, (x0, y0), (x1, y1), rgb(CHARCOAL), 4 if seen else 2)
        cv2.rectangle(picture, (x0, y0), (x1, y1), rgb(colour), 2 if seen else 1)
        lines = [(f"Person {person}" + ("" if seen else " (not in sight)"), person_colour(person))]
        for activity in sorted(doing - {"present"}, key=activity_rank):
            lines.append((activity, activity_colour(activity) if activity in URGENT else CHARCOAL))
        self._pen.labels(picture, lines, np.array([x0, y0 - len(lines) * self._pen.line_height]))
