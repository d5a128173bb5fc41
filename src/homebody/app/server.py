"""The app's pages and its list of recordings, and listening for them."""

import errno
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock

import uvicorn
from fastapi import FastAPI
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Receive, Scope, Send

from homebody.app.answers import new_api
from homebody.app.guard import Guard
from homebody.core.errors import HomebodyError
from homebody.study import Study, folder
from homebody.study.overview import list_recordings

USUAL_PORT = 8765
LINGER_S = 3  # a tab that connects just as the server stops would otherwise keep it alive by polling
STATIC = Path(__file__).with_name("static")


def make_app(study: Study, host: str) -> Guard:
    closing, loading = ExitStack(), Lock()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(closing.close)

    def review_api() -> ASGIApp:
        from homebody.app.desk import Desk
        from homebody.app.routes import make_api

        return make_api(closing.enter_context(Desk(study)))

    def live_api() -> ASGIApp:
        from homebody.app.live import make_live_api

        return make_live_api(study)

    app = new_api(lifespan=lifespan)
    app.mount("/api/review", _when_asked(review_api, loading))
    app.mount("/api/live", _when_asked(live_api, loading))
    _add_pages(app, study)
    return Guard(app, host)


def _when_asked(make: Callable[[], ASGIApp], loading: Lock) -> ASGIApp:
    """Made on first use, so that the list does not wait for the video and reasoning libraries."""
    made = cache(make)

    def load() -> ASGIApp:
        with loading:
            return made()

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        await (await run_in_threadpool(load))(scope, receive, send)

    return answer


def _is_watched(study: Study) -> bool:
    return (study.path / folder.JOURNAL).exists()


def _add_pages(app: FastAPI, study: Study) -> None:
    @app.get("/")
    def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/static/report.css")
    def report_style() -> Response:
        return Response((files("homebody") / "report/templates/page.css").read_bytes(), media_type="text/css")

    @app.get("/api/study")
    def overview() -> Response:
        writable = all(os.access(path, os.W_OK) for path in (study.path, study.path / folder.DATABASE))
        title = study.path.resolve().name
        about = {"title": title, "writable": writable, "watched": _is_watched(study)}
        return JSONResponse(about | {"recordings": list_recordings(study)})

    app.mount("/static", StaticFiles(directory=STATIC))


class Server:
    """Listens from the moment it is made, so that its address can be opened at once."""

    def __init__(self, study: Study, host: str = "127.0.0.1", port: int | None = None) -> None:
        self._socket, self._app = _listen(host, port), make_app(study, host)
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self._origin = f"http://{shown}:{self._socket.getsockname()[1]}"
        self._page = "&live=1" if _is_watched(study) else ""
        self.address = f"{self._origin}/?token={self._app.token}{self._page}"
        config = uvicorn.Config(
            self._app,
            log_level="warning",
            access_log=False,
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=LINGER_S,
        )
        self._server = uvicorn.Server(config)

    def address_for_once(self) -> str:
        return f"{self._origin}/?token={self._app.issue_ticket()}{self._page}"

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(host: str, port: int | None) -> socket.socket:
    """Without a port: the usual one or, if that is taken, any."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listen(host, 0)
        cause = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "no such host"
        raise HomebodyError(f"cannot listen on {host}, port {port or USUAL_PORT}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each small answer waits 40 ms
    return listener
