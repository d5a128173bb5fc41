from dataclasses import replace

import pandas as pd
import pytest

from homebody.core.errors import InputError
from homebody.core.observations import FIND_COLUMNS
from homebody.pipeline.reason import Reasoner
from homebody.room import Room, Zone
from tests.scripted import Stage, between, clock, floor_zone, near, observe, spans

T = clock(40)
LEFT, RIGHT, NOTHING = (0.05, 0.8, 0.15, 0.9), (0.85, 0.8, 0.95, 0.9), (0, 0, 0, 0)
SOFA = Zone(kind="sofa", polygon=[(0, 0.7), (0.3, 0.7), (0.3, 1), (0, 1)])


@pytest.fixture
def events(monkeypatch, tmp_path):
    path = Stage(monkeypatch, tmp_path).path

    def reason(observations, rules=None, actions=(), **room):
        path.write_text(rules or "", encoding="utf-8")
        return Reasoner(Room(**room), [path] if rules else [], actions).reason(observations).events

    return reason


def doing(name, **script):
    return observe(T, {f"doing_{name}": 0.02 + 0.9 * between(T, 10, 30)} | script)


def finding(*rows):
    finds = pd.DataFrame([(*row[:3], *row[3]) for row in rows], columns=FIND_COLUMNS)
    return replace(observe(T, {}), finds=finds)


@pytest.mark.parametrize("name", ["eat", "write", "Pâte à choux", "moving", "2 steps"])
def test_a_taught_action_is_an_activity_whatever_its_name(events, name):
    assert spans(events(doing(name), actions=[name]), name) == near((10, 30))


def test_a_rule_of_an_actions_name_takes_its_place(events):
    seen = doing("eat", posture=["standing" if time_s < 20 else "sitting" for time_s in T])
    assert spans(events(seen, "eat(P) :- doing(P, eat), sitting(P).", ["eat"]), "eat") == near((20, 30))


def test_a_taught_action_takes_the_place_of_a_shipped_activity(events):
    zones = {"telephone": floor_zone(-1, 3, 1, 5)}
    found = events(doing("phone", hand_at_head=0.99), actions=["phone"], zones=zones)
    assert spans(found, "phone") == near((10, 30))


def test_a_find_holds_until_the_next_look_for_its_kind(events):
    seen = finding(
        (5, "cat", 0.9, LEFT), (5, "cat", 0.9, RIGHT), (10, "dog", 0, NOTHING), (15, "cat", 0.9, RIGHT),
        (25, "cat", 0, NOTHING),
    )  # fmt: skip
    rules = "here :- spotted(pet). napping :- spotted_in(cat, sofa). query(here). query(napping)."
    found = events(seen, rules, zones={"sofa": SOFA})
    assert (spans(found, "here"), spans(found, "napping")) == (near((5, 25)), near((5, 15)))


def test_a_cat_on_the_television_is_not_spotted(events):
    seen = finding((5, "cat", 0.9, LEFT), (15, "cat", 0.9, RIGHT))
    zones = {"screen": Zone(kind="television", polygon=SOFA.polygon)}
    assert spans(events(seen, "here :- spotted(cat). query(here).", zones=zones), "here") == near((15, 40))


@pytest.mark.usefixtures("events")
def test_a_detector_that_never_looked_is_noticed(tmp_path):
    room = Room(detectors={"cat": tmp_path, "walker": tmp_path})
    notices = Reasoner(room, [], ()).reason(finding((0, "cat", 0, NOTHING))).notices
    assert [notice.split()[2] for notice in notices if "has not looked" in notice] == ["'walker'"]


def test_beside_goes_by_the_gap_between_the_boxes(events, tmp_path):
    seen = finding((0, "Walking frame", 0.9, RIGHT), (20, "Walking frame", 0.9, (0.55, 0.3, 0.6, 0.5)))
    found = events(seen, "aided(P) :- beside(P, walking_frame).", detectors={"Walking frame": tmp_path})
    assert spans(found, "aided") == near((20, 40))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("x(P) :- doing(P, eet).", "'eet' is not a taught action.*'eat'"),
        ("x(P) :- beside(P, cats).", "'cats' is no pet.*'cat'"),
    ],
)
def test_a_misspelt_action_or_object_is_refused(events, rules, cause):
    with pytest.raises(InputError, match=cause):
        events(doing("eat"), rules, ["eat"])


def test_users_may_have_rules_with_the_names_of_these_facts(events):
    found = events(observe(T, {}), "spotted(P) :- seen(P).")
    assert spans(found, "spotted") == near((0, 40))
