"""The trials of one test in a recording, from the manifest and from the app."""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from homebody.core.trial import Trial

SAME_TRIAL_S = 8.0  # two starts that are nearer than this are of one trial


def combine_trials(listed: Sequence[Trial], marked: Sequence[Trial], test: str) -> list[Trial]:
    """A trial marked in the app replaces the manifest's at that time, and keeps what else that says."""
    listed, marked = ([trial for trial in own if trial.test in (None, test)] for own in (listed, marked))
    bases = [next((base for base in listed if _overlap(base, trial)), Trial()) for trial in marked]
    trials = [*map(_over, marked, bases, strict=True), *(trial for trial in listed if trial not in bases)]
    return sorted(trials, key=lambda trial: _span_s(trial)[0]) or [Trial()]


def _span_s(trial: Trial) -> tuple[float, float]:
    start_s = trial.go_s if trial.start_s is None else trial.start_s
    return start_s or 0.0, trial.end_s or (math.inf if start_s is None else start_s + SAME_TRIAL_S)


def _overlap(one: Trial, other: Trial) -> bool:
    (first_s, last_s), (start_s, end_s) = _span_s(one), _span_s(other)
    return first_s < end_s and start_s < last_s


def _over(marked: Trial, base: Trial) -> Trial:
    stated: dict[str, Any] = {
        field.name: value
        for field in fields(Trial)
        if (value := getattr(marked, field.name)) not in (None, {})
    }
    try:
        return replace(base, **stated)
    except ValueError:  # the manifest's times do not fit those marked
        return replace(replace(base, go_s=None, start_s=None, end_s=None), **stated)
