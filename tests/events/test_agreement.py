import numpy as np
import pandas as pd
import pytest

from homebody.core.coding import CodedEvent, Coding
from homebody.core.errors import InputError
from homebody.events.agreement import Scope, compare

LOOKED_FOR = ("present", "standing", "sitting", "drink", "phone", "fall", "on_floor")


def agree(coded, found, **scope):
    """Rows are person, activity, start and end, in one recording of 100 s."""
    coding = Coding("truth.csv", tuple(CodedEvent("visit", *row, line) for line, row in enumerate(coded, 2)))
    events = pd.DataFrame(found, columns=["person", "activity", "start_s", "end_s"]).assign(recording="visit")
    return compare(coding, events.astype({"person": "Int64"}), {"visit": 100.0}, LOOKED_FOR, Scope(**scope))


def matches(agreement):
    return {match.person: match.numbers for match in agreement.matches}


def test_figures_worked_by_hand():
    coded = [("Ann", "drink", 10, 30), ("Ann", "phone", 50, 70)]
    found = [(1, "drink", 15, 35), (1, "phone", 50, 56), (1, "drink", 60, 70)]
    (group,) = agree(coded, found).groups
    assert group.classes == ["none", "drink", "phone"]
    assert group.confusion_s == [[55, 5, 0], [5, 15, 0], [4, 10, 6]]
    assert (group.accuracy, group.commonest, group.commonest_accuracy) == (0.76, "none", 0.6)
    assert group.kappa == pytest.approx((0.76 - 0.456) / (1 - 0.456))
    assert group.segmental_f1 == {"0.10": 0.8, "0.25": 0.8, "0.50": 0.4}
    drink, phone = group.activities
    assert (drink.recall, drink.precision, drink.f1, phone.recall, phone.precision) == (
        0.75,
        0.5,
        0.6,
        0.3,
        1,
    )
    assert (drink.durations.bias_s, phone.durations.bias_s) == (10, -14)


def test_time_measures_equal_those_of_counting_frames():
    rng = np.random.default_rng(0)
    coded, found = rng.integers(3, size=(2, 200)).repeat(5, axis=1)

    def rows(who, classes):
        return [(who, ("drink", "phone")[c - 1], n / 10, (n + 1) / 10) for n, c in enumerate(classes) if c]

    (group,) = agree(rows("Ann", coded), rows(1, found)).groups
    counted = np.bincount(3 * coded + found).reshape(3, 3)
    assert np.allclose(group.confusion_s, counted / 10)


def test_activities_that_go_on_together_are_judged_apart():
    rows = [("present", 0, 90), ("standing", 0, 90), ("drink", 10, 60), ("phone", 20, 30), ("fall", 80, 82)]
    agreement = agree([("Ann", *row) for row in rows], [(4, *row) for row in rows])
    assert {group.name: group.accuracy for group in agreement.groups} == dict.fromkeys(
        ("Activities", "Postures", "Floor", "Presence"), 1
    )
    assert np.diag(agreement.groups[0].confusion_s).tolist() == [40, 40, 10]


def test_a_person_may_be_several_numbers_but_not_two_at_once():
    coded = [("Ann", "drink", 0, 20), ("Ann", "phone", 60, 80), ("Bob", "phone", 0, 30)]
    found = [(1, "phone", 0, 30), (2, "drink", 0, 20), (3, "phone", 60, 80), (4, "drink", 5, 15)]
    agreement = agree(coded, found)
    assert matches(agreement) == {"Ann": [2, 3], "Bob": [1], None: [4]}
    assert agreement.groups[0].activities[0].precision == pytest.approx(2 / 3)
    assert "counts as wrong" in agreement.notices[0]
    assert agree(coded, found, coded_people_only=True).groups[0].accuracy == 1


def test_the_match_is_the_best_in_all_and_not_the_greedy_one():
    coded = [("Ann", "standing", 0, 100), ("Bob", "standing", 0, 60)]
    found = [(1, "standing", 0, 70), (2, "standing", 50, 100)]
    assert matches(agree(coded, found)) == {"Ann": [2], "Bob": [1]}


