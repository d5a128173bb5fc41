import base64
import io
import json
import signal
import socket
import subprocess
import sys
import wave
from contextlib import closing
from dataclasses import asdict, replace
from fractions import Fraction

import av
import cv2
import httpx
import numpy as np
import pandas as pd
import pytest

import homebody
from homebody.app import guard, publisher
from homebody.app.film import SOUND_RATE_HZ, Film
from homebody.app.scored import ABSENT, pack_curves
from homebody.app.server import Server
from homebody.app.zone_frame import ZoneFrame
from homebody.core.errors import HomebodyError
from homebody.core.events import PersonCurves
from homebody.room import Room, Zone
from homebody.room.file import format_room, load_room
from tests.app.conftest import serving
from tests.reviewing import SIZE, analysed, do, event, tracked_otherwise, visit
from tests.scripted import spans
from tests.videos import add_track, to_frame

SQUARE = {"kind": "area", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}


class Client(httpx.Client):
    def __init__(self, address):
        super().__init__(base_url=address.partition("/?")[0], trust_env=False, timeout=60)
        self.get(address).raise_for_status()

    def ask(self, path, **query):
        return self.get(f"/api/review/{path}", params={"name": "visit", **query})

    def tell(self, path, recording="visit", **order):
        return self.post(f"/api/review/{path}", params={"name": recording}, json=order)

    def correct(self, seen, **action):
        return self.tell("correct", observations=seen["observations"], latest=seen["latest"], action=action)


@pytest.fixture
def client(server):
    with closing(Client(server.address)) as connected:
        yield connected


def test_every_request_needs_the_token_and_our_host_and_origin(server, client):
    paths = ("/", "/static/main.js", "/api/study", "/api/review/frames", "/api/review/events.csv")
    with httpx.Client(base_url=client.base_url, trust_env=False) as stranger:
        assert {stranger.get(path).status_code for path in paths} == {401}
        assert stranger.get("/?token=wrong").status_code == 401
        bearer = {"Authorization": f"Bearer {server.address.partition('=')[2]}"}
        assert stranger.get("/api/study", headers=bearer).status_code == 200
    assert client.base_url.host == "127.0.0.1"
    assert client.get("/", headers={"Host": "example.org"}).status_code == 403
    assert client.post("/api/review/undo", headers={"Origin": "http://example.org"}).status_code == 403
    assert client.get("/", headers={"Host": "localhost:9", "Origin": "http://localhost:9"}).status_code == 200
    assert "default-src 'none'" in client.get("/").headers["content-security-policy"]


def test_the_address_given_to_the_browser_works_once(server):
    address = server.address_for_once()
    assert [httpx.get(address, trust_env=False).status_code for _ in range(2)] == [200, 401]


def test_only_the_studys_own_files_are_served_and_uploads_are_limited(client, study, tmp_path, monkeypatch):
    assert (
        client.get("/static/%2e%2e/server.py").status_code == client.get("/study.sqlite").status_code == 404
    )
    assert (
        "no recording is called"
        in client.ask("frames", name="../study.sqlite", start_s=0, length_s=0, count=1).text
    )
    (tmp_path / "private.txt").write_text("private")
    study.events_path.symlink_to(tmp_path / "private.txt")
    assert client.ask("events.csv").status_code == 400
    monkeypatch.setattr(guard, "MAX_EDIT_BYTES", 1000)
    assert client.tell("rules", after="x" * 1000).status_code == 413


@pytest.mark.parametrize(
    ("action", "told"),
    [
        (
            {"do": "event", "old": None, "new": [{"person": 1, "activity": " ", "start_s": 1, "end_s": 2}]},
            "activity",
        ),
        ({"do": "event", "old": None, "new": []}, "no event"),
        ({"do": "trial", "key": "a", "trial": {"go_s": 9, "end_s": 3}}, "the trial must end after"),
        ({"do": "trial", "key": "a", "trial": {"go_s": 999}}, "within the recording"),
    ],
)
def test_a_bad_correction_gets_one_line_and_is_not_stored(client, study, action, told):
    assert told in client.correct(client.ask("recording").json(), **action).json()["error"]
    assert study.corrected == []


