"""The table of events, from each activity's probabilities."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from homebody.events.durations import duration_bounds
from homebody.events.intervals import DWELL_S, choose_states, decide, spells
from homebody.facts.coverage import Timeline
from homebody.facts.person import PersonFacts
from homebody.facts.seating import Answer

POSTURES = ("standing", "walking", "sitting", "bending", "lying")  # one at a time, whatever their rules say
LEAST_PRESENCE = 0.3  # of a track at its surest, for anything to be reported of it
DESCENT = 0.3  # the probability of `dropped` from which a fall is dated
LONGEST_DESCENT_S = 3.0
ONE_FALL_S = 3.0  # nobody gets up and falls again within this time
COLUMNS = {
    "person": "Int64",
    "activity": "str",
    **dict.fromkeys(("start_s", "end_s", "duration_s", "probability"), "float64"),
    **dict.fromkeys(("duration_low_s", "duration_high_s"), "float64"),
    "other_person": "Int64",
}

type Columns = dict[str, np.ndarray]  # some rows of the table


def find_events(
    answers: Sequence[Answer], timeline: Timeline, subject: PersonFacts | None, dwell_s: Mapping[str, float]
) -> Iterator[tuple[Answer, Columns | None]]:
    """Events are decided as if the track is surely a person. That doubt goes into their probability."""
    presence = subject.present() if subject else np.ones(len(timeline.times_s))
    credible = timeline.spread(np.maximum.reduceat(presence, timeline.firsts) >= LEAST_PRESENCE)
    postures = _decide_postures(answers, timeline, dwell_s)
    fall = next((answer for answer in answers if answer.activity == "fall" and answer.partner is None), None)
    for answer in answers:
        line = timeline.part(answer.span)
        active = postures.get(answer.activity) if answer.partner is None else None
        own_dwell_s = dwell_s.get(answer.activity, DWELL_S)
        if active is None:
            active = decide(answer.probability, line, own_dwell_s)
        if answer.activity == "on_floor" and answer.partner is None and fall:
            active = active | _find_truncated_landings(answer.probability, fall.probability, line)
        firsts, lasts = spells(active & credible[answer.span], line)
        if not len(firsts):
            yield answer, None
            continue
        evidence = answer.probability
        if answer.activity == "fall" and subject and answer.partner is None:
            firsts, lasts, evidence = _whole_falls(firsts, lasts, evidence, subject)
        columns = _measure(evidence, presence[answer.span], line, firsts, lasts, own_dwell_s)
        labels = {
            "person": subject and subject.number,
            "activity": answer.activity,
            "other_person": answer.partner,
        }
        yield answer, columns | {name: np.full(len(firsts), value, object) for name, value in labels.items()}


def _find_truncated_landings(on_floor: np.ndarray, fall: np.ndarray, timeline: Timeline) -> np.ndarray:
    """Return a mask of the final instants of each segment of `timeline` that ends during a fall.

    The dwell time of `on_floor` cannot elapse there, so the instants count if both `on_floor` and `fall`
    have a probability above 0.5.
    """
    mask = np.zeros(len(on_floor), bool)
    firsts, lasts = spells((on_floor > 0.5) & (fall > 0.5), timeline)
    truncated = np.isin(lasts, timeline.lasts)
    for first, last in zip(firsts[truncated], lasts[truncated], strict=True):
        mask[first : last + 1] = True
    return mask


def _decide_postures(
    answers: Sequence[Answer], timeline: Timeline, dwell_s: Mapping[str, float]
) -> dict[str, np.ndarray]:
    """Standing and walking first compete as one, or doubt between them would hand the time to a third."""
    curves = {answer.activity: answer.probability for answer in answers if answer.partner is None}
    if not curves.keys() >= set(POSTURES):
        return {}
    standing, walking, *others = (curves[name] for name in POSTURES)
    states = [standing + walking, *others]
    none = np.maximum(1 - sum(states), 0)
    shortest_s = max(dwell_s.get(name, DWELL_S) for name in POSTURES)
    state = choose_states(states if none.max() < 0.25 else [*states, none], timeline, shortest_s)
    walks = decide(walking / np.maximum(states[0], 1e-9), timeline, shortest_s)
    chosen = ((state == 0) & ~walks, (state == 0) & walks, state == 1, state == 2, state == 3)
    return dict(zip(POSTURES, chosen, strict=True))


def _whole_falls(
    firsts: np.ndarray, lasts: np.ndarray, probability: np.ndarray, subject: PersonFacts
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A rule knows of a fall only on the floor. The event is the descent, and as sure throughout."""
    line, evidence = subject.timeline, probability.copy()
    descents, landings = spells(subject.dropped() > DESCENT, line)
    falls: list[list[int]] = []
    for first, last in zip(firsts, lasts, strict=True):
        stretch_first = line.firsts[np.searchsorted(line.firsts, first, side="right") - 1]
        earliest = max(stretch_first, np.searchsorted(line.times_s, line.times_s[first] - LONGEST_DESCENT_S))
        recent = np.flatnonzero((descents <= first) & (landings >= earliest))
        if len(recent):
            first, last = max(descents[recent[-1]], earliest), np.clip(landings[recent[-1]], first, last)
        if (
            falls
            and falls[-1][1] >= stretch_first
            and line.times_s[first] - line.ends_s[falls[-1][1]] < ONE_FALL_S
        ):
            falls[-1][1] = last
        else:
            falls.append([first, last])
    for first, last in falls:
        evidence[first : last + 1] = probability[first : last + 1].max()
    firsts, lasts = np.array(falls).T
    return firsts, lasts, evidence


def _measure(
    probability: np.ndarray,
    presence: np.ndarray,
    line: Timeline,
    firsts: np.ndarray,
    lasts: np.ndarray,
    dwell_s: float,
) -> Columns:
    weights_s = np.append(line.ends_s - line.times_s + 1e-9, 0)
    edges = np.column_stack([firsts, lasts + 1]).ravel()
    all_s = np.add.reduceat(weights_s, edges)[::2]
    weights_s[:-1] *= probability * presence
    sure_s = np.add.reduceat(weights_s, edges)[::2]
    low_s, high_s = duration_bounds(probability, line, firsts, lasts, dwell_s)
    return {
        "start_s": line.times_s[firsts],
        "end_s": line.ends_s[lasts],
        "probability": (sure_s / all_s).clip(0, 1),
        "duration_low_s": low_s,
        "duration_high_s": high_s,
    }


def tabulate(found: Sequence[Columns], unobserved: pd.DataFrame, recording_s: float) -> pd.DataFrame:
    """In order of time, with the unobserved spans among them."""
    starts_s, ends_s = unobserved["start_s"].to_numpy(), unobserved["end_s"].to_numpy()
    labels = {"person": None, "activity": "unobserved", "other_person": None}
    blind = {name: np.full(len(unobserved), value, object) for name, value in labels.items()}
    blind |= {"start_s": starts_s, "end_s": ends_s, "probability": np.ones(len(unobserved))}
    blind |= dict.fromkeys(("duration_low_s", "duration_high_s"), ends_s - starts_s)
    events = pd.DataFrame({name: np.concatenate([part[name] for part in (*found, blind)]) for name in blind})
    events["duration_s"] = events["end_s"] - events["start_s"]
    events["duration_high_s"] = events["duration_high_s"].clip(upper=events["duration_s"].clip(recording_s))
    return events[list(COLUMNS)].astype(COLUMNS).sort_values("start_s", kind="stable", ignore_index=True)
