"""One video track: packets in, stamped pictures out, with as little decoding as the codec allows."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import av
from av.container import InputContainer

from homebody.sources.container import is_matroska
from homebody.sources.part import MAX_PIXELS, UnreadableError

BLOCK_HEADER_BYTES = 64
CLUSTER_GAP_BYTES = 512
LOST_TIME_S = 0.1


class Picture(NamedTuple):
    stamp_s: float | None  # on the container's clock
    content: av.VideoFrame | av.Packet  # a packet if it is decoded only on demand


class Track:
    """`on_demand` is for tracks whose frames all decode alone: those that nobody asks for cost nothing."""

    def __init__(self, container: InputContainer, index: int, on_demand: bool, threaded: bool) -> None:
        self.stream = container.streams.video[index]
        self.damaged = False
        self.reached_s = 0.0  # the end of the latest packet of any track, sound included
        self._container, self._on_demand = container, on_demand
        self._tick_s = float(self.stream.time_base or 0)
        # AVI stores no presentation times, and FFmpeg's guesses come out of order with B-frames.
        self._by_decoding_time = container.format.name == "avi"
        # Matroska's reader passes over broken blocks with no error: they show only as bytes left unread.
        self._skips_silently = is_matroska(container)
        self._read_to_byte = 0
        self._decoder = self.stream.cctx
        self._decoder.options = {"max_pixels": str(MAX_PIXELS)}
        self._decoder.thread_type = "AUTO" if threaded and not on_demand else "SLICE"

    def pictures(self) -> Iterator[Picture]:
        """From where the container stands to its end, in order of presentation."""
        if self._on_demand:
            return (self._stamped(packet) for packet in self._packets() if not packet.is_discard)
        packets = chain(self._packets(), [None])
        return (self._stamped(frame) for packet in packets for frame in self._decode(packet))

    def decode(self, picture: Picture) -> av.VideoFrame:
        if isinstance(picture.content, av.VideoFrame):
            return picture.content
        frames = self._decode(picture.content)
        if not frames:
            raise UnreadableError
        return frames[0]

    def seek(self, stamp_s: float) -> bool:
        """Goes to a keyframe at about this time or before it, if the container can."""
        try:
            self._container.seek(round(stamp_s / self._tick_s), stream=self.stream)
        except av.FFmpegError, OSError:
            return False
        return True

    def find_keyframe(self, stamp_s: float) -> float | None:
        """The stamp of the keyframe that seeking to this time leads to. Nothing is decoded."""
        if not self.seek(stamp_s):
            return None
        keys = (self._stamped(packet).stamp_s for packet in self._packets() if packet.is_keyframe)
        return next(keys, None)

    def count_to_end(self) -> int:
        return sum(1 for _ in self._packets())

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                self._account_for(packet)
                if packet.stream_index != self.stream.index:
                    continue
                self.damaged |= packet.is_corrupt
                if not (packet.is_corrupt and self._ends_file(packet)):
                    yield packet
        except av.FFmpegError, OSError:
            self.damaged = True
        if self._skips_silently and self._container.duration is None and self._read_to_byte:
            self.damaged |= (self._container.size or 0) - self._read_to_byte > BLOCK_HEADER_BYTES

    def _ends_file(self, packet: av.Packet) -> bool:
        """A decoder's error at the very end would take with it the frames that its other threads hold."""
        return (self._container.size or 0) - (packet.pos or 0) - packet.size <= BLOCK_HEADER_BYTES

    def _account_for(self, packet: av.Packet) -> None:
        ticks, tick = packet.dts if packet.pts is None else packet.pts, packet.time_base
        if ticks is None or not tick:
            return
        start_s = ticks * tick.numerator / tick.denominator
        if self._skips_silently and packet.pos is not None:
            passed_over = self._read_to_byte and packet.pos - self._read_to_byte > CLUSTER_GAP_BYTES
            self.damaged |= bool(passed_over) and start_s - self.reached_s > LOST_TIME_S
            self._read_to_byte = packet.pos + packet.size
        self.reached_s = max(
            self.reached_s, start_s + (packet.duration or 0) * tick.numerator / tick.denominator
        )

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame]:
        try:
            frames = self._decoder.decode(packet)
        except av.FFmpegError:
            self.damaged = True
            return []
        self.damaged |= any(frame.is_corrupt for frame in frames)
        return frames

    def _stamped(self, content: av.VideoFrame | av.Packet) -> Picture:
        ticks = content.dts if self._by_decoding_time or content.pts is None else content.pts
        return Picture(None if ticks is None else ticks * self._tick_s, content)
