"""What a coding says that each tracked person did in each second."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from homebody.core.coding import NONE
from homebody.events.agreement import spans
from homebody.events.agreement.people import Conduct
from homebody.events.agreement.subjects import ROOM, Pairing, anybodys

CLEAR_S = 1.0  # more time at the same activities, for one number to be a coded person and not another


@dataclass(frozen=True)
class Marks:
    """A row for each of a recording's `list_seconds`."""

    doing: np.ndarray  # (n, actions)
    known: np.ndarray  # whether the coding speaks of this second
    denied: np.ndarray  # whether it says outright that no action went on
    unclear: list[str]  # coded people who could be one of several who were there together


def mark_seconds(
    seconds: pd.DataFrame,
    pairing: Pairing,
    actions: Sequence[str],
    names: Mapping[int, str],
    coded_people_only: bool,
) -> Marks:
    """`names` are what a coding would call each number, as in `person 1`."""
    numbers, middles_s = seconds["person"].to_numpy(), seconds["second"].to_numpy() + 0.5
    tracked = np.isin(numbers, list(pairing.found))
    doing = np.zeros((len(seconds), len(actions) + 1), bool)
    coded, void, unclear = np.zeros(len(seconds), bool), spans.holds(pairing.uncoded, middles_s), []
    for person, (own, rivals) in _identify(pairing, names).items():
        conduct = pairing.coded[person]
        marked = [spans.holds(conduct.get(name, spans.NEVER), middles_s) for name in (*actions, NONE)]
        theirs, either = np.isin(numbers, list(own)), np.isin(numbers, [*own, *rivals])
        busy = np.any(marked[:-1], axis=0)
        mixed = busy & either & (_at_once(either, middles_s) > 1)
        unplaced = busy & (_at_once(theirs, middles_s) == 0)  # so it may be anybody's
        doing[theirs] |= np.column_stack(marked)[theirs]
        coded, void = coded | theirs, void | mixed | unplaced
        unclear += [person] * bool(mixed.any())
    known = (coded if coded_people_only else tracked) & ~void
    return Marks(doing[:, :-1], known, doing[:, -1], unclear)


def _at_once(chosen: np.ndarray, times_s: np.ndarray) -> np.ndarray:
    return pd.Series(chosen).groupby(times_s).transform("sum").to_numpy()


def _identify(pairing: Pairing, names: Mapping[int, str]) -> dict[str, tuple[set[int], set[int]]]:
    """Each coded person's numbers, and other numbers that fit their coded conduct as well.

    Two people at one table differ only in the actions that are yet to be taught. Then the name decides.
    """
    found = {number: conduct for number, conduct in pairing.found.items() if number != ROOM}
    people: dict[str, tuple[set[int], set[int]]] = {}
    for subject in pairing.subjects():
        if (person := subject.person) not in pairing.coded or person is None:
            continue
        own = set(subject.numbers if person else found)
        least_s = _alike_s(pairing.coded[person], [found[number] for number in own]) - CLEAR_S
        rivals = {n for n in found.keys() - own if _alike_s(pairing.coded[person], [found[n]]) > least_s}
        named = {
            number for number in own | rivals if person.casefold() in (str(number), names[number].casefold())
        }
        people[person] = (named | _apart(own, named, found), set()) if named else (own, rivals)
    settled = {number for person, (own, rivals) in people.items() if person and not rivals for number in own}
    return {person: (own, rivals - settled) for person, (own, rivals) in people.items()}


def _alike_s(coded: Conduct, tracks: Collection[Conduct]) -> float:
    return sum(spans.shared(times, anybodys(tracks, name)) for name, times in coded.items())


def _apart(numbers: set[int], others: set[int], found: Mapping[int, Conduct]) -> set[int]:
    """Those of the numbers that are never in the room with the others."""
    stays = spans.union(times for other in others for times in found[other].values())
    return {number for number in numbers if not spans.shared(stays, spans.union(found[number].values()))}
