"""Cameras that are plugged into this machine, and recordings that stand in for one."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from homebody.core.camera import Intrinsics
from homebody.sources.inputs import open_source
from homebody.sources.part import Pictures, Size, in_millimetres, resize_colour, resize_depth
from homebody.sources.streams.capture import SILENCE_S, Capture, Shape, StreamError

REALSENSE_EXTRA = "a RealSense camera needs an extra: pip install 'homebody[realsense]'"


def replay_captures(path: str) -> Iterator[Capture]:
    """A recording at its own pace."""
    source = open_source([Path(path)])
    shape = Shape((source.width, source.height), source.has_depth, source.intrinsics)
    began_s = time.monotonic()
    for shot in source.parts[0].shots([]):
        time.sleep(max(began_s + shot.time_s - time.monotonic(), 0))
        yield Capture(began_s + shot.time_s, shape, shot.read)


def usb_captures(device: str) -> Iterator[Capture]:
    camera = cv2.VideoCapture(int(device) if device.isdigit() else device)
    try:
        while (bgr := camera.read()[1]) is not None:
            yield Capture(time.monotonic(), Shape((bgr.shape[1], bgr.shape[0]), False), partial(_rgb, bgr))
        raise StreamError(
            "no picture came" if camera.isOpened() else "there is no such USB camera, or it is in use"
        )
    finally:
        camera.release()


def _rgb(bgr: np.ndarray, size: Size) -> Pictures:
    return cv2.cvtColor(resize_colour(bgr, size), cv2.COLOR_BGR2RGB), None


def realsense_captures(device: str) -> Iterator[Capture]:
    """Depth alone, from the camera of this serial number, from any camera, or played back from a bag."""
    import pyrealsense2 as rs

    pipeline, wanted = rs.pipeline(), rs.config()
    try:
        if Path(device).suffix:
            wanted.enable_device_from_file(device)
        elif device:
            wanted.enable_device(device)
        wanted.enable_stream(rs.stream.depth)
        unit_m = pipeline.start(wanted).get_device().first_depth_sensor().get_depth_scale()
        try:
            while True:
                yield _depth_capture(
                    pipeline.wait_for_frames(round(SILENCE_S * 1000)).get_depth_frame(), unit_m
                )
        finally:
            pipeline.stop()
    except RuntimeError as error:
        raise StreamError(str(error)) from None


def _depth_capture(frame: Any, unit_m: float) -> Capture:
    def read(size: Size) -> Pictures:
        return None, in_millimetres(resize_depth(np.asarray(frame.get_data()), size), unit_m)

    lens = frame.profile.as_video_stream_profile().intrinsics
    intrinsics = Intrinsics(lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy)
    return Capture(time.monotonic(), Shape((lens.width, lens.height), True, intrinsics), read)
