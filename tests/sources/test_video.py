import socket
from fractions import Fraction

import av
import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.sources import open_source
from homebody.sources.track import Track
from tests import videos

WALK = videos.walk(40)
NOISY_WALK = [videos.with_noise(picture, 4, np.random.default_rng(0)) for picture in WALK]


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


def read(path, **options):
    source = open_source([path], **options)
    return source, list(source.frames())


@pytest.fixture
def decoded(monkeypatch):
    """The packets that reach a decoder."""
    packets, decode = [], Track._decode
    monkeypatch.setattr(Track, "_decode", lambda self, packet: packets.append(packet) or decode(self, packet))
    return packets


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_f1_a_tagged_rotation_comes_out_upright(tmp_path, rotation, mirrored):
    path = videos.write_video(tmp_path / "phone.mp4", WALK[:3], rotation=rotation, mirrored=mirrored)
    source, frames = read(path)
    assert (source.width, source.height) == (160, 120)
    assert difference(frames[0].colour, WALK[0]) < 4
    assert source.sample(1, 80)[0].colour.shape == (60, 80, 3)


def test_narrow_pixels_are_made_square(tmp_path):
    source, frames = read(videos.write_video(tmp_path / "dv.mp4", WALK[:3], pixel_aspect=Fraction(3, 2)))
    assert (source.width, source.height) == (240, 120)
    assert frames[0].colour.shape == (120, 240, 3)


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mkv", {}), ("a.ts", {}), ("webm.mp4", {"container": "webm", "codec": "libvpx"})],
)
def test_f2_times_are_the_true_seconds_from_the_first_frame(tmp_path, name, options):
    times_s = np.concatenate([np.arange(5), 5 + np.arange(300) / 60, 10 + np.arange(5)])
    path = videos.write_video(tmp_path / name, videos.walk(310, 64, 48), 25, times_s=times_s + 7, **options)
    source, _ = read(path)
    assert source.frame_times_s == pytest.approx(times_s, abs=0.002)
    assert source.duration_s == pytest.approx(15, abs=0.01)
    assert source.faults == []
    assert len(list(source.frames(10))) == pytest.approx(5 + 50 + 5, abs=1)


@pytest.mark.parametrize("name", ["b-frames.avi", "bare.h264", "a.flv", "a.nut"])
def test_containers_with_poor_timestamps_give_a_steady_clock(tmp_path, name):
    source, frames = read(videos.write_video(tmp_path / name, WALK))
    assert source.frame_times_s == pytest.approx(np.arange(40) / 10)
    assert difference(frames[20].colour, WALK[20]) < 4
    assert source.faults == []


def test_a_stream_with_no_times_asks_for_its_rate(tmp_path):
    path = videos.write_video(tmp_path / "camera.mjpeg", WALK, codec="mjpeg")
    with pytest.raises(InputError, match="--fps"):
        open_source([path])
    assert read(path, fps=4)[0].duration_s == pytest.approx(10)


def test_a_given_rate_replaces_the_timestamps(tmp_path):
    source, _ = read(videos.write_video(tmp_path / "a.mp4", WALK), fps=20)
    assert source.frame_times_s == pytest.approx(np.arange(40) / 20)
    assert source.expected_duration_s == pytest.approx(2)
    assert source.sample(3)[-1].time_s == pytest.approx(1.95)


def test_a_change_of_size_and_a_reset_clock_do_not_break_the_stream(tmp_path):
    halves = [videos.walk(20), videos.walk(20, 320, 240)]
    path = tmp_path / "both.ts"
    path.write_bytes(b"".join(videos.write_video(tmp_path / "a.ts", half).read_bytes() for half in halves))
    source, frames = read(path)
    assert {frame.colour.shape for frame in frames} == {(120, 160, 3)}
    assert source.frame_times_s == pytest.approx(np.arange(40) / 10)


