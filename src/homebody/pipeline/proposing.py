"""The zones that a recording suggests for its room."""

from dataclasses import replace

from homebody.calibration.placing import place_room
from homebody.calibration.proposals import Proposal, as_zones, choose, from_furniture, with_kinds
from homebody.core.camera import Camera
from homebody.core.observations import Observations, Scene
from homebody.facts.coverage import Coverage
from homebody.facts.haunts import entrances, stays
from homebody.facts.person import Setting
from homebody.facts.places import list_places
from homebody.facts.tracks import find_people
from homebody.pipeline.review_setup import apply, setup_changes
from homebody.room import Room
from homebody.study import Setup, Study
from homebody.study.review.changes import Rezone


def propose_zones(observations: Observations, room: Room, camera: Camera) -> dict[str, Proposal]:
    """Those that the room lacks, by their names, in the recording's fixed view."""
    drawn = place_room(room, observations.scene).room.zones
    furniture = choose(from_furniture(observations.scene, camera), drawn)
    zones = drawn | as_zones(furniture)
    setting = Setting(observations.scene, camera, list_places(Room(zones=zones)))
    coverage = Coverage.from_observations(observations)
    people = list(find_people(observations.people, coverage, setting))
    return furniture | choose([*entrances(people, coverage, setting), *stays(people, setting)], zones)


def with_proposals(
    study: Study, name: str, setup: Setup, observations: Observations, camera: Camera
) -> Setup:
    """In place of any earlier ones. A zone that was drawn, changed or removed in the app stays so."""
    room = Room(zones=as_zones(propose_zones(observations, Room(), camera)))
    edits = setup_changes(study.corrections(name))
    return apply(replace(setup, room=room), [edit for edit in edits if isinstance(edit, Rezone)])


def with_detected_kinds(setup: Setup, scene: Scene) -> Setup:
    return replace(setup, room=with_kinds(setup.room, scene))
