"""A script, acted out and ready to be filmed."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.core.frame import Frame
from homebody.core.observations import Observations
from homebody.room.room import Room
from homebody.simulation import truth, zones
from homebody.simulation.director import stage
from homebody.simulation.filming import Filming, Shot
from homebody.simulation.script import Script


class Simulation:
    """The same script always gives the same people, pictures and truth. Raises `InputError` for a bad one."""

    def __init__(self, script: Script) -> None:
        self.name = script.name
        self.world = stage(script)
        self.camera: Camera = self.world.camera
        self.rate_hz = self.world.rate_hz
        self.frame_count = max(round((self.world.duration_s or 0.0) * self.rate_hz), 1)
        self.duration_s = self.world.duration_s = self.frame_count / self.rate_hz

    @cached_property
    def room(self) -> Room:
        """All that perception may know besides the pictures."""
        return zones.describe_room(self.world)

    @cached_property
    def truth(self) -> pd.DataFrame:
        """`recording, person, activity, start_s, end_s`. People are numbered from 1 in the script's order."""
        return truth.activities(self.world, self.name)

    @cached_property
    def _filming(self) -> Filming:
        return Filming(self.world)

    def shots(
        self, times_s: np.typing.ArrayLike | None = None, colour: bool = True, depth: bool = True
    ) -> Iterator[Shot]:
        """Frames with their truth: all of them, or those nearest to some times, in order."""
        indices = np.arange(self.frame_count)
        if times_s is not None:
            indices = indices[
                np.clip(np.round(np.sort(times_s) * self.rate_hz).astype(int), 0, len(indices) - 1)
            ]
        return self._filming.shots(indices, colour, depth)

    def observations(self, rate_hz: float = 5.0, missed: float = 0.05) -> Observations:
        """What depth perception would store, for runs too long to film. `missed` is the share not seen."""
        from homebody.simulation.observing import observe

        return observe(self.world, rate_hz, missed)

    def frames(
        self, times_s: np.typing.ArrayLike | None = None, colour: bool = True, depth: bool = True
    ) -> Iterator[Frame]:
        return (shot.frame for shot in self.shots(times_s, colour, depth))
