"""`homebody watch` and its channels, killed and cut off."""

import json
import subprocess

import pytest
from typer.testing import CliRunner

from benchmarks.support import servers
from benchmarks.support.servers import wait_for
from homebody.cli import app
from homebody.study import Study
from tests.live.films import FALL, film

BASE = "homebody/home"
ALERT, AVAILABILITY = f"{BASE}/alerts/lounge/on_floor/state", f"{BASE}/availability"
WATCH = """
study = "study"
[cameras.lounge]
address = "{}"
[alerts.on_floor]
after_s = 2
[notify]
phone = "{}"
[mqtt]
host = "127.0.0.1"
port = {}
"""


def test_l3_l4_nothing_is_lost_to_an_outage_or_a_kill(tmp_path, needs):
    needs("mosquitto")
    video, file = film(tmp_path, FALL.format(20), "depth"), tmp_path / "watch.toml"
    with servers.mosquitto(tmp_path) as broker, servers.Phone() as phone:
        file.write_text(WATCH.format(video.name, phone.address, broker.port))
        broker.kill()
        phone.down = True
        with servers.watching(file) as watch:
            wait_for(lambda: "Somebody is on the floor" in watch.log.read_text())
            wait_for(lambda: "on_floor" in set(Study.open(tmp_path / "study").events["activity"]))
            stored = Study.open(tmp_path / "study").events
            watch.kill()

            watch.start()
            wait_for(lambda: watch.log.read_text().count("the MQTT broker: it cannot be reached") == 2)
            phone.down = False
            with broker, servers.Subscriber(broker.port) as home:
                wait_for(lambda: phone.received and home.state(f"{BASE}/last_alert") and home.state(ALERT))
                home.client.publish(f"{BASE}/command", "away")
                wait_for(lambda: home.state(f"{BASE}/away") == "ON")
                watch.kill()
                wait_for(lambda: home.state(AVAILABILITY) == "offline")

                home.client.publish(f"{BASE}/command", "acknowledge", retain=True)
                watch.start()
                wait_for(lambda: home.state(AVAILABILITY) == "online")
                assert watch.stop() == 0
    assert set(home.said(ALERT)) == {"ON"} and home.state(f"{BASE}/away") == "ON"
    assert not home.events("acknowledged")
    assert json.loads(home.state(f"{BASE}/last_alert"))["urgent"]
    assert {(each["title"], each["type"]) for each in phone.received} == {
        ("Lounge: Somebody is on the floor", "failure")
    }
    assert Study.open(tmp_path / "study").events[: len(stored)].equals(stored)


@pytest.fixture
def guarded(tmp_path, needs):
    """A broker with TLS and a password."""
    needs("mosquitto", "mosquitto_passwd", "openssl")
    certificate = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    certificate += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.crt"
    for command in (certificate, "mosquitto_passwd -b -c users homebody hunter2"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "rights").write_text("user homebody\ntopic homebody/home/#\n")
    settings = "certfile ca.crt\nkeyfile key.pem\npassword_file users\nacl_file rights"
    with servers.mosquitto(tmp_path, settings) as broker:
        yield broker


@pytest.mark.parametrize(
    ("top", "password", "trust", "said"),
    [
        ("", "hunter2", 'ca_file = "ca.crt"', "MQTT: sent"),
        ("", "hunter3", 'ca_file = "ca.crt"', "MQTT: it refused the connection: not authorized"),
        ("", "hunter2", "tls = true", "MQTT: it cannot be reached: self-signed certificate"),
        ('name = "other"', "hunter2", 'ca_file = "ca.crt"', "MQTT: it refused the message: Not authorized"),
    ],
)
def test_a_test_alert_goes_through_each_channel(tmp_path, monkeypatch, guarded, top, password, trust, said):
    monkeypatch.setenv("MQTT_PASSWORD", password)
    monkeypatch.setattr("homebody.live.proof.PATIENCE_S", 5 if said.endswith("sent") else 1.5)
    with servers.Phone() as phone:
        login = f'username = "homebody"\npassword = "${{MQTT_PASSWORD}}"\n{trust}'
        (tmp_path / "watch.toml").write_text(top + WATCH.format(0, phone.address, guarded.port) + login)
        result = CliRunner().invoke(app, ["watch", str(tmp_path / "watch.toml"), "--test-alert"])
    assert said in result.output and "phone: sent" in result.output and "hunter" not in result.output
    assert result.exit_code == (not said.endswith("sent"))
    assert [(each["title"], each["attachments"]) for each in phone.received] == [("Homebody: test alert", [])]
