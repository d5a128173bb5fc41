"""One estimate of the camera from all that is known: the room file, the stage, the edges and the people."""

from dataclasses import replace
from functools import partial

import numpy as np

from homebody.calibration import priors
from homebody.calibration.lines import FEWEST_EDGES, Lines
from homebody.calibration.placing import place_room
from homebody.calibration.result import Calibration
from homebody.calibration.sampling import Belief, Candidates, Cue, Sampler
from homebody.calibration.statures import Statures, posture_shares
from homebody.calibration.walks import Paces, Sightings
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.observations import Observations, Scene
from homebody.room import CameraSettings, Room
from homebody.room.stages.vanishing import focal_of

KEYS = ("pitch_deg", "roll_deg", "fx", "height_m")  # of the room file, in the order of a covariance
SD_KEYS = ("pitch_sd_deg", "roll_sd_deg", "fx_sd", "height_sd_m")
LOG_HEIGHTS = np.arange(np.log(0.25), np.log(20), 0.02)
FLOOR_SDS = np.array([np.radians(0.7), np.radians(0.7), 0.0, 0.02])  # of a floor fitted in depth
TYPICAL_LENS_SD, FITTED_LENS_SD = 0.12, 0.04  # of the log focal length, among depth cameras
SURELY_STANDING = 0.5
SCALE_PLACES = 50
NEAR_FLOOR = np.array([[0.5, 0.9]])  # where the scale is judged if nobody was seen


def calibrate(observations: Observations, room: Room) -> Calibration:
    """What the room file states is kept. With depth, the rest is the fitted floor's."""
    scene, room = observations.scene, place_room(room, observations.scene).room
    stated = _trusted(room)
    lens = stated.intrinsics(scene.width, scene.height, scene.lens)
    given = (stated.pitch_deg, stated.roll_deg, stated.fx or stated.fy or scene.intrinsics, stated.height_m)
    sought = np.array([value is None for value in given])
    if scene.mount:
        camera = Camera(lens, stated.mount(scene.mount))
        lens_sd = sought[2] * (FITTED_LENS_SD if scene.fitted_lens else TYPICAL_LENS_SD)
        covariance = _floor_covariance(scene.mount, lens_sd) * np.outer(sought, sought)
    else:
        sightings = Sightings.of(observations, room)
        camera, covariance = _estimate(scene, sightings, room.model_copy(update={"camera": stated}), sought)
    calibration = Calibration(
        camera,
        covariance + np.diag(_stated_sds(stated) ** 2),
        frozenset(np.compress(sought, KEYS).tolist()),
        scene.stage.name if scene.stage else None,
    )
    if scene.mount:  # depth measures along the view, so only lengths across it depend on the lens
        return replace(calibration, scale_sd=float(np.sqrt(calibration.covariance[2, 2] / 2)))
    feet = sightings.point(1)[:: len(sightings.person) // SCALE_PLACES + 1]
    return replace(
        calibration, scale_sd=float(np.median(calibration.length_sd(feet if len(feet) else NEAR_FLOOR)))
    )


def _floor_covariance(mount: Mount, lens_sd: float) -> np.ndarray:
    """A longer lens shrinks the cloud across the view, which lowers the camera and levels it."""
    sin, cos = np.sin(np.radians(mount.pitch_deg)), np.cos(np.radians(mount.pitch_deg))
    by_lens = np.array([-sin * cos, 0, 1, -(cos**2)]) * lens_sd
    return np.diag(FLOOR_SDS**2) + np.outer(by_lens, by_lens)


def _trusted(room: Room) -> CameraSettings:
    """An earlier estimate, which has an error beside it, gives way to a new one once the scale is known."""
    if not (room.scale.person_height_m or room.scale.length_m):
        return room.camera
    pairs = [pair for pair in zip(KEYS, SD_KEYS, strict=True) if getattr(room.camera, pair[1])]
    dropped = dict.fromkeys(key for pair in pairs for key in pair)
    return room.camera.model_copy(update=dropped | ({"fy": None} if "fx" in dropped else {}))


def _stated_sds(stated: CameraSettings) -> np.ndarray:
    units = (np.degrees(1), np.degrees(1), stated.fx or np.inf, stated.height_m or np.inf)
    return np.divide([getattr(stated, key) or 0 for key in SD_KEYS], units)


def _estimate(
    scene: Scene, sightings: Sightings, room: Room, sought: np.ndarray
) -> tuple[Camera, np.ndarray]:
    stated = room.camera
    lens = stated.intrinsics(scene.width, scene.height, scene.lens)
    if not sought.any():
        return Camera(lens, stated.mount(Mount(0, 0, 0))), np.zeros((4, 4))
    values = np.append(np.radians([stated.pitch_deg or 0, stated.roll_deg or 0]), np.log(focal_of(lens)))
    log_heights = np.log([stated.height_m]) if stated.height_m else LOG_HEIGHTS
    sampler = Sampler(lens, np.where(sought[:3], np.nan, values), log_heights)
    cues, guesses = _room_cues(scene, room, sampler, lens_known=not sought[2])
    belief = sampler.estimate(cues, guesses)
    if len(sightings.person):
        # People are read through the camera so far, and so twice: the first look may change it much.
        belief = sampler.estimate([*cues, _statures(sightings, room, sampler, belief)], [belief])
        cues += [_statures(sightings, room, sampler, belief), _paces(sightings, lens, belief)]
        belief = sampler.estimate(cues, [belief])
    pitch, roll, log_focal, log_height = belief.mean.tolist()
    if sought[2]:
        zoom = float(np.exp(log_focal)) / focal_of(lens)
        lens = replace(lens, fx=lens.fx * zoom, fy=lens.fy * zoom)
    mount = stated.mount(Mount(float(np.exp(log_height)), *np.degrees([pitch, roll]).tolist()))
    return Camera(lens, mount), belief.covariance * np.outer(sought, sought)


def _room_cues(
    scene: Scene, room: Room, sampler: Sampler, lens_known: bool
) -> tuple[list[Cue], list[Belief]]:
    """With the places in which to begin the search."""
    cues: list[Cue] = [partial(priors.usual_camera, sampler.log_heights)]
    guesses = [priors.ANY_CAMERA]
    if scene.stage and scene.stage.horizon is not None:
        cues.append(partial(priors.horizon_lies, scene.stage))
    if scene.stage and scene.stage.floor_edge:
        cues.append(partial(priors.floor_ends, scene.stage, sampler.log_heights))
    if len(scene.edges) >= FEWEST_EDGES:
        cues.append(lines := Lines(scene.edges, sampler.lens, lens_known))
        guesses += lines.guesses()
    if room.scale.length_m:
        cues.append(partial(priors.known_length, room.scale, sampler.log_heights))
    return cues, guesses


def _statures(sightings: Sightings, room: Room, sampler: Sampler, belief: Belief) -> Cue:
    stature_m, most_seen = room.scale.person_height_m, int(np.bincount(sightings.person).argmax())
    guess = Candidates(sampler.lens, belief.mean[None, :3])
    return Statures(sightings, guess, sampler.log_heights, (most_seen, stature_m) if stature_m else None)


def _paces(sightings: Sightings, lens: Intrinsics, belief: Belief) -> Cue:
    guess = Candidates(lens, belief.mean[None, :3])
    standing = posture_shares(sightings, guess)[:, 0] > SURELY_STANDING
    return Paces(sightings, standing, guess, float(np.exp(belief.mean[3])))
