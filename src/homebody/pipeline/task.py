"""The costly work on one recording, which any process that can read its files may do."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from homebody.core.observations import DOING, Observations
from homebody.pipeline.perceive import perceive
from homebody.pipeline.settings import PerceptionSettings
from homebody.room import Room
from homebody.sources import open_source


@dataclass(frozen=True)
class Task:
    name: str
    paths: tuple[Path, ...]
    settings: PerceptionSettings
    room: Room
    perceived: Observations | None  # what the study already has
    actions: Path | None  # a taught model that has yet to be applied
    length_s: float | None

    @property
    def is_idle(self) -> bool:
        return self.perceived is not None and self.actions is None

    def from_anywhere(self) -> Task:
        """The same for a process with another working folder."""
        files: dict[str, Any] = {
            name: value.absolute() for name, value in asdict(self.settings).items() if isinstance(value, Path)
        }
        paths = tuple(path.absolute() for path in self.paths)
        return replace(self, paths=paths, settings=replace(self.settings, **files))

    def perform(self, progress: Callable[[float], None]) -> Observations:
        source, observations = open_source(self.paths, self.settings.fps), self.perceived
        # The matrices are small, and BLAS threads that wait for each other would slow it severalfold.
        with threadpool_limits(1, "blas"):
            if self.actions:
                from homebody.pipeline.actions import check_suits, recognise

                check_suits(source, self.actions)
            if observations is None:
                observations = perceive(source, self.settings, self.room, progress)
            if self.actions:
                observations = recognise(source, _untaught(observations), self.actions, progress)
        return observations


def _untaught(observations: Observations) -> Observations:
    people = observations.people
    return replace(observations, people=people.loc[:, ~people.columns.str.startswith(DOING)])
