"""A Dask cluster as an executor."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from distributed import Client

from homebody.core.errors import HomebodyError
from homebody.pipeline.outcome import Listener

CONNECT_S = 10


@contextmanager
def connect(address: str, listener: Listener) -> Iterator[Executor]:
    """The scheduler gives a dead worker's tasks to another."""
    try:
        client = Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise HomebodyError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            listener.began(f"Waiting for a worker to join {address}")
            client.wait_for_workers(1)
        yield client.get_executor(pure=False)
