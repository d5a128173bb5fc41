from dataclasses import replace

import numpy as np
import pytest

from homebody.people.depth import DepthFinder
from tests.depth_rooms import BLACK, HIGH, LENS, LEVEL, actor, box, chair, film, lump, spots_m, walls, watch

both_mounts = pytest.mark.parametrize("mount", [HIGH, LEVEL], ids=["high", "level"])
file_and_stream = pytest.mark.parametrize("stream", [False, True], ids=["file", "stream"])


def test_an_empty_room_has_no_candidates():
    frames = film([*walls(9), chair(0, 4)], 3)
    finder = DepthFinder(LENS, frames[:1], HIGH)
    assert not any(finder.update(frame) for frame in frames)


@both_mounts
@file_and_stream
def test_somebody_there_from_the_start_is_found_and_leaves_no_ghost(mount, stream):
    person = actor((0, "stand", 0, 4, 180), (3, "stand", 0, 4, 180), (7, "stand", 3.8, 4))
    rows = watch(film([*walls(), person], 10, mount), mount, stream)
    assert rows.person.nunique() == 1
    assert rows.time_s.min() == 0
    assert 5 < rows.time_s.max() < 6.6


@file_and_stream
def test_somebody_who_never_moves_is_never_absorbed(stream):
    rows = watch(film([*walls(), chair(0, 3.5), actor((0, "sit", 0, 3.5))], 60, rate_hz=1), stream=stream)
    assert len(rows) == 60
    assert rows.seen.min() == 1


@both_mounts
def test_somebody_on_the_floor_throughout_is_found(mount):
    rows = watch(film([*walls(), actor((0, "lie", 0, 3.5, 70))], 6, mount, rate_hz=1), mount)
    assert len(rows) == 6


def test_people_are_found_at_nine_metres_against_a_background_out_of_range():
    person = actor((1, "stand", -2, 8.8), (5, "stand", 2, 8.8))
    rows = watch(film([*walls(14), person], 5, LEVEL), LEVEL)
    assert rows.person.nunique() == 1
    assert len(rows) == 20


def test_legs_under_a_table_belong_to_the_body_above_it():
    table = box(-0.8, 3.0, 0.6, 0.8, 3.7, 0.78)
    rows = watch(film([*walls(), table, actor((1, "stand", -2, 4), (3, "stand", 0, 4))], 5, LEVEL), LEVEL)
    assert rows.person.nunique() == 1
    assert rows.y1.iloc[-1] - rows.y0.iloc[-1] > 0.45


@both_mounts
def test_people_who_touch_are_split(mount):
    pair = [actor((1, "stand", x, 5, 180), (3, "stand", x, 3.5, 180)) for x in (-0.26, 0.26)]
    rows = watch(film([*walls(), *pair], 4, mount), mount)
    assert rows.person.nunique() == 2
    assert np.sort(spots_m(rows.tail(2), mount)[:, 0]) == pytest.approx([-0.26, 0.26], abs=0.08)


def test_no_trace_changes_body_when_two_people_cross():
    rightwards = actor((0, "stand", -1.5, 3.5), (3, "stand", 1.5, 3.5))
    leftwards = actor((0, "stand", 1.5, 4.1, 270), (3, "stand", -1.5, 4.1, 270))
    rows = watch(film([*walls(), rightwards, leftwards], 3, LEVEL, 10), LEVEL)
    assert all(np.ptp(spots_m(own, LEVEL)[:, 1]) < 0.35 for _, own in rows.groupby("person"))
    assert (rows.groupby("instant").size() == 2).mean() > 0.8


def test_one_who_kneels_beside_another_stays_a_second_person():
    fallen = actor((0, "stand", -1, 3.5), (1, "stand", 0, 3.5), (2, "lie", 0, 3.5))
    helper = actor((2, "stand", 1.5, 5, 180), (4, "stand", 0.2, 4, 180), (5, "squat", 0.2, 4, 180))
    rows = watch(film([*walls(), fallen, helper], 8))
    assert (rows[rows.time_s > 2].groupby("instant").size() == 2).all()


def _door(time_s):
    angle = np.clip(time_s - 1, 0, 1.5)
    steps = np.linspace(0, 0.85, 30)
    ends = [(-1 + step * np.cos(angle), 5.95 - step * np.sin(angle)) for step in steps]
    return np.vstack([box(x - 0.02, y - 0.02, 0, x + 0.02, y + 0.02, 2.02) for x, y in ends])


def _dog(time_s):
    x = min(time_s, 3) - 2.5
    legs = [box(x + along, 3.45, 0, x + along + 0.07, 3.55, 0.35) for along in (0.1, 0.6)]
    return np.vstack(
        [lump(x, 3.37, 0.3, x + 0.75, 3.63, 0.62), lump(x + 0.7, 3.42, 0.55, x + 0.98, 3.58, 0.75), *legs]
    )


