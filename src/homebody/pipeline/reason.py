"""From observations to events, without the video."""

from collections.abc import Iterator, Sequence
from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from homebody.calibration.camera import calibrate
from homebody.calibration.placing import Placement, place_room
from homebody.calibration.result import Calibration
from homebody.core.events import Findings, PersonCurves
from homebody.core.explanation import Explanation
from homebody.core.observations import Observations, Scene, Sensor
from homebody.events import notices
from homebody.events.explanation import explain_instant
from homebody.events.reasons import Reasons
from homebody.events.table import Columns, find_events, tabulate
from homebody.facts.coverage import Coverage
from homebody.facts.finds import FindFacts
from homebody.facts.joint_anchors import GUIDED_IN_DEPTH
from homebody.facts.person import JOINT_FACTS, PersonFacts, Setting
from homebody.facts.places import ZONE_FACTS, list_places, out_of_sight
from homebody.facts.rulebook import Rulebook
from homebody.facts.seating import Answer, Seating
from homebody.facts.tracks import find_people
from homebody.room import Room


class Reasoner:
    """The rules of one room, checked and compiled once for any number of recordings."""

    def __init__(self, room: Room, rule_files: Sequence[Path] = (), actions: Sequence[str] = ()) -> None:
        self._room, self._places = room, list_places(room)
        self._proposed = False
        knows_clock = room.camera.start_time is not None
        self.rulebook = Rulebook(self._places, rule_files, knows_clock, actions, room.detectors)

    def in_room(self, room: Room, proposed: bool) -> Self:
        """The same compiled rules, for a room whose zones have the same names and kinds."""
        other = copy(self)
        other._room, other._places, other._proposed = room, list_places(room), proposed
        return other

    @property
    def activities(self) -> list[str]:
        """The names of all that may be reported."""
        circuits = (self.rulebook.compiled(personal, 1) for personal in (True, False))
        found = (each.name for rules in circuits for each in self.rulebook.activities(rules).values())
        return list(dict.fromkeys(found))

    def needs_joints(self, sensor: Sensor) -> bool:
        facts = (
            term for personal in (True, False) for term in self.rulebook.compiled(personal, 1).inputs.values()
        )
        guided = any(place.anchor in GUIDED_IN_DEPTH for place in self._places.values())
        return sensor != "depth" or guided or any(term.functor in JOINT_FACTS for term in facts)

    def calibrate(self, observations: Observations) -> Calibration:
        return calibrate(observations, self._room)

    def reason(self, observations: Observations, calibration: Calibration | None = None) -> Findings:
        """Here and below, a `calibration` that was made earlier for the same view is used as it is."""
        calibration = calibration or self.calibrate(observations)
        placement = place_room(self._room, observations.scene)
        setting, coverage, people = self._prepare(observations, placement, calibration)
        finds, movement = FindFacts(observations.finds, setting), notices.movement_notices(observations)
        unused_detectors = notices.detector_notices(self._room, observations.finds)
        del observations  # what the facts still need of a day is much less
        found: list[Columns] = []
        curves, reasons = {}, Reasons()
        for seating in self._seatings(people, coverage, finds, setting.scene):
            subject, answers = seating.subject, _answers(seating, placement)
            for answer, events in find_events(answers, seating.timeline, subject, self.rulebook.dwell_s):
                reasons.add(seating, answer, events)
                found += [events] if events else []
            if subject:
                curves[subject.number] = _curves(subject, answers)
        doubts = (
            *(f"{warning}." for warning in setting.scene.warnings),
            *placement.notices,
            *movement,
            *unused_detectors,
            *(notices.proposal_notices(self._room) if self._proposed else ()),
            *notices.camera_notices(calibration, setting.scene),
            *notices.blind_notices(coverage),
            *notices.identity_notices(setting.scene, people),
            *notices.lost_notices(people, coverage, setting),
        )
        explained = tuple(reasons.of_events), tuple(reasons.of_misses)
        table = tabulate(found, coverage.unobserved, setting.scene.duration_s)
        return Findings(table, curves, setting.camera, doubts, *explained)

    def events(self, observations: Observations, calibration: Calibration) -> pd.DataFrame:
        """The events of `reason` alone, without its curves, notices and explanations."""
        placement, scene = place_room(self._room, observations.scene), observations.scene
        setting, coverage, people = self._prepare(observations, placement, calibration)
        found = (
            events
            for each in self._seatings(people, coverage, FindFacts(observations.finds, setting), scene)
            for _, events in find_events(
                _answers(each, placement), each.timeline, each.subject, self.rulebook.dwell_s
            )
        )
        return tabulate([events for events in found if events], coverage.unobserved, scene.duration_s)

    def explain(
        self, observations: Observations, time_s: float, calibration: Calibration | None = None
    ) -> list[Explanation]:
        """Of every activity of everybody who is present at that time, and of the room."""
        seatings = self.seatings(observations, calibration)
        return [each for seating in seatings for each in explain_instant(seating, time_s)]

    def seatings(
        self, observations: Observations, calibration: Calibration | None = None
    ) -> Iterator[Seating]:
        """One for each person, and one for the room if a rule is about it."""
        placement = place_room(self._room, observations.scene)
        calibration = calibration or self.calibrate(observations)
        setting, coverage, people = self._prepare(observations, placement, calibration)
        return self._seatings(people, coverage, FindFacts(observations.finds, setting), setting.scene)

    def _prepare(
        self, observations: Observations, placement: Placement, calibration: Calibration
    ) -> tuple[Setting, Coverage, list[PersonFacts]]:
        places = out_of_sight(self._places) if placement.suspended else list_places(placement.room)
        setting = Setting(observations.scene, calibration.camera, places)
        coverage = Coverage.from_observations(observations)
        return setting, coverage, list(find_people(observations.people, coverage, setting))

    def _seatings(
        self, people: list[PersonFacts], coverage: Coverage, finds: FindFacts, scene: Scene
    ) -> Iterator[Seating]:
        start_time = scene.started.partition("T")[2] or self._room.camera.start_time
        about_room = self.rulebook.compiled(False, 1).queries and coverage.sighted.any()
        for subject in [*people, None] if about_room else people:
            yield Seating(self.rulebook, subject, people, coverage, finds, start_time)


def _answers(seating: Seating, placement: Placement) -> list[Answer]:
    return [each for each in seating.answers() if not (placement.suspended and _needs_zones(seating, each))]


def _needs_zones(seating: Seating, answer: Answer) -> bool:
    return any(term.functor in ZONE_FACTS for term in seating.rules.about([answer.query]).inputs.values())


def _curves(person: PersonFacts, answers: Sequence[Answer]) -> PersonCurves:
    """An activity of two people shows the likeliest partner at each instant."""
    presence = person.present().astype(np.float32)
    probabilities: dict[str, np.ndarray] = {}
    for answer in answers:
        if answer.partner is None and answer.activity not in probabilities:
            probabilities[answer.activity] = answer.probability
        else:
            curve = probabilities.setdefault(answer.activity, np.zeros_like(presence))[answer.span]
            np.maximum(curve, answer.probability, out=curve)
    for curve in probabilities.values():
        curve *= presence  # in place, since a day's answers are large and have served their turn
    return PersonCurves(person.timeline.times_s, person.body.anchors["feet"], probabilities)
