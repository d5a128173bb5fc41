"""The room's zones, by the names and classes that rules may call them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from homebody.core.ontology import ZONE_KINDS, is_a
from homebody.room import Room
from homebody.room.room import AUTO, Anchor
from homebody.room.toml_lines import normal_name

ZONE_FACTS = ("in_zone", "near_zone", "facing_zone", "pointing_at", "spotted_in")  # as the circuit names them
NOWHERE = np.array([(50.0, -50.0), (51.0, -50.0), (51.0, -49.0)])


@dataclass(frozen=True)
class Place:
    name: str  # as the user wrote it
    kind: str
    anchor: Anchor
    polygon: np.ndarray


def atom_for(name: str) -> str:
    """The name as rules spell it, so that 'Tea Corner' and tea_corner are one zone."""
    return re.sub(r"\W", "_", normal_name(name))


def list_places(room: Room) -> dict[str, Place]:
    """By their atoms. A zone of no stated kind that is named after a class, such as bed, is of that class."""
    places: dict[str, Place] = {}
    for name, zone in room.zones.items():
        atom = atom_for(name)
        kind = zone.kind if zone.kind not in ("zone", AUTO) else atom if atom in ZONE_KINDS else "zone"
        while atom in places:
            atom += "_"
        places[atom] = Place(name, kind, zone.anchor, np.array(zone.polygon))
    return places


def out_of_sight(places: dict[str, Place]) -> dict[str, Place]:
    """Zones that were drawn on another view: rules may name them, and nobody is ever in them."""
    return {atom: replace(place, polygon=NOWHERE) for atom, place in places.items()}


def of_class(places: dict[str, Place], kind: str) -> list[Place]:
    return [place for place in places.values() if is_a(place.kind, kind)]


def called(places: dict[str, Place], spelling: str) -> list[str]:
    """The atoms of the zones that have this name or are of this class."""
    named = [atom for atom, place in places.items() if place.name == spelling] or [atom_for(spelling)]
    return [atom for atom, place in places.items() if atom in named or is_a(place.kind, spelling)]
