import pytest

from homebody.core.errors import InputError
from homebody.room.file import format_room, load_room
from homebody.room.room import Scale

BETWEEN = "between = [[0.2, 0.9], [0.7, 0.6]]"


def load(folder, text):
    (folder / "room.toml").write_text(text, encoding="utf-8")
    return load_room(folder / "room.toml")


def test_a_scale_and_detectors_are_read_and_written(tmp_path, monkeypatch):
    (tmp_path / "flat").mkdir()
    (tmp_path / "chat 🐈.npz").touch()
    monkeypatch.chdir(tmp_path)
    text = f'[scale]\nlength_m = 3\n{BETWEEN}\n[detectors]\nCat = "../chat 🐈.npz"\n'
    room = load(tmp_path.joinpath("flat").relative_to(tmp_path), text)
    assert room.scale == Scale(length_m=3, between=((0.2, 0.9), (0.7, 0.6)))
    assert room.detectors == {"cat": tmp_path / "chat 🐈.npz"}
    assert load(tmp_path, format_room(room)) == room


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("[scale]\nperson_height_m = 172", 2, "in metres"),
        ("person_height_m = 1.7", 1, "belongs under a line [scale]"),
        ("[scale]\nlength_m = 3", 2, "needs 'between'"),
        (f"[scale]\n{BETWEEN}", 2, "needs 'length_m'"),
        (f"[scale]\nlength_m = 300\n{BETWEEN}", 2, "in metres"),
        ("[scale]\nlength_m = 3\nbetween = [[20, 90], [70, 60]]", 3, "looks like pixels"),
        ("[scale]\nlength_m = 3\nbetween = [[0.2, 0.9], [0.2, 0.9]]", 3, "too close"),
        ("[scale]\nlength_m = 3\nbetween = [0.2, 0.9]", 3, "two points"),
        ("[detectors]\ncat = 3", 2, "path of a model"),
        ('[detectors]\ncat = "nowhere.npz"', 2, "is not at"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, text, line, words):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, text)
    assert words in refusal.value.cause
    assert refusal.value.line == line
