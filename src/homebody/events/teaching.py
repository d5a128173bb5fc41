"""A person's coding, as examples that the rules' probabilities can be fitted to."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from homebody.events.agreement import spans
from homebody.events.agreement.subjects import ROOM, Pairing
from homebody.facts.seating import Seating
from homebody.logic.learning import Example

MOST_INSTANTS = 60_000  # in one study; beyond that, instants are skipped
LONGEST_STEP_S = 0.5
PRIOR_SHARE, PRIOR_RANGE_S = 0.02, (5.0, 60.0)


def choose_prior_s(total_s: float) -> float:
    """How much coding a written number is worth. One odd event of a minute must not overturn it.

    A short coding could then teach nothing, so against it the number counts for less.
    """
    return float(np.clip(PRIOR_SHARE * total_s, *PRIOR_RANGE_S))


def choose_step_s(total_s: float) -> float:
    return min(total_s / MOST_INSTANTS, LONGEST_STEP_S)


def list_examples(
    seatings: Iterable[Seating],
    pairing: Pairing,
    activities: Collection[str],
    step_s: float,
    coded_only: bool,
) -> Iterator[Example]:
    """People are matched as in an evaluation. Somebody whom the coding lacks does none of the activities."""
    subjects = pairing.subjects()
    coded_as = {number: subject.person for subject in subjects for number in subject.numbers}
    coded_as[ROOM] = "" if "" in pairing.coded else None
    by_person: dict[str | None, list[tuple[Seating, Example]]] = {}
    for seating in seatings:
        person = coded_as.get(seating.subject.number if seating.subject else ROOM)
        queries = [query for query, activity in seating.activities.items() if activity.name in activities]
        if queries and not (person is None and coded_only):
            by_person.setdefault(person, []).append(
                (seating, _example(seating, queries, pairing, person, step_s))
            )
    for rivals in by_person.values():
        _credit_the_likeliest(rivals)
        yield from (example for _, example in rivals)


def outside(example: Example, start_s: float, end_s: float) -> Example:
    """The example with nothing known between these times."""
    kept = (example.times_s < start_s) | (example.times_s >= end_s)
    return replace(example, weights={query: weights * kept for query, weights in example.weights.items()})


def _example(
    seating: Seating, queries: list[str], pairing: Pairing, person: str | None, step_s: float
) -> Example:
    line, rules = seating.timeline, seating.rules.about(queries)
    chosen = np.union1d(np.unique(line.times_s // step_s, return_index=True)[1], line.firsts)
    excerpt = seating.excerpt(rules, chosen)
    seconds = np.zeros(len(excerpt.real))
    seconds[excerpt.real] = np.add.reduceat(line.ends_s - line.times_s, chosen)
    seconds *= ~spans.holds(pairing.uncoded, excerpt.times_s)
    conduct = {} if person is None else pairing.coded.get(person, {})
    truths = {
        query: spans.holds(conduct.get(seating.activities[query].name, spans.NEVER), excerpt.times_s)
        for query in queries
    }
    weights = {query: seconds.copy() for query in queries}
    return Example(rules, excerpt.facts, excerpt.times_s, truths, weights, excerpt.observed)


def _credit_the_likeliest(rivals: Sequence[tuple[Seating, Example]]) -> None:
    """A row that names no person, or no partner, does not say which of those present it is about.

    It is taken to be about the likeliest, and to say nothing of the others.
    """
    claims: dict[str, list[tuple[np.ndarray, ...]]] = {}
    for seating, example in rivals:
        answers = example.rules.stream().update(example.inputs, example.times_s, example.observed)
        for query, truth in example.truths.items():
            claim = (example.times_s, answers[query], truth, example.weights[query])
            claims.setdefault(seating.activities[query].name, []).append(claim)
    for alike in claims.values():
        times_s, likely = (np.concatenate([claim[part] for claim in alike]) for part in (0, 1))
        moments_s, moment = np.unique(times_s, return_inverse=True)
        best = np.zeros(len(moments_s))
        np.maximum.at(best, moment, likely)
        for own_s, own, truth, weights in alike:
            weights[truth & (own < best[np.searchsorted(moments_s, own_s)])] = 0
