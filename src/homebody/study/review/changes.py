"""What a correction says. It names people by where they were, so it holds when they are numbered anew."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from homebody.core.detection import Box
from homebody.core.trial import Trial
from homebody.room import Zone
from homebody.study.recording import RuleFile

Verdict = Literal["accepted", "corrected", "added", "imported"]


@dataclass(frozen=True, slots=True)
class Spot:
    time_s: float
    box: Box


@dataclass(frozen=True, slots=True)
class Who:
    """Whoever was at these spots. Where nobody was, corrections with one label are about one person."""

    spots: tuple[Spot, ...]
    label: str


@dataclass(frozen=True, slots=True)
class Span:
    activity: str
    start_s: float
    end_s: float
    partner: Who | None = None


@dataclass(frozen=True, slots=True)
class Edit:
    """The `removed` spans did not happen, and the `added` ones did. Without `who`, they are the room's."""

    who: Who | None
    removed: tuple[Span, ...] = ()
    added: tuple[Span, ...] = ()
    verdict: Verdict = "corrected"
    kind: Literal["edit"] = "edit"


@dataclass(frozen=True, slots=True)
class Describe:
    """What is None stays as it was."""

    who: Who
    name: str | None = None
    examiner: bool | None = None
    kind: Literal["describe"] = "describe"


@dataclass(frozen=True, slots=True)
class Merge:
    who: Who
    other: Who
    kind: Literal["merge"] = "merge"


@dataclass(frozen=True, slots=True)
class Split:
    """These two are different people, and the second begins at this time."""

    before: Who
    after: Who
    time_s: float
    kind: Literal["split"] = "split"


@dataclass(frozen=True, slots=True)
class MarkTrial:
    """Takes the place of any earlier trial with this key. `who` stands for the trial's person."""

    key: str
    trial: Trial | None
    who: Who | None = None
    kind: Literal["trial"] = "trial"


@dataclass(frozen=True, slots=True)
class Finish:
    """A person has been through the whole recording."""

    finished: bool
    kind: Literal["finish"] = "finish"


@dataclass(frozen=True, slots=True)
class Rezone:
    """Like `Rewrite`, it is applied when the recording is scored, and not in replaying."""

    name: str
    before: Zone | None
    after: Zone | None
    kind: Literal["zone"] = "zone"


@dataclass(frozen=True, slots=True)
class Rewrite:
    before: tuple[RuleFile, ...]
    after: tuple[RuleFile, ...]
    kind: Literal["rules"] = "rules"


@dataclass(frozen=True, slots=True)
class Undo:
    correction: int
    undone: bool  # false for a redo
    kind: Literal["undo"] = "undo"


Change = Annotated[
    Edit | Describe | Merge | Split | MarkTrial | Finish | Rezone | Rewrite | Undo,
    Field(discriminator="kind"),
]


@dataclass(frozen=True, slots=True)
class Correction:
    """One step of a person's, which is undone as a whole."""

    number: int  # rises through the study
    made: str  # ISO 8601, in UTC
    summary: str
    changes: tuple[Change, ...]
    undone: bool = False