def test_a_stale_tab_means_the_people_that_it_showed(client, study):
    seen = client.ask("recording").json()
    client.correct(seen, do="merge", person=1, other=2).raise_for_status()
    client.tell("undo", correction=1, undone=True)
    do(study, "split_person", 2, 15.0)
    client.correct(seen, do="name", person=1, name="Ann").raise_for_status()
    assert [person["name"] for person in client.ask("recording").json()["people"]] == ["Ann", "", ""]
    analysed(study.path, tracked_otherwise(lambda person, _: 3 - person))
    assert client.correct(seen, do="examiner", person=1, examiner=True).status_code == 409


def test_a_running_command_holds_up_zones_but_not_corrections(client, study):
    with homebody.Study.edit(study.path):
        assert client.correct(client.ask("recording").json(), do="finish", finished=True).status_code == 200
        assert "another command" in client.tell("zone", name="all", zone=SQUARE).json()["error"]
    assert client.get("/api/study").json()["recordings"][0]["finished"]


def test_edited_zones_and_rules_outlive_the_same_files_given_again(client, study, tmp_path):
    room_file, rules = (
        tmp_path / "room.toml",
        [{"path": "rules.pl", "text": "rest(P) :- sitting(P), in_zone(P, all)."}],
    )
    room_file.write_text(format_room(visit()[0]))
    client.tell("zone", name="All", zone=SQUARE).raise_for_status()
    client.tell("zone", old_name="door", name="door", zone=SQUARE).raise_for_status()
    client.tell("rules", before=[], after=rules).raise_for_status()
    assert client.tell("rules", before=[], after=[]).status_code == 409
    assert "'all'" in client.tell("zone", old_name="all", name="all", zone=None).json()["error"]
    events = homebody.reason(study, room=room_file).events
    assert len(spans(events, "rest")) == 1
    assert spans(events, "in_door", 1) == spans(events, "present", 1)

    (tmp_path / "got.toml").write_bytes(client.ask("room.toml").content)
    assert load_room(tmp_path / "got.toml") == study.recording("visit").setup.room
    homebody.reason(study, room=Room(zones={"door": Zone(polygon=SQUARE["polygon"][:3])}))
    assert [each["replaced"] for each in client.ask("recording").json()["history"]] == [False, True, False]


def test_zones_go_to_the_recordings_of_the_same_room(client, study):
    analysed(study.path, name="again")
    analysed(study.path, name="elsewhere", labels={"room": "hall.toml"})
    client.tell("zone", name="all", zone=SQUARE)
    assert client.ask("same-room").json() == {"again": True, "elsewhere": False}
    number = client.tell("adopt", "again", source="visit").json()["correction"]
    assert set(study.events.query("activity == 'in_all'")["recording"]) == {"visit", "again"}
    assert (
        "all" not in client.tell("undo", "again", correction=number, undone=True).json()["recording"]["zones"]
    )


def test_a_zone_is_stored_where_a_moved_camera_showed_it():
    frame, zone = ZoneFrame(np.array([[1, 0, 0.1], [0, 1, 0], [0.05, 0, 1]]), None, False), Zone(**SQUARE)
    assert frame.shown(zone).polygon[0] == (0.1, 0)
    assert np.allclose(frame.stored(frame.shown(zone)).polygon, zone.polygon, atol=2e-4)


