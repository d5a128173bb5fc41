import struct

import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.sources import expand_inputs, open_source
from tests import videos

WALK = videos.walk(12)
DEPTH = videos.depth_walk(12)
STAMPS_S = 1305031102.5 + np.cumsum([0.25, 0.125, 0.0625] * 4)


def test_f5_pictures_come_in_natural_order_without_strays(tmp_path):
    pictures = [np.full((6, 8), 1000 + index, np.uint16) for index in range(108)]
    folder = videos.write_pictures(tmp_path / "visite été", pictures)
    (folder / "7.png").rename(folder / "7.PNG")
    videos.write_pictures(folder, WALK[:1], ["cover.jpg"])
    for stray in (".DS_Store", "._1.png", "notes.txt"):
        (folder / stray).write_text("stray")
    source = open_source([folder], fps=20)
    assert np.array_equal([frame.depth_mm for frame in source.frames()], pictures)
    assert (source.duration_s, source.faults, len(source.files)) == (pytest.approx(5.4), [], 108)
    assert [frame.index for frame in source.sample(3)] == [0, 54, 107]


def test_f5_numbered_pictures_ask_for_a_rate(tmp_path):
    with pytest.raises(InputError, match="--fps"):
        open_source([videos.write_pictures(tmp_path, WALK)])


@pytest.mark.parametrize("name", [lambda at: f"{at}.png", lambda at: f"rgb_{round(at * 1e6)}.png"])
def test_f5_time_comes_from_the_names(tmp_path, name):
    source = open_source([videos.write_pictures(tmp_path, WALK, [name(at) for at in STAMPS_S])])
    assert np.array_equal([frame.colour for frame in source.frames()], WALK)
    assert source.frame_times_s == pytest.approx(STAMPS_S - STAMPS_S[0], abs=1e-5)


def test_a_tum_recording_is_read_only_where_its_scale_is_known(tmp_path):
    videos.write_pictures(tmp_path / "depth", [5 * each for each in DEPTH], [f"{at}.png" for at in STAMPS_S])
    videos.write_pictures(tmp_path / "rgb", WALK, [f"{at + 0.01}.png" for at in STAMPS_S])
    with pytest.raises(InputError, match="fifths of a millimetre"):
        open_source([tmp_path])
    (tmp_path / "depth.txt").write_text("# depth maps\n# file: 'rgbd_dataset_freiburg1_xyz.bag'\n")
    assert np.array_equal([frame.colour for frame in open_source([tmp_path]).frames()], WALK)
    for folder in (tmp_path, tmp_path / "depth"):
        assert np.array_equal([frame.depth_mm for frame in open_source([folder]).frames()], DEPTH)


def test_a_series_of_each_kind_is_paired_but_two_of_a_kind_are_refused(tmp_path):
    videos.write_pictures(tmp_path, WALK, [f"colour{index}.png" for index in range(12)])
    videos.write_pictures(tmp_path, DEPTH, [f"depth{index}.png" for index in range(12)])
    last = list(open_source([tmp_path], fps=10).frames())[-1]
    assert np.array_equal(last.colour, WALK[-1])
    assert np.array_equal(last.depth_mm, DEPTH[-1])
    videos.write_pictures(tmp_path, DEPTH, [f"ir{index}.png" for index in range(12)])
    with pytest.raises(InputError, match="several series"):
        open_source([tmp_path], fps=10)


def test_an_exif_rotation_is_applied(tmp_path):
    videos.write_pictures(tmp_path, [np.rot90(picture) for picture in WALK[:2]], ["1.jpg", "2.jpg"])
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x0112, 3, 1, 6, 0, 0)
    for path in tmp_path.iterdir():
        path.write_bytes(
            b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + path.read_bytes()[2:]
        )
    first = next(open_source([tmp_path], fps=1).frames())
    assert np.abs(first.colour.astype(int) - WALK[0]).mean() < 4


def test_f7_damaged_pictures_are_skipped_and_counted(tmp_path):
    videos.write_pictures(tmp_path, WALK)
    (tmp_path / "1.png").write_bytes(b"")
    videos.cut_off(tmp_path / "7.png")
    source = open_source([tmp_path], fps=30)
    assert [frame.index for frame in source.frames(10)] == [1, 3, 7, 9]
    assert source.faults == ["2 of its frames could not be read"]


@pytest.mark.parametrize(
    ("pictures", "cause"),
    [([], "no pictures"), (WALK[:1], "single picture"), (videos.walk(2, 8400, 16), "limit of 8K")],
)
def test_a_folder_that_is_no_recording_gets_one_line(tmp_path, pictures, cause):
    with pytest.raises(InputError, match=cause):
        open_source([videos.write_pictures(tmp_path, pictures)], fps=10)


def test_a_folder_of_recordings_stands_for_them(tmp_path):
    recordings = ["a/2.MP4", "a/10.mkv", "b/deep/1.bag"]
    others = [
        "a/._2.MP4",
        "a/2.jpg",
        "a/10.jpg",
        "a/notes.txt",
        "out/report.html",
        "out/events.csv",
        "out/2.mp4",
    ]
    for name in [*recordings, *others, "c/1.png", "c/2.png", "d/rgb/1.png", "d/depth/1.png"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    expected = [tmp_path / name for name in [*recordings, "c", "d", "missing"]]
    assert expand_inputs([tmp_path, tmp_path / "missing"]) == expected
