"""The soft facts about one person, at each of their instants."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module

import numpy as np
import pandas as pd

from homebody.calibration.outlines import box_outline
from homebody.core.body_state import BodyState
from homebody.core.camera import Camera
from homebody.core.observations import DOING, PEOPLE_COLUMNS, Scene
from homebody.core.ontology import POSTURE_FACTS, is_a
from homebody.facts.appearance_evidence import read_appearance_evidence
from homebody.facts.coverage import Timeline
from homebody.facts.geometry import (
    EDGE_SOFTNESS,
    box_polygon,
    depth_inside,
    open_at_borders,
    stays_inside,
    travel_speed,
)
from homebody.facts.limbs import Limbs
from homebody.facts.places import Place, atom_for, of_class
from homebody.facts.soft import above, below, last_true

WALKING_M_S = 0.25  # the frailest walk is faster
SPEED_SOFTNESS = 0.2  # of the speed that is asked about
HEIGHT_SOFTNESS_M = 0.05
JOINT_FACTS = ("leaning", "facing_zone", "facing_person", "pointing_at")  # in depth, no others need joints
UNREAD_SHARE = 0.4  # of a body in dark clothes, beyond which its arms cannot be made out
HELD_CERTAINTY = 0.85  # of a person who is out of sight, against one in sight
ARM_PRIORS = {"reaching": 0.3, "handling": 0.3, "hand_at_head": 0.1}  # where nothing tells
ANCHOR_HEIGHTS_M = {"feet": 0.0, "hips": 0.6, "hand": 0.9, "head": 1.4}  # at which a zone is taken to lie
FARTHEST_ZONE_M = 15.0
UNDERSIDE = 0.8  # of the way from the hips to the lowest point seen, which may be only a hanging arm
BED_SOFTNESS = 0.006  # picture heights
OVER_BED_M = 0.1  # within the edge of a top that depth shows, and above it
LEAST_FURNITURE_SCORE = 0.5
PROPOSAL_ROUNDING = 0.001  # of the corners of a proposed zone
DECISION_SOFTNESS = 0.05  # sharpens a probability that another fact already carries into the rules


@dataclass(frozen=True)
class Setting:
    """What facts are measured against."""

    scene: Scene
    camera: Camera
    places: dict[str, Place]

    def depth_inside(self, points: np.ndarray, polygon: np.ndarray) -> np.ndarray:
        """From picture units, to picture heights, in which both directions are alike."""
        scale = np.array([self.scene.width / self.scene.height, 1.0], np.float32)
        return depth_inside(points * scale, open_at_borders(polygon) * scale)

    def corners_m(self, atom: str) -> np.ndarray:
        """A zone as seen from above."""
        place = self.places[atom]
        height_m = ANCHOR_HEIGHTS_M[place.anchor]
        return self.camera.locate_at_height(place.polygon, height_m, FARTHEST_ZONE_M)[:, :2]

    @cached_property
    def detected_beds(self) -> list[np.ndarray]:
        """The outlines of the beds and sofas that perception found."""
        pieces = (piece for piece in self.scene.furniture if is_a(piece.kind, "resting_place"))
        return [box_polygon(piece.upper_box) for piece in pieces if piece.score >= LEAST_FURNITURE_SCORE]

    @cached_property
    def drawn_beds(self) -> list[np.ndarray]:
        """The outlines of the bed and sofa zones, except those that only repeat a detection as a proposal."""
        proposals = [box_outline(piece.upper_box) for piece in self.scene.furniture]
        return [
            place.polygon
            for place in of_class(self.places, "resting_place")
            if not any(_is_same_outline(place.polygon, proposal) for proposal in proposals)
        ]


def _is_same_outline(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and np.allclose(
        first, second.clip(0, 1), rtol=0, atol=PROPOSAL_ROUNDING
    )


def _narrowed(body: BodyState) -> BodyState:
    """Single precision halves the memory of a day, and the time of all that follows."""
    arrays = {name: value for name, value in vars(body).items() if isinstance(value, np.ndarray)}
    return BodyState(
        anchors={name: points.astype(np.float32, copy=False) for name, points in body.anchors.items()},
        **{name: values.astype(np.float32, copy=False) for name, values in arrays.items()},
    )


class PersonFacts:
    """Each public method is a fact of the ontology. All are conditional on the track being a person."""

    def __init__(self, number: int, rows: pd.DataFrame, timeline: Timeline, setting: Setting) -> None:
        self.number, self.timeline, self._setting = number, timeline, setting
        self._limbs = Limbs(rows, timeline.times_s, setting.camera)
        sensor = "depth" if setting.scene.sensor == "depth" else "colour"
        self._sensor = import_module(f"homebody.facts.{sensor}_body")
        body = self._sensor.describe_body(rows, timeline.times_s, setting.camera, setting.scene)
        if sensor == "depth" and (appearance := read_appearance_evidence(rows, timeline.times_s)):
            body = appearance.fuse_depth(body)
        self.body = _narrowed(body)
        self._arms = self._describe_arms(rows)
        self.rows = rows.filter(PEOPLE_COLUMNS)  # so that the measures of shape can be freed
        self._doing = {
            atom_for(name.removeprefix(DOING)): rows[name].to_numpy(np.float32)
            for name in rows.columns
            if name.startswith(DOING)
        }
        self._in_zone: dict[str, np.ndarray] = {}

    def probability(self, name: str, *arguments: str | float) -> np.ndarray:
        if name in POSTURE_FACTS:
            return self.body.posture[:, POSTURE_FACTS.index(name)]
        if name in ARM_PRIORS:
            return self._arms[name]
        return getattr(self, name)(*arguments)

    def present(self) -> np.ndarray:
        """A track that is ever surely a person is one throughout."""
        best = np.maximum.reduceat(self.rows["score"].to_numpy(), self.timeline.firsts).clip(0, 1)
        return self.timeline.spread(best) * (HELD_CERTAINTY + (1 - HELD_CERTAINTY) * self.seen())

    def seen(self) -> np.ndarray:
        return self.rows["seen"].to_numpy(float)

    def arms_seen(self) -> np.ndarray:
        if not hasattr(self._sensor, "describe_arms"):
            return np.zeros(len(self.rows))
        unread = np.asarray(self.rows.get("unread_share", 0.0))
        return self.seen() * below(unread, UNREAD_SHARE, UNREAD_SHARE / 8)

    def doing(self, atom: str) -> np.ndarray:
        return self._doing.get(atom, np.zeros(len(self.rows), np.float32))

    def numbered(self, number: float) -> np.ndarray:
        return np.full(len(self.rows), float(number == self.number))

    def moving(self) -> np.ndarray:
        return self.faster_than(WALKING_M_S)

    def faster_than(self, speed_m_s: float) -> np.ndarray:
        return above(self._speed_m_s, speed_m_s, SPEED_SOFTNESS * min(max(speed_m_s, 0.05), 0.5))

    def higher_than(self, height_m: float) -> np.ndarray:
        return above(self.body.top_m, height_m, HEIGHT_SOFTNESS_M)

    def floor_level(self) -> np.ndarray:
        """After a fall, a body is at floor level for as long as it lies, however uncertain its height."""
        lying = self.body.posture[:, POSTURE_FACTS.index("lying")]
        is_lying = lying > 0.5
        follows_fall = last_true(is_lying & (self.body.dropped > 0.5)) > last_true(~is_lying)
        return np.maximum(self.body.floor_level, lying * follows_fall)

    def dropped(self) -> np.ndarray:
        return self.body.dropped

    def in_zone(self, atom: str) -> np.ndarray:
        if atom not in self._in_zone:
            place, sd = self._setting.places[atom], np.maximum(self.body.anchor_sd, 1e-4)
            depth = self._setting.depth_inside(self.body.anchors[place.anchor], place.polygon)
            self._in_zone[atom] = stays_inside(depth, sd, self.timeline.times_s)
        return self._in_zone[atom]

    def near_zone(self, atom: str, distance_m: float) -> np.ndarray:
        spare_m = distance_m + depth_inside(self.body.position_m, self._setting.corners_m(atom))
        near = above(spare_m / np.maximum(self.body.position_sd_m, 1e-3), 0.0, EDGE_SOFTNESS)
        return np.maximum(near, self.in_zone(atom))

    def near_person(
        self, other: PersonFacts, own: np.ndarray, theirs: np.ndarray, distance_m: float
    ) -> np.ndarray:
        """At the instants that the two share, which are rows `own` here and rows `theirs` there."""
        apart_m = np.hypot(*(self.body.position_m[own] - other.body.position_m[theirs]).T)
        sd_m = np.hypot(self.body.position_sd_m[own], other.body.position_sd_m[theirs])
        return below((apart_m - distance_m) / np.maximum(sd_m, 1e-3), 0.0, EDGE_SOFTNESS)

    def leaning(self, angle_deg: float) -> np.ndarray:
        return self._limbs.leaning(angle_deg)

    def facing_zone(self, atom: str) -> np.ndarray:
        return self._limbs.facing(self._setting.corners_m(atom).mean(axis=0) - self.body.position_m)

    def facing_person(self, other: PersonFacts, own: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        towards_m = np.full_like(self.body.position_m, np.nan)
        towards_m[own] = other.body.position_m[theirs] - self.body.position_m[own]
        return self._limbs.facing(towards_m)[own]

    def pointing_at(self, atom: str) -> np.ndarray:
        return self._limbs.pointing(self._setting.corners_m(atom).mean(axis=0) - self.body.position_m)

    def on_bed_or_sofa(self) -> np.ndarray:
        """Where appearance has judged the body, only a zone that the user drew overrules the floor."""
        best = self._within_beds(self._setting.detected_beds)
        if self.body.lying_raised is not None:
            best = best * below(self.body.floor_level, 0.5, DECISION_SOFTNESS)
            best = np.maximum(best, above(self.body.lying_raised, 0.5, DECISION_SOFTNESS))
        best = np.maximum(best, self._within_beds(self._setting.drawn_beds))
        for top in (each for each in self._setting.scene.surfaces if is_a(each.kind, "resting_place")):
            inside_m = depth_inside(self.body.position_m, np.array(top.corners_m))
            over = above(inside_m, OVER_BED_M, OVER_BED_M / 4) * self.higher_than(top.height_m + OVER_BED_M)
            best = np.maximum(best, over)
        return best

    def _within_beds(self, outlines: list[np.ndarray]) -> np.ndarray:
        """Somebody on the floor in front of a bed overlaps it in the picture, but not their underside."""
        if not outlines:
            return np.zeros(len(self.rows), np.float32)
        hips, lowest = (
            self.rows[[f"{part}_x", f"{part}_y"]].to_numpy(np.float32) for part in ("hips", "feet")
        )
        underside = hips + UNDERSIDE * (lowest - hips)
        points = (underside, np.column_stack([hips[:, 0], underside[:, 1]]))
        depth = np.full(len(hips), -np.inf, np.float32)
        for outline in outlines:
            depth = np.maximum(depth, np.minimum(*(self._setting.depth_inside(xy, outline) for xy in points)))
        return above(depth, 0.0, BED_SOFTNESS)

    @cached_property
    def _speed_m_s(self) -> np.ndarray:
        line = self.timeline
        limits_s = line.spread(line.times_s[line.firsts]), line.spread(line.times_s[line.lasts])
        return travel_speed(self.body.position_m, line.times_s, (line.times_s + line.ends_s) / 2, limits_s)

    def _describe_arms(self, rows: pd.DataFrame) -> dict[str, np.ndarray]:
        if hasattr(self._sensor, "describe_arms"):
            arms = self._sensor.describe_arms(rows, self.timeline.times_s, self._setting.camera)
            return {name: values.astype(np.float32, copy=False) for name, values in arms.items()}
        return self._limbs.gestures(ARM_PRIORS)
