"""What runs inside a worker's process."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

from homebody.core.errors import HomebodyError
from homebody.core.observations import Observations
from homebody.pipeline.perceive import code_digest
from homebody.pipeline.task import Task

POLL_S = 0.5


def perform_away(task: Task, log: Path, code: str) -> Observations:
    """Notes its progress in the file `log`, and stops if that is removed."""
    if code != code_digest():
        raise HomebodyError("a worker has another version of Homebody")
    due_s = 0.0

    def note(done_s: float) -> None:
        nonlocal due_s
        if time.monotonic() >= due_s:
            due_s = time.monotonic() + POLL_S
            try:
                with log.open("r+") as file:
                    file.write(f"{done_s:12.1f}")
            except FileNotFoundError:
                raise HomebodyError("a worker cannot see the study: they must share a file system") from None

    note(0.0)
    return task.perform(note)


def end_with(parent: int) -> None:
    """A worker must not outlive a command that was killed. The command stops it on Ctrl-C."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            command = psutil.Process(parent)
            while command.is_running() and command.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_S)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
