"""Delivering one channel's messages, until each has been taken."""

from collections.abc import Callable
from threading import Event

from homebody.core.errors import HomebodyError
from homebody.live.board import Board
from homebody.live.messages import Message

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 30.0


class DeliveryError(HomebodyError):
    """Its text holds nothing of the channel's address."""


def deliver(board: Board, channel: str, send: Callable[[Message], None], retry: Event, stop: Event) -> None:
    """Runs until `stop`, and tries once more then. `retry` cuts short the wait after a failure."""
    wait_s = FIRST_WAIT_S
    while True:
        with board.changed:
            board.changed.wait_for(lambda: stop.is_set() or board.waiting(channel))
        last = stop.is_set()
        retry.clear()
        if _send_waiting(board, channel, send):
            wait_s = FIRST_WAIT_S
        elif not last:
            _pause(board, channel, wait_s, stop, retry)
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)
        if last:
            return


def _send_waiting(board: Board, channel: str, send: Callable[[Message], None]) -> bool:
    """One alert's messages keep their order, but one that is refused does not hold up other alerts."""
    failed = set()
    for message in (each for each in board.waiting(channel) if each.episode not in failed):
        try:
            send(message)
        except DeliveryError as error:
            failed.add(message.episode)
            board.problems.report(f"sending to {channel}", f"{error}; its messages are kept")
        else:
            board.delivered(channel, message)
    if not failed:
        board.problems.clear(f"sending to {channel}")
    return not failed


def _pause(board: Board, channel: str, wait_s: float, stop: Event, retry: Event) -> None:
    tried = board.waiting(channel)
    with board.changed:
        board.changed.wait_for(
            lambda: stop.is_set() or retry.is_set() or board.waiting(channel) != tried, wait_s
        )
