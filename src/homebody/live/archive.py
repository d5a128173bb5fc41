"""Storing what was watched as an ordinary study. It may be slow or fail, so no alert ever waits for it."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Condition, Event

import numpy as np

from homebody.core.errors import HomebodyError
from homebody.core.observations import Observations
from homebody.live.analyst import Footage
from homebody.live.journal import Journal
from homebody.live.problems import Problems, log
from homebody.live.publisher import publish_apart
from homebody.pipeline.publish import MAX_SHARE
from homebody.pipeline.review_setup import with_edits
from homebody.study import Recording, Study
from homebody.study.overview import list_watched

PART = "storing recordings"
RETRY_S = 30.0
MOST_WAITING = 3  # recordings of each camera, which are held in memory while the disk fails
DAY_S = 86_400


class Archive:
    def __init__(self, path: Path, keep_days: float | None, problems: Problems) -> None:
        self._path, self._keep_days, self._problems = path, keep_days, problems
        self._waiting: dict[str, Footage] = {}
        self._news = Condition()

    def put(self, footage: Footage) -> None:
        """In place of an earlier state of the same recording."""
        with self._news:
            self._waiting[name_of(footage)] = footage
            own = [name for name, each in self._waiting.items() if each.outlook is footage.outlook]
            if len(own) > MOST_WAITING:
                log.error("%s: %s is lost, since it could not be stored in time", PART, own[0])
                del self._waiting[own[0]]
            self._news.notify()

    def run(self, stop: Event) -> None:
        """Until `stop`, after which nothing more may be put."""
        stale, due_s = False, 0.0
        while not stop.is_set():
            with self._news:
                ready = self._news.wait_for(lambda: self._waiting, 0.5)
            stale |= bool(ready)
            if ready and not self.store():
                stop.wait(RETRY_S)
            elif stale and (began_s := time.monotonic()) >= due_s:
                stale = not self.publish()
                due_s = began_s + (time.monotonic() - began_s) / MAX_SHARE
        self.store()
        self.publish()

    def store(self) -> bool:
        """Whether all that was waiting is stored."""
        return self._attempt(PART, self._store_waiting)

    def publish(self) -> bool:
        return self._attempt("writing the report", lambda: publish_apart(self._path))

    def _attempt(self, part: str, work: Callable[[], None]) -> bool:
        try:
            work()
        except Exception as error:
            self._problems.report(part, error if isinstance(error, HomebodyError) else repr(error))
            return False
        self._problems.clear(part)
        return True

    def _store_waiting(self) -> None:
        with Study.edit(self._path, lambda: log.info("%s: waiting for another command", PART)) as study:
            self._expire(study)  # first, since it makes room on a full disk
            for name in list(self._waiting):
                self._store(study, name)

    def _store(self, study: Study, name: str) -> None:
        footage = self._waiting.get(name)
        if not footage:
            return
        outlook, observations = footage.outlook, _renumbered(footage.observations)
        calibration = footage.calibrated(outlook.archivist.calibrate(observations))
        setup = outlook.setup
        reasoner = outlook.archivist
        if name in study.corrected and (setup := with_edits(study, name, setup)) != outlook.setup:
            reasoner = outlook.scoring.reasoner(setup)
        labels = {"camera": outlook.name}
        recording = Recording(name, (), "", json.dumps({"live": True}), observations.scene, setup, labels)
        study.save(recording, reasoner.reason(observations, calibration), observations)
        with self._news:
            if self._waiting.get(name) is footage:
                del self._waiting[name]

    def _expire(self, study: Study) -> None:
        if self._keep_days:
            before_s = time.time() - self._keep_days * DAY_S
            if old := [each.name for each in list_watched(study) if each.end_s < before_s]:
                study.remove(old)
            Journal(self._path).forget(before_s)


def name_of(footage: Footage) -> str:
    """With no colon, since exports use it for a file."""
    started = datetime.fromisoformat(footage.observations.scene.started)
    return f"{footage.outlook.name}/{started:%Y-%m-%dT%H%M%S%z}"


def _renumbered(observations: Observations) -> Observations:
    """People count from 1 in each recording, as in any other."""
    people, scene = observations.people, observations.scene
    numbers, places = np.unique(people["person"].to_numpy(), return_inverse=True)
    new = {number: place for place, number in enumerate(numbers.tolist(), start=1)}
    doubts = tuple(
        replace(doubt, person=new[doubt.person], other=new[doubt.other])
        for doubt in scene.doubts
        if doubt.person in new and doubt.other in new
    )
    people = people.assign(person=(places + 1).astype(numbers.dtype))
    return replace(observations, scene=replace(scene, doubts=doubts), people=people)
