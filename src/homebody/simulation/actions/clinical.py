"""The clinical tests. Each is an activity in the truth, from its start to its end."""

from typing import Annotated

import numpy as np

from homebody.body import skeleton as sk
from homebody.simulation import paths, postures
from homebody.simulation.actions import gait, moving, seats
from homebody.simulation.actor import Actor, Span
from homebody.simulation.furniture import Piece
from homebody.simulation.grammar import XY, Numbers, Seconds
from homebody.simulation.script import ScriptError

TUG_DISTANCE_M = 3.0
RUN_IN_M = 0.6
_READY_S = 2.0


def _require_clear(actor: Actor, start: np.ndarray, end: np.ndarray, what: str) -> None:
    if actor.world.home.clearance_m(np.linspace(start, end, 40)).min() < 0.2:
        raise ScriptError(f"{what} is not clear of walls and furniture")


def _sit_ready(actor: Actor, on: Piece | None) -> Piece:
    seats.sit(actor, on)
    assert actor.seat is not None
    _require_clear(
        actor, actor.seat.front(0.25).xy, actor.seat.front(0.5).xy, f"the floor before '{actor.seat.name}'"
    )
    actor.settle(0.8, postures.seated(actor.build, actor.spot, actor.seat.model.height_m))
    actor.hold(_READY_S)
    return actor.seat


def _try_to_rise(actor: Actor, chair: Piece) -> None:
    """Lean right over the knees, lift a little, and drop back."""
    seat_m = chair.model.height_m
    actor.ease(0.6, postures.seated(actor.build, actor.spot, seat_m, 38))
    actor.ease(0.4, postures.seated(actor.build, actor.spot, seat_m + 0.08, 42))
    actor.ease(0.5, postures.seated(actor.build, actor.spot, seat_m, 12))


def tug(
    actor: Actor,
    on: Piece | None = None,
    speed_mps: moving.Speed | None = None,
    tries: Annotated[float, Numbers(1, 10)] = 1,
    pause_s: Seconds = 0.0,
) -> None:
    """Timed Up and Go, from the first movement until seated again. The pause is for balance, once up."""
    chair = _sit_ready(actor, on)
    hips = actor.spot
    feet = hips.moved(postures.SEAT_TO_FEET * actor.build.height_m)
    mark = feet.moved(TUG_DISTANCE_M)
    _require_clear(actor, feet.moved(0.2).xy, mark.xy, f"the {TUG_DISTANCE_M:g} m before '{chair.name}'")
    with actor.doing("tug"):
        with actor.doing("tug_rise"):
            for _ in range(round(tries) - 1):
                _try_to_rise(actor, chair)
            seats.rise_from(actor, chair, 1.4)
        with actor.doing("tug_walk"):
            actor.hold(pause_s)
            gait.stride(actor, np.array([feet.xy, mark.xy]), speed_mps)
        with actor.doing("tug_turn"):
            gait.step_through(actor, [mark.moved(turn_deg=turn) for turn in (60, 120, 180)], close=False)
        with actor.doing("tug_return"):
            gait.stride(actor, np.array([mark.xy, feet.moved(0.15).xy]), speed_mps)
        with actor.doing("tug_sit"):
            gait.shuffle(actor, feet)
            seats.lower_onto(actor, chair, hips, 1.5)
    actor.hold(_READY_S)


def chair_stands(
    actor: Actor, on: Piece | None = None, count: Annotated[float, Numbers(1, 30)] = 5, pause_s: Seconds = 0.0
) -> None:
    """Rises with the arms folded, timed to the last stand; the person then sits. The pause is on the seat."""
    chair = _sit_ready(actor, on)
    hips = actor.spot
    actor.held = dict.fromkeys(sk.SIDES, postures.FOLDED)
    actor.ease(0.8, actor.rest)
    actor.hold(_READY_S)
    start_s = actor.clock_s
    for done in range(round(count)):
        actor.hold(pause_s if done else 0.0)
        seats.rise_from(actor, chair, 1.25)
        end_s = actor.clock_s
        seats.lower_onto(actor, chair, hips, 1.3)
    actor.activities.append(Span("chair_stand", start_s, end_s))
    actor.hold(_READY_S)
    actor.held = {}
    actor.ease(0.8, actor.rest)


def gait_course(actor: Actor, from_: XY, to: XY, speed_mps: moving.Speed | None = None) -> None:
    """Walk past two marks with a run-in and a run-out, timed as the pelvis crosses each."""
    home = actor.world.home
    first = home.spot(from_).facing(home.spot(to).xy)
    length_m = first.distance_m(home.spot(to))
    if length_m < 1:
        raise ScriptError("the marks must be at least 1 m apart")
    start, end = first.moved(-RUN_IN_M), first.moved(length_m + RUN_IN_M)
    _require_clear(actor, start.xy, end.xy, f"the course, with {RUN_IN_M:g} m at each end,")
    moving.arrive(actor, start)
    actor.hold(_READY_S)
    start_s = actor.clock_s
    gait.walk_route(actor, paths.rounded(np.array([start.xy, end.xy])), speed_mps=speed_mps)
    times_s = np.linspace(start_s, actor.clock_s, 500)
    along_m = np.maximum.accumulate(first.local(actor.places(times_s))[:, 0])
    actor.activities.append(Span("gait", *np.interp([0, length_m], along_m, times_s)))