def test_two_people_under_one_number_cost_accuracy():
    coded = [("Ann", "drink", 0, 40), ("Bob", "drink", 60, 80)]
    agreement = agree(coded, [(1, "drink", 0, 40), (1, "drink", 60, 80)])
    assert matches(agreement) == {"Ann": [1], "Bob": []}
    assert agreement.groups[0].accuracy == 0.8


def test_a_coding_without_people_is_about_anybody():
    (group,) = agree([("", "drink", 0, 50)], [(1, "drink", 0, 30), (2, "drink", 20, 50)]).groups
    assert (group.accuracy, group.span_s) == (1, 100)


def test_unobserved_time_is_neither_right_nor_hidden():
    coded = [("Ann", "drink", 10, 60), ("Ann", "fall", 30, 32)]
    found = [(1, "drink", 10, 20), (None, "unobserved", 20, 40), (1, "drink", 40, 60)]
    agreement = agree(coded, found)
    group = agreement.groups[0]
    assert (group.span_s, group.accuracy, group.strict_accuracy) == (80, 1, 0.8)
    assert group.segmental_f1["0.50"] == 1
    assert (agreement.unobserved_s, agreement.alerts[0].sensitivity) == (20, 0)
    assert "did not observe 20.0 s, with coded activity in 20.0 s" in agreement.notices[0]


def test_time_that_the_coder_could_not_see_is_left_out():
    coded = [("Ann", "drink", 0, 10), ("Ann", "fall", 20, 21), ("", "unobserved", 50, 100)]
    agreement = agree(coded, [(1, "drink", 0, 10), (1, "drink", 60, 90), (1, "fall", 70, 71)])
    group = agreement.groups[0]
    assert (group.span_s, group.strict_accuracy, agreement.alerts[0].false_alarms) == (50, 1, 0)


def test_alerts_may_be_coded_as_points():
    agreement = agree(
        [("Ann", "fall", 10, 10), ("Ann", "fall", 50, 50)], [(1, "fall", 11, 12), (1, "fall", 80, 82)]
    )
    (alert,) = agreement.alerts
    assert (alert.sensitivity, alert.median_delay_s, alert.false_alarms_per_day) == (0.5, 1, 864)
    assert agreement.groups == []


def test_finding_nobody_scores_as_the_baseline():
    (group,) = agree([("Ann", "drink", 0, 30)], []).groups
    assert (group.accuracy, group.commonest_accuracy, group.kappa) == (0.7, 0.7, 0)


def test_what_is_not_compared_is_said():
    coded, found = [("Ann", "drink", 0, 30), ("Ann", "phones", 40, 50)], [(1, "phone", 40, 50)]
    unknown, uncoded = agree(coded, found).notices
    assert "phones (is it phone?)" in unknown
    assert uncoded.endswith("--activity: phone.")
    assert agree(coded, found, activities=("drink", "phone")).groups[0].accuracy == 0.6


@pytest.mark.parametrize(
    ("coded", "message"),
    [([("Ann", "juggling", 0, 9)], "none of its activities"), ([("Ann", "drink", 900, 1500)], "lasts 100 s")],
)
def test_a_coding_that_cannot_be_compared_is_refused(coded, message):
    with pytest.raises(InputError, match=message):
        agree(coded, [(1, "drink", 0, 9)])


@pytest.mark.parametrize(
    ("name", "hint"),
    [("knitting", ""), ("sanding", " (is it standing?)"), ("phoning", " (is it phone?)"), ("stirring", "")],
)
def test_only_a_name_that_is_really_near_is_offered(name, hint):
    notices = agree([("Ann", "drink", 0, 30), ("Ann", name, 40, 50)], []).notices
    assert notices[0].endswith(f"{name}{hint}.")


@pytest.mark.parametrize(("start_s", "fix"), [(600, "taken 0:10 for hours.*write 0:00:10"), (250, "frames")])
def test_times_past_the_end_are_refused_with_their_likely_cause(start_s, fix):
    with pytest.raises(InputError, match=fix):
        agree([("Ann", "drink", start_s, 1980)], [])
