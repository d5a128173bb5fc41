"""What one camera shows just now: its last moments, reasoned over as any recording is."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.detection import Box

ROOM = ""  # in place of a person, for an activity of the whole room
MOVES_ABOUT = "moves_about"
LAG_S = 0.75  # an event that ends within this of the newest frame goes on


class Spell(NamedTuple):
    person: str
    start_s: float  # since the epoch, as all times of readings and alerts
    end_s: float


@dataclass(frozen=True)
class Reading:
    camera: str
    time_s: float
    spells: dict[str, list[Spell]] = field(default_factory=dict)  # by activity
    blind: str = ""  # why the room cannot be seen
    walkers: frozenset[str] = frozenset()  # those present who have moved about, and so are no poster
    boxes: dict[str, Box] = field(default_factory=dict)  # of the visible people
    empty_positions: frozenset[Box] = frozenset()  # those of the alerts' positions at which nobody is
    warnings: tuple[str, ...] = ()  # what perception has to do without

    @classmethod
    def unseeing(cls, camera: str, since_s: float, time_s: float, cause: str) -> Reading:
        return cls(camera, time_s, {UNOBSERVED: [Spell(ROOM, since_s, time_s)]}, cause)

    def doing(self, activity: str | None, for_s: float = 0.0) -> set[str]:
        """Who is, and has been for this long."""
        spells = self.spells.get(activity or "", ())
        return {each.person for each in spells if each.start_s + for_s <= each.end_s == self.time_s}


def read_events(
    camera: str, events: pd.DataFrame, span_s: tuple[float, float], run: str, walkers: frozenset[str]
) -> Reading:
    """`run` tells these people from those of another run, and `walkers` are the last reading's."""
    (began_s, time_s), spells = span_s, defaultdict(list)
    columns = (events[name].tolist() for name in ("activity", "person", "start_s", "end_s"))
    for activity, number, start_s, end_s in zip(*columns, strict=True):
        person = ROOM if number is pd.NA else f"{run}:{number}"
        goes_on = began_s + end_s >= time_s - LAG_S and activity != UNOBSERVED
        spells[activity].append(Spell(person, began_s + start_s, time_s if goes_on else began_s + end_s))
    lately = {each.person for each in spells[PRESENT]}
    walked = {each.person for each in spells[MOVES_ABOUT]}
    return Reading(camera, time_s, dict(spells), "", frozenset((walkers | walked) & lately))
