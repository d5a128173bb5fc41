"""Daily activities, nights, and what is worked out across trials."""

import pandas as pd
import pytest

from homebody.core.trial import Trial
from homebody.events.measures.summary import COST, summarise, with_dual_task_cost
from homebody.events.measures.trials import combine_trials
from tests.events.bodies import footage, measured

TASKS = ["drink", "payment", "phone"]
VISIT = [(1, "present", 0, 600), (1, "phone", 10, 40), (1, "phone", 45, 60), (1, "drink", 100, 160)]
VISIT += [(1, "phone", 200, 220)]
HOUR = 3600
NIGHT = [(1, "present", 0, 9 * HOUR), (1, "walking", 0, 20), (1, "sitting", 20, 30), (1, "lying", 30, HOUR)]
NIGHT += [(1, "sitting", HOUR, HOUR + 60), (1, "lying", HOUR + 60, 3 * HOUR)]
NIGHT += [(1, "walking", 3 * HOUR, 3 * HOUR + 300), (1, "lying", 3 * HOUR + 300, 8 * HOUR)]
NIGHT += [(1, "walking", 8 * HOUR, 8 * HOUR + 20)]


def visit(*more, **trial):
    return measured("iadl", footage(events=[*VISIT, *more], tasks=TASKS, duration_s=600), **trial)[0]


def night(events):
    return measured("night", footage(events=events, duration_s=48 * HOUR))


def test_tasks_are_counted_in_order_with_repetitions_and_omissions():
    row = visit()
    assert (row["order"], row["repetitions"], row["omitted"]) == ("phone > drink > phone", 1, "payment")
    assert (row["phone_count"], row["phone_duration_s"], row["duration_s"]) == (2, 65, 125)


def test_a_task_in_unobserved_time_is_not_omitted():
    row = visit((None, "unobserved", 300, 360))
    assert (row["omissions"], row["unknown"], row["payment_count"]) == (0, "payment", None)


def test_a_visitor_s_task_and_one_outside_the_window_do_not_count():
    assert visit((2, "present", 300, 400), (2, "payment", 310, 350))["omitted"] == "payment"
    assert visit(start_s=90)["order"] == "drink > phone"


def test_a_room_with_no_tasks_has_a_reason():
    assert "zones" in measured("iadl", footage(events=VISIT, duration_s=600))[0]["reason"]


def test_sitting_up_in_bed_is_no_exit():
    (row,) = night(NIGHT)
    assert (row["start_s"], row["end_s"], row["bed_exits"], row["bed_returns"]) == (20, 8 * HOUR, 2, 1)
    assert (row["out_of_bed_s"], row["longest_absence_s"]) == (300, 300)


def test_the_floor_is_not_the_bed():
    start_s = 8 * HOUR + 20
    (row,) = night([*NIGHT, (1, "lying", start_s, start_s + 90), (1, "on_floor", start_s, start_s + 90)])
    assert (row["bed_returns"], row["on_floor_s"]) == (1, 90)


def test_each_night_has_a_row_and_carries_its_unobserved_time():
    later = [(person, activity, start + 24 * HOUR, end + 24 * HOUR) for person, activity, start, end in NIGHT]
    rows = night([*NIGHT, *later, (None, "unobserved", 26 * HOUR, 26 * HOUR + 120)])
    assert [(row["bed_exits"], row["unobserved_s"]) for row in rows] == [(2, 0), (2, 120)]
    assert "exits may be missed" in rows[1]["note"]


def test_the_dual_task_cost_is_against_the_same_visit():
    columns = ["recording", "participant", "visit", "condition", "duration_s", "speed_mps", "protocol"]
    trials = [("1", "usual", 1.1), ("1", "single", 0.9), ("1", "Dual task", 0.8), ("2", "dual", 0.5)]
    rows = [("film", "P1", when, how, 4 / speed, speed, "Gait") for when, how, speed in trials]
    table = with_dual_task_cost(pd.DataFrame(rows, columns=columns), "speed_mps")
    assert table[COST].fillna(-1).tolist() == pytest.approx([-1, -1, 20, -1])
    first = summarise(table, columns[1:4], by_visit=True).iloc[0]
    assert first[["speed_mps", "trials", "dual_task_speed_mps", COST]].tolist() == pytest.approx(
        [1, 2, 0.8, 20]
    )


def test_a_trial_marked_in_the_app_keeps_what_the_manifest_adds():
    listed = [Trial("tug", go_s=10, condition="dual"), Trial("tug", go_s=60), Trial("gait", go_s=90)]
    combined = combine_trials(listed, [Trial("tug", go_s=11.5, person=2)], "tug")
    assert combined == [Trial("tug", go_s=11.5, person=2, condition="dual"), listed[1]]
