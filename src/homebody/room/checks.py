"""Values of the right type that still cannot be meant: other units, half a pair, a tangled polygon."""

import math

import numpy as np

from homebody.room.fingerprint import Fingerprint
from homebody.room.room import CameraSettings, Room, Scale
from homebody.room.toml_lines import Place

EDGE_TOLERANCE = 0.5  # a zone may reach past the picture, as feet do; further out the numbers are pixels
MIN_ZONE_AREA = 1e-6  # of the picture
MAX_ZONES, MAX_CORNERS = 200, 1000
TOO_MANY = f"the limit is {MAX_ZONES} zones of {MAX_CORNERS:,} corners each"
MAX_CAMERA_HEIGHT_M = 30
MIN_FOCAL_WIDTHS = 0.1  # a field of view of 157°: any less is millimetres or picture units
DISTORTION_COUNTS = (4, 5, 8)
PERSON_HEIGHTS_M = (0.5, 2.5)
MAX_LENGTH_M = 100
MIN_LENGTH = 0.02  # of the picture: the ends of a shorter one cannot be placed well enough
SD_OF = {"height_sd_m": "height_m", "pitch_sd_deg": "pitch_deg", "roll_sd_deg": "roll_deg", "fx_sd": "fx"}
_IN_PIXELS = "looks like pixels: divide x by the picture's width and y by its height, to run from 0 to 1"


class Mistake(Exception):
    def __init__(self, place: Place, cause: str) -> None:
        self.place, self.cause = place, cause


def check_room(room: Room) -> None:
    _check_camera(room.camera)
    _check_distortion(room.camera)
    _check_scale(room.scale)
    polygons = {("zones", name, "polygon"): zone.polygon for name, zone in room.zones.items()}
    if len(polygons) > MAX_ZONES:
        raise Mistake(list(polygons)[MAX_ZONES], TOO_MANY)
    for place, polygon in [*polygons.items(), *((("occlusions", n), p) for n, p in room.occlusions.items())]:
        if len(polygon) > MAX_CORNERS:
            raise Mistake(place, TOO_MANY)
        if fault := polygon_fault(np.array(polygon)):
            raise Mistake(place, f"the polygon of {shape_at(place)} {fault}")
    if room.view.fingerprint is not None:
        try:
            Fingerprint.parse(room.view.fingerprint)
        except ValueError:
            raise Mistake(("view", "fingerprint"), "the fingerprint is damaged; remove [view]") from None


def shape_at(place: Place) -> str:
    return f"{place[0].removesuffix('s')} '{place[1]}'"


def polygon_fault(corners: np.ndarray) -> str:
    """Words to follow its name, or none if it is sound."""
    following = np.roll(corners, -1, axis=0)
    if _is_in_pixels(corners):
        return _IN_PIXELS
    if _sides_cross(corners, following):
        return "crosses itself; list its corners in order"
    return "has no area" if abs(_cross(corners, following).sum()) / 2 < MIN_ZONE_AREA else ""


def _check_camera(camera: CameraSettings) -> None:
    stated = camera.model_fields_set
    in_pixels = [key for key in ("fx", "fy", "cx", "cy", "width", "height") if key in stated]
    if in_pixels and not {"width", "height"} <= stated:
        key = in_pixels[0]
        hint = " (the camera's height above the floor is height_m)" if key == "height" else ""
        cause = f"'{key}' needs both width and height, the picture size that it refers to{hint}"
        raise Mistake(("camera", key), cause)
    for key, focal in (("fx", camera.fx), ("fy", camera.fy)):
        if focal and camera.width and focal < MIN_FOCAL_WIDTHS * camera.width:
            raise Mistake(("camera", key), f"{key} = {focal:g} is too small for a focal length in pixels")
    for key, centre, size in (("cx", camera.cx, camera.width), ("cy", camera.cy, camera.height)):
        if centre is not None and size and not 1 <= centre <= size:
            raise Mistake(("camera", key), f"{key} = {centre:g} should be in pixels, inside the picture")
    if camera.height_m and camera.height_m > MAX_CAMERA_HEIGHT_M:
        cause = f"height_m = {camera.height_m:g} is over {MAX_CAMERA_HEIGHT_M}; give it in metres"
        raise Mistake(("camera", "height_m"), cause)
    for sd_key, value_key in SD_OF.items():
        if sd_key in stated and value_key not in stated:
            raise Mistake(("camera", sd_key), f"'{sd_key}' is the error of '{value_key}', which is not given")


def _check_distortion(camera: CameraSettings) -> None:
    if camera.distortion is None:
        return
    if len(camera.distortion) not in DISTORTION_COUNTS:
        raise Mistake(
            ("camera", "distortion"), "distortion needs OpenCV's 4, 5 or 8 numbers: k1, k2, p1, p2, …"
        )
    if not (camera.fx or camera.fy):
        raise Mistake(
            ("camera", "distortion"), "distortion needs fx, the focal length that it was found with"
        )


def _check_scale(scale: Scale) -> None:
    shortest_m, tallest_m = PERSON_HEIGHTS_M
    if scale.person_height_m and not shortest_m <= scale.person_height_m <= tallest_m:
        cause = f"person_height_m = {scale.person_height_m:g} is no person's height; give it in metres"
        raise Mistake(("scale", "person_height_m"), cause)
    if scale.length_m and scale.length_m > MAX_LENGTH_M:
        cause = f"length_m = {scale.length_m:g} is over {MAX_LENGTH_M}; give it in metres"
        raise Mistake(("scale", "length_m"), cause)
    if (scale.length_m is None) != (scale.between is None):
        given, missing = ("length_m", "between") if scale.length_m else ("between", "length_m")
        raise Mistake(("scale", given), f"'{given}' needs '{missing}' as well")
    if scale.between and _is_in_pixels(np.array(scale.between)):
        raise Mistake(("scale", "between"), f"between {_IN_PIXELS}")
    if scale.between and math.dist(*scale.between) < MIN_LENGTH:
        raise Mistake(("scale", "between"), "the two points are too close together to give a scale")


def _is_in_pixels(corners: np.ndarray) -> bool:
    return bool(corners.min() < -EDGE_TOLERANCE or corners.max() > 1 + EDGE_TOLERANCE)


def _sides_cross(starts: np.ndarray, ends: np.ndarray) -> bool:
    sides = (ends - starts)[:, None]
    straddles = _cross(sides, starts - starts[:, None]) * _cross(sides, ends - starts[:, None]) < -1e-15
    return bool((straddles & straddles.T).any())


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
