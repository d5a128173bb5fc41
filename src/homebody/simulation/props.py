"""Small things that come and go: what people hold, a dropped coat, the picture on a television."""

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.flesh import Outfit, flesh
from homebody.body.pose import solve
from homebody.body.solids import BALL, BOX, REFLECTANCE, TUBE, Surface, block, solid, transformed
from homebody.simulation import postures
from homebody.simulation.actions.falls import GRAVITY_MPS2
from homebody.simulation.actor import Actor
from homebody.simulation.furniture import SCREEN, Piece
from homebody.simulation.spot import UP, Spot

_HELD = {  # the kind of solid, its half-size, and its surface
    "cup": (TUBE, (0.04, 0.04, 0.05), Surface((0.9, 0.9, 0.88))),
    "phone": (BOX, (0.025, 0.012, 0.08), Surface((0.06, 0.06, 0.07), 0.1)),
    "pill_box": (BOX, (0.04, 0.09, 0.015), Surface((0.4, 0.6, 0.9))),
    "book": (BOX, (0.1, 0.14, 0.012), Surface((0.92, 0.9, 0.85), 0.8)),
}
_COAT = Surface((0.42, 0.2, 0.16), 0.45, 0.25)
_COAT_FOLDS = (
    ((0, 0), (0.42, 0.27, 0.1)),
    ((0.2, 0.12), (0.2, 0.2, 0.15)),
    ((-0.1, -0.33), (0.09, 0.3, 0.06)),
)
_PRESENTER = Outfit.draw(np.random.default_rng(0))
_COAT_HELD_M = 0.9
_COAT_DRAG = 0.6  # the share of gravity with which it falls


def held(actor: Actor, time_s: float, joints: np.ndarray) -> list[np.ndarray]:
    rows = []
    for span, side in actor.props:
        if span.start_s <= time_s < span.end_s:
            kind, half_m, surface = _HELD[span.name]
            axes = sk.axes_along(UP, joints[sk.Joint.NOSE] - joints[sk.Joint.SKULL] + 1e-6)
            palm = 0.4 * joints[sk.WRISTS][side] + 0.6 * joints[sk.FINGERS][side]
            inward_m = 0.7 * half_m[1] * sk.OUTWARD[side]
            rows.append(solid(kind, palm + axes @ (0, -inward_m, 0.02), axes * half_m, surface)[None])
    return rows


def coat(spot: Spot, since_s: float) -> np.ndarray:
    """It hangs long and narrow when let go, and spreads into a heap as it lands."""
    aloft = max(1 - _COAT_DRAG * GRAVITY_MPS2 * since_s**2 / 2 / _COAT_HELD_M, 0.0)
    folds = [block((x - a, y - b, -c), (x + a, y + b, c), _COAT, BALL) for (x, y), (a, b, c) in _COAT_FOLDS]
    stretch = np.diag([1 - 0.6 * aloft, 1 - 0.5 * aloft, 1 + 2 * aloft])
    return transformed(np.array(folds), spot.axes @ stretch, spot.point(0, 0, 0.02 + _COAT_HELD_M * aloft))


def programme(television: Piece, time_s: float) -> np.ndarray:
    """A presenter who drifts and gestures, pressed flat on the glass. A depth sensor sees none of it."""
    low, high = television.extent_m(SCREEN)
    build, spot = sk.Build(), television.spot
    pose = postures.standing(build, Spot(0, 0.8 * np.sin(0.5 * time_s), 35 * np.cos(0.5 * time_s)))
    pose = pose.with_hand(sk.RIGHT, (0.15, 0.15, -0.15 + 0.12 * np.sin(2 * time_s)))
    scale = 0.95 * (high[2] - low[2]) / build.height_m
    figure = flesh(solve(pose, build), build, _PRESENTER)
    figure = transformed(figure, np.diag([0.01, scale, scale]), np.array([high[0] + 0.008, 0, low[2] + 0.01]))
    backdrop = block(low + 0.01, np.add(high, (0.002, -0.01, -0.01)), Surface((0.7, 0.85, 1.0)))
    rows = transformed(np.vstack([backdrop, figure]), spot.axes, spot.point())
    rows[:, REFLECTANCE] = SCREEN.surface.reflectance if SCREEN.surface else 0.0
    return rows
