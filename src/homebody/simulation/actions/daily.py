"""Daily activities. Each lasts about `for_s`: a gesture that has begun is finished."""

from dataclasses import replace
from typing import Literal

import numpy as np

from homebody.body import skeleton as sk
from homebody.simulation import postures
from homebody.simulation.actions import gait, gestures, moving, seats, stances
from homebody.simulation.actions.gestures import Gesture
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Seconds
from homebody.simulation.script import ScriptError

Hand = Literal["left", "right"]

_PACING_RADIUS_M = 0.9


def _nearest(actor: Actor, kind: str) -> Piece:
    pieces = [piece for piece in actor.world.home.pieces if piece.kind == kind]
    if not pieces:
        raise ScriptError(f"the room has no {kind}; add one, or say 'at' which piece")
    return min(pieces, key=lambda piece: piece.spot.distance_m(actor.spot))


def _take_place(actor: Actor, piece: Piece, standing: bool = False) -> float:
    """Sit at a piece if a chair is drawn up to it, else stand at it. Returns the height to work at."""
    chairs = [chair for chair in actor.world.home.pieces if seats.table_before(actor, chair) is piece]
    chairs = [chair for chair in chairs if seats.is_free(actor, chair) and not standing]
    if chairs:
        seats.sit(actor, actor.seat if actor.seat in chairs else chairs[0])
    elif piece.model.seats:
        seats.sit(actor, piece)
        return piece.model.height_m + 0.2
    else:
        moving.go(actor, piece)
    return min(piece.model.height_m, 0.62 * actor.build.height_m)


def _work(
    actor: Actor, activity: str, for_s: float, surface_m: float, repertoire: dict[Gesture, float]
) -> None:
    centre, end_s = actor.spot, actor.clock_s + for_s
    with actor.doing(activity):
        gestures.raise_hands(actor)
        next(iter(repertoire))(actor, surface_m)
        shifting: dict[Gesture, float] = {lambda person, _: gestures.shift_feet(person, centre): 0.7}
        gestures.keep_busy(actor, end_s - 3, surface_m, repertoire | shifting)
        gestures.lower_hands(actor)


def drink(actor: Actor, at: Piece | None = None, for_s: Seconds = 40.0) -> None:
    """Make a drink, with a sip now and then."""
    surface_m = _take_place(actor, at or _nearest(actor, "counter"))
    repertoire: dict[Gesture, float] = {
        gestures.fetch: 2,
        gestures.handle: 3,
        gestures.pause: 2,
        gestures.sip: 1.3,
    }
    _work(
        actor,
        "drink",
        for_s,
        surface_m,
        repertoire if actor.seat else {**repertoire, gestures.fetch_from_above: 0.7},
    )


def pay(actor: Actor, at: Piece | None = None, for_s: Seconds = 40.0, standing: bool = False) -> None:
    surface_m = _take_place(actor, at or _nearest(actor, "tablet"), standing)
    _work(
        actor,
        "payment",
        for_s,
        surface_m,
        {gestures.tap: 5, gestures.examine: 1.2, gestures.pause: 1.2, gestures.handle: 0.7},
    )


def eat(actor: Actor, at: Piece | None = None, for_s: Seconds = 40.0) -> None:
    surface_m = _take_place(actor, at or _nearest(actor, "table"))
    _work(
        actor,
        "eat",
        for_s,
        surface_m,
        {gestures.handle: 2, gestures.to_mouth: 4, gestures.pause: 2, gestures.sip: 0.6},
    )


def pills(
    actor: Actor, at: Piece | None = None, for_s: Seconds = 40.0, away: Piece | XY | None = None
) -> None:
    """Fill a pill box at the cabinet, or `away` from it, going back only to fetch more."""
    cabinet = at or _nearest(actor, "medicine_cabinet")
    surface_m = _take_place(actor, cabinet, standing=True)
    sorting: dict[Gesture, float] = {gestures.handle: 4, gestures.examine: 2.5, gestures.pause: 1}
    if away is None:
        _work(
            actor, "pill_box", for_s, surface_m, {gestures.fetch_from_above: 1, gestures.fetch: 1, **sorting}
        )
        return
    end_s = actor.clock_s + for_s
    with actor.doing("pill_box"), actor.holding("pill_box", 1 - actor.hand):
        while True:
            gestures.raise_hands(actor)
            gestures.fetch_from_above(actor, surface_m)
            moving.go(actor, away)
            gestures.raise_hands(actor)
            until_s = actor.clock_s + actor.rng.uniform(15, 45)
            work_m = away.model.height_m if isinstance(away, Piece) else 0.6 * actor.build.height_m
            last = until_s > end_s - 15
            gestures.keep_busy(actor, max(end_s - 3, actor.clock_s + 1) if last else until_s, work_m, sorting)
            if last:
                break
            moving.go(actor, cabinet)
        gestures.lower_hands(actor)


