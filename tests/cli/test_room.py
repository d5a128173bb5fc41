"""`homebody room`, zones that `analyze` proposes, and zones from other programs."""

import json
import socket
import time
import tomllib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import cv2
import numpy as np
import pytest

from homebody import analyze
from homebody.calibration.outlines import area_of
from homebody.facts.geometry import depth_inside
from homebody.formats.rooms import read_room
from homebody.pipeline import perceive, room_survey
from homebody.pipeline.review_setup import apply
from homebody.room import Room
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Study
from homebody.study.review.changes import Rezone
from tests.cli.visit import AT_TEA_S, MOUNT
from tests.colour_rooms import KeyedDetector, draw
from tests.scripted import near, spans
from tests.videos import write_video

SECRET = "hunter2"
BEDROOM = """seed 31
room 5 4.5
camera at 0.15 0.15 height 2.3 facing 42 pitch 25 roll 4 size 192 144
recording rate 3
door at 5 2
bed at 2.4 3.9
person ann
at 3 ann: enter
ann: lie on bed for 6
ann: leave
then room: light on for 3
"""


@pytest.fixture(scope="module")
def bedroom(tmp_path_factory):
    simulation = Simulation(Script(BEDROOM))
    return simulation, write_simulation(simulation, tmp_path_factory.mktemp("bedroom"), "depth")


def frigate(**cameras):
    lines = ["cameras:"]
    for camera, zones in cameras.items():
        lines += [f"  {camera}:", f"    ffmpeg: {{inputs: [path: 'rtsp://ann:{SECRET}@camera.invalid']}}"]
        lines += ["    zones:"]
        for name, polygon in zones.items():
            lines += [f"      {name}:", f"        coordinates: {','.join(map(str, np.ravel(polygon)))}"]
    Path("config.yml").write_text("\n".join(lines))


def tea():
    return read_room("room.toml").zones["tea"].polygon


def test_it_writes_the_camera_the_bed_and_the_door_with_a_preview(homebody, bedroom):
    simulation, video = bedroom
    assert "Preview:   new/home.png" in homebody("room", video, "--out new/home.toml").out
    room = read_room("new/home.toml")
    assert {name: zone.kind for name, zone in room.zones.items()} == {"bed": "bed", "entrance": "door"}
    for name, spot_m in (("bed", (2.4, 3.9, 0)), ("entrance", (4.9, 2, 0))):
        outline = np.array(room.zones[name].polygon)
        assert depth_inside(simulation.world.project(np.array([spot_m])), outline) > 0
        assert area_of(outline) < 0.12
    assert room.camera.height_m == pytest.approx(2.3, abs=0.2) and room.camera.height_sd_m
    assert room.view.fingerprint and "# The floor beneath a level top of" in Path("new/home.toml").read_text()
    assert cv2.imread("new/home.png").std() > 20


def test_without_a_room_file_the_bed_is_a_zone_and_stays_removed_once_the_app_removes_it(homebody, bedroom):
    simulation, video = bedroom
    study = analyze(video, "study", pose=False)
    (name,) = study.recordings
    assert "on_floor" not in {*study.events["activity"]}
    assert spans(study.events, "in_bed") == near(*spans(simulation.truth, "lying"), within_s=5)
    assert any("proposed" in notice and "bed" in notice for notice in study.notices(name))
    assert "kept the earlier room" not in homebody("analyze", video, "--out study --no-pose").out
    assert "in_bed" in {*study.events["activity"]}

    setup = study.recording(name).setup
    removal = Rezone("bed", setup.room.zones["bed"], None)
    study.correct(name, "Removed the zone bed", [removal])
    analyze(video, "study", pose=False, rate=2)  # perceived again, and so proposed again
    assert study.recording(name).setup.room.zones.keys() == apply(setup, [removal]).room.zones.keys()
    assert not analyze(video, "study", pose=False, rate=2, room=Room()).recording(name).setup.room.zones


def test_whoever_rolls_off_a_proposed_bed_is_on_it_and_then_on_the_floor(tmp_path):
    script = """room 5 4.5\ncamera at 2 0.15 facing 85 height 1.1 pitch 5 size 192 144\nrecording rate 3
        bed at 2.4 3.9\nperson ann at 3.6 2.6\nann: lie on bed for 4\nann: roll_off for 5"""
    simulation = Simulation(Script(script))
    Path("abed.pl").write_text("abed(P) :- on_bed_or_sofa(P), lying(P).")
    video = write_simulation(simulation, tmp_path / "film", "depth")
    events = analyze(video, "study", pose=False, rules="abed.pl").events
    (on_floor,) = spans(simulation.truth, "on_floor")
    assert spans(events, "on_floor") == near(on_floor, within_s=1)
    assert spans(events, "abed") == near((spans(simulation.truth, "lying")[0][0], on_floor[0]), within_s=1.5)


def test_a_zone_with_an_empty_name_takes_the_kind_of_what_fills_it(homebody, bedroom):
    simulation, video = bedroom
    analyze(video, "study", pose=False)
    corners_m = np.array([(x, y, z) for x in (1.4, 3.4) for y in (3.4, 4.4) for z in (0, 0.55)])
    bed = cv2.convexHull(simulation.world.project(corners_m).astype(np.float32))[:, 0].clip(0, 1)
    whole_room = [(0, 0), (1, 0), (1, 1), (0, 1)]
    frigate(bedroom={"zone_0": bed, "zone_1": whole_room})
    homebody("reason study --room config.yml")
    zones = Study.open("study").recording(video.stem).setup.room.zones
    assert {name: zone.kind for name, zone in zones.items()} == {"zone_0": "bed", "zone_1": "auto"}


