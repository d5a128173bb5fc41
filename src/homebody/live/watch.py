"""`homebody watch`: the cameras, the board, the channels and the archive, each on its own thread."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from homebody.core.errors import HomebodyError, InputError
from homebody.detectors.appearance import load_available_model
from homebody.detectors.loading import load_detector
from homebody.live import hatch
from homebody.live.archive import Archive
from homebody.live.board import Board
from homebody.live.courier import deliver
from homebody.live.entities import Entities
from homebody.live.home_assistant import CHANNEL, HomeAssistant
from homebody.live.journal import Journal
from homebody.live.notifier import notify
from homebody.live.outlook import Outlook, plan_alerts
from homebody.live.problems import log
from homebody.live.reading import Reading
from homebody.live.receiver import Receiver
from homebody.live.rehearsal import gives_depth, rehearse_depth
from homebody.live.sentry import Sentry
from homebody.live.settings_file import load_settings
from homebody.study import Study, folder
from homebody.study.files import StorageError, storage_errors

LOCK = ".homebody-watch-lock"
TICK_S = 0.25
PATIENCE_S = 10.0  # with a camera or a channel, when stopping
SHOWING = "the live page"


class Watch:
    """Everything is checked on making it, and nothing is begun before `run`."""

    def __init__(self, path: Path) -> None:
        self.settings = settings = load_settings(path)
        self._outlooks = {name: Outlook(name, settings) for name in settings.cameras}
        self._dwells = plan_alerts(path, settings, self._outlooks)
        folder.check_usable(settings.study)
        needs_detector = settings.detector or any(
            each.address.kind in ("network", "usb") for each in settings.cameras.values()
        )
        if needs_detector:
            load_detector(settings.detector)
        if needs_detector or settings.appearance_model:
            load_available_model(settings.appearance_model)
        self._has_depth = any(gives_depth(each.address) for each in settings.cameras.values())
        self._sentries: dict[str, Sentry] = {}
        self._threads: list[Thread] = []
        self._on: set[str] = set()

    def run(self, stop: Event, until_replayed: bool = False) -> None:
        settings = self.settings
        with _alone(settings.study), threadpool_limits(1, "blas"):  # its idle threads spin
            channels = [*([CHANNEL] if settings.mqtt else []), *settings.notify]
            journal = Journal(settings.study)
            self._board = Board(
                self._dwells, channels, journal, settings.timezone, settings.snooze_s, time.time()
            )
            if not channels:
                log.warning("there is no [mqtt] or [notify], so alerts show only here and in homebody serve")
            with self._storing() as archive, self._sending(), self._showing(), self._seeing(archive):
                while not stop.wait(TICK_S):
                    self._board.tick(settings.cameras, time.time())
                    if not all(thread.is_alive() for thread in self._threads):
                        raise HomebodyError("a part of watch has failed, so it stops; start it again")
                    if until_replayed and all(each.finished.is_set() for each in self._sentries.values()):
                        break

    @contextmanager
    def _running(
        self, *jobs: Callable[[Event], None], patience_s: float | None = PATIENCE_S
    ) -> Iterator[None]:
        stop = Event()
        threads = [Thread(target=job, args=[stop], daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        self._threads += threads
        try:
            yield
        finally:
            stop.set()
            with self._board.changed:
                self._board.changed.notify_all()
            for thread in threads:
                thread.join(patience_s)

    @contextmanager
    def _storing(self) -> Iterator[Archive]:
        archive = Archive(self.settings.study, self.settings.keep_days, self._board.problems)
        if not Study.exists(self.settings.study):
            archive.store()
        with self._running(archive.run, patience_s=None):
            try:
                yield archive
            finally:
                self._board.save(time.time())

    @contextmanager
    def _sending(self) -> Iterator[None]:
        settings, board = self.settings, self._board
        jobs: list[Callable[[Event], None]] = [
            partial(deliver, board, name, partial(notify, address.get_secret_value()), Event())
            for name, address in settings.notify.items()
        ]
        home = None
        if settings.mqtt:
            activities = {name: outlook.activities for name, outlook in self._outlooks.items()}
            home = HomeAssistant(settings.mqtt, Entities(settings.name, activities, self._dwells), board)
            jobs += [home.run, partial(deliver, board, CHANNEL, home.send, home.connected)]
        try:
            with self._running(*jobs):
                yield
        finally:
            if home:
                home.close()

    @contextmanager
    def _showing(self) -> Iterator[None]:
        with hatch.Hatch(self._answer) as server:
            try:
                server.announce(self.settings.study)
            except StorageError as error:
                self._board.problems.report(SHOWING, error)
            Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()
                with suppress(OSError):
                    (self.settings.study / hatch.FILE).unlink()

    @contextmanager
    def _seeing(self, archive: Archive) -> Iterator[None]:
        if self._has_depth:
            log.info("preparing for depth, which takes up to a minute the first time")
            rehearse_depth()
        self._sentries = {
            name: Sentry(
                outlook,
                Receiver(name, self.settings.cameras[name].address),
                self._take,
                archive.put,
                partial(self._board.get_alert_positions, name),
            )
            for name, outlook in self._outlooks.items()
        }
        with self._running(*(sentry.run for sentry in self._sentries.values())):
            yield

    def _take(self, reading: Reading) -> float:
        """What led to an alert is stored at once, so that a crash cannot lose it."""
        with self._board.changed:
            due_s = self._board.take(reading)
            on = {each.key for each in self._dwells if each.episode and each.episode.raised_s}
            if on != self._on:
                self._sentries[reading.camera].wants_saving.set()
            self._on = on
        return due_s

    def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if order := request.get("order"):
            self._board.obey(order, time.time(), request.get("episode"))
        status = self._board.status(time.time())
        unread = {"blind": "it is starting", "people": 0, "doing": {}}
        cameras = {
            name: status["cameras"].get(name, unread) | each.view(request.get("figures", True))
            for name, each in self._sentries.items()
        }
        return status | {"cameras": cameras}


@contextmanager
def _alone(study: Path) -> Iterator[None]:
    lock = FileLock(study / LOCK)
    with storage_errors(study, "written"):
        study.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(study, "another homebody watch is running for this study") from None
    try:
        yield
    finally:
        lock.release()
