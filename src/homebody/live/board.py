"""The alerts of a home: raising, repeating and ending them, and keeping what is to be said of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from threading import Condition
from typing import Any, Literal
from zoneinfo import ZoneInfo

from homebody.core.coding import PRESENT, UNOBSERVED
from homebody.core.detection import Box
from homebody.live import messages
from homebody.live.dwell import Dwell, Episode, has_company
from homebody.live.journal import Entry, Journal, State
from homebody.live.messages import Kind, Message
from homebody.live.problems import Problems, log
from homebody.live.reading import Reading
from homebody.live.settings import BED_HELPERS, HELPERS
from homebody.study.files import StorageError

Order = Literal["acknowledge", "snooze", "away", "home"]
STORING, APPEARANCE_MODEL = "storing alerts", "appearance model"
SAVE_S = 60.0  # so that a long dwell survives a restart
STALE_S = 600.0  # after a longer stop, a dwell that had raised nothing starts afresh
SILENCE_S = 15.0  # without a reading, after which a camera counts as blind
COMPANY_SLOWING = 3  # of reminders


class Board:
    """Any thread may call it. It works from memory, so a disk that fails costs only what a restart needs."""

    def __init__(
        self,
        dwells: Sequence[Dwell],
        channels: Sequence[str],
        journal: Journal,
        zone: ZoneInfo,
        snooze_s: float,
        time_s: float,
    ) -> None:
        self.dwells, self._journal, self._zone, self._snooze_s = dwells, journal, zone, snooze_s
        self.problems, self.changed = Problems(), Condition()
        self._readings: dict[str, Reading] = {}
        self._began_s, self._unsaved = time_s, False
        self._entries: dict[str, Entry] = {}  # that are yet to be stored
        self._company: set[str] = set()  # the episodes that had some at their last message
        try:
            stored = journal.load()
        except StorageError as error:
            self.problems.report(STORING, error)
            stored = State()
        outbox = {name: list[Message]() for name in channels} | stored.outbox
        self._state = replace(stored, timezone=zone.key, outbox=outbox)
        self._channels = tuple(channels)
        for dwell in dwells:
            episode = stored.episodes.get(dwell.key)
            if episode and (episode.raised_s is not None or time_s - stored.saved_s < STALE_S):
                dwell.episode = episode
                episode.presumed |= bool(dwell.rule.until) and not episode.unseen
                episode.unseen = bool(dwell.rule.until)

    def take(self, reading: Reading) -> float:
        """Gives the time at which this camera's next reading could raise an alert."""
        with self.changed:
            self._readings[reading.camera] = reading
            for warning in reading.warnings:
                self.problems.report(APPEARANCE_MODEL, warning)
            own = [dwell for dwell in self.dwells if reading.camera in dwell.cameras]
            for dwell in own:
                self._advance(dwell, reading)
            self._settle(reading.time_s)
            return min((dwell.due_s for dwell in own), default=math.inf)

    def get_alert_positions(self, camera: str) -> list[Box]:
        """Return where `camera` last saw the people of each floor alert that is pending or on."""
        episodes = [dwell.episode for dwell in self.dwells]  # Without the lock: it is called for every frame.
        return [box for episode in episodes if episode for box in episode.positions.get(camera, ())]

    def tick(self, cameras: Iterable[str], time_s: float) -> None:
        """For what time alone brings: reminders, and a camera whose readings have stopped."""
        with self.changed:
            for camera in cameras:
                last = self._readings.get(camera)
                if time_s - (since_s := last.time_s if last else self._began_s) > SILENCE_S:
                    self.take(
                        Reading.unseeing(camera, since_s, time_s, "its pictures are not being analysed")
                    )
            for dwell, episode in self._raised():
                if self._needs_reminder(dwell, episode, time_s):
                    self._tell("reminder", dwell, episode, time_s)
            self._settle(time_s)

    def obey(self, order: Order, time_s: float, episode_id: str | None = None) -> None:
        """Acknowledging and snoozing reach only alerts that are on, so neither can silence a later one."""
        with self.changed:
            if order in ("away", "home"):
                self._state.away = order == "away"
                log.info("set to %s", order)
            for dwell, episode in self._raised():
                if episode_id not in (None, episode.id) or episode.acknowledged_s is not None:
                    continue
                if order == "acknowledge":
                    episode.acknowledged_s, episode.snoozed_until_s = time_s, None
                    self._tell("acknowledged", dwell, episode, time_s)
                elif order == "snooze":
                    episode.snoozed_until_s = time_s + self._snooze_s
            self._unsaved = True
            self._settle(time_s)

    def waiting(self, channel: str) -> list[Message]:
        with self.changed:
            return list(self._state.outbox[channel])

    def delivered(self, channel: str, message: Message) -> None:
        with self.changed:
            self._state.outbox[channel] = [each for each in self.waiting(channel) if each is not message]
            self._unsaved = True  # by the next tick: a crash before it only repeats the message

    def save(self, time_s: float) -> None:
        with self.changed:
            self._state.saved_s, self._unsaved = time_s, False
            self._state.episodes = {dwell.key: dwell.episode for dwell in self.dwells if dwell.episode}
            try:
                self._journal.save(self._state, list(self._entries.values()))
            except StorageError as error:
                self.problems.report(STORING, error)
            else:
                self._entries.clear()
                self.problems.clear(STORING)

    def status(self, time_s: float) -> dict[str, Any]:
        with self.changed:
            return {
                "time": messages.local_time(time_s, self._zone),
                "away": self._state.away,
                "problems": dict(self.problems.current),
                "waiting": {name: len(self._state.outbox[name]) for name in self._channels},
                "cameras": {name: _view_camera(reading) for name, reading in self._readings.items()},
                "alerts": [self._view_alert(dwell, time_s) for dwell in self.dwells],
            }

    def _advance(self, dwell: Dwell, reading: Reading) -> None:
        time_s, before = reading.time_s, dwell.episode
        most, unseen = (before.most, before.unseen) if before else (0, False)
        dwell.count(reading)
        dwell.excuse(time_s, self._state.away)
        episode = dwell.episode
        if before and before is not episode and before.raised_s is not None:
            self._tell("over", dwell, before, time_s)
        if episode and dwell.is_due and (episode.raised_s is None or episode.most > most):
            episode.raised_s, episode.acknowledged_s, episode.snoozed_until_s = time_s, None, None
            self._tell("raised", dwell, episode, time_s)
        if dwell.rule.until and (before is not episode or (episode and episode.unseen != unseen)):
            self._unsaved = True  # somebody lying still may not be found again after a restart

    def _raised(self) -> list[tuple[Dwell, Episode]]:
        return [(each, each.episode) for each in self.dwells if each.episode and each.episode.raised_s]

    def _needs_reminder(self, dwell: Dwell, episode: Episode, time_s: float) -> bool:
        if episode.acknowledged_s is not None:
            return False
        if episode.snoozed_until_s is not None:
            return not 0 < episode.snoozed_until_s - time_s <= self._snooze_s
        company = has_company(episode, time_s)
        if company:
            self._company.add(episode.id)
        elif episode.id in self._company and dwell.rule.urgent and not episode.unseen:
            return True  # left alone
        return abs(time_s - episode.told_s) >= dwell.rule.repeat_s * (COMPANY_SLOWING if company else 1)

    def _tell(self, kind: Kind, dwell: Dwell, episode: Episode, time_s: float) -> None:
        message = messages.compose(kind, dwell, episode, time_s, self._zone)
        log.info("%s. %s", message.title, message.message)
        episode.told_s, episode.snoozed_until_s, self._unsaved = time_s, None, True
        self._company.discard(episode.id)
        for channel in self._channels:  # reminders do not pile up during an outage
            earlier = self._state.outbox[channel]
            kept = [each for each in earlier if (each.episode, each.event_type) != (episode.id, "reminder")]
            self._state.outbox[channel] = [*kept, message]
        times_s = episode.since_s, episode.raised_s, episode.acknowledged_s
        ended_s = episode.seen_s if kind == "over" else None
        self._entries[episode.id] = Entry(
            episode.id, dwell.name, dwell.camera, dwell.rule.title, *times_s, ended_s
        )

    def _settle(self, time_s: float) -> None:
        if self._unsaved or abs(time_s - self._state.saved_s) >= SAVE_S:
            self.save(time_s)
        self.changed.notify_all()

    def _view_alert(self, dwell: Dwell, time_s: float) -> dict[str, Any]:
        readings = [self._readings.get(camera) for camera in dwell.cameras]
        known = any(each and (not each.blind or dwell.rule.when == UNOBSERVED) for each in readings)
        view = {"key": dwell.key, "title": messages.title_of(dwell), "on": False if known else None}
        episode = dwell.episode
        if not episode or episode.raised_s is None:
            return view
        snoozed_s = episode.snoozed_until_s
        details = asdict(messages.compose("raised", dwell, episode, time_s, self._zone))
        return view | {
            "on": True,
            **{key: details[key] for key in ("episode", "message", "urgent", "since", "duration_s")},
            "company": has_company(episode, time_s),
            "acknowledged": episode.acknowledged_s is not None,
            "snoozed_until": snoozed_s and messages.local_time(snoozed_s, self._zone),
        }


def _view_camera(reading: Reading) -> dict[str, Any]:
    shown = (activity for activity in reading.spells if activity not in HELPERS + BED_HELPERS)
    doing = {activity: sorted(people) for activity in shown if (people := reading.doing(activity))}
    return {"blind": reading.blind, "people": len(doing.get(PRESENT, ())), "doing": doing}