@both_mounts
@pytest.mark.parametrize(
    "thing",
    [
        _door,
        _dog,
        lambda t: chair(min(t, 2) - 1, 3.5),
        lambda t: lump(0, 3, 0, 1.1, 3.6, 0.14) if t > 1 else None,
    ],
    ids=["door", "dog", "chair", "coat"],
)
def test_things_that_move_are_not_people(mount, thing):
    assert watch(film([*walls(), thing], 6, mount), mount).empty


def test_a_dog_that_trots_off_with_somebodys_trace_gives_it_back():
    person = actor((0, "stand", -2, 3.5), (1, "stand", -2, 3.5), (2, "lie", -2, 3.5))
    heap = lump(-2.3, 3.2, 0, -1.7, 3.7, 0.35)  # as somebody curled up, who would not pass for a person
    things = [lambda t: person(t) if t < 5 else _dog(t - 5), lambda t: heap if t > 6 else None]
    rows = watch(film([*walls(), *things], 11)).query("score > 0.5 and time_s > 9")
    assert len(rows) and spots_m(rows)[:, 0] == pytest.approx(-2, abs=0.3)


def test_a_moved_chair_becomes_part_of_the_room():
    frames = film([*walls(), lambda t: chair(min(t, 1), 3.5)], 22, rate_hz=2)
    finder = DepthFinder(LENS, frames[:1], HIGH)
    counts = [len(finder.update(frame)) for frame in frames]
    assert counts[6] == 1
    assert counts[-1] == 0


@both_mounts
def test_a_bag_dropped_on_the_way_out_does_not_inherit_the_person(mount):
    person = actor((0, "stand", 0, 4), (2, "stand", 1.8, 4), (3, "stand", 1.8, 4))
    screen = box(2.0, 3.0, 0, 4, 3.1, 2.5)
    things = [
        lambda t: person(t) if t < 3 else None,
        lambda t: lump(1.2, 3.8, 0, 1.7, 4.2, 0.35) if t > 2 else None,
    ]
    assert watch(film([*walls(), screen, *things], 6, mount), mount).time_s.max() < 3.1


def test_somebody_who_walks_behind_a_wall_is_gone():
    wall = box(0.5, 3.0, 0, 4, 3.1, 2.6)
    rows = watch(film([*walls(), wall, actor((0, "stand", -1.5, 4), (4, "stand", 2.5, 4))], 6))
    assert 2 < rows.time_s.max() < 3


def test_somebody_who_falls_behind_a_sofa_is_held_until_they_get_up():
    sofa = box(-1.3, 3.0, 0, 1.3, 3.5, 0.8)
    keys = (0, "stand", -2, 4), (2, "stand", 0, 4), (2.7, "lie", 0, 4), (25, "lie", 0, 4), (28, "stand", 0, 4)
    rows = watch(film([*walls(), sofa, actor(*keys)], 29, LEVEL), LEVEL)
    assert rows.person.nunique() == 1
    assert len(rows) == 29 * 5
    assert (rows[rows.time_s.between(3, 25)].seen == 0).all()


def test_a_floor_that_gives_no_reading_hides_nobody():
    person = actor((1, "stand", -1, 3.5), (2, "stand", 0, 3.5), (3, "lie", 0, 3.5))
    rows = watch(film([*walls(floor=BLACK), person], 6))
    assert len(rows) == 25


def test_without_a_floor_an_upright_person_is_still_found():
    frames = film([*walls(floor=BLACK), actor((1, "stand", -1, 3.5), (3, "stand", 1, 3.5))], 3, LEVEL)
    assert len(watch(frames, None)) == 10


def test_blank_pictures_give_nothing():
    blank = replace(film(walls(), 0.2)[0], depth_mm=np.zeros((120, 160), np.uint16))
    assert DepthFinder(LENS, [blank]).update(blank) == []


def test_colour_adds_a_histogram():
    frame = film([*walls(), actor((0, "stand", 0, 4))], 0.2)[0]
    frame = replace(frame, colour=np.full((120, 160, 3), 90, np.uint8))
    (found,) = DepthFinder(LENS, [frame], HIGH).update(frame)
    assert found.histogram.sum(axis=1) == pytest.approx(1)


def test_a_position_is_empty_only_where_bare_floor_shows():
    frames = film([*walls(), actor((1, "stand", 0, 3.5), (2, "lie", 0, 3.5))], 3)
    finder = DepthFinder(LENS, frames[:1], HIGH)
    (detection,) = [finder.update(frame) for frame in frames][-1]
    assert not finder.check_position(frames[-1], detection.box)
    assert finder.check_position(frames[0], detection.box)
    assert not finder.check_position(film(walls(floor=BLACK), 1)[0], detection.box)
