"""Events from rows that each switch a state on or off, as BORIS stores and exports them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from homebody.core.coding import CodedEvent, Coding

Change = Literal["start", "stop", "either", "point"]


@dataclass(frozen=True, slots=True)
class Switch:
    moment: CodedEvent  # of no length
    modifier: str
    change: Change


def pair_switches(path: str, switches: Iterable[Switch]) -> Coding:
    """A state is known by its recording, person, activity and modifier."""
    events, unpaired = [], []
    begun: dict[tuple[str, ...], CodedEvent] = {}
    for switch in sorted(switches, key=lambda switch: switch.moment.start_s):
        moment = switch.moment
        key = (moment.recording, moment.person, moment.activity, switch.modifier)
        if switch.change == "point":
            events.append(moment)
        elif key in begun and switch.change != "start":
            events.append(replace(begun.pop(key), end_s=moment.start_s))
        elif key in begun or switch.change == "stop":
            unpaired.append(begun.get(key, moment))
        else:
            begun[key] = moment
    events.sort(key=lambda event: (event.recording, event.start_s))
    return Coding(path, tuple(events), (*unpaired, *begun.values()))