def test_f4_parts_share_one_clock(tmp_path):
    paths = [videos.write_video(tmp_path / name, WALK) for name in ("1.mp4", "2.mkv")]
    source = open_source(paths)
    frames = list(source.frames(5))
    assert source.frame_times_s == pytest.approx(np.arange(80) / 10)
    assert [frame.index for frame in frames] == list(range(0, 80, 2))
    assert source.duration_s == source.expected_duration_s == pytest.approx(8)
    assert source.files == tuple(paths)
    assert [frame.time_s for frame in source.sample(5)] == pytest.approx([0, 2, 3.9, 6, 7.9])


@pytest.mark.parametrize("other", [videos.depth_walk(3), videos.walk(3, 120, 160)])
def test_unlike_parts_are_not_joined(tmp_path, other):
    paths = [videos.write_video(tmp_path / "1.mp4", WALK[:3]), videos.write_video(tmp_path / "2.mkv", other)]
    with pytest.raises(InputError, match=r"2\.mkv: cannot be joined"):
        open_source(paths)


@pytest.mark.parametrize(
    ("name", "codec", "layout"), [("d.mkv", "ffv1", "gray16le"), ("d.mov", "png", "gray16be")]
)
def test_depth_is_exact_and_never_blended(tmp_path, name, codec, layout):
    pictures = videos.depth_walk(15)
    source, frames = read(videos.write_video(tmp_path / name, pictures, codec=codec, pixel_format=layout))
    assert (source.has_depth, source.has_colour) == (True, False)
    assert np.array_equal([frame.depth_mm for frame in frames], pictures)
    small = list(source.frames(2, 50))[-1].depth_mm
    assert small.shape == (38, 50)
    assert set(np.unique(small)) == {2000, 4000}


def test_f6_depth_is_never_the_infrared_track_and_takes_its_colour(tmp_path):
    depth = videos.depth_walk(40)
    tracks = {"IR": [picture // 7 for picture in depth], "COLOR": WALK, "DEPTH": depth}
    source, frames = read(videos.write_tracks(tmp_path / "rgbd.mkv", tracks))
    assert (source.has_depth, source.has_colour, source.faults) == (True, True, [])
    assert np.array_equal([frame.depth_mm for frame in frames], depth)
    assert max(difference(frame.colour, WALK[frame.index]) for frame in frames) < 3


def test_depth_goes_on_when_its_colour_ends(tmp_path):
    _, frames = read(videos.write_tracks(tmp_path / "a.mkv", {"DEPTH": videos.depth_walk(40), "C": WALK[:9]}))
    assert (len(frames), frames[-1].colour) == (40, None)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"container_options": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("unfinished.mkv", {"container_options": {"live": "1"}}),
        ("a.avi", {"codec": "mjpeg"}),
        ("a.webm", {"codec": "libvpx"}),
    ],
)
def test_f7_a_cut_off_file_gives_its_start_and_a_fault(tmp_path, name, options):
    path = videos.write_video(tmp_path / name, NOISY_WALK, **options)
    assert read(path)[0].faults == []
    source, frames = read(videos.cut_off(path, 0.8))
    assert 5 < len(frames) < 40
    assert "cut off" in source.faults[0]
    assert len(source.sample(5)) > 1


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_f7_frames_after_a_damaged_stretch_keep_their_times(tmp_path, name):
    path = videos.write_video(tmp_path / name, NOISY_WALK * 4, options={"g": "10"})
    content = bytearray(path.read_bytes())
    middle, length = len(content) // 2, len(content) // 8
    content[middle : middle + length] = bytes(length)
    path.write_bytes(content)
    source, frames = read(path)
    assert frames[-1].time_s == pytest.approx(15.9)
    assert "damaged" in source.faults[0]


