import pytest

from homebody import InputError
from homebody.room.file import format_room, load_room

TABLE = "[[0.2, 0.6], [0.7, 0.6], [0.7, 1]]"


@pytest.mark.parametrize(
    "text", [f'[occlusions]\n"Big table" = {TABLE}\n', f"[Occlusions.big_table]\npolygon = {TABLE}\n"]
)
def test_either_spelling_is_read_and_written_back(tmp_path, text):
    (path := tmp_path / "room.toml").write_text(text)
    room = load_room(path)
    assert room.occlusions == {"big_table": ((0.2, 0.6), (0.7, 0.6), (0.7, 1))}
    path.write_text(format_room(room))
    assert load_room(path) == room


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[occlusions]\ntable = [[0.2, 0.6], [0.7, 0.6]]", "line 2: occlusion 'table' needs a polygon"),
        ("[occlusions]\ntable = 3", "line 2: occlusion 'table' needs a polygon"),
        (
            "[occlusions]\ntable = [[20, 60], [70, 60], [70, 99]]",
            "line 2: .* occlusion 'table' looks like pixels",
        ),
        (f"[occlusions.table]\npoligon = {TABLE}", "line 2: unknown key 'poligon'"),
    ],
)
def test_a_mistake_is_refused_with_its_line(tmp_path, text, message):
    (path := tmp_path / "room.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_room(path)
