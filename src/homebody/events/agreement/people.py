"""Which of Homebody's numbers each coded person is."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from homebody.events.agreement import spans

type Conduct = Mapping[str, np.ndarray]  # one person's spans, by activity

SAME_TIME_S = 2.0  # numbers that are in the room together for longer are different people
BEING_THERE = 0.01  # the worth of a second in the room together, against one at the same activity
ONLY_CANDIDATE_S = 0.001  # where one person is coded, a number needs no evidence to be them


def match_people(coded: Mapping[str, Conduct], found: Mapping[int, Conduct]) -> dict[str, list[int]]:
    """The assignment that gives the most time at the same activities.

    A number goes to at most one person, who may have several, but not two at the same time.
    """
    stays = {number: spans.union(conduct.values()) for number, conduct in found.items()}
    worth_s = {}
    for person, conduct in coded.items():
        stay = spans.union(conduct.values())
        for number, other in found.items():
            alike_s = sum(spans.shared(conduct[name], other[name]) for name in conduct.keys() & other.keys())
            near_s = BEING_THERE * spans.shared(stay, stays[number]) + ONLY_CANDIDATE_S * (len(coded) == 1)
            if alike_s + near_s > 0:
                worth_s[person, number] = alike_s + near_s
    rivals = [[(person, number) for person in coded] for number in found]
    for first, second in combinations(found, 2):
        if _together(stays[first], stays[second]):
            rivals += [[(person, first), (person, second)] for person in coded]
    chosen = _best_choice(worth_s, rivals)
    return {person: sorted(number for who, number in chosen if who == person) for person in coded}


def _together(stay: np.ndarray, other: np.ndarray) -> bool:
    apart = not (len(stay) and len(other)) or stay[-1, 1] <= other[0, 0] or other[-1, 1] <= stay[0, 0]
    return not apart and spans.shared(stay, other) > SAME_TIME_S


def _best_choice(
    worth: Mapping[tuple[str, int], float], rivals: list[list[tuple[str, int]]]
) -> list[tuple[str, int]]:
    """The pairs of the greatest worth in all, with at most one from each list of rivals."""
    places = {pair: place for place, pair in enumerate(worth)}
    lists = [[places[pair] for pair in pairs if pair in places] for pairs in rivals]
    lists = [members for members in lists if len(members) > 1]
    if not lists:
        return list(worth)
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csr_array

    columns, firsts = np.concatenate(lists), np.cumsum([0, *map(len, lists)])
    table = csr_array((np.ones(len(columns)), columns, firsts), shape=(len(lists), len(worth)))
    best = milp(
        -np.array(list(worth.values())),
        integrality=np.ones(len(worth), int),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(table, ub=1),
        options={"mip_rel_gap": 0},
    )
    assert best.x is not None  # choosing nothing is always possible
    return [pair for pair, taken in zip(worth, best.x, strict=True) if taken > 0.5]
