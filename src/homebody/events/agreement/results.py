"""The figures of an evaluation. "Coded" is the person's side and "found" is Homebody's.

A figure is None where the data do not define it.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DurationPair:
    """One person's total time at one activity."""

    recording: str
    person: str
    activity: str
    coded_s: float
    found_s: float


@dataclass(frozen=True, slots=True)
class Durations:
    pairs: int
    pearson_r: float | None
    icc: float | None
    bias_s: float | None  # found less coded, on average
    limits_s: tuple[float, float] | None


@dataclass(frozen=True, slots=True)
class ActivityAgreement:
    """One activity against its absence, whatever else goes on."""

    activity: str
    coded_s: float
    found_s: float
    recall: float | None
    precision: float | None
    f1: float | None
    always_f1: float | None  # of saying that it always goes on
    kappa: float | None
    durations: Durations


@dataclass(frozen=True, slots=True)
class GroupAgreement:
    """Activities of one kind, of which one at a time is taken to go on."""

    name: str
    classes: list[str]  # "none" first
    confusion_s: list[list[float]]  # a row for each coded class, and a column for each found one
    span_s: float  # summed over people
    accuracy: float | None
    strict_accuracy: float | None  # with the time that Homebody did not observe counted as wrong
    commonest: str
    commonest_accuracy: float | None  # of always saying the commonest class
    kappa: float | None
    segmental_f1: dict[str, float | None]  # by the least overlap
    activities: list[ActivityAgreement]
    durations: Durations  # of all its activities together
    duration_pairs: list[DurationPair]


@dataclass(frozen=True, slots=True)
class AlertAgreement:
    activity: str
    coded: int
    detected: int
    sensitivity: float | None
    median_delay_s: float | None
    false_alarms: int
    false_alarms_per_day: float | None


@dataclass(frozen=True, slots=True)
class Match:
    recording: str
    person: str | None  # None for those of Homebody's people whom the coding lacks
    numbers: list[int]


@dataclass(frozen=True, slots=True)
class Agreement:
    truth: str  # the name of its file
    recordings: list[str]
    step_s: float
    observed_s: float
    unobserved_s: float  # by Homebody, though not by the coder
    groups: list[GroupAgreement]
    alerts: list[AlertAgreement]
    matches: list[Match]
    notices: list[str]
    format: int = 1
