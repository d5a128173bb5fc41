"""Small rooms with puppets in them, as a noisy depth camera sees them."""

import numpy as np
import pandas as pd

from homebody.body.render import Canvas
from homebody.body.solids import BALL, TUBE, Surface, block, solid, transformed
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.frame import Frame
from homebody.core.observations import PEOPLE_COLUMNS
from homebody.people.depth import DepthFinder

LENS = Intrinsics.from_field_of_view(160, 120)
HIGH, LEVEL = Mount(2.4, 28.0, 8.0), Mount(1.0, 3.0, 0.0)
PLAIN, BLACK = Surface((0.5, 0.5, 0.5)), Surface((0, 0, 0), reflectance=0.0)

# Forward and up, in metres: head, neck, hips, knee, ankle, elbow, hand.
POSES = {
    "stand": [(0, 1.62), (0, 1.45), (0, 0.92), (0, 0.5), (0, 0.06), (0, 1.1), (0.03, 0.8)],
    "reach": [(0, 1.62), (0, 1.45), (0, 0.92), (0, 0.5), (0, 0.06), (0.22, 1.2), (0.58, 1.1)],
    "sit": [(0.02, 1.22), (0, 1.05), (0, 0.53), (0.43, 0.52), (0.45, 0.06), (0.03, 0.75), (0.28, 0.64)],
    "bend": [(0.62, 0.95), (0.45, 1.0), (-0.08, 0.9), (0.02, 0.5), (0, 0.06), (0.45, 0.68), (0.45, 0.38)],
    "squat": [(0.3, 0.85), (0.17, 0.73), (-0.15, 0.3), (0.25, 0.45), (0, 0.06), (0.22, 0.45), (0.2, 0.12)],
    "kneel": [(0.05, 1.2), (0.02, 1.03), (0, 0.5), (0.03, 0.07), (-0.4, 0.07), (0.05, 0.7), (0.15, 0.45)],
    "floor_sit": [(0, 0.8), (-0.03, 0.63), (0, 0.11), (0.43, 0.12), (0.86, 0.06), (0, 0.33), (0.2, 0.2)],
    "lie": [(0.72, 0.11), (0.54, 0.12), (0, 0.12), (-0.43, 0.07), (-0.87, 0.06), (0.2, 0.06), (-0.1, 0.05)],
}


def box(x0, y0, z0, x1, y1, z1, surface=PLAIN):
    return block((x0, y0, z0), (x1, y1, z1), surface)[None]


def lump(x0, y0, z0, x1, y1, z1):
    return block((x0, y0, z0), (x1, y1, z1), PLAIN, BALL)[None]


def walls(far_m=6.0, floor=PLAIN):
    sides = [box(x, -1, 0, x + 0.1, far_m, 2.6) for x in (-4.1, 4.0)]
    return [box(-4, -1, -0.1, 4, far_m, 0, floor), box(-4, far_m, 0, 4, far_m + 0.1, 2.6), *sides]


def chair(x, y):
    """Facing right."""
    return np.vstack(
        [
            box(x - 0.2, y - 0.22, 0, x + 0.25, y + 0.22, 0.44),
            box(x - 0.22, y - 0.22, 0, x - 0.16, y + 0.22, 0.9),
        ]
    )


def _limb(start, end, wide_m, thick_m):
    along = (end - start) / 2
    side = np.array([1.0, 0, 0])
    front = np.cross(along, side) / np.linalg.norm(along)
    return solid(TUBE, start + along, np.column_stack([side * wide_m, front * thick_m, along]), PLAIN)


def puppet(joints, x, y, heading_deg, lift_m):
    """A heading of 0 faces away from the camera, and 90 to the right."""
    head, neck, hips, knee, ankle, elbow, hand = np.column_stack([np.zeros(len(joints)), joints])
    parts = [solid(BALL, head, np.diag([0.085, 0.1, 0.12]), PLAIN), _limb(neck, head, 0.05, 0.05)]
    parts.append(_limb(hips, neck, 0.18, 0.12))
    for side in (-1, 1):
        leg, arm = np.array([0.1 * side, 0, 0]), np.array([0.22 * side, 0, 0])
        parts += [_limb(hips + leg, knee + leg, 0.08, 0.08), _limb(knee + leg, ankle + leg, 0.055, 0.055)]
        parts += [_limb(neck + arm, elbow + arm, 0.045, 0.045), _limb(elbow + arm, hand + arm, 0.04, 0.04)]
    sin, cos = np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))
    return transformed(
        np.array(parts), np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]), np.array([x, y, lift_m])
    )


def actor(*keys):
    """From keys of (time, pose, x, y[, heading[, lift]]), a function of time. Absent before the first."""
    times_s = [key[0] for key in keys]
    table = np.array([[*np.ravel(POSES[key[1]]), *key[2:], *(90, 0)[len(key) - 4 :]] for key in keys])

    def at(time_s):
        now = [np.interp(time_s, times_s, column) for column in table.T]
        return puppet(np.reshape(now[:-4], (-1, 2)), *now[-4:]) if time_s >= times_s[0] else None

    return at


def film(things, duration_s, mount=HIGH, rate_hz=5.0):
    """`things` are solids, or functions from time to solids or None."""
    random = np.random.default_rng(0)
    frames = []
    for index in range(round(duration_s * rate_hz)):
        now = [thing(index / rate_hz) if callable(thing) else thing for thing in things]
        solids = np.vstack([each for each in now if each is not None])
        canvas = Canvas.blank(LENS)
        canvas.draw(transformed(solids, mount.axes.T, mount.to_camera(np.zeros(3))))
        depth_m = canvas.depth_m + random.normal(size=canvas.depth_m.shape) * 0.0012 * canvas.depth_m**2
        read = (canvas.depth_m < 9.5) & (canvas.echo > 0) & (random.random(depth_m.shape) > 0.02)
        frames.append(
            Frame(index / rate_hz, index, None, (np.where(read, depth_m, 0) * 1000).astype(np.uint16))
        )
    return frames


def watch(frames, mount=HIGH, stream=False):
    """The rows of every trace that was ever taken for a person, with the trace as the person."""
    finder = DepthFinder(LENS, frames[:1] if stream else frames[:: max(1, len(frames) // 16)], mount)
    rows = []
    for frame in frames:
        for found in finder.update(frame):
            values = [frame.index, found.trace, found.score, found.seen, *found.box]
            row = dict(zip(PEOPLE_COLUMNS, [*values, *found.head, *found.hips, *found.feet], strict=True))
            rows.append(row | found.shape | {"time_s": frame.time_s})
    table = pd.DataFrame(rows) if rows else pd.DataFrame(columns=[*PEOPLE_COLUMNS, "time_s"])
    return table[table.groupby("person").score.transform("max") > 0.5]


def spots_m(rows, mount=HIGH):
    return Camera(LENS, mount).locate(rows[["hips_x", "hips_y"]].to_numpy(), rows.hips_depth_m.to_numpy())[
        :, :2
    ]
