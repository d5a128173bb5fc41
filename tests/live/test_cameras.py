import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.support.servers import free_port, wait_for
from homebody.cli import app
from homebody.live.receiver import Receiver
from homebody.sources import open_source
from homebody.sources.streams.address import parse_address
from homebody.sources.streams.capture import StreamError
from homebody.sources.streams.feed import Feed
from homebody.sources.streams.network import Stamper
from tests.live.films import FALL, film
from tests.videos import write_video


def feed(address, folder):
    return Feed(parse_address(address, folder), 10, 640, 320)


class Mjpeg(BaseHTTPRequestHandler):
    """Red pictures, 20 a second, for two seconds."""

    def do_GET(self):
        jpeg = cv2.imencode(".jpg", np.full((720, 1280, 3), (0, 0, 200), np.uint8))[1].tobytes()
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for _ in range(40):
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            self.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(0.05)


def test_an_http_camera(tmp_path):
    frames = []
    with ThreadingHTTPServer(("127.0.0.1", 0), Mjpeg) as server:
        Thread(target=server.handle_request).start()
        with pytest.raises(StreamError, match="ended"):
            frames.extend(
                each for _, each in feed(f"http://127.0.0.1:{server.server_port}/", tmp_path).frames()
            )
    assert 2 <= len(frames) < 40 and frames[0].colour.shape == (360, 640, 3)
    assert frames[-1].colour[0, 0].tolist() == pytest.approx([200, 0, 0], abs=5)


def test_l6_a_failure_holds_nothing_of_the_address(tmp_path):
    with pytest.raises(StreamError, match=r"^connection refused$"):
        feed(f"rtsp://me:hunter2@127.0.0.1:{free_port()}/", tmp_path).film(1)


def test_a_realsense_bag_plays_as_a_camera(data):
    pytest.importorskip("pyrealsense2", reason="the extra realsense is not installed")
    bag = min((data / "camera-formats/realsense").glob("*.bag"))
    (shape, frame), recorded = next(feed(f"realsense:{bag}", data).frames()), open_source([bag])
    assert shape.has_depth and shape.intrinsics.fx > 0
    depth_mm = next(recorded.frames(None, 320)).depth_mm
    assert np.median(frame.depth_mm[frame.depth_mm > 0]) == pytest.approx(
        np.median(depth_mm[depth_mm > 0]), 0.1
    )


def test_under_overload_the_newest_frame_is_taken(tmp_path):
    pictures = (np.full((48, 64, 3), 10 * index, np.uint8) for index in range(20))
    receiver = Receiver("hall", parse_address(write_video(tmp_path / "a.mp4", pictures, 10).name, tmp_path))
    Thread(target=receiver.run, args=[Event()]).start()
    wait_for(lambda: receiver.ended)
    assert receiver.take(0)[1].index == 19 and receiver.take(0) is None


def test_times_follow_the_camera_through_jitter_and_our_clock_through_a_jump():
    stamper, arrivals_s = Stamper(), 100 + np.arange(50) / 10 + np.tile([0, 0.3, 0.2, 0.1, 0], 10)
    times_s = [stamper.tell(index / 10, arrived_s) for index, arrived_s in enumerate(arrivals_s)]
    assert np.diff(times_s) == pytest.approx(0.1, abs=0.01)
    assert stamper.tell(9000.0, 105.0) == 105.0 and stamper.tell(0.0, 105.1) == 105.1


def test_the_lie_down_test_maps_its_spots(tmp_path):
    video = film(tmp_path, FALL.format(15), "depth")
    file = tmp_path / "watch.toml"
    file.write_text(
        f'study = "study"\n[cameras.hall]\naddress = "{video.name}"\n[alerts.on_floor]\nafter_s = 2'
    )
    result = CliRunner().invoke(app, ["watch", str(file), "--lie-down", "Hall"], "y\n<b>rug\n\n")
    assert "An alert would be raised" in result.output and "By night: an alert at 1 of 1" in result.output
    page = (tmp_path / "study/floor-tests/hall.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;rug" in page and "<rect" in page and "Not tried by day" in page
