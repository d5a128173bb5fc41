"""Choosing where to stand, given the furniture and the other people."""

import numpy as np

from homebody.simulation import paths
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import Piece
from homebody.simulation.spot import Spot

STANCE_GAP_M = 0.3


def limbs_on_floor(actor: Actor) -> list[np.ndarray]:
    return list(actor.joints(np.array([actor.clock_s]))[0, :, :2]) if "on_floor" in actor.state else []


def others(actor: Actor) -> list[Actor]:
    return [other for other in actor.world.actors if other is not actor and len(other.states) > 1]


def elbow_room_m(actor: Actor, xy: np.ndarray) -> np.ndarray:
    """How far floor points (..., 2) are from walls, furniture and where the others are heading."""
    room_m = actor.world.home.clearance_m(xy)
    for other in others(actor):
        for place in (other.spot.xy, *limbs_on_floor(other)):
            room_m = np.minimum(room_m, np.linalg.norm(xy - place, axis=-1) - paths.PERSON_RADIUS_M)
    return room_m


def best_stance(actor: Actor, candidates: list[Spot]) -> Spot:
    """One with room to stand, and of those a near one."""
    places = np.array([spot.xy for spot in candidates])
    room_m = np.minimum(elbow_room_m(actor, places), 0.25)
    return candidates[int((100 * room_m - np.linalg.norm(places - actor.spot.xy, axis=1)).argmax())]


def stance_near(actor: Actor, xy: np.ndarray, distance_m: float) -> Spot:
    return best_stance(
        actor, [Spot(xy[0], xy[1], angle).moved(distance_m, 0, 180) for angle in range(0, 360, 20)]
    )


def stance_at(actor: Actor, piece: Piece) -> Spot:
    """Where to stand to use a piece: before it, or at any side of a table."""
    model, gap_m = piece.model, STANCE_GAP_M + actor.rng.uniform(-0.03, 0.08)
    sides = [(0, model.depth_m, model.width_m)]
    if piece.kind == "table":
        sides += [
            (90, model.width_m, model.depth_m),
            (180, *sides[0][1:]),
            (270, model.width_m, model.depth_m),
        ]
    candidates = [
        piece.spot.moved(turn_deg=angle).moved(depth_m / 2 + gap_m, share * width_m, actor.rng.normal(180, 8))
        for angle, depth_m, width_m in sides
        for share in actor.rng.uniform(-0.3, 0.3, 2)
    ]
    return best_stance(actor, candidates)


def open_floor(actor: Actor, clearance_m: float = 0.4) -> np.ndarray:
    """A random place with room round it, in the picture if there is one."""
    places = actor.rng.random((100, 2)) * 2 * actor.world.home.centre
    in_view = actor.world.in_view(np.column_stack([places, np.full(len(places), 0.7)]))
    return places[(10 * np.minimum(elbow_room_m(actor, places), clearance_m) + in_view).argmax()]
