import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from homebody.cli.explain import explain
from homebody.cli.terminal import conclude
from homebody.core.errors import InputError
from homebody.core.explanation import Citation
from homebody.core.ontology import FACTS
from homebody.pipeline.outcome import Outcome
from homebody.report import render_report
from homebody.room import Room
from homebody.study import Recording, RuleFile, Setup, Study
from tests.scripted import Stage, between, clock, floor_zone, observe

ZONES = {"corner": floor_zone(-1, 3, 1, 5)}
RULES = """0.9::tea(P) :- in_zone(P, corner), standing(P), reaching(P).
0.6::tea(P) :- in_zone(P, corner), standing(P), \\+ reaching(P).
rest(P) :- held_for(sitting(P), 5).
chat(P, Q) :- close_to(P, Q).
"""
T = clock(60)
SCRIPT = {
    "reaching": 1.0 * (T < 10),
    "x_m": np.where(T < 20, 0, 2),
    "posture": np.where(T < 20, "standing", "sitting"),
    "there": T < 50,
}


@pytest.fixture
def reasoner(monkeypatch, tmp_path):
    return Stage(monkeypatch, tmp_path).reasoner(RULES, ZONES)


def why(reasoner, activity, time_s, *others):
    explanations = reasoner.explain(observe(T, SCRIPT, *others), time_s)
    [found] = [each for each in explanations if (each.activity, each.person) == (activity, 1)]
    return found


def test_the_rule_that_carried_it_and_what_each_fact_was_worth(reasoner):
    full, partial = why(reasoner, "tea", 5), why(reasoner, "tea", 15)
    assert (full.rule.line, partial.rule.line) == (1, 2)
    assert {cause.text: cause.otherwise for cause in full.supports} == pytest.approx(
        {
            "person 1 is in the zone “corner”": 0,
            "person 1 is upright": 0,
            "person 1 is not travelling across the floor": 0,
            "person 1 is holding an arm out": 0.58,
        },
        abs=0.01,
    )


def test_every_fact_can_be_denied_in_words():
    assert [fact.name for fact in FACTS if " is " not in fact.meaning] == ["has_zone"]  # which is certain


def test_everything_that_was_missing_is_named(reasoner):
    missing = why(reasoner, "tea", 30).missing
    assert {cause.text for cause in missing} == {"person 1 is in the zone “corner”", "person 1 is upright"}
    assert missing[-1].otherwise == pytest.approx(0.6, abs=0.01)


def test_explanations_reach_through_time_and_to_other_people(reasoner):
    assert [cause.text for cause in why(reasoner, "rest", 30).supports] == ["person 1 is seated"]
    chat = why(reasoner, "chat", 5, {"x_m": 0.5})
    assert chat.other_person == 2
    assert "person 1 is within 1.2 m of person 2" in [cause.text for cause in chat.supports]


def test_the_probabilities_are_those_of_the_findings(reasoner):
    observations = observe(T, SCRIPT | {"score": 1.0})
    curves = reasoner.reason(observations).people[1].probabilities
    for time_s in (0, 24.9, 25, 49.9):
        explained = {each.activity: each.probability for each in reasoner.explain(observations, time_s)}
        assert explained == pytest.approx({name: curves[name][round(time_s * 10)] for name in explained})


def test_the_carrying_rule_is_found_among_rules_without_numbers(monkeypatch, tmp_path):
    rules = "busy(P) :- reaching(P).\nbusy(P) :-\n  sitting(P).  % at rest\n"
    reasoner = Stage(monkeypatch, tmp_path).reasoner(rules)
    assert why(reasoner, "busy", 5).rule == Citation("mine.pl", 1, "busy(P) :- reaching(P).")
    assert why(reasoner, "busy", 30).rule == Citation("mine.pl", 2, "busy(P) :- sitting(P).")


def test_an_empty_room_is_explained_as_nobody_being_there(monkeypatch, tmp_path):
    reasoner = Stage(monkeypatch, tmp_path).reasoner("empty :- \\+ present(_). query(empty).")
    [explanation] = reasoner.explain(observe(T, SCRIPT), 55)
    assert [cause.text for cause in explanation.supports] == ["nobody is in the room"]


def test_a_fact_that_held_earlier_is_given_as_it_was_then(monkeypatch, tmp_path):
    reasoner = Stage(monkeypatch, tmp_path).reasoner("after(P) :- happened_within(reaching(P), 5).")
    [cause] = why(reasoner, "after", 12).supports
    assert (cause.earlier, cause.probability) == (True, 1)


def test_a_start_is_explained_for_as_long_as_it_holds(monkeypatch, tmp_path):
    reasoner = Stage(monkeypatch, tmp_path).reasoner("sat(P) :- starts(sitting(P)).")
    assert why(reasoner, "sat", 20.7).probability == pytest.approx(0.96)


def test_the_report_explains_each_event_and_what_never_happened(monkeypatch, tmp_path):
    zones = ZONES | {"<b>": floor_zone(-3, 3, -2, 5, kind="telephone")}
    observations = observe(T, SCRIPT)
    findings = Stage(monkeypatch, tmp_path).reasoner(RULES, zones).reason(observations)
    assert [each.activity for each in findings.reasons] == ["tea", "rest"]
    with Study.edit(tmp_path / "study") as study:
        study.save(Recording("visit", (), "", "", observations.scene, Setup()), findings, observations)
        assert study.findings("visit").reasons == findings.reasons
        page = render_report(study)
    assert "By the rule in mine.pl, line 3: <code>rest(P) :- held_for(sitting(P), 5).</code>" in page
    assert "phone</strong> was never recognised" in page
    assert "what is missing is that person 1 is in the zone “&lt;b&gt;”" in page


def test_the_command_says_it_in_words(reasoner, tmp_path):
    observations = observe(T, SCRIPT, blind=np.where(between(T, 40, 45), "dark", ""))
    setup = Setup(Room(zones=ZONES), (RuleFile("mine.pl", RULES),))
    with Study.edit(tmp_path / "study") as study:
        recording = Recording("visit", (), "", "", observations.scene, setup)
        study.save(recording, reasoner.reason(observations), observations)
    app = typer.Typer()
    app.command()(explain)

    def say(time_s):
        return (
            CliRunner()
            .invoke(app, [str(study.path), "visit", "--at", str(time_s)], catch_exceptions=False)
            .output
        )

    events, words = study.events.set_index("activity"), say(15)
    span = f"from 0.0 to {events.loc['tea', 'end_s']:.1f} s"
    assert f"tea, {span}: probability 0.58 at this moment" in words
    assert f"by the rule in mine.pl, line 2: {RULES.splitlines()[1]}" in words
    assert "what is missing is that person 1 is seated (only 1 % likely); with that, 1.00" in words
    assert "(under 1 % likely)" in words and " 0 %" not in words
    assert say("0:15") == words
    assert "is not a time" in say("soon")
    assert "Nothing was observed" in say(42)
    assert "Nobody was in the room" in say(55)
    with pytest.raises(InputError, match=r"it lasts 60\.0 s"):
        say(61)


@pytest.mark.parametrize("until_s", [30, 60])
def test_the_summary_says_if_somebody_was_lost(reasoner, tmp_path, capsys, until_s):
    observations = observe(T, {"there": until_s > T})
    with Study.edit(tmp_path / "study") as study:
        recording = Recording("visit", (), "", "", observations.scene, Setup())
        study.save(recording, reasoner.reason(observations), observations)
    conclude(study.path, [Outcome("visit", "analysed")])
    assert ("In 1 recording somebody was lost" in capsys.readouterr().out) == (until_s == 30)
