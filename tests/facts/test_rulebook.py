import numpy as np
import pytest

from homebody.core.errors import InputError
from homebody.facts import rulebook
from tests.scripted import Stage, between, clock, floor_zone, observe, spans

ZONES = {"tea_corner": floor_zone(-1, 3, 1, 5, kind="counter")}
TEA = "0.9::tea(P) :- in_zone(P, tea_corner), standing(P).\n"
T = clock(60)


@pytest.fixture
def stage(monkeypatch, tmp_path):
    return Stage(monkeypatch, tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        TEA,
        TEA + "query(tea(_)).",
        TEA + "query(tea(P)) :- person(P).",
        "\ufeff% Thé\r\n\r\n" + TEA.replace(" :- ", "\t:-\r\n") + "% the end",
        TEA.replace("tea_corner", "counter"),
        TEA.replace("tea_corner", "worktop"),
        TEA.replace("tea_corner", "'Tea Corner'"),
        TEA.replace("tea_corner", '"tea corner"'),
        TEA.replace("in_zone(P, tea_corner)", "in_tea_corner(P)"),
        TEA.replace("tea_corner)", "Z), is_a(Z, furniture)"),
        ":- use_module(library(lists)).\n"
        + TEA.replace("in_zone(P, tea_corner)", "member(Z, [counter]), in_zone(P, Z)"),
    ],
)
def test_a_rule_adds_to_the_defaults_however_it_is_written(stage, text):
    script = {"score": 1.0, "sure": 1.0, "reaching": 1.0, "handling": 1.0}
    events = stage.events(observe(T, script), text, ZONES).set_index("activity")
    assert set(events.index) == {"present", "standing", "in_tea_corner", "drink", "tea"}
    assert events.loc["tea", "probability"] == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("name", ["Tea Corner", "café", "2", 'Bob\'s "x"). query(y', "=1+1", "台所", "seat1"])
def test_a_zones_name_stays_text(stage, name):
    rule = "at(P) :- in_zone(P, '{}').".format(name.replace("'", "\\'"))
    events = stage.events(observe(T, {}), rule, {name: floor_zone(-1, 3, 1, 5)})
    assert set(events["activity"]) == {"present", "standing", f"in_{name}", "at"}


@pytest.mark.parametrize("activity", ["drink", "sitting", "in_tea_corner", "on_floor"])
def test_defining_a_shipped_activity_replaces_it(stage, activity):
    script = {
        "reaching": 1.0 * between(T, 10, 20),
        "posture": np.where(T >= 40, "sitting", "bending"),
        "sure": 0.9,
    }
    events = stage.events(observe(T, script), f"{activity}(P) :- reaching(P).", ZONES)
    assert spans(events, activity) == [(10, 20)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "\ntea(P) :-\n  standng(P).",
            "line 3: no fact or rule is named 'standng'; the nearest name is 'standing'",
        ),
        (
            "\ntea(P) :- in_zone(P, tea_cornr).",
            "line 2: no zone is named 'tea_cornr'; the nearest name is 'tea_corner'",
        ),
        ("at(P, Z) :- in_zone(P, Z).\ntea(P) :- at(P, countr).", "line 2: .*nearest name is 'counter'"),
        ("tea(P) :- held_for(close_to(P, tea_cornr), 3).", "line 1: no zone is named 'tea_cornr'"),
        ("tea(P) :- held_fr(sitting(P), 3).", "line 1: .*nearest name is 'held_for'"),
        ("tea(P) :- in_zone(P, bed).", "line 1: the room has no zone of the name or kind 'bed'"),
        ("tea(P) :- in_zone(P, Tea_corner).", "line 1: 'Tea_corner' begins with a capital"),
        ("tea(P) :- in_zone(P).", "line 1: 'in_zone' takes 2 argument"),
        ("tea(p) :- sitting(p).", "line 1: 'p' is no person"),
        ("tea(P) :- higher_than(P, tall).", "line 1: 'tall' should be a number"),
        ("tea(P) :- higher_than(P, M).", "line 1: .*number"),
        (TEA + "query(teaa(_)).", "line 2: .*nearest name is 'tea'"),
        (TEA + "dwell(teaa, 2).", "line 2: .*nearest name is 'tea'"),
        ("Tea(P) :- sitting(P).", "line 1"),
        ("tea(P) :- sitting(P)\n", "line 1: the last rule needs a full stop"),
        ("% tea and rest\ntea(P) :- sitting(P) % or not\n\nb(P) :- lying(P).", "line 2: .*full stop"),
        ("tea(P) :- sitting(P)\r\n0.9::b(P) :- lying(P).\r\n", "line 1: .*full stop"),
        ("tea(P) :- sitting(P)\n  and moving(P).", 'line 2: write a comma for "and"'),
        ("tea(P) :- sitting(P) or lying(P).", "line 1: write a semicolon"),
        ("tea(P) if sitting(P).", "line 1: write :- for"),
        ("# Ann's rules\n" + TEA, "line 1: a comment begins with %"),
        (TEA + "# the end\n", "line 2: a comment begins with %"),
        ("90%::tea(P) :- sitting(P).\n", "line 1: .*0.9::, with no %"),
        ("0,9::tea(P) :- sitting(P).", "line 1: .*with a point"),
        ("tea(P) :- held_for(sitting(P), 10s).", "line 1: .*plain numbers"),
        ("tea(P) :- held_for(10, sitting(P)).", r"line 1: .*write held_for\(sitting\(P\), 10\)"),
        (TEA + "b(P) :- sitting(P.\n", "line 2: .*check its brackets"),
        ("tea :- sitting(_).", "reports nothing"),
        ("% nothing", "holds no rules"),
    ],
)
def test_a_mistake_is_refused_on_loading(stage, text, message):
    with pytest.raises(InputError, match=f"mine.pl.*{message}"):
        stage.reasoner(text, ZONES)


