"""What a study concluded at one time and why, as lines of plain words."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import pandas as pd

from homebody.core.errors import InputError
from homebody.core.explanation import Explanation
from homebody.pipeline.scoring import Scoring
from homebody.report.reasons import percent, state, wish
from homebody.study import Study


def explain_recording(study: Study, name: str, time_s: float) -> Iterator[str]:
    observations = study.observations(name)
    if not 0 <= time_s < observations.scene.duration_s:
        cause = f"'{name}' has no time {time_s:g} s: it lasts {observations.scene.duration_s:.1f} s"
        raise InputError(study.path, cause)
    events = study.machine_findings(name).events
    current = events[(events["start_s"] <= time_s) & (time_s < events["end_s"])]
    if (current["activity"] == "unobserved").any():
        yield f"Nothing was observed at {time_s:g} s."
        return
    reasoner = Scoring(None, None).reasoner(study.recording(name).setup)
    yield from describe(reasoner.explain(observations, time_s), current, time_s)


def describe(explanations: Sequence[Explanation], current: pd.DataFrame, time_s: float) -> Iterator[str]:
    """`current` holds the events that are going on at that time."""
    if not any(explanation.person for explanation in explanations):
        yield f"Nobody was in the room at {time_s:g} s."
    for person, own in groupby(explanations, key=lambda explanation: explanation.person):
        yield f"{f'Person {person}' if person else 'The room'} at {time_s:g} s"
        judged = [(each, _span(each, current)) for each in sorted(own, key=lambda each: -each.probability)]
        for explanation, span in judged:
            yield from _recognised(explanation, span) if span else ()
        if absent := [explanation for explanation, span in judged if not span]:
            yield "  Not recognised:"
            yield from (
                f"    {_title(each)}: probability {each.probability:.2f}; {_lack(each)}" for each in absent
            )


def _span(explanation: Explanation, current: pd.DataFrame) -> str:
    matches = current[
        (current["activity"] == explanation.activity)
        & (current["person"].fillna(0) == (explanation.person or 0))
        & (current["other_person"].fillna(0) == (explanation.other_person or 0))
    ]
    return "".join(
        f"from {start:.1f} to {end:.1f} s" for start, end in matches[["start_s", "end_s"]].to_numpy()
    )


def _title(explanation: Explanation) -> str:
    partner = explanation.other_person
    return explanation.activity + (f" with person {partner}" if partner else "")


def _recognised(explanation: Explanation, span: str) -> Iterator[str]:
    yield f"  {_title(explanation)}, {span}: probability {explanation.probability:.2f} at this moment"
    if explanation.probability <= 0.5:
        yield "    the evidence just before or after carries the event through this moment"
    for cause in explanation.supports:
        worth = f"({percent(cause.probability)} sure); without that, {cause.otherwise:.2f}"
        yield f"    because {state(cause)} {worth}"
    if rule := explanation.rule:
        yield f"    by the rule in {rule.file}, line {rule.line}: {rule.text}"


def _lack(explanation: Explanation) -> str:
    return (
        "likely at this moment, but no event spans it" if explanation.probability > 0.5 else wish(explanation)
    )
