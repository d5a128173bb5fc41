"""Whether the cause of an alert has lasted long enough, and whether it is over."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import datetime
from uuid import uuid4
from zoneinfo import ZoneInfo

from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.detection import Box
from homebody.live.reading import Reading, Spell
from homebody.live.settings import AlertRule

ON_FLOOR = "on_floor"
HINDSIGHT_S = 3.0  # by which a spell may be found later than it began
LONGEST_STEP_S = 15.0  # between readings; time beyond it was not watched
CLEAR_S = 3.0  # without the cause, or with `until`, for an alert to be over
FORGET_S = 60.0  # without sight of the cause or of its end, after which an unheeded dwell is dropped
ALONE_S = 10.0  # for which company must be gone
FALL_S = 5.0  # before being on the floor, within which a fall is taken to have led to it


@dataclass
class Episode:
    """One occurrence of an alert's cause, from the start of its dwell. It outlives the process."""

    since_s: float
    held_s: float = 0.0
    seen_s: float = 0.0  # when the cause last showed
    id: str = field(default_factory=lambda: uuid4().hex[:12])
    raised_s: float | None = None
    told_s: float = 0.0
    acknowledged_s: float | None = None
    snoozed_until_s: float | None = None
    people: set[str] = field(default_factory=set)  # whom it is about
    others: set[str] = field(default_factory=set)  # who were there at the same time, and so are not they
    most: int = 1  # people at once
    company_s: float | None = None  # when somebody else was last there
    fell: bool = False
    unseen: bool = False  # neither the cause nor its end can be seen
    presumed: bool = False  # it held when the camera went blind, so it is taken to go on
    cause: str = ""  # of blindness
    positions: dict[str, list[Box]] = field(default_factory=dict)  # where its people last lay, by camera


class Dwell(ABC):
    """One alert at one place, which is a camera or several."""

    def __init__(self, name: str, rule: AlertRule, cameras: tuple[str, ...], zone: ZoneInfo) -> None:
        self.name, self.rule, self.cameras, self._zone = name, rule, cameras, zone
        self.camera = None if rule.together else cameras[0]
        self.key = "/".join(filter(None, (self.camera, name)))
        self.episode: Episode | None = None
        self._read_s = self._counted_s = -math.inf

    def count(self, reading: Reading) -> None:
        """Begins, advances or ends `episode`."""
        time_s = reading.time_s
        step_s = min(max(time_s - self._read_s, 0.0), LONGEST_STEP_S) if self._read_s > 0 else 0.0
        if self._read_s - time_s > LONGEST_STEP_S:  # the clock has been put back
            self._read_s = self._counted_s = time_s
        self._read_s = max(self._read_s, time_s)
        self._judge(reading, step_s)

    def excuse(self, time_s: float, away: bool) -> None:
        """Drops `episode` if the alert does not apply now. One that nobody has heeded outlasts its hours."""
        if episode := self.episode:
            heeded = episode.raised_s is None or episode.acknowledged_s is not None
            out_of_hours = not self.rule.hours.include(datetime.fromtimestamp(time_s, self._zone))
            if (heeded and out_of_hours) or (away and self.rule.without):
                self.episode = None

    @property
    def is_due(self) -> bool:
        return self.episode is not None and self.episode.held_s >= self.rule.after_s

    @property
    def due_s(self) -> float:
        """When a reading could next raise it."""
        if not self.episode or self.is_due or self.episode.seen_s < self._read_s:
            return math.inf
        return self._read_s + self.rule.after_s - self.episode.held_s

    @abstractmethod
    def _judge(self, reading: Reading, step_s: float) -> None: ...

    def _fresh(self, reading: Reading, activity: str | None, step_s: float) -> list[Spell]:
        since_s = max(self._counted_s, reading.time_s - step_s - HINDSIGHT_S)
        spells = reading.spells.get(activity or "", ())
        return [each._replace(start_s=max(each.start_s, since_s)) for each in spells if each.end_s > since_s]


