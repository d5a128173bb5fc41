"""How `serve` talks to a running `watch`: over loopback, with a key that only their owner can read.

Nothing passes through the disk, so it works when that is full, and does not wear it.
"""

import json
import secrets
import socket
import socketserver
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from homebody.study.files import replacing

FILE = ".homebody-watch"
LOOPBACK = "127.0.0.1"
TIMEOUT_S = 3.0
MAX_REQUEST_BYTES = 1000

type Answerer = Callable[[dict[str, Any]], dict[str, Any]]


class Hatch(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, answer: Answerer) -> None:
        super().__init__((LOOPBACK, 0), _Handler)
        self.answer, self.key = answer, secrets.token_hex(24)

    def announce(self, study: Path) -> None:
        """Raises `StorageError`."""
        with replacing(study / FILE) as partial:
            partial.touch(0o600)
            partial.write_text(
                json.dumps({"port": self.server_address[1], "key": self.key}), encoding="ascii"
            )


class _Handler(socketserver.StreamRequestHandler):
    timeout = TIMEOUT_S
    server: Hatch

    def handle(self) -> None:
        with suppress(OSError, ValueError):
            key, _, request = self.rfile.readline(MAX_REQUEST_BYTES).partition(b" ")
            if secrets.compare_digest(key, self.server.key.encode()):
                self.wfile.write(json.dumps(self.server.answer(json.loads(request))).encode())


def ask(study: Path, request: dict[str, Any]) -> dict[str, Any] | None:
    """None if nothing is watching for this study."""
    try:
        hatch = json.loads((study / FILE).read_bytes())
        with socket.create_connection((LOOPBACK, hatch["port"]), TIMEOUT_S) as connection:
            connection.sendall(f"{hatch['key']} {json.dumps(request)}\n".encode())
            return json.load(connection.makefile("rb"))
    except OSError, ValueError:
        return None
