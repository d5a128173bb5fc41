import pytest

from homebody.core.errors import InputError
from homebody.room import CameraSettings, Room, Zone
from homebody.room.file import format_room, load_room

TEXT = """\
# The kitchen
[camera]
width = 640
height = 480
fx = 567.9
height_m = 2.36

[zones.tea_corner]
kind = "counter"
anchor = "hand"
polygon = [
    [0.48, 0.70], [0.70, 0.70],
    [0.70, 0.99],
]

[zones."café"]
polygon = [[0.1, 0.1], [0.3, 0.1], [0.3, 1.02]]
"""
ROOM = Room(
    camera=CameraSettings(width=640, height=480, fx=567.9, height_m=2.36),
    zones={
        "tea_corner": Zone(kind="counter", anchor="hand", polygon=((0.48, 0.7), (0.7, 0.7), (0.7, 0.99))),
        "café": Zone(polygon=((0.1, 0.1), (0.3, 0.1), (0.3, 1.02))),
    },
)
CAFE = "[[0.1, 0.1], [0.3, 0.1], [0.3, 1.02]]"


def load(folder, content):
    path = folder / "room.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_room(path)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.upper(),
        TEXT.replace("tea_corner", '"Tea corner"'),
        TEXT.replace("é", "e\u0301"),
        format_room(ROOM),
    ],
    ids=["clean", "bom", "crlf", "capitals", "spaces", "combining accent", "written by us"],
)
def test_files_as_people_save_them_give_the_same_room(tmp_path, text):
    assert load(tmp_path, text) == ROOM


def test_an_empty_file_is_a_room_with_everything_estimated(tmp_path):
    assert load(tmp_path, "") == load(tmp_path, format_room(Room())) == Room()


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("height_m", "hieght_m", 6, "unknown key 'hieght_m'; the nearest name is 'height_m'"),
        ("[camera]", "[camra]", 2, "unknown table 'camra'; the nearest name is 'camera'"),
        ("[zones.tea", "[zone.tea", 8, "the nearest name is 'zones'"),
        ("[camera]", "", 3, "belongs under a line [camera]"),
        ('"counter"', '"conter"', 9, "unknown kind 'conter'; the nearest name is 'counter'"),
        ('"hand"', '"hands"', 10, "unknown anchor 'hands'; the nearest name is 'hand'"),
        (f"polygon = {CAFE}", f"polgon = {CAFE}", 17, "the nearest name is 'polygon'"),
        (f"polygon = {CAFE}", "", 16, "needs a polygon"),
        (CAFE, "[[10, 10], [300, 10], [300, 200]]", 17, "looks like pixels"),
        (CAFE, "[[0.1, 0.1], [0.2, 0.2], [0.3, 0.3]]", 17, "has no area"),
        (CAFE, "[[0.1, 0.1], [0.5, 0.1], [0.1, 0.5], [0.5, 0.5]]", 17, "crosses itself"),
        (CAFE, "[[0.1, 0.1], [0.3, 0.1]]", 17, "three or more"),
        (CAFE, "[0.1, 0.1, 0.3, 0.1, 0.3, 0.3]", 17, "[x, y] points"),
        ("[0.70, 0.99]", "[0.70, nan]", 11, "[x, y] points"),
        ("width = 640\nheight = 480", "\n", 5, "needs both width and height"),
        ("567.9", "3.6", 5, "focal length in pixels"),
        ("fx = 567.9", "cx = 0.5", 5, "in pixels"),
        ("2.36", "236", 6, "in metres"),
        ("2.36", "-2", 6, "height_m should be greater than 0"),
        ("2.36", '"high"', 6, "height_m should be a valid number"),
        ("height_m = 2.36", 'start_time = "9pm"', 6, "time of day"),
        ("2.36", "true", 6, "true or false"),
        ("2.36", "2,36", 6, "not valid TOML"),
        ("fx = 567.9", "WIDTH = 320", 3, "twice"),
        ("height_m = 2.36", "distortion = [0.1]", 6, "4, 5 or 8 numbers"),
        ("height_m = 2.36", "distortion = 0.1", 6, "a list of numbers"),
        ("fx = 567.9", "distortion = [0.1, 0, 0, 0]", 5, "needs fx"),
        ("height_m", "height_sd_m", 6, "which is not given"),
        ("[camera]", '[view]\nfingerprint = "AAAB"\n[camera]', 3, "damaged"),
        ("[zones.tea_corner]", "[zones]", 9, "[zones.NAME]"),
        ("[zones.tea_corner]", "[[zones.tea_corner]]", 8, "[zones.NAME]"),
        ("tea_corner", '"<b>"', 8, "letters, digits"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, old, new, line, words):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, TEXT.replace(old, new))
    assert words in refusal.value.cause
    assert str(refusal.value).startswith(f"{tmp_path / 'room.toml'}, line {line}: ")


@pytest.mark.parametrize(
    ("content", "words"),
    [(TEXT.encode("utf-16"), "UTF-8"), (b"#" * 2_000_000, "too large")],
    ids=["utf-16", "huge"],
)
def test_what_is_not_a_room_file_is_refused(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        load(tmp_path, content)


def test_too_many_zones_are_refused_at_the_first_beyond_the_limit(tmp_path):
    zones = (f"[zones.z{number}]\npolygon = [[0, 0], [1, 0], [1, 1]]\n" for number in range(201))
    (path := tmp_path / "room.toml").write_text("".join(zones))
    with pytest.raises(InputError, match="line 402: the limit is 200 zones"):
        load_room(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere\.toml: no such file"):
        load_room(tmp_path / "nowhere.toml")
