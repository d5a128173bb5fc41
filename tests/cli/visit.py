"""A generated depth recording with a known story: somebody walks in, stays at the tea corner, and leaves."""

from functools import cache

import numpy as np

from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.room import Room, Zone
from homebody.room.file import format_room
from tests.videos import write_video

DURATION_S = 12.0
AT_TEA_S = (3.75, 8.25)  # when the feet cross the zone's edges
MOUNT = Mount(height_m=2.2, pitch_deg=22.0, roll_deg=0.0)
LANE_M, WALL_M = 3.2, 5.5
_WALK = ([1.0, 4.5, 7.5, 11.0], [-2.8, 0.0, 0.0, 2.8])  # seconds, and metres from the middle
_BODY = [  # centre across and up, then radii across, forward and up, in metres
    (0.0, 1.60, 0.09, 0.10, 0.12),
    (0.0, 1.36, 0.23, 0.12, 0.13),
    (0.0, 1.12, 0.21, 0.13, 0.38),
    (-0.09, 0.48, 0.09, 0.09, 0.50),
    (0.09, 0.48, 0.09, 0.09, 0.50),
]


def camera(width=160):
    return Camera(Intrinsics.from_field_of_view(width, width * 3 // 4), MOUNT)


def room_text(zone="tea"):
    corners = [
        (-0.6, LANE_M - 0.6, 0),
        (0.6, LANE_M - 0.6, 0),
        (0.6, LANE_M + 0.6, 0),
        (-0.6, LANE_M + 0.6, 0),
    ]
    polygon = camera().project(np.array(corners)).round(3).tolist()
    return format_room(Room(zones={zone: Zone(kind="area", polygon=polygon)}))


def pictures(times_s, width=160):
    """With a few millimetres of noise, since a picture that never changes is a frozen one."""
    random = np.random.default_rng(0)
    clean = (_depth_mm(round(float(np.interp(time_s, *_WALK)), 3), width) for time_s in times_s)
    return [(picture + random.integers(0, 8, picture.shape)).astype(np.uint16) for picture in clean]


def write_visit(path, fps=10, width=160, span_s=(0.0, DURATION_S), **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    return write_video(path, pictures(np.arange(*span_s, 1 / fps), width), fps, **options)


def detections_text(fps=10, width=160):
    lines = []
    for frame, time_s in enumerate(np.arange(0, DURATION_S, 1 / fps), 1):
        x = np.interp(time_s, *_WALK)
        outline = np.array([(x + side, LANE_M, up) for side in (-0.23, 0.23) for up in (0, 1.72)])
        pixels = camera(width).project(outline) * (width, width * 3 // 4)
        (left, top), (right, bottom) = pixels.min(axis=0), pixels.max(axis=0)
        if left > 0 and right < width:
            lines.append(
                f"{frame},-1,{left:.1f},{top:.1f},{right - left:.1f},{bottom - top:.1f},0.95,-1,-1,-1\n"
            )
    return "".join(lines)


@cache
def _depth_mm(x_m, width):
    height = width * 3 // 4
    xy = np.stack(np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height), axis=-1)
    rays = camera(width).intrinsics.rays(xy) @ MOUNT.axes.T
    depth_m = np.minimum(WALL_M / rays[..., 1], MOUNT.height_m / np.maximum(-rays[..., 2], 1e-6))
    for across, up, *radii in _BODY:
        start, way = np.array([-x_m - across, -LANE_M, MOUNT.height_m - up]) / radii, rays / radii
        square, half = (way * way).sum(axis=-1), way @ start
        reach = half**2 - square * (start @ start - 1)
        depth_m = np.where(reach > 0, np.minimum(depth_m, (-half - np.sqrt(np.abs(reach))) / square), depth_m)
    return depth_m * 1000
