"""What every request must pass before the app sees it, and what every answer carries."""

import hashlib
import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_EDIT_BYTES = 2_000_000
MAX_IMPORT_BYTES = 100_000_000
IMPORT_PATH = "/api/review/import"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",  # or the browser would keep the recordings' pictures on its disk
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


class Guard:
    """`host` is what the server listens on. The token comes in the address once, then in a cookie."""

    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app, self._host, self.token = app, host.lower(), secrets.token_urlsafe(24)
        self._tickets: set[str] = set()
        # Browsers share cookies between ports, so two servers must not use one name.
        self._cookie = f"homebody-{hashlib.sha256(self.token.encode()).hexdigest()[:8]}"

    def issue_ticket(self) -> str:
        """A token that works once, for a browser's command line, which other users can read."""
        self._tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if not refusal and "token" in request.query_params:
                    headers.append(
                        "Set-Cookie", f"{self._cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict"
                    )
            await send(message)

        return await (refusal or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> PlainTextResponse | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._is_own(host):
            return PlainTextResponse("This server does not answer to that host name.", 403)
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if not self._has_token(request):
            return PlainTextResponse(
                "Open the whole address that homebody serve printed, with its token.", 401
            )
        if "transfer-encoding" in request.headers:
            return PlainTextResponse("State the length of what is sent.", 411)
        limit = MAX_IMPORT_BYTES if request.scope["path"] == IMPORT_PATH else MAX_EDIT_BYTES
        if int(request.headers.get("content-length", 0)) > limit:
            return PlainTextResponse(f"That is over the limit of {limit // 1_000_000} MB.", 413)
        return None

    def _is_own(self, header: str) -> bool:
        """Another site can point its own name at this machine, but cannot make its page an address's."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name) or is_loopback(self._host):
            return is_loopback(name)
        machine = socket.gethostname().lower()
        return bool(_address(name)) or name in (self._host, machine, f"{machine}.local")

    def _has_token(self, request: Request) -> bool:
        if (given := request.query_params.get("token", "")) in self._tickets:
            self._tickets.remove(given)
            return True
        offered = (
            given,
            request.cookies.get(self._cookie, ""),
            request.headers.get("authorization", "").removeprefix("Bearer "),
        )
        return any(
            secrets.compare_digest(each.encode(errors="replace"), self.token.encode()) for each in offered
        )


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
