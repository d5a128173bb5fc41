"""Work in a process that a test can kill or limit, with no wait for its imports."""

import gc
import os
import signal

from homebody.core.errors import HomebodyError

PATIENCE_S = 120


def start(work):
    """The process ends with 0, or with 1 for a refusal that a user can read."""
    gc.disable()  # there, freeing an earlier test's decoder would wait for threads that were not copied
    if child := os.fork():
        gc.enable()
        return child
    status = 2
    try:
        signal.alarm(PATIENCE_S)
        work()
        status = 0
    except HomebodyError:
        status = 1
    finally:
        os._exit(status)


def finish(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
