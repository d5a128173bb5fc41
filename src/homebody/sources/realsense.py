"""Intel RealSense recordings: ROS 1 bags with the topics that librealsense writes."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag1 import Reader, ReaderError
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from homebody.core.camera import Intrinsics
from homebody.core.errors import InputError
from homebody.sources.indexed import Fetch, IndexedPart
from homebody.sources.part import (
    Size,
    UnreadableError,
    check_size,
    in_millimetres,
    resize_colour,
    resize_depth,
)
from homebody.sources.rig import Lens, Rig

IMAGES = "/image/data"
USUAL_UNIT_M = 0.001
DEPTH_ENCODINGS = ("mono16", "16uc1", "z16")
COLOUR_ENCODINGS = {  # bytes a pixel, and the conversion to RGB
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
    "yuyv": (2, cv2.COLOR_YUV2RGB_YUYV),
    "yuv422": (2, cv2.COLOR_YUV2RGB_UYVY),
}
# The reader checks a bag by assertion as well, and lets its decompressors' errors through.
DAMAGE = (ReaderError, AssertionError, RuntimeError, OSError, ValueError, LookupError, struct.error)


class BagPart(IndexedPart):
    def __init__(self, path: Path) -> None:
        self.path, self.files = path, (path,)
        try:
            with Reader(path) as bag:
                self._describe(bag)
        except DAMAGE as error:
            advice = "if it was cut off, repair it with `rosbag reindex`"
            raise InputError(path, f"is a damaged or unfinished bag; {advice}") from error

    def _describe(self, bag: Reader) -> None:
        depth, colour = (
            find(bag, rf"/device_\d+/sensor_\d+/{kind}_\d+{IMAGES}") for kind in ("Depth", "Color")
        )
        streams = [stream for stream in (depth, colour) if stream]
        if not streams:
            raise InputError(self.path, "is a bag with no RealSense depth or colour stream")
        self._entries = [bag.indexes[stream.id] for stream in streams]
        self._streams = streams
        lenses = [read_lens(bag, stream) for stream in streams]
        for stream, lens in zip(streams, lenses, strict=True):
            check_size(self.path, lens.intrinsics.width, lens.intrinsics.height)
            encoding = split_image(next(bag.messages([stream]))[2])[0]
            if encoding not in (DEPTH_ENCODINGS if stream is depth else COLOUR_ENCODINGS):
                raise InputError(
                    self.path, f"its pictures are stored as '{encoding}', which is not supported"
                )
        self.size = (lenses[0].intrinsics.width, lenses[0].intrinsics.height)
        self._unit_m = read_unit_m(bag, depth) if depth else USUAL_UNIT_M
        stamps_s = [np.array([entry.time for entry in entries]) / 1e9 for entries in self._entries]
        super().__init__(stamps_s, depth is not None, make_rig(*lenses) if depth else None)
        self.intrinsics = self.intrinsics or lenses[0].intrinsics

    @contextmanager
    def _open(self) -> Iterator[Fetch]:
        with Reader(self.path) as bag:
            yield partial(self._fetch, bag)

    def _fetch(self, bag: Reader, series: int, index: int, size: Size) -> np.ndarray:
        stream = self._streams[series]
        bag.indexes[stream.id] = [self._entries[series][index]]  # asking by time would search from the start
        try:
            encoding, rows, width, big_endian = split_image(next(bag.messages([stream]))[2])
            if encoding in DEPTH_ENCODINGS:
                units = rows[:, : 2 * width].view(">u2" if big_endian else "<u2").astype(np.uint16)
                return in_millimetres(resize_depth(units, size), self._unit_m)
            channels, conversion = COLOUR_ENCODINGS[encoding]
            pixels = rows[:, : channels * width].reshape(len(rows), width, channels)
        except DAMAGE as error:
            bag.current_chunk = (-1, bag.current_chunk[1])
            raise UnreadableError from error
        return resize_colour(pixels.copy() if conversion is None else cv2.cvtColor(pixels, conversion), size)


def find(bag: Reader, topic: str) -> Connection | None:
    matches = (link for link in bag.connections if link.msgcount and re.fullmatch(topic, link.topic))
    return min(matches, key=lambda link: link.topic, default=None)


def read_first(bag: Reader, topic: str) -> Any:
    """The topic's first message, or None."""
    link = find(bag, topic)
    if link is None:
        return None
    return get_typestore(Stores.ROS1_NOETIC).deserialize_ros1(next(bag.messages([link]))[2], link.msgtype)


def read_unit_m(bag: Reader, depth: Connection) -> float:
    sensor = depth.topic.removesuffix(IMAGES).rpartition("/")[0]
    unit = read_first(bag, f"{sensor}/option/Depth[ _]Units/value")
    return float(unit.data) if unit else USUAL_UNIT_M


def read_lens(bag: Reader, stream: Connection) -> Lens:
    """Its pose is from the device's reference stream, which need not be the depth."""
    topic = stream.topic.removesuffix(IMAGES)
    info, pose = read_first(bag, f"{topic}/info/camera_info"), read_first(bag, rf"{topic}/tf/\d+")
    if info is None:
        raise ReaderError(topic)
    fx, _, cx, _, fy, cy = info.K[:6].tolist()
    intrinsics = Intrinsics(info.width, info.height, fx, fy, cx, cy)
    if pose is None:
        return Lens(intrinsics, np.array(info.D))
    turn, shift = pose.rotation, pose.translation
    rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
    return Lens(intrinsics, np.array(info.D), rotation, np.array([shift.x, shift.y, shift.z]))


def make_rig(depth: Lens, colour: Lens | None = None) -> Rig:
    if colour:
        rotation = colour.rotation @ depth.rotation.T
        translation_m = colour.translation_m - rotation @ depth.translation_m
        colour = Lens(colour.intrinsics, colour.distortion, rotation, translation_m)
    return Rig(Lens(depth.intrinsics, depth.distortion), colour)


def split_image(message: bytes) -> tuple[str, np.ndarray, int, bool]:
    """A `sensor_msgs/Image` as its encoding, rows of bytes, width and byte order.

    Unpacked here because newer librealsense appends a field, which a strict reader refuses.
    """
    (name_length,) = struct.unpack_from("<I", message, 12)
    height, width, length = struct.unpack_from("<III", message, 16 + name_length)
    layout = struct.Struct(f"<{28 + name_length}x{length}s?II")
    encoding, big_endian, step, _ = layout.unpack_from(message)
    rows = np.frombuffer(message, np.uint8, height * step, layout.size).reshape(height, step)
    return encoding.decode().lower(), rows, width, big_endian
