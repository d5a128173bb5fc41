"""Seeking must give the very frame that a plain pass gives at that index."""

import numpy as np
import pytest

from homebody.sources import open_source
from homebody.sources.playback import Playback
from tests.videos import cut_off, depth_walk, walk, write_pictures, write_video

COUNT = 60
GROUPS = {"options": {"g": "12", "bf": "2"}}
UNEVEN_S = np.concatenate([np.arange(20) / 4, 5 + np.arange(20) / 50, 6 + np.arange(20) / 3])


def reset_clock(folder):
    parts = [write_video(folder / f"{n}.ts", walk(COUNT)[n::2], **GROUPS).read_bytes() for n in range(2)]
    (folder / "joined.ts").write_bytes(b"".join(parts))
    return [folder / "joined.ts"]


KINDS = {
    "mp4": lambda folder: [write_video(folder / "a.mp4", walk(COUNT), rotation=90, **GROUPS)],
    "uneven": lambda folder: [write_video(folder / "a.mkv", walk(COUNT), times_s=UNEVEN_S + 7, **GROUPS)],
    "avi": lambda folder: [write_video(folder / "a.avi", walk(COUNT), **GROUPS)],
    "ts": lambda folder: [write_video(folder / "a.ts", walk(COUNT), **GROUPS)],
    "bare": lambda folder: [write_video(folder / "a.h264", walk(COUNT), **GROUPS)],
    "depth": lambda folder: [write_video(folder / "a.mkv", depth_walk(COUNT))],
    "cut off": lambda folder: [cut_off(write_video(folder / "a.mkv", depth_walk(COUNT)), 0.7)],
    "reset clock": reset_clock,
    "folder": lambda folder: [
        write_pictures(folder / "a", walk(COUNT), [f"{n / 10 + 1e9:.2f}.png" for n in range(COUNT)])
    ],
    "parts": lambda folder: [
        write_video(folder / f"{n}.mp4", walk(COUNT)[n * 20 : n * 20 + 20], 10 + 5 * n, **GROUPS)
        for n in range(3)
    ],
}


def check_seeking(source):
    frames = [frame.colour if frame.depth_mm is None else frame.depth_mm for frame in source.frames()]
    playback, last = Playback(source, source.frame_times_s, 4096), len(frames) - 1
    for index in [last, 0, *np.random.default_rng(0).integers(0, last, 10), *range(last // 4, last)]:
        colour, depth_mm = playback.read(index)
        assert np.array_equal(colour if depth_mm is None else depth_mm, frames[index]), index


@pytest.mark.parametrize("fps", [None, 25])
@pytest.mark.parametrize("kind", KINDS)
def test_any_frame_is_found(tmp_path, kind, fps):
    check_seeking(open_source(KINDS[kind](tmp_path), fps))


def test_depth_cameras_files_are_played(data):
    folder = data / "camera-formats"
    for path in (folder / "azure-kinect/recording.mkv", *folder.glob("realsense/*.bag")):
        source = open_source([path])
        *_, last = source.frames()
        assert np.array_equal(Playback(source, source.frame_times_s, 4096).read(last.index)[1], last.depth_mm)


def test_a_late_frame_is_reached_without_passing_the_early_ones(tmp_path, monkeypatch):
    source = open_source(KINDS["uneven"](tmp_path))
    list(source.frames())
    (part,), passed = source.parts, []
    shots_from = part.shots_from
    monkeypatch.setattr(part, "shots_from", lambda s: (passed.append(shot) or shot for shot in shots_from(s)))
    assert Playback(source, source.frame_times_s, 4096).read(COUNT - 3)
    assert len(passed) <= 12
