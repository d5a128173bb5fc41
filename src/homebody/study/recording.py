"""What a study knows about one recording, apart from its tables."""

from dataclasses import dataclass, field
from pathlib import Path

from homebody.core.observations import Scene
from homebody.core.trial import Trial
from homebody.room import Room


@dataclass(frozen=True, slots=True)
class RuleFile:
    """A copy of a user's rules, which outlives the file."""

    path: str
    text: str

    @property
    def name(self) -> str:
        return Path(self.path).name


@dataclass(frozen=True, slots=True)
class TaughtActions:
    """A model from `teach`, whose answers are in the observations."""

    path: Path
    digest: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Setup:
    """What a recording is scored with."""

    room: Room = field(default_factory=Room)
    rules: tuple[RuleFile, ...] = ()
    actions: TaughtActions | None = None
    proposed: bool = False  # no room was given, so its zones are those that the recording suggests


@dataclass(frozen=True)
class Recording:
    name: str
    paths: tuple[Path, ...]  # its parts, where they were last seen
    content: str  # a digest of its files
    perception: str  # every setting and model that decided the observations, as JSON
    scene: Scene
    setup: Setup
    labels: dict[str, str] = field(default_factory=dict)  # its row of the manifest, such as the participant
    trials: tuple[Trial, ...] = ()  # one for each of its rows there
