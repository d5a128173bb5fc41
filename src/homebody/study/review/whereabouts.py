"""Where each track was and when: from people to spots, and from spots back to tracks."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from homebody.core.detection import box_ious
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.study.review.changes import Spot
from homebody.study.review.pieces import Piece

NEAR_S = 0.6  # so that a spot still meets an instant when only one a second is analysed
LEAST_OVERLAP = 0.3  # intersection over union
OVERLAP_PER_S = 0.2  # what a box loses for being of another time than the spot

type Sighting = tuple[int, float]  # a track, and a time at which it was there


class Whereabouts:
    def __init__(self, observations: Observations) -> None:
        people = observations.people
        times_s = observations.instants["time_s"].to_numpy(float)[people["instant"].to_numpy(int)]
        order = np.argsort(times_s, kind="stable")
        self._times_s, self._tracks = times_s[order], people["person"].to_numpy(int)[order]
        self._boxes = people[BOX_COLUMNS].to_numpy(np.float32)[order]
        self.tracks: list[int] = np.unique(self._tracks).tolist()
        self.look = cache(self._look)

    def times_s(self, pieces: Iterable[Piece]) -> np.ndarray:
        return self._times_s[self._rows(pieces)]

    def spots(self, pieces: Iterable[Piece], start_s: float, end_s: float, count: int) -> tuple[Spot, ...]:
        """Spread over what the pieces have of this span or, if they have none of it, the nearest."""
        rows = self._rows(pieces)
        if not len(rows):
            return ()
        times_s = self._times_s[rows]
        inside = rows[(start_s <= times_s) & (times_s < end_s)]
        if not len(inside):
            inside = rows[[np.maximum(start_s - times_s, times_s - end_s).argmin()]]
        chosen = np.unique(inside[((np.arange(count) + 0.5) * len(inside) / count).astype(int)])
        boxes = self._boxes[chosen].astype(float).round(4).tolist()
        return tuple(map(Spot, self._times_s[chosen].tolist(), map(tuple, boxes), strict=True))

    def _rows(self, pieces: Iterable[Piece]) -> np.ndarray:
        chosen = np.zeros(len(self._tracks), bool)
        for piece in pieces:
            during = slice(*np.searchsorted(self._times_s, [piece.start_s, piece.end_s]))
            chosen[during] |= self._tracks[during] == piece.track
        return np.flatnonzero(chosen)

    def _look(self, spot: Spot) -> tuple[Sighting | None, list[Sighting]]:
        """The track that was at the spot, and all that were in the room at about its time."""
        near = slice(*np.searchsorted(self._times_s, [spot.time_s - NEAR_S, spot.time_s + NEAR_S]))
        lags_s = abs(self._times_s[near] - spot.time_s)
        sightings = list(zip(self._tracks[near].tolist(), self._times_s[near].tolist(), strict=True))
        scores = box_ious(np.array([spot.box]), self._boxes[near])[0] - OVERLAP_PER_S * lags_s
        found = sightings[scores.argmax()] if scores.max(initial=0.0) >= LEAST_OVERLAP else None
        return found, list(dict(sightings[index] for index in np.argsort(-lags_s)).items())
