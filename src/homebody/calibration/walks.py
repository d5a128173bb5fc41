"""The boxes of people that can tell of the camera, and what the evenness of their pace says of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.calibration.sampling import Candidates, log_student
from homebody.core.observations import BOX_COLUMNS, Observations, Scene
from homebody.core.ontology import is_a
from homebody.room import Room

MOST_ROWS = 20_000
EDGE = 0.01  # picture units: a box that ends this near the picture's edge is cut off by it
IGNORED_MARGIN = 0.03
LEAST_SCORE = 0.5
SEAT_SHARE, SEAT_REACH = 0.3, 0.2  # of a box's width that is over a seat; of its height that may stick out
STRIDE_S = (0.9, 1.6)
LEAST_STRIDE_M = 0.4
MOST_STRIDES, INDEPENDENT_STRIDES = 240, 60
PACE_SD = 0.22  # of the logarithm, about one person's own


@dataclass(frozen=True, slots=True)
class Sightings:
    """Parallel arrays, by person and time."""

    person: np.ndarray
    boxes: np.ndarray
    later: np.ndarray  # the row of the same person about a second on, or -1
    times_s: np.ndarray
    at_seat: np.ndarray  # whether the figure covers a detected chair, sofa or bed

    @classmethod
    def of(cls, observations: Observations, room: Room) -> Self:
        """Of people who are not on a screen and whose heads or feet show. A day is thinned by minutes."""
        people = observations.people
        times_s = observations.instants["time_s"].to_numpy()[people["instant"].to_numpy(int)]
        rows = np.flatnonzero((people["seen"].to_numpy() == 1) & (people["score"].to_numpy() > LEAST_SCORE))
        rows = rows[(times_s[rows] - times_s[rows[:1]]) // 60 % (len(rows) // MOST_ROWS + 1) == 0]
        boxes = np.column_stack([people[name].to_numpy()[rows] for name in BOX_COLUMNS]).astype(float)
        x0, y0, x1, y1 = boxes.T
        kept = (x0 > EDGE) & (x1 < 1 - EDGE) & (x1 > x0) & (y1 > y0) & ((y0 > EDGE) | (y1 < 1 - EDGE))
        for corners in (np.array(zone.polygon) for zone in room.zones.values() if is_a(zone.kind, "ignore")):
            low, high = corners.min(axis=0) - IGNORED_MARGIN, corners.max(axis=0) + IGNORED_MARGIN
            kept &= ~((boxes[:, :2] > low) & (boxes[:, 2:] < high)).all(axis=1)
        person, times_s = people["person"].to_numpy(int)[rows[kept]], times_s[rows[kept]]
        clock_s = times_s + person * (times_s.max(initial=0) + 2 * STRIDE_S[1])
        later = np.searchsorted(clock_s, clock_s + STRIDE_S[0]).clip(max=len(clock_s) - 1)
        gaps_s = clock_s[later] - clock_s
        later = np.where((gaps_s >= STRIDE_S[0]) & (gaps_s < STRIDE_S[1]), later, -1)
        return cls(person, boxes[kept], later, times_s, _at_seat(boxes[kept], observations.scene))

    @property
    def whole(self) -> np.ndarray:
        return self.boxes[:, 3] < 1 - EDGE

    @property
    def headless(self) -> np.ndarray:
        return self.boxes[:, 1] <= EDGE

    def point(self, share: float) -> np.ndarray:
        """That share of the way down the middle of each box."""
        x0, y0, x1, y1 = self.boxes.T
        return np.column_stack([(x0 + x1) / 2, y0 + share * (y1 - y0)])


def _at_seat(boxes: np.ndarray, scene: Scene) -> np.ndarray:
    seats = [
        each.box for each in scene.furniture if is_a(each.kind, "seat") or is_a(each.kind, "resting_place")
    ]
    left, top, right, bottom = np.reshape(seats, (-1, 4)).T[..., None]
    x0, y0, x1, y1 = boxes.T
    beside, reach = np.minimum(x1, right) - np.maximum(x0, left), SEAT_REACH * (y1 - y0)
    return ((beside > SEAT_SHARE * (x1 - x0)) & (y1 > top + reach) & (y1 < bottom + reach)).any(axis=0)


class Paces:
    """People walk as fast towards a camera as across its view, which shows how the floor is foreshortened.

    Nothing is assumed of how fast that is, since their speed is what the user wants to know.
    """

    def __init__(
        self, sightings: Sightings, standing: np.ndarray, guess: Candidates, height_m: float
    ) -> None:
        feet, upright = sightings.point(1), standing & sightings.whole
        first = np.flatnonzero((sightings.later >= 0) & upright & upright[sightings.later])
        spots_m = guess.floor_spots(feet)[0] * height_m
        first = first[np.abs(spots_m[sightings.later[first]] - spots_m[first]) > LEAST_STRIDE_M]
        seconds = np.column_stack([sightings.person[first], sightings.times_s[first] // STRIDE_S[0]])
        first = first[np.unique(seconds, axis=0, return_index=True)[1]]
        first = first[:: len(first) // MOST_STRIDES + 1]
        self._from, self._to = feet[first], feet[sightings.later[first]]
        self._spans_s = sightings.times_s[sightings.later[first]] - sightings.times_s[first]
        same = sightings.person[first, None] == sightings.person[first]
        self._less_own_mean = np.eye(len(first)) - same / same.sum(axis=0)

    def __call__(self, cameras: Candidates) -> np.ndarray:
        strides = np.abs(cameras.floor_spots(self._to) - cameras.floor_spots(self._from))
        changes = np.log(strides / self._spans_s) @ self._less_own_mean
        weight = 1 / (2 + len(self._spans_s) / INDEPENDENT_STRIDES)
        return weight * log_student((changes / PACE_SD) ** 2).sum(axis=1, keepdims=True)
