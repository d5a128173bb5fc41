"""The BEHAVE paper's baseline: a task goes on when every condition of its full model holds.

It has the same facts and the same smoothing as the shipped rules. Each task's thresholds, and whether to
ask for its gesture at all, are the best for the very visits that it is scored on.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from benchmarks.support.visits import Visit
from homebody.core.events import Findings
from homebody.events.agreement import spans
from homebody.events.intervals import decide, spells
from homebody.facts.coverage import Coverage
from homebody.facts.person import PersonFacts, Setting
from homebody.facts.places import list_places
from homebody.facts.rulebook import Rulebook
from homebody.facts.tracks import find_people

# Each task's zone and gestures.
TASKS = {
    "drink": ("counter", ("handling", "hand_at_head")),
    "phone": ("telephone", ("handling", "hand_at_head")),
    "pill_box": ("medicine_cabinet", ("handling",)),
    "payment": ("tablet", ("reaching",)),
}
MARGINS_M = (0.0, 0.2, 0.5)  # round the zone
SPEEDS_M_S = (0.15, 0.4)
GESTURE_LEVELS = (0.0, 0.1, 0.2, 0.3, 0.5)


def deterministic_events(sample: Sequence[Visit], findings: Sequence[Findings]) -> list[pd.DataFrame]:
    """Each visit's events, with the baseline's tasks in place of ours."""
    people = [_people(visit, found) for visit, found in zip(sample, findings, strict=True)]
    dwell_s = Rulebook(list_places(sample[0].room), (), knows_clock=False).dwell_s
    tables = [[found.events[~found.events.activity.isin(TASKS)]] for found in findings]
    for task in TASKS:
        choices = (
            [_events(task, own, dwell_s[task], *thresholds) for own in people]
            for thresholds in product(MARGINS_M, SPEEDS_M_S, GESTURE_LEVELS)
        )
        best = min(
            choices, key=lambda events: sum(map(_wrong_s, sample, events, [task] * len(sample), strict=True))
        )
        for own, rows in zip(tables, best, strict=True):
            own.append(pd.DataFrame(rows, columns=["person", "start_s", "end_s"]).assign(activity=task))
    return [pd.concat(own) for own in tables]


def _people(visit: Visit, findings: Findings) -> list[PersonFacts]:
    observations = visit.observations
    setting = Setting(observations.scene, findings.camera, list_places(visit.room))
    return list(find_people(observations.people, Coverage.from_observations(observations), setting))


@cache
def _fact(person: PersonFacts, name: str, *arguments: str | float) -> np.ndarray:
    return person.probability(name, *arguments)


def _events(
    task: str, people: Sequence[PersonFacts], dwell_s: float, margin_m: float, speed_m_s: float, level: float
) -> np.ndarray:
    """Rows of person, start and end."""
    zone, gestures = TASKS[task]

    def of(person: PersonFacts) -> Iterator[tuple[int, float, float]]:
        place = _fact(person, "near_zone", zone, margin_m) if margin_m else _fact(person, "in_zone", zone)
        holds = (place > 0.5) & (_fact(person, "faster_than", speed_m_s) < 0.5)
        holds &= np.max([_fact(person, gesture) for gesture in gestures], axis=0) >= level
        line = person.timeline
        for first, last in zip(*spells(decide(holds.astype(float), line, dwell_s), line), strict=True):
            yield person.number, line.times_s[first], line.ends_s[last]

    return np.reshape([row for person in people for row in of(person)], (-1, 3))


def _wrong_s(visit: Visit, events: np.ndarray, task: str) -> float:
    true = spans.union([visit.truth[visit.truth.activity == task][["start_s", "end_s"]]])
    found = events[:, 1:]
    return spans.length(true) + spans.length(found) - 2 * spans.shared(true, spans.union([found]))
