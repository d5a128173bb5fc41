"""Where tasks are performed: in this process, in one for each core, or on a Dask cluster."""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from homebody.core.errors import HomebodyError
from homebody.core.observations import Observations
from homebody.core.wording import count_of
from homebody.pipeline.outcome import Listener
from homebody.pipeline.perceive import code_digest
from homebody.pipeline.task import Task
from homebody.pipeline.worker import POLL_S, end_with, perform_away
from homebody.study.files import PARTIAL_PREFIX, storage_errors

WORTH_A_POOL_S = 30.0  # of recordings; less is done before other processes have started
WORKER_BYTES = 2_000_000_000

type Result = tuple[Task, Future[Observations]]


@dataclass(frozen=True, slots=True)
class Placement:
    """What the user chose. By default there is a process for each core that the memory allows."""

    processes: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.processes is not None and self.processes < 1:
            raise HomebodyError(f"jobs must be 1 or more, not {self.processes}")
        if self.processes and self.scheduler:
            raise HomebodyError("give jobs or a scheduler, not both: a cluster uses all of its workers")


@dataclass(frozen=True)
class _Running:
    task: Task
    log: Path  # in the study, where the worker notes how far it has got


class Workers:
    """Only the caller writes to the study, so a worker that dies can neither damage nor repeat anything."""

    def __init__(self, placement: Placement, listener: Listener) -> None:
        self._placement, self._listener = placement, listener
        self._running: dict[Future[Observations], _Running] = {}
        self._suspects: list[Task] = []  # those in hand when a process died
        self._closing = ExitStack()
        self._executor: Any = None
        self._queue = 0  # how many tasks a pool is handed at a time

    def __enter__(self) -> Self:
        if self._placement.scheduler:
            from homebody.pipeline.cluster import connect

            self._executor = self._closing.enter_context(connect(self._placement.scheduler, self._listener))
        return self

    def __exit__(self, *_: object) -> None:
        for running in self._running.values():
            running.log.unlink(missing_ok=True)  # which stops its worker
        self._closing.close()

    def perform(self, tasks: Iterable[Task], count: int, study: Path) -> Iterator[Result]:
        """Each task with its outcome, as they finish. `count` is at least the number of tasks."""
        for number, task in enumerate(tasks):
            if self._is_for_here(task, count - number):
                yield task, self._perform_here(task)
            else:
                self._submit(task, study, count - number)
            yield from self._collect(leaving=len(self._running) if self._placement.scheduler else self._queue)
        yield from self._collect(leaving=0)
        while self._suspects:
            self._submit(self._suspects.pop(0), study, 1)
            yield from self._collect(leaving=0, alone=True)

    def _is_for_here(self, task: Task, remaining: int) -> bool:
        if task.is_idle or self._executor:
            return task.is_idle
        brief = task.length_s is not None and task.length_s * remaining < WORTH_A_POOL_S
        return remaining == 1 or (brief and not self._placement.processes) or self._processes(remaining) == 1

    def _perform_here(self, task: Task) -> Future[Observations]:
        future: Future[Observations] = Future()
        self._listener.began(task.name, task.length_s)
        try:
            future.set_result(task.perform(self._listener.advanced))
        except Exception as error:
            future.set_exception(error)
        return future

    def _processes(self, remaining: int) -> int:
        import loky
        import psutil

        fitting = min(loky.cpu_count(), psutil.virtual_memory().available // WORKER_BYTES)
        return max(1, min(self._placement.processes or fitting, remaining))

    def _start_pool(self, remaining: int) -> None:
        """Unlike the standard library's, these processes do not run the caller's script again."""
        import loky

        processes = self._processes(remaining)
        threads = str(max(1, loky.cpu_count() // processes))
        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), threads)
        self._executor = loky.ProcessPoolExecutor(
            processes, initializer=end_with, initargs=(os.getpid(),), env=limits
        )
        self._closing.callback(self._executor.shutdown, kill_workers=True)
        self._queue = 2 * processes

    def _submit(self, task: Task, study: Path, remaining: int) -> None:
        if not self._executor:
            self._start_pool(remaining)
        log = study.absolute() / f"{PARTIAL_PREFIX}{uuid4().hex}"
        with storage_errors(study, "written"):
            log.touch()
        sent = task.from_anywhere() if self._placement.scheduler else task
        try:
            self._running[self._executor.submit(perform_away, sent, log, code_digest())] = _Running(task, log)
        except BrokenExecutor:
            self._executor = None
            self._submit(task, study, remaining)

    def _collect(self, leaving: int, alone: bool = False) -> Iterator[Result]:
        """Those that have finished, waiting until no more than `leaving` have not."""
        while self._running:
            must_wait = len(self._running) > leaving
            if must_wait:
                self._show_progress()
            done, _ = wait(self._running, POLL_S * must_wait, FIRST_COMPLETED)
            for future in done:
                running = self._running.pop(future)
                running.log.unlink(missing_ok=True)
                if future.cancelled():
                    raise HomebodyError("the cluster dropped the work; run the command again to go on")
                if not isinstance(future.exception(), BrokenExecutor):
                    yield running.task, future
                elif alone:
                    yield running.task, _failure("its process died, perhaps for want of memory")
                else:
                    self._suspects.append(running.task)
            if not must_wait:
                return

    def _show_progress(self) -> None:
        begun = [(each.task, done) for each in self._running.values() if (done := each.log.read_bytes())]
        title = begun[0][0].name if len(begun) == 1 else f"{count_of(len(begun), 'recording')} in hand"
        self._listener.began(title, sum(task.length_s or 0 for task, _ in begun) or None)
        self._listener.advanced(sum(float(done) for _, done in begun))


def _failure(cause: str) -> Future[Observations]:
    future: Future[Observations] = Future()
    future.set_exception(HomebodyError(cause))
    return future
