"""A room file made from a recording, with comments that say where each part came from."""

from dataclasses import dataclass, replace

import numpy as np

from homebody.calibration.camera import calibrate
from homebody.calibration.placing import Placement, place_in_view
from homebody.calibration.proposals import as_zones, with_kinds
from homebody.calibration.result import Calibration
from homebody.core.observations import Observations, Scene
from homebody.events.notices import TYPICAL_LENS
from homebody.pipeline.proposing import propose_zones
from homebody.pose import learn_occlusions
from homebody.room import CameraSettings, Room
from homebody.room.checks import polygon_fault
from homebody.room.room import AUTO, View, as_polygon, free_name
from homebody.room.toml_lines import Place

_COMMENTS: dict[Place, str] = {
    (): (
        "Made by `homebody room`. Check it against its preview picture, and change or remove what is wrong.\n"
        "Points are [x, y], from 0 to 1, counted from the picture's top left."
    ),
    ("camera",): (
        "A value with an _sd is an estimate, and that is its standard deviation.\n"
        "If you measure a value, write it in and remove its _sd."
    ),
    ("camera", "width"): "the picture size that fx refers to",
    ("camera", "fx"): "the focal length in pixels",
    ("camera", "height_m"): "above the floor",
    ("camera", "pitch_deg"): "down is positive",
    ("camera", "roll_deg"): "positive when upright things lean to the right",
    ("occlusions",): "Things that people pass behind. Those called learnt hid somebody in this recording.",
    (
        "view",
    ): "Points on the room's edges, by which a moved camera is noticed. No photograph can be made of them.",
}
_ASK_FOR_SCALE = (
    "For better metres, state the height of whoever is most in view, and remove the # before both lines:\n"
    "[scale]\nperson_height_m = 1.70"
)
_NO_FLOOR = "No floor was found in the depth, so the camera's height, pitch and roll are left out."


@dataclass(frozen=True)
class Draft:
    room: Room  # in the picture as filmed
    calibration: Calibration
    reasons: dict[str, str]  # for each zone that was proposed
    comments: dict[Place, str]
    notices: tuple[str, ...]


def draft_room(observations: Observations, given: Room) -> Draft:
    """Whatever `given` states is kept, moved to this view if the camera has moved."""
    scene = observations.scene
    placement = _in_this_view(given, scene)
    room = with_kinds(placement.room, scene)
    calibration = calibrate(observations, room)
    proposals = {
        name: replace(each, outline=_as_filmed(each.outline, scene))
        for name, each in propose_zones(observations, room, calibration.camera).items()
    }
    drawn = {
        name: zone.model_copy(update={"kind": "zone"}) if zone.kind == AUTO else zone
        for name, zone in room.zones.items()
    }
    floorless = scene.sensor == "depth" and not scene.mount
    filled = {
        "camera": room.camera if floorless else _with_estimates(room.camera, calibration),
        "zones": drawn | as_zones(proposals),
        "occlusions": _with_learnt_occlusions(room, observations),
        "view": View(fingerprint=scene.fingerprint or None),
    }
    reasons = {name: each.reason for name, each in proposals.items()}
    comments = {
        place: text for place, text in _COMMENTS.items() if place != ("occlusions",) or filled["occlusions"]
    }
    comments |= {("zones", name): reason for name, reason in reasons.items()}
    if (
        scene.sensor == "colour"
        and "height_m" in calibration.estimated
        and not room.scale.model_dump(exclude_none=True)
    ):
        comments["scale",] = _ASK_FOR_SCALE
    assumed = scene.sensor == "depth" and not (scene.lens or room.camera.states_lens)
    notices = (*placement.notices, *[_NO_FLOOR] * floorless, *[TYPICAL_LENS] * assumed)
    return Draft(room.model_copy(update=filled), calibration, reasons, comments, notices)


def _in_this_view(room: Room, scene: Scene) -> Placement:
    """Still with its distortion, which `place_room` would take out."""
    lens = room.camera.intrinsics(scene.width, scene.height, scene.lens)
    pinhole = room.model_copy(update={"camera": room.camera.model_copy(update={"distortion": None})})
    placement = place_in_view(pinhole, lens, scene.fingerprint, None)
    camera = placement.room.camera.model_copy(update={"distortion": room.camera.distortion})
    return replace(placement, room=placement.room.model_copy(update={"camera": camera}))


def _as_filmed(outline: np.ndarray, scene: Scene) -> np.ndarray:
    return scene.distortion.bend(outline).clip(0, 1) if scene.distortion else outline


def _with_estimates(stated: CameraSettings, calibration: Calibration) -> CameraSettings:
    lens, mount = calibration.camera.intrinsics, calibration.camera.mount
    lens = lens.resized(stated.width or lens.width, stated.height or lens.height)
    estimates = {  # the value, its error's key, the error, and their decimals
        "fx": (lens.fx, "fx_sd", calibration.focal_sd_px * lens.fx / calibration.camera.intrinsics.fx, 1),
        "height_m": (mount.height_m, "height_sd_m", calibration.height_sd_m, 3),
        "pitch_deg": (mount.pitch_deg, "pitch_sd_deg", calibration.pitch_sd_deg, 1),
        "roll_deg": (mount.roll_deg, "roll_sd_deg", calibration.roll_sd_deg, 1),
    }
    values: dict[str, float | None] = {}
    for key in calibration.estimated & estimates.keys():
        value, sd_key, sd, decimals = estimates[key]
        values |= {key: round(value, decimals) + 0.0, sd_key: max(round(sd, decimals), 10**-decimals)}
    if "fx" in values:
        values |= {"width": lens.width, "height": lens.height, "fy": None}
    return stated.model_copy(update=values)


def _with_learnt_occlusions(room: Room, observations: Observations) -> dict[str, object]:
    """Depth shows what hides people by itself."""
    occlusions: dict[str, object] = dict(room.occlusions)
    for polygon in learn_occlusions([observations]) if observations.scene.sensor == "colour" else ():
        corners = _as_filmed(np.array(polygon), observations.scene).round(3)
        if not polygon_fault(corners):
            occlusions[free_name("learnt", occlusions)] = as_polygon(corners)
    return occlusions