def test_a_real_bed_is_proposed_although_the_first_frame_hides_it(homebody, data, detr):
    homebody("room", data / "gmdcsa24/Subject_2/Fall/13.mp4", "--out new.toml --seconds 0.3")
    assert depth_inside(np.array([(0.5, 0.6)]), np.array(read_room("new.toml").zones["bed"].polygon)) > 0


def test_frigates_zones_are_scored_and_its_passwords_go_nowhere(homebody):
    frigate(kitchen={"tea": tea()}, hall={"mat": [(0, 0), (0.1, 0), (0.1, 0.1)]})
    (problem,) = homebody("analyze visit.mkv --out study --room config.yml", status=1).problems
    assert problem.endswith("--camera: kitchen, hall") and not Path("study").exists()
    homebody("analyze visit.mkv --out study --room config.yml --camera kitchen --no-pose")
    assert spans(Study.open("study").events, "in_tea") == near(AT_TEA_S, within_s=0.5)
    assert not any(
        SECRET.encode() in path.read_bytes() for path in Path("study").rglob("*") if path.is_file()
    )
    assert "give that with --room" in homebody("reason study --camera hall", status=1).problems[0]


def test_a_manifest_chooses_a_camera_for_each_recording(homebody):
    frigate(kitchen={"tea": tea()}, hall={"mat": tea()})
    Path("visits.csv").write_text("file,room,Camera\nvisit.mkv,config.yml,kitchen\nbrief.mkv,,hall\n")
    homebody("analyze --manifest visits.csv --out study --room config.yml --no-pose --jobs 1")
    homebody("reason study --room config.yml")
    recordings = Study.open("study").recordings
    assert {name: [*each.setup.room.zones] for name, each in recordings.items()} == {
        "visit": ["tea"],
        "brief": ["mat"],
    }


def test_labelme_zones_become_a_room_file_without_the_photograph(homebody):
    shape = {"label": "Tea corner", "points": (np.array(tea()) * (640, 480)).tolist()}
    drawing = {"shapes": [shape], "imageWidth": 640, "imageHeight": 480, "imageData": "PHOTOGRAPH"}
    Path("frame.json").write_text(json.dumps(drawing))
    homebody("room visit.mkv --out new.toml --room frame.json")
    room = read_room("new.toml")
    assert room.zones["tea_corner"].polygon == tea() and "PHOTOGRAPH" not in Path("new.toml").read_text()
    assert room.camera.pitch_deg == pytest.approx(MOUNT.pitch_deg, abs=1)


@pytest.mark.parametrize("there", ["mine.toml", "mine.png"])
def test_no_file_is_replaced_unasked(homebody, there):
    Path(there).write_text("mine")
    assert "--force" in homebody("room brief.mkv --out mine.toml", status=1).problems[0]
    assert [path.read_text() for path in Path().glob("mine.*")] == ["mine"]
    homebody("room brief.mkv --out mine.toml --force")
    assert "camera" in tomllib.loads(Path("mine.toml").read_text())


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("brief.mkv --out brief.mkv --force", "ends in .toml"),
        ("brief.mkv --out new.toml --seconds 0", "above 0"),
        ("none.mkv --out new.toml", "no such file"),
        ("black.mp4 --out new.toml --detector none", "no such file"),
        ("blank.mkv --out new.toml", "never shows the room"),
        (f"ftp://ann:{SECRET}@camera.invalid --out new.toml", "begins with rtsp://"),
        (f"rtsp://ann:{SECRET}@camera.invalid --out new.toml --seconds 999", "120 s at most"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(homebody, words, message):
    write_video(Path("blank.mkv"), [np.zeros((60, 80), np.uint16)] * 10)
    (problem,) = homebody("room", words, status=1).problems
    assert message in problem and SECRET not in problem and not list(Path().glob("new.*"))


class Mjpeg(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(ConnectionError):
            for index in range(600):
                jpeg = cv2.imencode(".jpg", draw([], index=index))[1].tobytes()
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(0.05)

    def log_message(self, *_):
        pass


def test_a_live_camera_gives_a_room_file_that_holds_nothing_of_its_address(homebody, monkeypatch):
    for module in (perceive, room_survey):
        monkeypatch.setattr(module, "load_detector", lambda _: KeyedDetector())
    with HTTPServer(("127.0.0.1", 0), Mjpeg) as server:
        Thread(target=server.handle_request, daemon=True).start()
        address = f"http://ann:{SECRET}@127.0.0.1:{server.server_port}/"
        said = homebody("room", address, "--out live.toml --seconds 1")
    assert read_room("live.toml").camera.width == 320
    for text in (said.out, *said.problems, Path("live.toml").read_text()):
        assert SECRET not in text and "127.0.0" not in text


def test_a_camera_that_does_not_answer_is_reported_without_its_address(homebody):
    with socket.socket() as unanswered:  # ours, so that nothing else can be listening on it
        unanswered.bind(("127.0.0.1", 0))
        address = f"rtsp://ann:{SECRET}@127.0.0.1:{unanswered.getsockname()[1]}/main"
        (problem,) = homebody("room", address, "--out new.toml", status=1).problems
    assert problem.startswith("error: the camera: ") and SECRET not in problem and "127.0" not in problem
