"""Timed Up and Go, chair stands and gait speed."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from tests.events.bodies import (
    BACK,
    CAMERA,
    FRONT,
    LEANING,
    OUT,
    RISE,
    SEATED,
    SIDE,
    SIT,
    TUG,
    TUG_S,
    UPRIGHT,
    body,
    footage,
    measured,
    rest,
    seen_as,
)

WHOLE = [rest(3), *TUG, rest(3)]
STAND = [*RISE, *SIT]
WALK = [(1, -0.6, UPRIGHT), (6.5, 4.6, UPRIGHT), (1, 4.6, UPRIGHT)]  # at 0.8 m/s
ACROSS, TOWARDS = ((-2.0, 5.5), (1, 0)), ((0.3, 8.0), (0, -1))


def about(seconds):
    return pytest.approx(seconds, abs=0.35)


def marks(place):
    ends_m = np.array(place[0]) + np.outer((0, 4), place[1])
    return tuple(map(tuple, CAMERA.project(np.column_stack([ends_m, (0, 0)])).tolist()))


@pytest.mark.parametrize("place", [SIDE, FRONT])
def test_tug_with_its_phases(place):
    (row,) = measured("tug", footage(body(WHOLE, place)))
    assert (row["start_s"], row["duration_s"], row["note"]) == (about(3), about(TUG_S), None)
    assert (row["rise_s"], row["walk_out_s"], row["distance_m"]) == (about(1.4), about(3), about(3))
    phases = ("rise_s", "walk_out_s", "turn_s", "walk_back_s", "sit_s")
    assert sum(row[phase] for phase in phases) == pytest.approx(row["duration_s"])
    assert "from movement onset" in row["protocol"]


@pytest.mark.parametrize("place", [SIDE, FRONT])
@pytest.mark.parametrize("camera", [{"height_m": 2.6, "pitch_deg": 15}, {"height_m": 0.7, "pitch_deg": -5}])
def test_a_wrong_camera_leaves_the_time_right(place, camera):
    (row,) = measured("tug", footage(body(WHOLE, place), **camera))
    assert row["duration_s"] == about(TUG_S)


def test_go_starts_the_watch_and_a_false_start_is_noted():
    seen = footage(body(WHOLE))
    (row,), (late,) = measured("tug", seen, go_s=2.0), measured("tug", seen, go_s=3.9)
    assert (row["duration_s"], row["note"]) == (about(TUG_S + 1), None)
    assert "from Go" in row["protocol"]
    assert "before Go" in late["note"]


def test_a_film_that_is_trimmed_to_the_test():
    (row,) = measured("tug", footage(body([rest(0.2), *TUG, rest(0.2)])))
    assert row["duration_s"] == about(TUG_S)


def test_a_turn_outside_the_picture_and_a_new_number():
    rows = body(WHOLE, ((1.0, 5.0), (1, 0)))
    rows.loc[rows["time_s"] > 8, "person"] = 2
    (row,) = measured("tug", footage(rows))
    assert (row["duration_s"], row["person"], row.get("turn_s")) == (about(TUG_S), 1, None)
    assert "came back as person 2" in row["note"]


def test_a_number_that_stays_on_the_seat_while_the_body_walks():
    rows, ghost = body(WHOLE), body([rest(16)])
    away = rows["time_s"].between(4.05, 11.75)
    stayer = pd.concat([rows[~away], ghost[ghost["time_s"].between(4.05, 11.75)]])
    (row,) = measured("tug", footage(stayer, rows[away].assign(person=2)))
    assert (row["duration_s"], "taken as one person" in row["note"]) == (about(TUG_S), True)


def test_a_turn_so_near_that_the_feet_are_cut_off():
    (row,) = measured("tug", footage(body(WHOLE, ((0.0, 4.2), (0, -1)))))
    assert (row["duration_s"], row.get("distance_m")) == (about(TUG_S), None)


def test_legs_that_are_below_the_picture_throughout():
    rows = body([rest(3), *TUG, rest(3)], ((-1.5, 4.0), (1, 0)))
    rows[["y0", "y1"]] = (rows[["y0", "y1"]] + 0.42).clip(0, 1)
    (row,) = measured("tug", footage(rows, pitch_deg=-15))
    assert row["duration_s"] == about(TUG_S)


def test_an_examiner_who_walks_along_is_not_tested():
    moves = [(4.4, 0.35, UPRIGHT), OUT, (1, 3.35, UPRIGHT), BACK, (4, 0.35, UPRIGHT)]
    (row,) = measured("tug", footage(body(moves, ((-1.9, 6.0), (1, 0))), body(WHOLE, person=2)))
    assert (row["person"], row["duration_s"]) == (2, about(TUG_S))


def test_a_body_that_seems_to_sink_on_the_way_is_one_trial():
    sinking = [(0.4, 3.35, SEATED), (0.6, 3.35, SEATED), (0.4, 3.35, UPRIGHT)]
    (row,) = measured("tug", footage(body([rest(3), *RISE, OUT, *sinking, BACK, *SIT, rest(3)])))
    assert row["duration_s"] == about(TUG_S + 0.4)


def test_a_seat_that_shifts_with_the_camera_is_noted():
    rows = body(WHOLE)
    rows.loc[rows["time_s"] > 8, ["y0", "y1"]] += 0.12
    (row,) = measured("tug", footage(rows))
    assert row["duration_s"] == about(TUG_S)
    assert "does not look the same" in row["note"]


def test_a_failed_try_is_part_of_the_rise():
    (row,) = measured("tug", footage(body([rest(3), (0.7, 0.3, LEANING), rest(0.7), *TUG, rest(3)])))
    assert row["duration_s"] == about(TUG_S + 1.4)


def test_each_trial_has_a_row_and_a_window_chooses():
    seen = footage(body([rest(3), *STAND, *WHOLE, *WHOLE]))
    assert [row["start_s"] for row in measured("tug", seen)] == [about(8.8), about(24.6)]
    assert [row["duration_s"] for row in measured("tug", seen, start_s=21)] == [about(TUG_S)]


@pytest.mark.parametrize(
    ("moves", "trial", "reason"),
    [
        ([rest(9)], {}, "nobody was seen to rise"),
        ([rest(3), *RISE, (4, 0.35, UPRIGHT), *SIT, rest(3)], {}, "no walk out and back"),
        ([rest(3), *RISE, OUT, (60, 3.35, UPRIGHT), BACK, *SIT, rest(3)], {}, "no walk out and back"),
        ([rest(3), *RISE, OUT, (0.8, 3.35, SEATED), (4, 3.35, SEATED)], {}, "the same seat"),
        ([(3, 0, UPRIGHT), (0.8, 0, SEATED), *TUG, (0.8, 0, UPRIGHT), (3, 0, UPRIGHT)], {}, "the same seat"),
        ([rest(3), *STAND * 5, rest(3)], {}, "no walk out and back"),
        ([rest(3), *RISE, (2.5, 1.8, UPRIGHT), (0.8, 1.8, SEATED), (4, 1.8, SEATED)], {}, "no walk out"),
        (WHOLE, {"person": 4}, "no person 4"),
        (WHOLE, {"go_s": 90}, "after the recording's end"),
    ],
)
def test_what_is_no_tug_has_a_reason_and_no_time(moves, trial, reason):
    (row,) = measured("tug", footage(body(moves)), **trial)
    assert reason in row["reason"]
    assert "duration_s" not in row


def test_too_few_instants_are_refused():
    assert "too few" in measured("tug", footage(body(WHOLE, rate_hz=2)))[0]["reason"]


@pytest.mark.parametrize("place", [SIDE, FRONT])
def test_five_stands_end_at_the_fifth_stand_and_give_the_fifth_sit(place):
    (row,) = measured("chair-stand", footage(body([rest(3), *STAND * 5, rest(3)], place)))
    assert (row["duration_s"], row["to_fifth_sit_s"]) == (about(12.6), about(13.3))
    assert (row["stands"], row["mean_cycle_s"]) == (5, pytest.approx(2.8, abs=0.05))


def test_stands_with_no_lean_and_no_rest():
    stand = [(1.5, 0.2, UPRIGHT), rest(1.5)]
    (row,) = measured("chair-stand", footage(body([rest(3), *stand * 5, rest(3)], FRONT)))
    assert row["end_s"] == about(16.5)


def test_stands_while_the_shins_come_and_go():
    rows = body([rest(3), *STAND * 5, rest(3)])
    rows["y1"] -= 0.1 * (rows["time_s"] % 4.5 < 1.5)
    (row,) = measured("chair-stand", footage(rows))
    assert row["duration_s"] == about(12.6)


def test_half_a_stand_does_not_count_and_a_practice_is_left_out():
    half = [(0.6, 0.3, LEANING), (0.5, 0.3, 1.45), *SIT]
    (row,) = measured("chair-stand", footage(body([rest(3), *STAND * 2, *half, *STAND * 2, rest(3)])))
    assert row["reason"] == "4 stands in a row seen, not 5"
    (row,) = measured("chair-stand", footage(body([rest(3), *STAND, rest(6), *STAND * 5, rest(3)])))
    assert (row["duration_s"], "practice" in row["note"]) == (about(12.6), True)


def test_stands_are_not_counted_across_a_gap():
    rows = body([rest(3), *STAND * 6, rest(3)])
    (row,) = measured("chair-stand", footage(rows[~rows["time_s"].between(9.2, 10.8)]))
    assert "out of sight" in row["reason"]


@pytest.mark.parametrize("place", [ACROSS, TOWARDS])
def test_gait_speed_with_and_without_marks(place):
    seen = footage(body(WALK, place))
    (marked,), (free,) = measured("gait", seen, marks=marks(place), course_m=4), measured("gait", seen)
    assert [marked["speed_mps"], free["speed_mps"]] == pytest.approx([0.8, 0.8], abs=0.03)
    assert marked["duration_s"] == about(5)


def test_there_are_no_metres_without_a_scale_but_marks_give_one():
    seen = footage(body(WALK, ACROSS), height_m=2.0, height_sd_m=0.5)
    (free,), (marked,) = measured("gait", seen), measured("gait", seen, marks=marks(ACROSS), course_m=4)
    assert (free.get("speed_mps"), free.get("distance_m")) == (None, None)
    assert "scale is unknown" in free["note"]
    assert marked["speed_mps"] == pytest.approx(0.8, abs=0.03)


def test_of_two_walkers_the_one_on_the_course_is_timed():
    beside = body([(1, -0.6, UPRIGHT), (5, 4.6, UPRIGHT)], ((-2.0, 6.5), (1, 0)))
    (row,) = measured("gait", footage(beside, body(WALK, ACROSS, 2)), marks=marks(ACROSS), course_m=4)
    assert (row["person"], row["speed_mps"]) == (2, pytest.approx(0.8, abs=0.03))


def test_a_creep_near_a_mark_is_not_carried_back_to_before_the_recording():
    creep = [(1, 0.55, UPRIGHT), (9, 0.8, UPRIGHT), (5, 4.6, UPRIGHT), (1, 4.6, UPRIGHT)]
    (row,) = measured("gait", footage(body(creep, ACROSS)), marks=marks(ACROSS), course_m=4)
    assert 0 < row["start_s"] < 10 and "carried on" in row["note"]


def test_a_walk_that_stops_short_of_the_mark_is_not_timed():
    seen = footage(body([(1, -0.6, UPRIGHT), (4, 2.6, UPRIGHT), (2, 2.6, UPRIGHT)], ACROSS))
    assert "from one mark to the other" in measured("gait", seen, marks=marks(ACROSS))[0]["reason"]


@pytest.mark.parametrize("subject", [1, 3, 5, 7])
@pytest.mark.parametrize(("action", "rises", "sits"), [(24, 1, 0), (25, 0, 1), (23, 0, 0)])
def test_real_rises_and_sits_from_the_front_are_when_the_hips_move(data, subject, action, rises, sits):
    name = f"a{action}_s{subject}_t1"
    masks = loadmat(data / f"utd-mhad/Depth/{name}_depth.mat")["d_depth"].transpose(2, 0, 1) > 0
    across, down = masks.any(axis=1), masks.any(axis=2)
    edges = [across.argmax(1), down.argmax(1), 320 - across[:, ::-1].argmax(1), 240 - down[:, ::-1].argmax(1)]
    times_s = np.arange(len(masks)) / 30
    seen = footage(seen_as(np.column_stack(edges) / (320, 240, 320, 240), times_s))
    stature = seen.moving.tracks[0].size.max()
    # The lean before a rise is a small sit, and the other way round.
    found = [
        [each for each in own if each.lift > 0.14 * stature] for own in (seen.moving.rises, seen.moving.sits)
    ]
    assert list(map(len, found)) == [rises, sits]
    hips_m = loadmat(data / f"utd-mhad/Skeleton/{name}_skeleton.mat")["d_skel"][3, 1]
    halfway_s = times_s[abs(hips_m - (hips_m[0] + hips_m[-1]) / 2).argmin()]
    assert [each.middle_s for own in found for each in own] == [about(halfway_s)] * (rises + sits)