def test_f7_every_whole_frame_before_a_cut_is_kept(tmp_path):
    path = videos.write_video(tmp_path / "a.mp4", NOISY_WALK, container_options={"movflags": "faststart"})
    with av.open(str(path)) as container:
        broken = list(container.demux())[20]
    path.write_bytes(path.read_bytes()[: broken.pos + broken.size // 2])
    assert len(read(path)[1]) == 20


def write_sound(path, with_video=False):
    with av.open(str(path), "w") as output:
        video = videos.add_track(output, WALK[0], 10) if with_video else None
        sound = output.add_stream("flac", rate=8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 80000), np.int16), "s16", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        for index, picture in enumerate(WALK if video else []):
            output.mux(video.encode(videos.to_frame(picture, index, Fraction(1, 10))))
        output.mux([*(video.encode() if video else []), *sound.encode(silence), *sound.encode()])
    return path


def test_sound_that_outlasts_the_picture_is_no_fault(tmp_path):
    source, _ = read(write_sound(tmp_path / "a.mkv", with_video=True))
    assert (source.faults, source.duration_s) == ([], pytest.approx(4))


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("gone.mp4", lambda path: None, "no such file"),
        ("empty.mp4", lambda path: path.touch(), "is empty"),
        ("text.mp4", lambda path: path.write_text("Notes from the visit.\n" * 500), "not a video"),
        ("notes.txt", lambda path: path.write_text("Notes from the visit.\n" * 500), "not a video"),
        ("cut.mp4", lambda path: videos.cut_off(videos.write_video(path, NOISY_WALK)), "cut off"),
        ("sound.mkv", write_sound, "no video track"),
        ("1.png", lambda path: videos.write_pictures(path.parent, WALK[:1]), "single picture"),
        ("1.jpg", lambda path: videos.write_pictures(path.parent, WALK[:1], ["1.jpg"]), "single picture"),
        ("ir.mkv", lambda path: videos.write_tracks(path, {"IR": videos.depth_walk(2)}), "only an infrared"),
        ("wide.mp4", lambda path: videos.write_video(path, videos.walk(1, 8400, 16)), "limit of 8K"),
    ],
)
def test_f7_what_is_no_recording_gets_one_line(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        open_source([tmp_path / name])


def test_a_list_of_files_does_not_open_them(tmp_path):
    videos.write_video(tmp_path / "private.ts", WALK)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.ts\n")
    with pytest.raises(InputError, match="not a video"):
        open_source([tmp_path / "list.mp4"])


def test_a_playlist_does_not_reach_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/1.ts"
        path = tmp_path / "list.m3u8"
        path.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{address}\n#EXT-X-ENDLIST\n")
        with pytest.raises(InputError, match="not a video"):
            open_source([path])
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_is_only_a_name(tmp_path):
    path = videos.write_video(tmp_path / "a.mp4", WALK).rename(tmp_path / "=concat:visite é %d <b>.mp4")
    assert len(read(path)[1]) == 40


def test_skipped_frames_that_stand_alone_are_not_decoded(tmp_path, decoded):
    pictures = videos.depth_walk(30)
    source = open_source([videos.write_video(tmp_path / "d.mkv", pictures, 30, options={"g": "1"})])
    decoded.clear()
    assert np.array_equal([frame.depth_mm for frame in source.frames(10)], pictures[::3])
    assert len(decoded) == 10


def test_a_short_clip_with_one_keyframe_is_sampled_throughout(tmp_path):
    source = open_source([videos.write_video(tmp_path / "a.mp4", WALK)])
    frames = source.sample(5, 320)
    assert [frame.index for frame in frames] == [0, 10, 20, 30, 39]
    assert difference(frames[2].colour, WALK[20]) < 4
    assert source.sample(5, 320, within_s=2)[-1].time_s == pytest.approx(2)
    assert (source.frame_times_s.size, source.faults) == (0, [])


@pytest.mark.parametrize(("interval", "most_decoded", "reach_s"), [(50, 60, 140), (9999, 450, 30)])
def test_sampling_a_long_file_is_cheap(tmp_path, decoded, interval, most_decoded, reach_s):
    options = {"g": str(interval), "sc_threshold": "0"}
    source = open_source([videos.write_video(tmp_path / "a.mp4", videos.walk(1500, 64, 48), options=options)])
    times_s = [frame.time_s for frame in source.sample(12)]
    assert len(times_s) == 12
    assert times_s[-1] > reach_s
    assert len(decoded) < most_decoded
