"""The factory calibration that an Azure Kinect attaches to its recordings."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from homebody.core.camera import Intrinsics
from homebody.core.errors import InputError
from homebody.sources.part import Size
from homebody.sources.rig import Lens, Rig

ATTACHMENT = "calibration.json"
# For each depth mode's size: the side of the whole sensor at that binning, and the crop's left and top.
DEPTH_MODES = {
    (320, 288): (512, 96, 90),
    (640, 576): (1024, 192, 180),
    (512, 512): (512, 0, 0),
    (1024, 1024): (1024, 0, 0),
}


def read_rig(
    path: Path, container: InputContainer, colour: VideoStream | None, depth: VideoStream
) -> Rig | None:
    """None if the file holds no calibration of this camera."""
    attached = [stream.data for stream in container.streams.attachments if stream.name == ATTACHMENT]
    size = depth.cctx.width, depth.cctx.height
    if not attached or size not in DEPTH_MODES:
        return None
    try:
        listed = json.loads(attached[0].rstrip(b"\0"))["CalibrationInformation"]["Cameras"]
        cameras = {camera["Purpose"].removeprefix("CALIBRATION_CameraPurpose"): camera for camera in listed}
        side, left, top = DEPTH_MODES[size]
        depth_lens = read_lens(cameras["Depth"], size, (side, side), (left, top))
        return Rig(depth_lens, read_colour_lens(cameras["PhotoVideo"], colour) if colour else None)
    except (ValueError, KeyError, TypeError, ZeroDivisionError) as error:
        raise InputError(path, f"its Azure Kinect {ATTACHMENT} is damaged") from error


def read_colour_lens(camera: dict[str, Any], stream: VideoStream) -> Lens:
    """Every colour mode takes the sensor's whole width and the middle of its height."""
    width, height = stream.cctx.width, stream.cctx.height
    whole_height = width * camera["SensorHeight"] / camera["SensorWidth"]
    return read_lens(camera, (width, height), (width, whole_height), (0, (whole_height - height) / 2))


def read_lens(
    camera: dict[str, Any], size: Size, whole: tuple[float, float], corner: tuple[float, float]
) -> Lens:
    """The file's units are fractions of the `whole` sensor, from the outer corner of its first pixel."""
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = camera["Intrinsics"]["ModelParameters"][:14]
    centre = (cx * whole[0] - corner[0] - 0.5, cy * whole[1] - corner[1] - 0.5)
    return Lens(
        Intrinsics(*size, fx * whole[0], fy * whole[1], *centre),
        np.array([k1, k2, p1, p2, k3, k4, k5, k6], float),
        np.array(camera["Rt"]["Rotation"], float).reshape(3, 3),
        np.array(camera["Rt"]["Translation"], float),
    )
