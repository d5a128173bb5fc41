"""Long stretches of unscripted life. They yield between steps, so that the others can act meanwhile."""

from collections.abc import Iterator

from homebody.simulation.actions import daily, floor, moving, seats, stances
from homebody.simulation.actor import Actor
from homebody.simulation.grammar import Seconds
from homebody.simulation.script import ScriptError

_LONGEST_STEP_S = 12.0


def potter(actor: Actor, for_s: Seconds = 0.0, until_s: Seconds = 0.0) -> Iterator[None]:
    """Walk about, stand idle at furniture, sit, read, stoop and reach: none of the daily activities."""
    end_s = max(actor.clock_s + for_s, until_s)
    pastimes = (_stroll, _linger, _rest, _stoop, _browse)
    while (left_s := end_s - actor.clock_s - _LONGEST_STEP_S / actor.pace) > 0:
        pastime = pastimes[actor.rng.choice(len(pastimes), p=(0.38, 0.25, 0.22, 0.07, 0.08))]
        try:
            pastime(actor, left_s)
        except ScriptError:  # no seat or no room for it just now
            moving.wait(actor, 1.0)
        yield
    moving.wait(actor, max(end_s - actor.clock_s, 0.0))


def _stroll(actor: Actor, left_s: float) -> None:
    moving.walk_to(actor, stances.open_floor(actor))
    moving.wait(actor, min(actor.rng.exponential(3.0), left_s))


def _linger(actor: Actor, left_s: float) -> None:
    pieces = [
        piece
        for piece in actor.world.home.pieces
        if not piece.model.seats and piece.kind not in ("rug", "door")
    ]
    if not pieces:
        raise ScriptError("there is nothing to stand at")
    moving.stand(actor)
    stance = stances.stance_at(actor, pieces[actor.rng.integers(len(pieces))])
    stance = stance.moved(-actor.rng.uniform(0, 0.25), 0, actor.rng.normal(0, 50))
    if stances.elbow_room_m(actor, stance.xy) < 0.22:
        raise ScriptError("somebody is there")
    moving.arrive(actor, stance)
    moving.wait(actor, min(actor.rng.uniform(3, 20), left_s))


def _rest(actor: Actor, left_s: float) -> None:
    free = [piece for piece in actor.world.home.pieces if seats.is_free(actor, piece)]
    seats.sit(actor, free[actor.rng.integers(len(free))] if free else None)
    for_s = min(actor.rng.uniform(8, 45), left_s)
    if actor.rng.random() < 0.4:
        daily.read(actor, for_s=for_s)
    else:
        moving.wait(actor, for_s)


def _stoop(actor: Actor, left_s: float) -> None:
    (floor.bend if actor.rng.random() < 0.7 else floor.crouch)(actor, min(actor.rng.uniform(1, 5), left_s))


def _browse(actor: Actor, left_s: float) -> None:
    shelves = [piece for piece in actor.world.home.pieces if piece.kind in ("shelf", "cupboard")]
    daily.reach(actor, shelves[0] if shelves else None, min(2.0, left_s))


def attend(actor: Actor, to: Actor, for_s: Seconds = 30.0) -> Iterator[None]:
    """Keep a little way from somebody, facing them, as an examiner does."""
    moving.stand(actor)
    end_s = actor.clock_s + for_s
    while actor.clock_s < end_s:
        if to.state and not 0.8 < actor.spot.distance_m(to.spot) < 2.2:
            moving.arrive(actor, stances.stance_near(actor, to.spot.xy, 1.4))
        moving.wait(actor, min(2.0, max(end_s - actor.clock_s, 0.0)))
        yield
