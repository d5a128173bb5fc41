from pathlib import Path

import pytest

from homebody.core.ontology import CLASSES, FACTS, PET_KINDS, SYNONYMS, ZONE_KINDS, is_a
from homebody.facts.reference import format_reference
from tests.scripted import Stage, clock, floor_zone, observe


def test_the_page_is_current():
    assert (Path(__file__).parents[2] / "docs" / "facts.md").read_text(encoding="utf-8") == format_reference()


def test_every_name_leads_to_one_class_of_the_tree():
    assert not SYNONYMS.keys() & CLASSES.keys()
    assert set(ZONE_KINDS) == {*CLASSES, *SYNONYMS} - {"person", *PET_KINDS}
    assert is_a("Couch", "furniture") and is_a("tv", "ignore") and not is_a("furniture", "couch")


def test_every_declared_fact_can_be_asked(monkeypatch, tmp_path):
    written = {"Person": "P", "Place": "bed", "Thing": "bed", "Action": "eat", "Object": "pet"}
    goals = [f"{fact.name}({', '.join(written.get(role, '1') for role in fact.arguments)})" for fact in FACTS]
    rules = "\n".join(f"asks_{index}(P) :- present(P), {goal}." for index, goal in enumerate(goals))
    zones = {"bed": floor_zone(-1, 3, 1, 5)}
    reasoner = Stage(monkeypatch, tmp_path).reasoner(rules, zones, ["eat"], start_time="01:00")
    curves = reasoner.reason(observe(clock(3), {"score": 1.0})).people[1].probabilities
    untrue = (
        "sitting",
        "bending",
        "lying",
        "moving",
        "faster_than",
        "floor_level",
        "dropped",
        "reaching",
        "handling",
        "hand_at_head",
        "doing",
        "spotted",
        "beside",
    )
    priors = {"facing(P, bed)": 0.25, "leaning(P, 1)": 0.2}  # there are no joints here
    assert {goal: curves[f"asks_{index}"][10] for index, goal in enumerate(goals)} == {
        goal: pytest.approx(priors.get(goal, 0 if goal.startswith(untrue) else 1), abs=0.05) for goal in goals
    }