def phone(
    actor: Actor,
    at: Piece | None = None,
    for_s: Seconds = 40.0,
    hand: Hand | None = None,
    pacing: bool = False,
    here: bool = False,
) -> None:
    """A call on the telephone, or on a mobile `here`, wherever the person is."""
    if not here:
        surface_m = _take_place(actor, at or _nearest(actor, "telephone"))
    elif actor.state != ("sitting",):
        moving.stand(actor)
    side = moving.hand_side(actor, hand) if hand or actor.rng.random() < 0.6 else 1 - actor.hand
    centre, end_s = actor.spot, actor.clock_s + for_s
    with actor.doing("phone"):
        gestures.raise_hands(actor)
        if not here:
            gestures.tap(actor, surface_m)
        with actor.holding("phone", side):
            if actor.rng.random() < 0.6:
                gestures.examine(actor, 0.0)
            _talk(actor, side, end_s - 4, pacing)
            if not here and not actor.seat:
                moving.arrive(actor, centre)
            actor.held = {}
            gestures.raise_hands(actor)
        if not here:
            actor.ease(0.8, gestures.reaching(actor, {side: gestures.over_surface(actor, surface_m, side)}))
        gestures.lower_hands(actor)


def _talk(actor: Actor, side: int, end_s: float, pacing: bool) -> None:
    rng, centre = actor.rng, actor.spot
    actor.held = {side: postures.AT_EAR}
    actor.ease(1.0, actor.rest)
    while actor.clock_s < end_s:
        choice = rng.random()
        if choice < 0.3 and not actor.seat:
            spot = centre.moved(turn_deg=rng.uniform(0, 360)).moved(
                rng.uniform(0, _PACING_RADIUS_M if pacing else 0.15)
            )
            if stances.elbow_room_m(actor, spot.xy) > 0.27:
                gait.shuffle(actor, spot)
        elif choice < 0.36:
            side = 1 - side if choice < 0.31 else side
            actor.held = {}
            gestures.examine(actor, 0.0)
            actor.held = {side: postures.AT_EAR}
        free_hand = (postures.AT_WAIST, postures.ON_HIP, actor.rest.hands[1 - side])[rng.integers(3)]
        actor.ease(
            1.0, replace(actor.rest, nod_deg=rng.uniform(0, 12), sway=0.6).with_hand(1 - side, free_hand)
        )
        actor.hold(min(rng.exponential(3.0), end_s - actor.clock_s))


def read(actor: Actor, on: Piece | None = None, for_s: Seconds = 40.0) -> None:
    """On the seat that is named, else as the person is."""
    if on:
        seats.sit(actor, on)
    elif actor.state != ("sitting",):
        moving.stand(actor)
    end_s = actor.clock_s + for_s
    with actor.doing("read"), actor.holding("book", sk.LEFT):
        while actor.clock_s < end_s - 1:
            hands = np.array([(0.15, 0.08, -0.11)] * 2) + actor.rng.normal(0, 0.012, 3)
            actor.ease(0.9, replace(actor.rest, hands=hands, nod_deg=actor.rng.uniform(18, 32), sway=0.4))
            actor.hold(min(actor.rng.uniform(6, 25), end_s - actor.clock_s))
            actor.ease(0.6, actor.pose.with_hand(sk.RIGHT, (0.17, -0.02, -0.11)))
        actor.ease(0.8, actor.rest)


def reach(actor: Actor, to: Piece | None = None, for_s: Seconds = 2.0, hand: Hand | None = None) -> None:
    """Up and forward, as to a high shelf."""
    if to:
        moving.go(actor, to)
    moving.stand(actor)
    side = moving.hand_side(actor, hand)
    point = actor.spot.point(
        0.22, 0.15 * sk.OUTWARD[side], actor.rng.uniform(0.85, 1.1) * actor.build.height_m
    )
    with actor.doing("reach"):
        actor.ease(0.6, actor.rest.with_hand(side, postures.AT_CHEST))
        actor.ease(0.9, gestures.reaching(actor, {side: point}, -15))
        actor.hold(for_s)
        actor.ease(0.9, actor.rest.with_hand(side, postures.AT_CHEST))
        actor.ease(0.6, actor.rest)


def drop_coat(actor: Actor) -> None:
    moving.stand(actor)
    spot = stances.stance_near(actor, actor.spot.xy, 0.6)
    moving.turn(actor, spot.heading_deg + 180)
    actor.ease(0.7, actor.rest.with_hand(actor.hand, (0.27, 0.08, -0.15)))
    actor.world.coats.append((actor.clock_s, spot))
    actor.hold(0.4)
    actor.ease(0.7, actor.rest)