class While(Dwell):
    """For an activity that goes on. Brief losses of it pause the count, and do not restart it."""

    _more_s: float | None = None  # since when it has been true of more people than before

    @property
    def due_s(self) -> float:
        return self._more_s + self.rule.after_s if self.episode and self._more_s else super().due_s

    def _judge(self, reading: Reading, step_s: float) -> None:
        rule, time_s = self.rule, reading.time_s
        if spells := self._fresh(reading, rule.when, step_s):
            start_s, end_s = min(each.start_s for each in spells), max(each.end_s for each in spells)
            # One reading may misjudge all its moments, so it never raises an alert alone.
            counted_s = min(end_s - start_s, math.inf if self.episode else rule.after_s / 2)
            self.episode = episode = self.episode or Episode(start_s)
            if rule.when == ON_FLOOR and episode.acknowledged_s and start_s - episode.seen_s >= FORGET_S:
                episode.raised_s = None  # It is raised again, since this may be a later fall.
            episode.held_s += counted_s
            episode.seen_s = self._counted_s = end_s
            episode.people |= {each.person for each in spells}
            episode.presumed, episode.cause = False, reading.blind or episode.cause
            self._note_others(episode, reading)
            boxes = [reading.boxes[person] for person in reading.doing(rule.when) & reading.boxes.keys()]
            if boxes and rule.when == ON_FLOOR:
                episode.positions[reading.camera] = boxes
        if not self.episode:
            return
        episode = self.episode
        episode.unseen = bool(rule.until) and not reading.doing(rule.when)
        if reading.blind and rule.when != UNOBSERVED:
            episode.presumed |= bool(rule.until) and episode.seen_s >= time_s - step_s - HINDSIGHT_S
        elif not reading.doing(rule.when) and self._is_over(episode, reading):
            self.episode, self._counted_s = None, time_s
        if episode.presumed:
            episode.held_s += step_s

    def _note_others(self, episode: Episode, reading: Reading) -> None:
        time_s, doing = reading.time_s, reading.doing(self.rule.when)
        others = reading.doing(PRESENT) - doing if doing else set()
        episode.others = (episode.others & {each.person for each in reading.spells.get(PRESENT, ())}) | others
        episode.people -= others
        if others & reading.walkers:
            episode.company_s = time_s
        falls = reading.spells.get("fall", ()) if self.rule.when == ON_FLOOR else ()
        episode.fell |= any(each.end_s >= episode.since_s - FALL_S for each in falls)
        self._more_s = (self._more_s or time_s) if len(doing) > episode.most else None
        if not self._more_s or time_s - self._more_s >= self.rule.after_s:
            episode.most, self._more_s = max(len(doing), 1), None

    def _is_over(self, episode: Episode, reading: Reading) -> bool:
        if episode.raised_s is None and self.is_due and not episode.presumed:
            return False  # it has yet to be told
        gone_s = reading.time_s - episode.seen_s
        if not self.rule.until:
            return gone_s >= CLEAR_S
        # Somebody who gets up may be taken for a newcomer, but never for a bystander or a poster.
        if reading.doing(self.rule.until, CLEAR_S) & (episode.people | (reading.walkers - episode.others)):
            return True
        positions = {box for boxes in episode.positions.values() for box in boxes}
        if positions and positions <= reading.empty_positions:
            return True
        is_pending = episode.raised_s is None and not episode.presumed
        may_expire = episode.acknowledged_s is not None and self.rule.when != ON_FLOOR
        return gone_s >= FORGET_S and (is_pending or may_expire)


class Without(Dwell):
    """For an activity that fails to come. Only time in which a camera sees is counted."""

    def __init__(self, name: str, rule: AlertRule, cameras: tuple[str, ...], zone: ZoneInfo) -> None:
        super().__init__(name, rule, cameras, zone)
        self._seeing: dict[str, bool] = {}
        self._came_s = -math.inf

    def _judge(self, reading: Reading, step_s: float) -> None:
        rule, time_s = self.rule, reading.time_s
        self._seeing[reading.camera] = not reading.blind
        came_s = max((each.end_s for each in reading.spells.get(rule.without or "", ())), default=-math.inf)
        self._came_s = min(max(self._came_s, came_s), self._read_s)
        if self.episode and came_s > self.episode.since_s + (CLEAR_S if rule.following else 0):
            self.episode = None
        if episode := self.episode:
            episode.unseen = not any(self._seeing.values())
            if not episode.unseen:
                episode.held_s, episode.seen_s = episode.held_s + step_s, self._read_s
        elif not reading.blind and time_s - self._came_s >= CLEAR_S:
            starts = self._fresh(reading, rule.following, step_s + CLEAR_S)
            if not rule.following or any(each.end_s > self._came_s for each in starts):
                since_s = self._came_s if time_s - self._came_s < 2 * LONGEST_STEP_S else time_s
                self.episode = Episode(since_s, time_s - since_s, time_s)


def has_company(episode: Episode, time_s: float) -> bool:
    return episode.company_s is not None and time_s - episode.company_s < ALONE_S
