"""The room file that a user would write: the camera, and zones drawn roughly on the picture."""

from dataclasses import asdict

import cv2
import numpy as np

from homebody.room.room import Anchor, CameraSettings, Room, Zone
from homebody.simulation.furniture import SCREEN, Piece
from homebody.simulation.spot import Spot
from homebody.simulation.world import World

WORKPLACES = ("counter", "telephone", "medicine_cabinet", "tablet")
STANDING_ROOM_M = 0.95  # how far a zone reaches out from its furniture
SIDE_MARGIN_M = 0.2
SLOPPINESS_M = 0.06
_SMALLEST_AREA = 2e-4


def describe_room(world: World) -> Room:
    zones = {}
    for piece in world.home.pieces:
        if zone := _zone(world, piece):
            zones[piece.name] = zone
    camera = {**asdict(world.camera.intrinsics), **asdict(world.camera.mount)}
    return Room(camera=CameraSettings(**{key: round(value, 3) for key, value in camera.items()}), zones=zones)


def _zone(world: World, piece: Piece) -> Zone | None:
    """The floor before a workplace or within a door; a bed, a sofa or a screen itself."""
    spot, model = Spot(*piece.track.latest(0.0)), piece.model
    half = np.array([model.depth_m, model.width_m, 0.0]) / 2
    anchor: Anchor = "feet"
    if piece.kind in WORKPLACES:
        low = np.array([half[0] - (0.35 if model.knee_room else 0.05), -half[1] - SIDE_MARGIN_M, 0.0])
        high = np.add(half, (STANDING_ROOM_M, SIDE_MARGIN_M, 0.0))
    elif piece.kind == "door":
        spot = next(door.spot for door in world.home.doors if door.leaf is piece)
        low, high = np.array([-0.3, -0.55, 0.0]), np.array([0.6, 0.55, 0.0])
    elif piece.kind in ("bed", "sofa"):
        low, high, anchor = (0, 0, model.height_m) - half, np.add(half, (0, 0, model.height_m + 0.3)), "hips"
    elif piece.kind == "television":
        (low, high), anchor = np.add(piece.extent_m(SCREEN), [[-0.1], [0.1]]), "hips"
    else:
        return None
    slips = world.rng(f"zone {piece.name}").normal(0, SLOPPINESS_M, (2, 3)) * (1, 1, 0)
    steps = np.linspace(low + slips[0], high + slips[1], 25)
    grid = np.stack(np.meshgrid(steps[:, 0], steps[:, 1], steps[::12, 2]), axis=-1).reshape(-1, 3)
    polygon = _outline(world, grid @ spot.axes.T + spot.point())
    return Zone(kind=piece.kind, anchor=anchor, polygon=polygon) if polygon else None


def _outline(world: World, points_m: np.ndarray) -> tuple[tuple[float, float], ...]:
    """A few corners round the points that are in the picture. Those just outside pull it to the edge."""
    xy = world.project(points_m)
    xy = np.clip(xy[(np.abs(xy - 0.5) < 0.52).all(axis=1)], 0, 1).astype(np.float32)
    if len(xy) < 3:
        return ()
    corners = cv2.approxPolyDP(cv2.convexHull(xy), 0.004, closed=True)[:, 0]
    if cv2.contourArea(corners) < _SMALLEST_AREA:
        return ()
    return tuple((round(float(x), 3), round(float(y), 3)) for x, y in corners)
