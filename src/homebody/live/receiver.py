"""Taking in one camera's frames as fast as they come, and connecting again whenever it fails."""

import math
import time
from collections import deque
from threading import Condition, Event

from homebody.core.errors import HomebodyError
from homebody.core.frame import Frame
from homebody.live.problems import log
from homebody.pipeline.perceive import DEFAULT_RATE_HZ, MAX_SIDES
from homebody.sources.streams.address import Address
from homebody.sources.streams.capture import Shape
from homebody.sources.streams.feed import Feed

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 10.0
STEADY_S = 30.0  # a connection that lasts this long starts the waits afresh
HELD_S = 1.0  # of frames, so that a look by the detector loses none
OVERLOAD_S = 10.0  # after more than that has piled up, only the newest frame is taken for this long


class Receiver:
    def __init__(self, name: str, address: Address) -> None:
        self.problem = "it has not sent a picture yet"
        self.ended = False  # a file has been replayed
        self._name, self._is_file = name, address.kind == "file"
        self._feed = Feed(address, DEFAULT_RATE_HZ, MAX_SIDES["colour"], MAX_SIDES["depth"])
        self._frames: deque[tuple[Shape, Frame]] = deque(maxlen=round(HELD_S * DEFAULT_RATE_HZ))
        self._news, self._overflowed_s = Condition(), -math.inf

    def run(self, stop: Event) -> None:
        wait_s = FIRST_WAIT_S
        while not (stop.is_set() or self.ended):
            began_s = time.monotonic()
            try:
                self._receive(stop)
            except Exception as error:  # only our own errors are known to hold no address
                cause = (
                    str(error) if isinstance(error, HomebodyError) else f"it failed ({type(error).__name__})"
                )
                if cause != self.problem:
                    log.warning("%s: %s; trying again", self._name, cause)
                self.problem = cause
            wait_s = FIRST_WAIT_S if time.monotonic() - began_s > STEADY_S else wait_s
            stop.wait(0 if self.ended else wait_s)
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)

    def take(self, timeout_s: float) -> tuple[Shape, Frame] | None:
        with self._news:
            if not self._news.wait_for(lambda: self._frames, timeout_s):
                return None
            while len(self._frames) > 1 and time.monotonic() - self._overflowed_s < OVERLOAD_S:
                self._frames.popleft()
            return self._frames.popleft()

    def catch_up(self) -> None:
        """Drop what has piled up during a wait that says nothing of the load."""
        with self._news:
            self._frames.clear()
            self._overflowed_s = -math.inf

    def _receive(self, stop: Event) -> None:
        for shape, frame in self._feed.frames():
            if self.problem:
                log.info(
                    "%s: receiving %s at %d×%d",
                    self._name,
                    "depth" if shape.has_depth else "colour",
                    *shape.size,
                )
                self.problem = ""
            with self._news:
                if len(self._frames) == self._frames.maxlen:
                    self._overflowed_s = time.monotonic()
                self._frames.append((shape, frame))
                self._news.notify()
            if stop.is_set():
                return
        self.problem, self.ended = "its file has ended", True
        log.info("%s: %s", self._name, self.problem)
