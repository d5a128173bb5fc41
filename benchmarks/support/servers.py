"""Real servers on loopback, and `homebody watch` as a process, for live tests and benchmarks."""

import json
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import NamedTuple, Self
from urllib.parse import quote

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition: Callable[[], object], timeout_s: float = 90.0) -> object:
    until_s = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > until_s:
            raise TimeoutError(f"waited {timeout_s:g} s in vain")
        time.sleep(0.02)
    return result


class Process:
    """It can be killed and started again. All that it prints is added to `log`."""

    def __init__(self, command: list[object], log: Path, port: int | None = None) -> None:
        self.command, self.log, self.port = command, log, port

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()

    def start(self) -> Self:
        with self.log.open("ab") as log:
            words = list(map(str, self.command))
            self.process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.log.parent
            )
        if self.port:
            wait_for(self._listens)
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self) -> int:
        self.process.terminate()
        return self.process.wait(120)

    def _listens(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0


def mosquitto(folder: Path, settings: str = "allow_anonymous true") -> Process:
    port, file = free_port(), folder / "mosquitto.conf"
    # Run as root, it would otherwise become a user who cannot read the folder.
    file.write_text(f"user root\nset_tcp_nodelay true\nlistener {port} {LOOPBACK}\n{settings}\n")
    return Process(["mosquitto", "-c", file], folder / "mosquitto.log", port)


def mediamtx(folder: Path, password: str) -> Process:
    """RTSP alone, for the user `viewer`."""
    port, file = free_port(), folder / "mediamtx.yml"
    user = {"user": "viewer", "pass": password, "permissions": [{"action": "read"}, {"action": "publish"}]}
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"{LOOPBACK}:{port}",
        "rtspTransports": ["tcp"],
        "readTimeout": "60s",
        "authInternalUsers": [user],
        "paths": {"all_others": {}},
    }
    file.write_text(json.dumps(settings))
    return Process(["mediamtx", file], folder / "mediamtx.log", port)


def rtsp_address(server: Process, password: str, name: str = "room") -> str:
    return f"rtsp://viewer:{quote(password, safe='')}@{LOOPBACK}:{server.port}/{name}"


def as_camera_sends(video: Path, path: Path, *options: str) -> Path:
    """H.264 with a keyframe every second, and no frame that waits for a later one."""
    coding = ["-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-g", "10", *options]
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, *coding, path], check=True)
    return path


def ffmpeg(video: Path, address: str) -> Process:
    """Sends a video as a camera would."""
    reading = ["-re", "-i", video]
    command = [
        "ffmpeg",
        "-v",
        "error",
        *reading,
        "-c",
        "copy",
        "-f",
        "rtsp",
        "-rtsp_transport",
        "tcp",
        address,
    ]
    return Process(command, video.with_name("ffmpeg.log"))


def watching(file: Path, *options: str) -> Process:
    return Process([sys.executable, "-m", "homebody", "watch", file, *options], file.with_name("watch.log"))


class Heard(NamedTuple):
    time_s: float
    topic: str
    payload: str


class Subscriber:
    """Hears all that a broker carries, as Home Assistant would."""

    def __init__(self, port: int) -> None:
        self.heard: list[Heard] = []
        self.client, self._port, self._subscribed = Client(CallbackAPIVersion.VERSION2), port, False
        self.client.reconnect_delay_set(0.02, 0.02)
        self.client.on_connect = lambda client, *_: client.subscribe("#", 1)
        self.client.on_subscribe = lambda *_: setattr(self, "_subscribed", True)
        self.client.on_message = lambda _client, _data, message: self.heard.append(
            Heard(time.time(), message.topic, message.payload.decode())
        )

    def __enter__(self) -> Self:
        self.client.connect(LOOPBACK, self._port)
        self.client.loop_start()
        wait_for(lambda: self._subscribed)
        return self

    def __exit__(self, *_: object) -> None:
        self.client.disconnect()
        self.client.loop_stop()

    def said(self, topic: str) -> list[str]:
        return [each.payload for each in self.heard if each.topic == topic]

    def state(self, topic: str) -> str | None:
        return next(reversed(self.said(topic)), None)

    def events(self, kind: str, alert: str = "on_floor") -> list[dict]:
        """Each once, with the time at which it was first heard."""
        events = {}
        for each in (each for each in reversed(self.heard) if each.topic.endswith("/events")):
            event = json.loads(each.payload)
            events[event["id"]] = event | {"heard_s": each.time_s}
        wanted = (each for each in events.values() if (each["event_type"], each["alert"]) == (kind, alert))
        return sorted(wanted, key=lambda each: each["heard_s"])


class Phone(ThreadingHTTPServer):
    """Takes what Apprise's `json://` sends, unless it is `down`."""

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Inbox)
        self.address, self.down = f"json://{LOOPBACK}:{self.server_address[1]}/", False
        self.received: list[dict] = []

    def __enter__(self) -> Self:
        Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Inbox(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        message, down = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.server.down
        if not down:
            self.server.received.append(message)
        self.send_response(503 if down else 200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
