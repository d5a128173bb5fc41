"""`homebody watch` between a real RTSP server and a real broker, in real time."""

import json
import re
import signal

from benchmarks.support import servers
from benchmarks.support.servers import as_camera_sends, wait_for
from homebody.study import Study
from tests.live.films import FALL, UP, film

PASSWORD = "hunter2@#$x"
BASE = "homebody/home"
ALERT, PEOPLE = f"{BASE}/alerts/lounge/on_floor/state", f"{BASE}/rooms/lounge/people"
WATCH = """
study = "study"
[cameras.lounge]
address = "rtsp://viewer:${{SECRET}}@127.0.0.1:{}/room"
room = "room.toml"
[cameras.locked]
address = "rtsp://viewer:wrong-{}@127.0.0.1:{}/room"
[alerts.on_floor]
after_s = 3
[alerts.camera_blind]
after_s = 3
[mqtt]
host = "127.0.0.1"
port = {}
"""


def test_l1_l2_l6_a_fall_a_stall_and_a_password(tmp_path, monkeypatch, needs, detr):
    needs("mosquitto", "mediamtx", "ffmpeg")
    monkeypatch.setenv("SECRET", PASSWORD)
    video = film(tmp_path, "ann: fidget for 12\n" + FALL.format(60), "colour")
    larger = film(tmp_path / "later", FALL.format(6) + UP, "colour")
    first, second = (
        as_camera_sends(video, tmp_path / "1.mp4"),
        as_camera_sends(larger, tmp_path / "2.mp4", "-s", "640x480"),
    )
    with (
        servers.mosquitto(tmp_path) as broker,
        servers.mediamtx(tmp_path, PASSWORD) as relay,
        servers.Subscriber(broker.port) as home,
    ):
        address = servers.rtsp_address(relay, PASSWORD)
        (tmp_path / "watch.toml").write_text(WATCH.format(relay.port, "hunter2", relay.port, broker.port))
        with servers.watching(tmp_path / "watch.toml") as watch:
            wait_for(lambda: home.state(f"{BASE}/availability") == "online")
            assert home.state(ALERT) == "None"
            with servers.ffmpeg(first, address) as camera:
                wait_for(lambda: home.state(ALERT) == "ON")
                home.client.publish(f"{BASE}/command", "acknowledge")
                wait_for(lambda: home.events("acknowledged"))
                camera.process.send_signal(signal.SIGSTOP)
                wait_for(lambda: "no picture came in time" in watch.log.read_text())
                assert (home.state(PEOPLE), home.state(ALERT)) == ("None", "ON")
            with servers.ffmpeg(second, address):
                wait_for(lambda: home.state(ALERT) == "OFF")
                home.client.publish("homeassistant/status", "online")
                wait_for(lambda: len(home.said("homeassistant/device/homebody_home/config")) == 2)
            assert watch.stop() == 0
        wait_for(lambda: home.state(f"{BASE}/availability") == "offline")

    assert len(home.events("raised")) == len(home.events("over")) == 1
    blind = {each["camera"]: each["message"] for each in home.events("raised", "camera_blind")}
    assert blind.keys() == {"lounge", "locked"} and "401 unauthorized" in blind["locked"]

    events = Study.open(tmp_path / "study").events
    gap = events[events["activity"] == "unobserved"].nlargest(1, "duration_s").iloc[0]
    seen = events[events["activity"] != "unobserved"]
    assert gap["duration_s"] > 5 and "on_floor" in set(seen["activity"])
    assert ((seen["end_s"] <= gap["start_s"] + 0.2) | (seen["start_s"] >= gap["end_s"] - 0.2)).all()
    assert (seen["start_s"] >= gap["end_s"] - 0.2).any()

    written = [path.read_bytes() for path in (watch.log, *(tmp_path / "study").rglob("*")) if path.is_file()]
    assert not any(b"hunter2" in each for each in [*written, repr(home.heard).encode()])

    config = json.loads(home.state("homeassistant/device/homebody_home/config"))
    assert {"device", "origin"} <= config.keys()
    for name, component in config["components"].items():
        assert re.fullmatch(r"[\w-]+", name + component["unique_id"], re.ASCII)
        if component["platform"] != "button":
            assert home.said(component["state_topic"]), name