def test_a_rule_may_ask_whether_the_room_has_a_zone(stage):
    events = stage.events(observe(T, {}), "nap(P) :- has_zone(bed), in_zone(P, bed).", ZONES)
    assert spans(events, "nap") == []


def test_a_query_may_name_a_person(stage):
    rules = TEA + "first(P) :- numbered(P, 1). query(tea(2)). query(first(_))."
    events = stage.events(observe(T, {}, {}), rules, ZONES)
    assert events.loc[events["activity"] == "tea", "person"].tolist() == [2]
    assert events.loc[events["activity"] == "first", "person"].tolist() == [1]


def test_an_open_place_names_each_answer(stage):
    events = stage.events(observe(T, {}), "at(P, Z) :- in_zone(P, Z). query(at(_, _)).", ZONES)
    assert spans(events, "at(tea_corner)") == [(0, 60)]


def test_visitors_who_come_one_at_a_time_share_a_seat_but_no_history(stage):
    visitors = [{"x_m": 0.5, "there": between(T, start_s, start_s + 4)} for start_s in range(0, 60, 6)]
    reasoner = stage.reasoner("with(P, Q) :- held_for(close_to(P, Q), 1).")
    events = reasoner.reason(observe(T, {}, *visitors)).events
    own = events[(events["activity"] == "with") & (events["person"] == 1)]
    assert own["other_person"].tolist() == list(range(2, 12))
    assert spans(own, "with") == [(start_s + 1, start_s + 4) for start_s in range(0, 60, 6)]
    assert reasoner.rulebook.compiled.cache_info().currsize == 2


def test_a_rule_about_anybody_else_is_exact_in_a_crowd(stage):
    crowd = [{"posture": "sitting", "sure": 0.5, "score": 1.0}] * 8
    findings = stage.reasoner("among(P) :- sitting(P), sitting(Q), P \\= Q.").reason(
        observe(clock(2), *crowd)
    )
    assert findings.people[3].probabilities["among"] == pytest.approx(0.5 * (1 - 0.5**7), abs=1e-6)


@pytest.mark.parametrize(("blind", "expected"), [("", [(10, 20), (40, 60)]), ("dark", [(10, 20), (50, 60)])])
def test_an_absence_counts_as_time_out_of_a_zone_but_unobserved_time_does_not(stage, blind, expected):
    away = between(T, 20, 40)
    observations = observe(T, {"x_m": 2.0, "there": ~away}, blind=np.where(away, blind, ""))
    events = stage.events(observations, "out(P) :- held_for(\\+ in_zone(P, counter), 10).", ZONES)
    assert spans(events, "out") == expected


def test_the_time_of_day_must_be_known(stage):
    with pytest.raises(InputError, match=r"mine.pl, line 1: .*start_time"):
        stage.reasoner("late(P) :- present(P), clock_between(22, 6).")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("t(P, N) :- sitting(P), between(1, 1500, N). query(t(_, _)).", "the limit is 1,000"),
        (f"l({[1] * 12000}). t(P) :- sitting(P), l(_).", "a list is too long"),
        ("t(P) :- H = tall, higher_than(P, H).", "'tall' should be a number"),
        ("sensed(probability(P, seen))::t(P) :- present(P).", "not a program"),
    ],
    ids=range(4),
)
def test_an_outsize_or_unanswerable_file_is_refused_on_loading(stage, text, cause):
    with pytest.raises(InputError, match=cause):
        stage.reasoner(text)


def test_reading_is_stopped_at_its_limit(stage, monkeypatch):
    monkeypatch.setattr(rulebook, "READING_LIMIT_S", 0.01)
    with pytest.raises(InputError, match="too many rules to be read"):
        stage.reasoner("".join(f"t{n}(P) :- sitting(P).\n" for n in range(15_000)))


@pytest.mark.parametrize("condition", ["present(P)", "in_zone(P, counter)"])
def test_every_arrival_is_a_start(stage, condition):
    returning = {"there": between(T, 10, 20) | between(T, 35, 40)}
    observations = observe(T, returning, {"there": T >= 50}, {"there": between(T, 0.3, 5)})
    events = stage.events(observations, f"arrive(P) :- starts({condition}).", ZONES)
    assert [spans(events, "arrive", person) for person in (1, 2, 3)] == [[(10, 11), (35, 36)], [(50, 51)], []]


def test_somebody_first_seen_when_the_light_comes_on_was_not_seen_to_arrive(stage):
    observations = observe(T, {"there": T >= 20}, blind=np.where(between(T, 10, 20), "dark", ""))
    assert spans(stage.events(observations, "arrive(P) :- starts(present(P))."), "arrive") == []


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("0.6::sat(P) :- starts(sitting(P)).", [(10, 11)]),
        ("sat(P) :- present(P), ends(sitting(P), 0.4).", [(20, 20.4)]),
        ("dwell(sat, 3). sat(P) :- starts(sitting(P)).", []),
    ],
)
def test_a_change_is_not_too_brief_to_count_unless_the_file_says_so(stage, rule, expected):
    script = {"posture": np.where(between(T, 10, 20), "sitting", "standing"), "sure": 1.0}
    assert spans(stage.events(observe(T, script), rule), "sat") == expected


def test_leaving_is_refused_of_a_person_with_rules_that_do_report_it(stage):
    with pytest.raises(InputError, match=r"line 2: .*has left") as refusal:
        stage.reasoner("\ngone(P) :- ends(present(P)).")
    observations = observe(T, {"there": T < 20}, {"there": between(T, 10, 40)})
    events = stage.events(observations, refusal.value.cause.split(": ")[-1])
    assert spans(events, "departure") == [(20, 21), (40, 41)]
