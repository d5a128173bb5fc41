"""Falls, timed by gravity and not by the person's pace."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from homebody.body.pose import Pose
from homebody.simulation import postures
from homebody.simulation.actions import floor, gait, moving, seats
from homebody.simulation.actor import Actor, Span
from homebody.simulation.grammar import XY, Seconds
from homebody.simulation.script import ScriptError

Kind = Literal["forward", "backward", "left", "right", "trip", "faint"]

GRAVITY_MPS2 = 9.81
FASTEST_SLIDE_S = 0.6
SLIDE_IS_A_FALL_S = 3.0  # a slower slide ends on the floor without a fall
_SETTLE_S = 0.35
_RUN_UP_M = 1.1
_BRACED = {0.0: (0.27, 0.15, -0.05), 180.0: (0.12, 0.24, -0.2), 90.0: (0.15, 0.2, -0.12)}
_DIRECTIONS_DEG = {"forward": 0.0, "trip": 0.0, "faint": 0.0, "backward": 180.0, "left": 90.0, "right": -90.0}


def fall(actor: Actor, kind: Kind | None = None, at: XY | None = None, for_s: Seconds = 0.0) -> None:
    """Fall from standing where there is room, and lie there for `for_s`."""
    if at:
        moving.go(actor, at)
    way = kind or str(actor.rng.choice(list(_DIRECTIONS_DEG)))
    direction_deg = _DIRECTIONS_DEG[way]
    floor.find_space(actor, actor.build.height_m + (_RUN_UP_M if way == "trip" else 0), direction_deg)
    if way == "trip":
        actor.mark("walking")
        gait.step_through(
            actor, [actor.spot.moved(_RUN_UP_M * share) for share in (0.5, 1)], 0.55, close=False
        )
    else:
        actor.hold(0.4)
    with actor.doing("fall"):
        if way == "faint":
            _crumple(actor)
        else:
            _topple(
                actor,
                direction_deg,
                actor.rng.uniform(1.1, 1.5) if way == "trip" else actor.rng.uniform(0.5, 0.9),
            )
    actor.hold(for_s)


def toppling_times_s(angles: np.ndarray, length_m: float, start_rad_s: float) -> np.ndarray:
    """When a rod hinged at the floor passes each angle from upright, by the conservation of energy."""
    fine = np.linspace(0, angles[-1], 200)
    speed = np.sqrt(start_rad_s**2 + 3 * GRAVITY_MPS2 / length_m * (1 - np.cos(fine)))
    return np.interp(angles, fine, cumulative_trapezoid(1 / speed, fine, initial=0))


def _topple(actor: Actor, direction_deg: float, start_rad_s: float) -> None:
    """Tip over the feet. The knees give, so that the hips land first and the trunk follows."""
    build, way = actor.build, actor.spot.moved(turn_deg=direction_deg)
    upright = replace(postures.standing(build, actor.spot), ankles=actor.pose.ankles, sway=0.0)
    roll_deg = {0.0: postures.PRONE_DEG, 180.0: postures.SUPINE_DEG}.get(direction_deg, -direction_deg)
    lag = 0.0 if direction_deg == 0 else actor.rng.uniform(0.15, 0.4)
    hips = way.moved(0.88 * build.leg_m)
    landed = postures.lying(build, hips, 0.0, roll_deg, actor.rng)
    angles = np.radians([0, 12, 28, 46, 66, 86])
    times_s = toppling_times_s(angles, build.height_m, start_rad_s)
    for angle, step_s in zip(angles[1:], np.diff(times_s), strict=True):
        share = angle / angles[-1]
        leg_m = build.leg_m * (1 - 0.12 * np.sin(angle) - 0.08 * np.sin(2 * angle))
        height_m = max(build.ankle_m + leg_m * np.cos(angle), landed.pelvis[2])
        tip = Rotation.from_rotvec(way.direction(0, angle * (1 - lag)))
        pose = replace(
            _between(upright, landed, share**4),
            pelvis=way.point(leg_m * np.sin(angle), 0, height_m),
            up=tip.apply(np.array(upright.up)),
            forward=tip.apply(upright.forward),
            hands=upright.hands
            + min(1.6 * share, 1) * (np.array(_BRACED[abs(direction_deg)]) - upright.hands),
        )
        actor.move(step_s, pose)
    actor.mark("lying", "on_floor")
    actor.move(0.1 + 0.3 * lag, landed)
    floor.come_to_rest(actor, hips, roll_deg + actor.rng.normal(0, 8), _SETTLE_S)


def _between(first: Pose, second: Pose, share: float) -> Pose:
    return Pose.from_vectors((1 - share) * first.to_vector() + share * second.to_vector())


def _drop(actor: Actor, pose: Pose, share_of_gravity: float) -> None:
    """Sink to a pose with a steady acceleration."""
    start = actor.pose
    drop_s = np.sqrt(2 * (start.pelvis[2] - pose.pelvis[2]) / (share_of_gravity * GRAVITY_MPS2))
    for share in (0.25, 0.5, 0.75, 1.0):
        actor.move(drop_s / 4, _between(start, pose, share**2))


def _crumple(actor: Actor) -> None:
    """The legs give way, and the trunk then keels over from the knees."""
    build, side = actor.build, actor.rng.choice((-1.0, 1.0))
    knees = actor.spot.moved(0.3 * build.leg_m)
    actor.move(0.4, replace(postures.bent(build, actor.spot, 8, 0.06), nod_deg=35.0))
    _drop(actor, replace(postures.kneeling(build, knees, 25, 0.6), nod_deg=35.0), actor.rng.uniform(0.4, 0.7))
    hips = knees.moved(0.3 * build.leg_m)
    landed = postures.lying(build, hips, 0.0, 110 * side, actor.rng)
    _drop(actor, landed, 0.2)
    actor.mark("lying", "on_floor")
    floor.come_to_rest(actor, hips, 100 * side, _SETTLE_S)


def slide(actor: Actor, over_s: Seconds = 2.0, for_s: Seconds = 0.0) -> None:
    """Slip off the front of a seat in `over_s`, and stay sitting on the floor against it."""
    if actor.state != ("sitting",):
        seats.sit(actor)
    seat, build, over_s = actor.seat, actor.build, max(over_s, FASTEST_SLIDE_S)
    assert seat is not None
    if table := seats.table_before(actor, seat):
        seats.push_back(actor, seat, table)
    edge = actor.spot.moved(seats.SEAT_DEPTH_USED * build.height_m)
    hips, start_s = edge.moved(0.24), actor.clock_s
    down = postures.legs_out(build, hips, 0.0, -15)
    perched = postures.seated(build, edge.moved(0.03), seat.model.height_m - 0.02, -32)
    actor.move(0.55 * over_s, replace(perched, nod_deg=25.0))
    actor.move(
        0.2 * over_s,
        replace(_between(perched, down, 0.4), pelvis=hips.point(-0.06, 0, 0.65 * perched.pelvis[2])),
    )
    actor.move(0.25 * over_s, down)
    if over_s <= SLIDE_IS_A_FALL_S:
        actor.activities.append(Span("fall", start_s, actor.clock_s))
    floor.end_seated_on_floor(actor, hips, 0.5)
    actor.hold(for_s)


def roll_off(actor: Actor, for_s: Seconds = 0.0) -> None:
    """Roll over the edge of the bed or sofa that the person lies on."""
    bed, build = actor.seat, actor.build
    if bed is None or "lying" not in actor.state:
        raise ScriptError(f"{actor.name} is not lying on a bed or sofa")
    heading_deg = actor.spot.heading_deg
    edge, ground = (replace(bed.front(gap_m), heading_deg=heading_deg) for gap_m in (-0.08, 0.42))
    actor.ease(1.5, postures.lying(build, edge, bed.model.height_m, -90.0, actor.rng))
    with actor.doing("fall"):
        actor.move(
            0.4, postures.lying(build, edge.moved(0, -0.26), bed.model.height_m - 0.03, -130.0, actor.rng)
        )
        _drop(actor, postures.lying(build, ground, 0.0, -170.0, actor.rng), 0.9)
        actor.mark("lying", "on_floor")
        floor.come_to_rest(actor, ground, -postures.PRONE_DEG, _SETTLE_S)
    actor.hold(for_s)
