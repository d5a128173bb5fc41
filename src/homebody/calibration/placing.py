"""A room file as it applies to one recording, whose camera may have moved since the zones were drawn."""

from dataclasses import asdict, dataclass
from functools import lru_cache, partial

import numpy as np

from homebody.core.camera import Intrinsics, Mount
from homebody.core.distortion import Distortion
from homebody.core.observations import Scene
from homebody.core.view import Mapping, describe_move, transformed
from homebody.room.room import CameraSettings, Polygon, Room, View, as_polygon

AT_BORDER = 0.01  # picture units
PIECES = 6  # of each side of a polygon, which a lens bends
_PROBES = np.array([(x, y) for x in (0.2, 0.5, 0.8) for y in (0.2, 0.5, 0.8)])
_MOUNT_KEYS = ("height_m", "pitch_deg", "roll_deg", "height_sd_m", "pitch_sd_deg", "roll_sd_deg")
_ANOTHER_VIEW = (
    "This is not the view that the room file was made for, so its zones and the camera's place are set aside,"
    " and activities that depend on a zone are not reported. Make a new room file, or remove [view] from it."
)
_UNKNOWN_VIEW = "The view could not be compared with the room file's, so the zones are taken to be in place."
_OTHER_DISTORTION = "The room file's distortion is not applied: that takes analysing the pictures with it."


@dataclass(frozen=True)
class Placement:
    room: Room  # in the recording's fixed view, with no distortion; it has no zones if they are suspended
    notices: tuple[str, ...] = ()
    suspended: bool = False


def place_room(room: Room, scene: Scene) -> Placement:
    lens = room.camera.intrinsics(scene.width, scene.height, scene.lens)
    return place_in_view(room, lens, scene.fingerprint, scene.distortion)


def place_in_view(room: Room, lens: Intrinsics, fingerprint: str, distortion: Distortion | None) -> Placement:
    """`lens` is that of the filmed picture."""
    notices: list[str] = []
    suspended = False
    if room.view.fingerprint and fingerprint:
        homography, suspended, unknown = _compared(room.view.fingerprint, fingerprint)
        if homography is not None:
            room = _with_points_mapped(room, partial(transformed, homography))
            room = room.model_copy(update={"camera": _turned(room.camera, lens, homography)})
            moved = describe_move(homography[None], lens.width / lens.height)
            notices.append(
                f"The camera has moved since the room file was made ({moved}); the zones follow it."
            )
        elif suspended:
            room = _set_aside(room)
            notices.append(_ANOTHER_VIEW)
        elif unknown and room.zones:
            notices.append(_UNKNOWN_VIEW)
    stated = room.camera.distortion or ()
    if any(stated) and stated != (distortion and distortion.coefficients):
        notices.append(_OTHER_DISTORTION)
    if distortion:
        room = _with_points_mapped(room, distortion.straighten, PIECES)
        camera = room.camera.model_copy(update={**asdict(distortion.straightened), "distortion": None})
        room = room.model_copy(update={"camera": camera})
    return Placement(room.model_copy(update={"view": View()}), tuple(notices), suspended)


@lru_cache(maxsize=64)
def _compared(earlier: str, later: str) -> tuple[np.ndarray | None, bool, bool]:
    from homebody.calibration.fingerprint import compare_views  # reasoning needs no OpenCV otherwise

    return compare_views(earlier, later)


def _with_points_mapped(room: Room, mapping: Mapping, pieces: int = 1) -> Room:
    def mapped(polygon: Polygon) -> Polygon:
        corners = np.array(polygon)
        outline = np.linspace(corners, np.roll(corners, -1, axis=0), pieces, endpoint=False, axis=1)
        return as_polygon(_kept_at_borders(outline.reshape(-1, 2), mapping))

    between = room.scale.between and as_polygon(mapping(np.array(room.scale.between)))
    zones = {
        name: zone.model_copy(update={"polygon": mapped(zone.polygon)}) for name, zone in room.zones.items()
    }
    occlusions = {name: mapped(polygon) for name, polygon in room.occlusions.items()}
    scale = room.scale.model_copy(update={"between": between})
    return room.model_copy(update={"zones": zones, "occlusions": occlusions, "scale": scale})


def _kept_at_borders(corners: np.ndarray, mapping: Mapping) -> np.ndarray:
    """A zone that was drawn up to the picture's edge was meant to go on, so it does not draw back from it."""
    moved = mapping(corners)
    moved = np.where(np.abs(corners) <= AT_BORDER, np.minimum(moved, 0), moved)
    return np.where(np.abs(corners - 1) <= AT_BORDER, np.maximum(moved, 1), moved)


def _turned(camera: CameraSettings, lens: Intrinsics, homography: np.ndarray) -> CameraSettings:
    """With the stated pitch and roll after the rotation that best explains the move (Kabsch's method)."""
    before, after = (lens.rays(xy) for xy in (_PROBES, transformed(homography, _PROBES)))
    before, after = (rays / np.linalg.norm(rays, axis=1, keepdims=True) for rays in (before, after))
    left, _, right = np.linalg.svd(after.T @ before)
    up = Mount(1.0, camera.pitch_deg or 0.0, camera.roll_deg or 0.0).axes[2]
    mount = asdict(Mount.from_plane(left @ right @ up, 1.0))
    stated = [key for key in ("pitch_deg", "roll_deg") if getattr(camera, key) is not None]
    return camera.model_copy(update={key: mount[key] for key in stated})


def _set_aside(room: Room) -> Room:
    camera = room.camera.model_copy(update=dict.fromkeys(_MOUNT_KEYS))
    scale = room.scale.model_copy(update={"length_m": None, "between": None})
    return room.model_copy(update={"camera": camera, "scale": scale, "zones": {}, "occlusions": {}})
