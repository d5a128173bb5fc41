"""What teaching found."""

from dataclasses import dataclass, field
from pathlib import Path

from homebody.core.errors import InputError
from homebody.events.agreement import Agreement
from homebody.logic.grounding import Parameter

DEFAULT_NAME = "taught"


class CannotTeach(InputError):
    """Of rules or of actions. It is only a notice if the other of the two can be taught."""


@dataclass(frozen=True, slots=True)
class ActionScore:
    """Over seconds, each judged by a model that was fitted to the other folds. None where undefined."""

    name: str
    examples: int
    coded_s: float
    precision: float | None
    recall: float | None
    f1: float | None
    always_f1: float | None  # of saying that it always goes on


@dataclass(frozen=True)
class ActionLesson:
    path: Path  # of the model, which was fitted to the whole coding
    scores: tuple[ActionScore, ...]
    folds: int
    grouping: str  # what the folds keep whole: participants, recordings or examples


@dataclass(frozen=True)
class Lesson:
    """`path`, `before` and `after` are None if no rule was fitted, and `actions` if no action was learnt."""

    path: Path | None = None  # of the rules file, which was fitted to the whole coding
    changes: dict[Parameter, float] = field(default_factory=dict)
    untaught: list[str] = field(default_factory=list)  # have rules with no number, or were coded as points
    folds: int = 0
    by_recording: bool = False  # else the folds are stretches of one recording
    before: Agreement | None = None
    after: Agreement | None = None  # each fold scored by rules that were fitted to the others
    actions: ActionLesson | None = None
    notices: tuple[str, ...] = ()
