"""`homebody room`: from a recording or a live camera to a room file and its preview."""

import math
from dataclasses import replace
from itertools import takewhile
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from homebody.calibration.placing import place_room
from homebody.calibration.survey import empty_room
from homebody.core.errors import HomebodyError, InputError
from homebody.core.frame import Frame
from homebody.core.observations import Observations
from homebody.detectors.appearance import load_available_model
from homebody.detectors.loading import load_detector
from homebody.people.colour.detector_runner import RateLimitedDetector
from homebody.people.colour.furniture import FurnitureMap
from homebody.pipeline.outcome import Listener
from homebody.pipeline.perceive import MAX_SIDES, Perception, steadier_for
from homebody.pipeline.room_draft import Draft, draft_room
from homebody.pipeline.settings import PerceptionSettings
from homebody.report.preview import draw_preview
from homebody.room import Room
from homebody.room.file import format_room
from homebody.sources import Source, open_source
from homebody.sources.streams.address import is_stream, parse_address
from homebody.study.files import replacing, write_text

RECORDING_S, STREAM_S = 600.0, 30.0  # looked at by default
LONGEST_STREAM_S = 120.0  # it is held in memory
RATE_HZ = 10.0


def preview_path(out: Path) -> Path:
    return out.with_suffix(".png")


def survey_room(
    given: str | PathLike[str],
    out: Path,
    room: Room,
    settings: PerceptionSettings,
    listener: Listener,
    seconds: float | None = None,
    force: bool = False,
) -> Draft:
    """`given` is a recording's path or a camera's address. What `room` states is kept."""
    if seconds is not None and not 0 < seconds < math.inf:
        raise HomebodyError(f"seconds must be a number above 0, not {seconds:g}")
    settings.check(recordings=1)
    _check_out(out, force)
    if is_stream(str(given)):
        source = _film(str(given), seconds or STREAM_S, listener)
    else:
        source = open_source([Path(given)], settings.fps)
    with threadpool_limits(1, "blas"):
        observations = _look(
            source, replace(settings, pose=not source.has_depth), room, seconds or RECORDING_S, listener
        )
        samples = steadier_for(source, room).reference_samples
        if not source.has_depth:
            observations = _with_hidden_furniture(observations, samples, settings)
        draft = draft_room(observations, room)
    shown = place_room(draft.room, observations.scene).room
    preview = draw_preview(samples, draft.calibration.camera, shown)
    _check_out(out, force)  # again, since looking takes minutes
    with replacing(preview_path(out)) as partial:
        partial.write_bytes(cv2.imencode(".png", preview[..., ::-1])[1].tobytes())
    write_text(out, format_room(draft.room, draft.comments))
    return replace(draft, notices=(*source.faults, *observations.scene.warnings, *draft.notices))


def _with_hidden_furniture(
    observations: Observations, samples: list[Frame], settings: PerceptionSettings
) -> Observations:
    """What people were in front of shows once they are averaged away."""
    empty = empty_room([frame.colour for frame in samples if frame.colour is not None]).astype(np.uint8)
    objects = RateLimitedDetector(load_detector(settings.detector)).detect_in_frame(empty)
    furniture = FurnitureMap(observations.scene.stage, load_available_model(settings.appearance_model)[0])
    furniture.pieces = observations.scene.furniture
    furniture.add_detections(objects, empty, is_initial=False)
    return replace(observations, scene=replace(observations.scene, furniture=furniture.pieces))


def _check_out(out: Path, force: bool) -> None:
    if out.suffix.lower() != ".toml" or out.is_dir():
        raise InputError(out, "--out should be a file whose name ends in .toml")
    for path in () if force else (out, preview_path(out)):
        if path.exists():
            raise InputError(path, "is there already; give another --out, or --force to replace it")


def _film(written: str, seconds: float, listener: Listener) -> Source:
    """No message may hold any of the address."""
    from homebody.sources.streams.capture import StreamError
    from homebody.sources.streams.feed import Feed

    if seconds > LONGEST_STREAM_S:
        raise HomebodyError(
            f"a camera is filmed for {LONGEST_STREAM_S:g} s at most; for longer, give a recording"
        )
    listener.began(f"Filming for {seconds:g} s")
    try:
        address = parse_address(written, Path())
    except ValueError as error:
        raise InputError("the camera's address", str(error)) from None
    try:
        return Feed(address, RATE_HZ, MAX_SIDES["colour"], MAX_SIDES["depth"]).film(seconds)
    except StreamError as error:
        raise InputError("the camera", str(error)) from None


def _look(
    source: Source, settings: PerceptionSettings, room: Room, seconds: float, listener: Listener
) -> Observations:
    listener.began("Looking at the room", min(seconds, source.expected_duration_s))
    perception = Perception(source, settings, room)
    for frame in takewhile(
        lambda each: each.time_s < seconds, source.frames(RATE_HZ, MAX_SIDES[perception.sensor])
    ):
        perception.update(frame)
        listener.advanced(frame.time_s)
    perception.flush()
    observations = perception.observations(0.0, min(source.duration_s or seconds, seconds))
    blind = observations.instants["blind"]
    if (blind != "").all():
        raise InputError(source.paths[0], f"never shows the room ({', '.join(blind.unique())})")
    return observations
