import av
import numpy as np
import pytest

from homebody.core.frame import Frame
from homebody.report.overlay import write_overlay
from homebody.report.painter import Painter
from homebody.room import Room
from homebody.sources import open_source
from tests.results import ROOM, made_up
from tests.videos import depth_walk, walk, write_video


@pytest.mark.parametrize(
    "pictures", [walk(12), depth_walk(12, 161, 121)], ids=["colour", "depth of odd size"]
)
def test_it_is_ordinary_h264_at_the_sources_own_times(tmp_path, pictures):
    times_s = [0, 1, 2, 2.1, 2.2, 2.3, 2.4, 2.5, 3, 4, 5, 6]
    source = open_source([write_video(tmp_path / "in.mkv", pictures, times_s=times_s)])
    _, findings, observations = made_up(duration_s=7)
    write_overlay(tmp_path / "out.mp4", source, observations, findings.events, ROOM, lambda _: None)
    with av.open(tmp_path / "out.mp4") as video:
        stream = video.streams.video[0]
        assert (stream.cctx.name, stream.cctx.pix_fmt, stream.cctx.width) == ("h264", "yuv420p", 640)
        assert [frame.time for frame in video.decode(stream)] == pytest.approx(times_s)
        assert video.duration / av.time_base == pytest.approx(7)


def test_boxes_are_drawn_on_the_person_and_zones_on_their_edges():
    _, findings, observations = made_up(people=1)
    black = np.zeros((120, 160, 3), np.uint8)

    def drawn(room, time_s):
        picture = Painter(observations, findings.events, room, (640, 480)).paint(Frame(time_s, 0, black))
        return picture.max(axis=2) > 100  # the coloured lines, without their dark edging

    box = observations.people.iloc[50]
    row = drawn(Room(), 5.0)[round(480 * (box["y1"] - 0.05))]
    assert np.flatnonzero(row)[[0, -1]] == pytest.approx([640 * box["x0"], 640 * box["x1"]], abs=2)
    assert not drawn(Room(), 19.5)[:440].any()  # nobody there: only the clock
    assert drawn(ROOM, 19.5)[400, 320]
