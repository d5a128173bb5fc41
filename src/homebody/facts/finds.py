"""The soft facts about pets, and about the things that a user's own detectors find."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.core.observations import BOX_COLUMNS
from homebody.core.ontology import is_a
from homebody.facts.person import PersonFacts, Setting
from homebody.facts.places import atom_for, of_class
from homebody.facts.soft import above, below

ZONE_SOFTNESS = 0.01  # picture heights
BESIDE = (
    0.25  # of the longer side of a person's box: the widest gap between it and a thing that is beside them
)


@dataclass(frozen=True)
class _Sightings:
    """At most one find for each instant."""

    instants: np.ndarray
    scores: np.ndarray
    boxes: np.ndarray


class FindFacts:
    """Each public method is a fact. What a look found holds until the next look for that kind."""

    def __init__(self, finds: pd.DataFrame, setting: Setting) -> None:
        self._finds, self._setting = finds, setting

    def spotted(self, times_s: np.ndarray, atom: str) -> np.ndarray:
        best = np.zeros(len(times_s), np.float32)
        for seen in self._sightings(times_s, atom):
            _raise_to(best, seen, 1.0)
        return best

    def spotted_in(self, times_s: np.ndarray, atom: str, zone: str) -> np.ndarray:
        best, polygon = np.zeros(len(times_s), np.float32), self._setting.places[zone].polygon
        for seen in self._sightings(times_s, atom):
            inside = self._setting.depth_inside(_centres(seen.boxes), polygon)
            _raise_to(best, seen, above(inside, 0.0, ZONE_SOFTNESS))
        return best

    def beside(self, person: PersonFacts, atom: str) -> np.ndarray:
        scene, times_s = self._setting.scene, person.timeline.times_s
        best, pixels = np.zeros(len(times_s), np.float32), np.array([scene.width, scene.height] * 2)
        bodies = person.rows[BOX_COLUMNS].to_numpy() * pixels
        for seen in self._sightings(times_s, atom):
            body, thing = bodies[seen.instants], seen.boxes * pixels
            apart = np.maximum(body[:, :2] - thing[:, 2:], thing[:, :2] - body[:, 2:]).clip(0)
            gap = np.hypot(*apart.T) / (body[:, 2:] - body[:, :2]).max(axis=1).clip(1)
            _raise_to(best, seen, below(gap, BESIDE, BESIDE / 5))
        return best

    def _sightings(self, times_s: np.ndarray, atom: str) -> Iterator[_Sightings]:
        """The first find of each instant's latest look, then the second, and so on."""
        for kind, finds in self._finds.sort_values("time_s").groupby("kind"):
            if atom_for(str(kind)) != atom and not is_a(str(kind), atom):
                continue
            looks_s, firsts, counts = np.unique(finds["time_s"], return_index=True, return_counts=True)
            look = np.searchsorted(looks_s, times_s, side="right") - 1
            scores, boxes = finds["score"].to_numpy(), np.nan_to_num(finds[BOX_COLUMNS].to_numpy())
            for ignored in of_class(self._setting.places, "ignore"):
                scores = scores * (self._setting.depth_inside(_centres(boxes), ignored.polygon) <= 0)
            for rank in range(counts.max()):
                instants = np.flatnonzero((look >= 0) & (counts[look] > rank))
                rows = firsts[look[instants]] + rank
                if len(rows):
                    yield _Sightings(instants, scores[rows], boxes[rows])


def _centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def _raise_to(best: np.ndarray, seen: _Sightings, condition: np.ndarray | float) -> None:
    best[seen.instants] = np.maximum(best[seen.instants], seen.scores * condition)
