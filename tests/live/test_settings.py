import tomllib
from contextlib import suppress
from datetime import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from homebody.core.errors import InputError
from homebody.live.settings import SHIPPED_ALERTS
from homebody.live.settings_file import load_settings, write_example

LEAST = 'study = "study"\n[cameras.lounge]\naddress = "rtsp://me:hunter2@127.0.0.1/live"\n'


@pytest.fixture
def load(tmp_path):
    def read(text):
        (tmp_path / "watch.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_settings(tmp_path / "watch.toml")

    return read


def test_the_example_loads_with_all_its_options_and_states_the_true_defaults(tmp_path, monkeypatch, load):
    (tmp_path / "siglip").mkdir()
    for name in ("CAMERA_PASSWORD", "MQTT_PASSWORD", "NTFY_TOPIC"):
        monkeypatch.setenv(name, "hunter2")
    write_example(example := tmp_path / "example.toml")
    text = example.read_text(encoding="utf-8")
    for name, keys in tomllib.loads(text)["alerts"].items():
        assert keys.items() <= SHIPPED_ALERTS[name].items()
    lines = [
        line[2:] if line.startswith("# [") or line.split()[2:3] == ["="] else line
        for line in text.split("\n")
    ]
    found = load("\n".join(lines))
    assert found.mqtt.tls and found.notify.keys() == {"phone"} and "at_the_door" in found.alerts
    assert "hunter2" not in repr(found)
    with pytest.raises(InputError, match="is there already"):
        write_example(example)


def test_as_windows_or_a_loose_typist_would_save_it(load):
    text = 'Study = "study"\nTimeZone = "europe/paris"\n[Cameras."Living Room"]\nAddress = " RTSP://127.0.0.1/a"\n'
    text += '[alerts.On-Floor]\nafter_s = "15"\nhours = "22.30 – 7"\ncameras = "Living room"\n'
    found = load(text.replace("\n", "\r\n").encode("utf-8-sig"))
    rule = found.alerts["on_floor"]
    assert (found.timezone.key, rule.after_s, rule.cameras) == ("Europe/Paris", 15, ("living_room",))
    assert rule.hours == (time(22, 30), time(7)) and rule.until == "off_floor"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('study = "s"', "there is no camera"),
        (LEAST.replace("study =", "#"), "'study' is missing"),
        ('timezone = "Paris"\n' + LEAST, "line 1: .* the nearest name is 'Europe/Paris'"),
        (LEAST.replace("address", "adress"), "line 3: unknown key 'adress'; the nearest name is 'address'"),
        (LEAST.replace("rtsp:", "rtp:"), "line 3: 'address' cannot be used: it is no file"),
        (LEAST.replace("me:", "${NOT_SET}:"), "the environment variable NOT_SET is not set"),
        (LEAST.replace('live"', "live"), "line 3: not valid TOML"),
        (LEAST + 'room = "rtsp://me:hunter2@127.0.0.1"', "line 4: 'room' cannot be used"),
        (LEAST + "keep_days = 3", "belongs at the top of the file"),
        (LEAST + "[alerts.on_flor]\nafter_s = 5", "the nearest shipped alert is 'on_floor'"),
        (LEAST + "[alerts.on_floor]\nafter_s = -1", "line 5: 'after_s' should be greater than or equal to 0"),
        (LEAST + '[alerts.on_floor]\nhours = "10pm-7am"', "line 5: 'hours' should be two times of day"),
        (LEAST + '[alerts.on_floor]\ncameras = ["longe"]', "the nearest name is 'lounge'"),
        (LEAST + '[alerts.mine]\nwhen = "lying"', "line 4: 'after_s' is missing"),
        (LEAST + '[mqtt]\nhost = "mqtt://me:hunter2@127.0.0.1"', "line 5: 'host' is only a name"),
        (LEAST + '[mqtt]\nhost = "a"\npassword = "hunter2"', "needs 'username'"),
        (LEAST + '[notify]\nphone = "nosuch://hunter2"', "line 5: .*Apprise does not know"),
        (LEAST + "".join(f"[cameras.c{n}]\naddress = 0\n" for n in range(40)), "the limit is 32"),
    ],
)
def test_a_mistake_is_named_and_l6_no_password_is_repeated(load, caplog, text, message):
    with pytest.raises(InputError, match=message) as raised:
        load(text)
    assert "hunter2" not in str(raised.value) + caplog.text


KEYS = ["study", "timezone", "address", "rules", "hours", "cameras", "when", "host", "port", "notify", "mqtt"]
VALUES = ['""', '"x"', "1", "-1.5", "true", "[]", "[1, {}]", "{}", "{a = 1}", "22:00:00", "inf", '"\\u0000"']
TABLES = [
    "[cameras.lounge]",
    "[cameras]",
    "[alerts]",
    "[alerts.on_floor]",
    "[alerts.x]",
    "[mqtt]",
    "[notify]",
]
LINES = st.sampled_from(TABLES) | st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(LINES, max_size=2), st.lists(LINES, max_size=3))
def test_any_file_is_read_or_refused_plainly(tmp_path_factory, above, below):
    file = tmp_path_factory.getbasetemp() / "any.toml"
    file.write_text("\n".join([*above, LEAST, *below]))
    with suppress(InputError):
        assert load_settings(file).cameras