def test_frames_come_with_their_times_and_leave_nothing_in_the_study(client, study):
    before = sorted(study.path.rglob("*"))
    pack = client.ask("frames", start_s=20.05, length_s=2, count=4).content
    end = 4 + int.from_bytes(pack[:4])
    index = json.loads(pack[4:end])
    assert index[0]["time_s"] <= 20.05 < index[0]["end_s"]
    assert [frame["time_s"] for frame in index[1:]] == [frame["shown_until_s"] for frame in index[:-1]]
    for frame in index:
        picture = cv2.imdecode(
            np.frombuffer(pack[end : (end := end + frame["bytes"])], np.uint8), cv2.IMREAD_COLOR
        )
        assert picture.mean() == pytest.approx(5 * int(frame["time_s"]), abs=2)
    assert sorted(study.path.rglob("*")) == before


def test_sound_is_in_step(study, tmp_path):
    with av.open(str(path := tmp_path / "beep.mp4"), "w") as output:
        picture = np.zeros((*SIZE[::-1], 3), np.uint8)
        video, audio = add_track(output, picture, 10), output.add_stream("aac", 48_000, layout="mono")
        times_s = np.arange(5 * 48_000) / 48_000
        beep = av.AudioFrame.from_ndarray(
            (np.sin(3000 * times_s) * (times_s > 3.2))[None].astype("f"), "fltp", "mono"
        )
        beep.sample_rate, beep.pts = 48_000, 0  # without a time, the encoder's delay would go unrecorded
        for index in range(50):
            output.mux(video.encode(to_frame(picture, index, Fraction(1, 10))))
        output.mux([*video.encode(), *audio.encode(beep), *audio.encode()])
    film = Film(replace(study.recording("visit"), paths=(path,)), np.arange(50) / 10)
    with wave.open(io.BytesIO(film.sound(2, 4))) as sound:
        loud = abs(np.frombuffer(sound.readframes(sound.getnframes()), np.int16).astype(int)) > 8000
    assert film.has_sound
    assert 2 + loud.argmax() / SOUND_RATE_HZ == pytest.approx(3.2, abs=0.01)


def test_a_curve_keeps_a_brief_fall_and_shows_an_absence():
    times_s = np.r_[0:10:0.1, 20:30:0.1]
    curves = PersonCurves(
        times_s, np.empty(0), {"fall": 1.0 * (times_s == 5), "sitting": 1.0 * (times_s < 5)}
    )
    packed = {name: list(base64.b64decode(text)) for name, text in pack_curves(curves, 0, 40, 8).items()}
    assert packed["fall"] == [0, 254, 0, ABSENT, 0, 0, 0, ABSENT]
    assert packed["sitting"][:2] == [254, 0]


def test_a_large_studys_files_are_written_by_another_process(study, monkeypatch):
    monkeypatch.setattr(publisher, "LARGE_BYTES", 0)
    study.events_path.mkdir()
    with pytest.raises(HomebodyError, match=r"events\.csv: cannot be written"):
        publisher.publish_aside(study)
    assert "sitting" in study.report_path.read_text("utf-8")


def test_an_unfinished_request_does_not_keep_the_server_from_stopping(study, monkeypatch):
    monkeypatch.setattr("homebody.app.server.LINGER_S", 0.1)
    with socket.socket() as tab:
        tab.settimeout(60)
        with serving(study) as server:
            url = httpx.URL(server.address)
            tab.connect((url.host, url.port))
            head = "Host: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
            tab.sendall(f"POST /api/review/undo?{url.query.decode()} HTTP/1.1\r\n{head}".encode())
            assert b"100 Continue" in tab.recv(1000)
        assert b"HTTP/1.1 200" not in tab.recv(1000)


def test_a_port_that_is_taken_is_told(study, client):
    with pytest.raises(HomebodyError, match="address already in use"):
        Server(study, port=client.base_url.port)


def test_the_command_writes_the_last_correction_out_before_it_stops(study):
    command = [sys.executable, "-m", "homebody", "serve", study.path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with closing(Client(process.stdout.readline().split()[1])) as client:
                sitting = asdict(event(study, "sitting"))
                client.correct(
                    client.ask("recording").json(), do="event", old=sitting, new=[]
                ).raise_for_status()
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert {"walking", "sitting"} & set(pd.read_csv(study.events_path)["activity"]) == {"walking"}
