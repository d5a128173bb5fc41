"""Why an activity has its probability at one moment."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cause:
    text: str  # in plain words
    probability: float  # of what the text says, at that moment
    otherwise: float  # the activity's, were the text surely false (a support) or surely true (a lack)
    earlier: bool = False  # it was true a little before, and `probability` is of then


@dataclass(frozen=True, slots=True)
class Citation:
    """A rule as it was written."""

    file: str  # without its folder
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Explanation:
    """Probabilities are conditional on the track being a person."""

    person: int | None
    activity: str
    other_person: int | None
    time_s: float
    probability: float
    timed: bool  # whether its rules look back in time
    rule: Citation | None  # the one that gives the most; none for a fact, or for an unlikely activity
    supports: tuple[Cause, ...]  # the strongest first
    missing: tuple[Cause, ...]  # which together would take it past 0.5; each `otherwise` adds to those before
