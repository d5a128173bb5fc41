import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import homebody
from homebody.cli.teach import teach
from homebody.core.errors import InputError
from homebody.room import Room
from homebody.study import Recording, RuleFile, Setup, Study
from tests.scripted import Stage, clock, floor_zone, near, observe, spans

ZONES = {"corner": floor_zone(-1, 3, 1, 5), "telephone": floor_zone(2, 3, 3, 5)}
RULES = """% my own guess
0.3::tea(P) :- in_zone(P, corner), reaching(P).
0.8::tea(P) :- in_zone(P, corner), \\+ reaching(P).  % waiting
"""
T = clock(100, 5)
SCRIPT = {"reaching": 1.0 * (T % 20 < 5), "x_m": np.where(T % 20 < 15, 0, 2.5)}
TEA_S = [(start, start + 5) for start in range(0, 100, 20)]


@pytest.fixture
def make(monkeypatch, tmp_path):
    """A study in which tea is really made only while reaching, and its coding."""

    def make(names, rules=RULES, others=(), person="ann", more=""):
        observations = observe(T, SCRIPT, *others)
        findings = Stage(monkeypatch, tmp_path).reasoner(rules, ZONES).reason(observations)
        setup = Setup(Room(zones=ZONES), (RuleFile("mine.pl", rules),))
        with Study.edit(tmp_path / "study") as study:
            for name in names:
                study.save(Recording(name, (), "", "", observations.scene, setup), findings, observations)
        rows = [f"{name},{person},tea,{start},{end}\n" for name in names for start, end in TEA_S]
        (tmp_path / "truth.csv").write_text(
            "recording,person,activity,start_s,end_s\n" + "".join(rows) + more
        )
        return study, tmp_path / "truth.csv"

    return make


def f1(agreement):
    return agreement.groups[0].activities[-1].f1


@pytest.mark.parametrize(("names", "folds"), [("a", 5), ("ab", 2)])
def test_wrong_numbers_are_put_right(make, names, folds):
    study, truth = make(names)
    events, lesson = study.events, homebody.teach(study, truth)
    assert (f1(lesson.before), f1(lesson.after), lesson.folds) == (0, 1, folds)
    assert study.events.equals(events)
    lines = lesson.path.read_text().splitlines()
    assert lines[2] == "% my own guess"
    assert lines[4].endswith("\\+ reaching(P).  % waiting  % was 0.8")
    taught = homebody.reason(study, rules=lesson.path).events
    assert spans(taught[taught["recording"] == "a"], "tea") == near(*TEA_S)


def test_the_figure_after_comes_from_coding_that_was_not_fitted_to(make):
    study, truth = make("ab")
    waits = "".join(f"b,ann,tea,{start + 5},{start + 15}\n" for start, _ in TEA_S)
    truth.write_text("".join(line for line in truth.read_text().splitlines(True) if line[0] != "b") + waits)
    assert f1(homebody.teach(study, truth).after) == 0


def test_a_row_without_a_person_is_about_the_likeliest(make):
    study, truth = make("a", others=[{"x_m": -2.5}], person="")
    assert f1(homebody.teach(study, truth).after) == 1


def test_shipped_and_own_rules_become_one_file_that_reports_the_same(make):
    rules = RULES + "0.9::payment(P) :- sitting(P).\n"
    study, truth = make("a", rules, more="a,ann,phone,15,20\n")
    before = set(study.findings("a").people[1].probabilities)
    lesson = homebody.teach(study, truth)
    assert {old.file for old in lesson.changes} == {"mine.pl", "daily_living.pl"}
    assert lesson.path.read_text().count("::payment") == 1
    assert set(homebody.reason(study, rules=lesson.path).findings("a").people[1].probabilities) == before


def test_no_file_is_replaced(make):
    study, truth = make("ab")
    (study.path / "taught.pl").write_text("mine")
    assert homebody.teach(study, truth).path.name == "taught-2.pl"
    with pytest.raises(InputError, match="never replaced"):
        homebody.teach(study, truth, out=study.path / "taught.pl")
    assert (study.path / "taught.pl").read_text() == "mine"


def test_rules_without_numbers_are_refused_with_the_remedy(make):
    with pytest.raises(InputError, match="code a span of phone, or write a number before a rule"):
        homebody.teach(*make("a", "tea(P) :- reaching(P)."))


def test_the_command_says_how_to_use_the_result(make):
    study, truth = make("ab")
    app = typer.Typer()
    app.command()(teach)
    words = CliRunner().invoke(app, [str(study.path), "--truth", str(truth)], catch_exceptions=False).output
    assert "Teaching helped on coding that it had not seen (mean F1 0.000 before, 1.000 after)" in words
    assert f"homebody reason {study.path} --rules {study.path / 'taught.pl'}" in words
