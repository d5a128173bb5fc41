import pytest

from tests.colour_rooms import BLUE, GINGER, GREEN, RED, KeyedDetector, between, follow, lying, standing


def walks_in(time_s, start_s=1.0, to=0.5, colour=BLUE):
    return [standing(min(-0.05 + 0.3 * (time_s - start_s), to), colour)] if time_s > start_s else []


def falls(time_s):
    return walks_in(time_s) if time_s < 4 else [between(standing(0.5), lying(0.6), (time_s - 4) / 0.7)]


def only(people):
    assert list(people) == [1]
    return people[1]


@pytest.mark.parametrize("samples", [12, 1], ids=["file", "stream"])
def test_somebody_in_view_from_the_start_is_tracked_and_leaves_no_ghost(samples):
    track = only(follow(lambda time_s: [standing(0.4 + 0.3 * max(time_s - 3, 0))], 12, samples=samples))
    assert min(track) == 0
    assert max(track) == pytest.approx(5.1, abs=0.5)
    assert track[1.0].box == pytest.approx(standing(0.4)[0], abs=0.03)


def test_a_still_person_is_not_absorbed_and_costs_few_looks():
    detector = KeyedDetector()
    track = only(follow(walks_in, 300, rate_hz=2, detector=detector))
    assert len(track) >= 2 * 298
    assert track[299.5].box == pytest.approx(standing(0.5)[0], abs=0.03)
    assert detector.looks < 16


@pytest.mark.parametrize("light", [1.0, 1 / 6], ids=["day", "dark"])
def test_foreground_carries_somebody_whom_the_detector_misses_lying(light):
    track = only(follow(lambda time_s: (falls(time_s), light), 25))
    assert track[24.9].box == pytest.approx(lying(0.6)[0], abs=0.04)
    assert track[24.9].seen == 1


def test_a_miss_does_not_end_somebody_who_shows_other_colours_on_the_way_down():
    def scene(time_s):
        if time_s < 4:
            return walks_in(time_s)
        box, _ = between(standing(0.5), lying(0.6), (time_s - 4) / 3)
        return [(box, BLUE if time_s < 4.6 else GREEN)]

    assert only(follow(scene, 10))[9.9].box == pytest.approx(lying(0.6)[0], abs=0.04)


def test_somebody_lying_still_from_the_start_is_found_in_the_turned_picture():
    track = only(follow(lambda time_s: [lying(0.5)], 5, rate_hz=1, detector=KeyedDetector(finds_turned=True)))
    assert list(track) == [0, 1, 2, 3, 4]
    assert track[4].box == pytest.approx(lying(0.5)[0], abs=0.04)


@pytest.mark.parametrize("light", [0.3, 0.75, 1.3])
def test_a_change_of_light_makes_nobody_and_loses_nobody(light):
    assert follow(lambda time_s: ([], light if time_s > 3 else 1.0), 7) == {}
    track = only(follow(lambda time_s: (falls(time_s), light if time_s > 7 else 1.0), 14))
    assert track[13.9].box == pytest.approx(lying(0.6)[0], abs=0.05)


def test_somebody_who_got_up_and_left_as_the_light_changed_is_no_longer_seen():
    track = only(follow(lambda time_s: (falls(time_s), 1.0) if time_s < 7 else ([], 0.3), 10))
    assert [found.seen for time_s, found in track.items() if time_s > 7] == [0] * 29


def test_a_moved_chair_and_a_dropped_coat_are_nobody():
    def scene(time_s):
        chair = between(((0.1, 0.6, 0.25, 0.85), GREEN), ((0.3, 0.6, 0.45, 0.85), GREEN), time_s - 1)
        return [chair] + [((0.6, 0.8, 0.85, 0.9), GREEN)] * (time_s > 4)

    assert follow(scene, 10) == {}


def test_a_coat_dropped_on_the_way_out_does_not_stay_as_the_person():
    def scene(time_s):
        return [((0.8, 0.78, 0.97, 0.86), BLUE)] * (time_s > 3) + [standing(0.85 + 0.25 * max(time_s - 4, 0))]

    assert max(only(follow(scene, 12))) == pytest.approx(4.8, abs=0.6)


def test_a_pet_is_nobody_and_an_adult_in_its_place_is_somebody():
    def scene(time_s):
        cat = between(((-0.2, 0.75, 0, 0.87), GINGER), ((1.0, 0.75, 1.2, 0.87), GINGER), time_s / 6)
        return [cat] if time_s < 7 else falls(time_s - 7)

    assert min(only(follow(scene, 14))) == pytest.approx(8.1, abs=0.4)


def test_two_people_who_cross_keep_their_numbers():
    def scene(time_s):
        return [standing(0.15 + 0.14 * time_s, BLUE, feet=0.8), standing(0.85 - 0.14 * time_s, RED, feet=0.9)]

    people = follow(scene, 5)
    assert len(people) == 2
    for track in people.values():
        assert abs(track[4.9].hips[0] - track[0].hips[0]) == pytest.approx(0.69, abs=0.06)


def test_two_people_who_come_in_side_by_side_are_two():
    people = follow(lambda time_s: walks_in(time_s, 1.0, 0.6) + walks_in(time_s, 1.33, 0.5, RED), 9)
    assert sorted(track[8.9].hips[0] for track in people.values()) == pytest.approx([0.5, 0.6], abs=0.03)


def test_somebody_who_sinks_out_of_sight_is_lost_and_not_gone():
    def scene(time_s):
        gone = ((0.45, 0.85, 0.55, 0.85), BLUE)
        return walks_in(time_s) if time_s < 4 else [between(standing(0.5), gone, time_s - 4)] * (time_s < 5)

    track = only(follow(scene, 20))
    assert track[19.9].seen == 0


def test_somebody_who_walks_behind_a_wall_is_gone():
    def scene(time_s):
        (x0, y0, x1, y1), colour = standing(0.2 + 0.2 * time_s)
        return [((x0, y0, min(x1, 0.7), y1), colour)] * (x0 < 0.7)

    assert max(only(follow(scene, 10))) == pytest.approx(2.75, abs=0.4)
