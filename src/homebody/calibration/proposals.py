"""Zones for the furniture that perception found, and the kinds of zones that others drew over it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from homebody.calibration.outlines import area_of, box_outline, outline_of, shared_area
from homebody.calibration.placing import place_room
from homebody.calibration.surfaces import SEAT_M
from homebody.core.camera import Camera
from homebody.core.observations import Furniture, Scene, Surface
from homebody.core.ontology import is_a
from homebody.room.room import AUTO, Anchor, Room, Zone, as_polygon, free_name

LEAST_AREA = 0.002  # of the picture
MOST_OF_A_KIND = 6
SAME_ZONE = 0.4  # of their union, that two outlines share
LARGEST_SCREEN = 0.25  # of the picture; in a larger one a real person could be dropped
STANDING_ROOM_M, SEAT_MARGIN_M = 0.6, 0.15
TABLE_DEPTH_M, FARTHEST_M = 0.6, 12.0
SINK_REACH = 0.3  # of its width
FILLS_ZONE, WITHIN_ZONE = 0.3, 0.5  # shares of the zone, and of the piece
FILLS_RISKY_ZONE = 0.7  # a bed hides whoever is on the floor within it, and a television drops them


@dataclass(frozen=True)
class Proposal:
    name: str
    kind: str
    anchor: Anchor
    outline: np.ndarray
    reason: str  # as a sentence for the room file


def from_furniture(scene: Scene, camera: Camera) -> Iterator[Proposal]:
    yield from (_from_detection(piece, camera) for piece in scene.furniture if _is_plausible(piece))
    yield from (_from_surface(surface, camera) for surface in scene.surfaces)


def choose(proposals: Iterable[Proposal], drawn: dict[str, Zone]) -> dict[str, Proposal]:
    """By their names, in the order given. None is a speck, or repeats a zone that is there already."""
    chosen: dict[str, Proposal] = {}
    for proposal in proposals:
        outlines = [np.array(zone.polygon) for zone in drawn.values()]
        alike = [each.outline for each in chosen.values() if _family(each.kind) == _family(proposal.kind)]
        if (
            area_of(proposal.outline) >= LEAST_AREA
            and len(alike) < MOST_OF_A_KIND
            and not any(_are_same(proposal.outline, other) for other in outlines + alike)
        ):
            chosen[free_name(proposal.name, {*drawn, *chosen})] = proposal
    return chosen


def as_zones(proposals: dict[str, Proposal]) -> dict[str, Zone]:
    return {
        name: Zone(kind=each.kind, anchor=each.anchor, polygon=as_polygon(each.outline, 3))
        for name, each in proposals.items()
    }


def with_kinds(room: Room, scene: Scene) -> Room:
    """Each zone of the kind `auto` takes that of the piece of furniture that fills it, if one does."""
    if not any(zone.kind == AUTO for zone in room.zones.values()):
        return room
    placed, zones = place_room(room, scene).room, dict(room.zones)
    pieces = [(piece.kind, box_outline(piece.box)) for piece in scene.furniture if _is_plausible(piece)]
    if scene.mount:
        lens = placed.camera.intrinsics(scene.width, scene.height, scene.lens)
        camera = Camera(lens, placed.camera.mount(scene.mount))
        for surface in scene.surfaces:
            pieces.append(
                (surface.kind, outline_of(camera, np.array(surface.corners_m), 0.0, surface.height_m))
            )
    for name, zone in placed.zones.items():
        fits = [(_fit(kind, outline, np.array(zone.polygon)), kind) for kind, outline in pieces]
        if zone.kind == AUTO and fits and max(fits)[0]:
            zones[name] = zones[name].model_copy(update={"kind": max(fits)[1]})
    return room.model_copy(update={"zones": zones})


def _family(kind: str) -> str:
    return "surface" if is_a(kind, "surface") else kind


def _is_plausible(piece: Furniture) -> bool:
    return not is_a(piece.kind, "ignore") or area_of(box_outline(piece.box)) < LARGEST_SCREEN


def _from_detection(piece: Furniture, camera: Camera) -> Proposal:
    """A bed goes by the feet, since the hips of whoever stands before it are over it in the picture."""
    kind, box, found = piece.kind, np.array(piece.box), f"found with a score of {piece.score:.2f}"
    if kind in ("table", "fridge"):
        front_m = camera.locate_at_height(box[[[0, 3], [2, 3]]], far_m=FARTHEST_M)[:, :2]
        behind_m = TABLE_DEPTH_M * (kind == "table") * front_m / np.linalg.norm(front_m, axis=1)[:, None]
        floor = outline_of(camera, np.vstack([front_m, front_m + behind_m]), STANDING_ROOM_M)
        if area_of(floor) >= LEAST_AREA:
            return Proposal(kind, kind, "feet", floor, f"The floor around a {kind}, {found}.")
    if kind == "sink":
        around = box + SINK_REACH * (box[2] - box[0]) * np.array([-1, -1, 1, 1])
        return Proposal(kind, kind, "hand", box_outline(around), f"A sink, {found}.")
    if kind == "bed":
        return Proposal(kind, kind, "feet", box_outline(piece.upper_box), f"A bed, {found}.")
    outline = box_outline(piece.upper_box if kind == "sofa" else box)
    return Proposal(kind, kind, "hips", outline, f"A {kind}, {found}.")


def _from_surface(surface: Surface, camera: Camera) -> Proposal:
    """With depth, the feet are the spot on the floor beneath the body, whatever it rests on."""
    corners_m = np.array(surface.corners_m)
    length_m, breadth_m = np.sort(np.linalg.norm(np.diff(corners_m[:3], axis=0), axis=1))[::-1]
    top = f"level top of {length_m:.1f} by {breadth_m:.1f} m, {surface.height_m:.2f} m high."
    if surface.height_m > SEAT_M:
        outline, reason = outline_of(camera, corners_m, STANDING_ROOM_M), f"The floor around a {top}"
    else:
        margin_m = 0.0 if is_a(surface.kind, "resting_place") else SEAT_MARGIN_M
        outline, reason = outline_of(camera, corners_m, margin_m), f"The floor beneath a {top}"
    return Proposal(surface.kind, surface.kind, "feet", outline, reason)


def _are_same(first: np.ndarray, second: np.ndarray) -> bool:
    shared = shared_area(first, second)
    return shared > SAME_ZONE * (area_of(first) + area_of(second) - shared)


def _fit(kind: str, piece: np.ndarray, zone: np.ndarray) -> float:
    """The share of the zone that the piece fills, or 0 if that is not enough to name it."""
    shared = shared_area(piece, zone)
    filled = shared / area_of(zone)
    risky = is_a(kind, "resting_place") or is_a(kind, "ignore")
    enough = filled > (FILLS_RISKY_ZONE if risky else FILLS_ZONE) and shared > WITHIN_ZONE * area_of(piece)
    return filled if enough else 0.0
