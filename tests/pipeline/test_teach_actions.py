"""Two puppets side by side, whose arms wave, stir or rest."""

import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

import homebody
from homebody.actions import model as model_file
from homebody.cli.teach import teach
from homebody.core.errors import InputError
from homebody.core.events import PersonCurves
from homebody.core.frame import Frame
from homebody.report.label_next import doubtful_stretches
from homebody.study.review.spells import Spell
from tests.reviewing import do
from tests.scripted import between, clock, observe
from tests.videos import write_video

TURN_S, MIDDLES_PX = 4, (45, 115)
TAUGHT = (["wave", "", "stir", "", "wave", "stir"], ["stir", "wave", "", "stir", "", "wave"])
NEW = (["stir", "", "wave"], ["wave", "stir", "jump"])
HEADINGS = "person,activity,start_s,end_s\n"


def film(folder, name, scripts, height_px=0, colour=False):
    """The video, and detections of it."""
    pictures, boxes = [], []
    for index, time_s in enumerate(clock(TURN_S * len(scripts[0]))):
        picture, swing = np.full((120, 160), 4000, np.uint16), np.sin(7 * time_s)
        for script, x in zip(scripts, MIDDLES_PX, strict=False):
            action = script[int(time_s // TURN_S)]
            top = 30 - height_px + round(12 * swing) * (action == "jump")
            hand = {"wave": (20 + 7 * swing, 0), "stir": (8 * swing, 30 + 4 * np.cos(7 * time_s))}
            dx, dy = np.rint(hand.get(action, (14, 45))).astype(int).tolist()
            cv2.ellipse(picture, (x, top + 45), (24 if action == "jump" else 12, 35), 0, 0, 360, 2500, -1)
            cv2.circle(picture, (x, top + 5), 8, 2500, -1)
            cv2.line(picture, (x + 10, top + 18), (x + dx, top + dy), 2250, 5)
            boxes.append(f"{index + 1},-1,{x - 22},{26 - height_px},44,84,1,-1,-1,-1\n")
        pictures.append(
            cv2.applyColorMap((picture // 16).astype(np.uint8), cv2.COLORMAP_JET) if colour else picture
        )
    (folder / f"{name}.txt").write_text("".join(boxes))
    write_video(folder / f"{name}.mkv", pictures, fps=10)
    return folder / f"{name}.mkv"


def analyze(video, study, **options):
    return homebody.analyze(video, study, detections=video.with_suffix(".txt"), **options)


def spans_of(scripts):
    return {
        (person, action, TURN_S * turn, TURN_S * (turn + 1))
        for person, script in enumerate(scripts, start=1)
        for turn, action in enumerate(script)
        if action in ("wave", "stir")
    }


def code(path, scripts, names=("person 1", "person 2")):
    rows = (
        f"{names[person - 1]},{action},{start},{end}\n" for person, action, start, end in spans_of(scripts)
    )
    path.write_text(HEADINGS + "".join(rows))
    return path


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A study, what the command printed on teaching it, and the model."""
    folder, app = tmp_path_factory.mktemp("taught"), typer.Typer()
    study = analyze(film(folder, "lesson", TAUGHT), folder / "study")
    app.command()(teach)
    arguments = [str(study.path), "--truth", str(code(folder / "truth.csv", TAUGHT))]
    return study, CliRunner().invoke(app, arguments, catch_exceptions=False).output, study.path / "taught.npz"


@pytest.fixture
def short(tmp_path):
    scripts = (["wave", "", "wave"],)
    video = film(tmp_path, "short", scripts)
    return analyze(video, tmp_path / "study"), code(tmp_path / "truth.csv", scripts), video


def test_the_command_reports_agreement_and_how_to_use_the_model(taught):
    study, words, model = taught
    for action in ("wave", "stir"):
        _, examples, *_, f1, baseline = next(
            line.split() for line in words.splitlines() if line.startswith(action)
        )
        assert (examples, baseline) == ("4", "0.500")
        assert float(f1) > 0.85
    assert f"--out {study.path} --actions {model}" in words


def test_each_of_two_people_gets_their_own_actions_and_the_strange_is_none(taught, tmp_path):
    (tmp_path / "rules.pl").write_text("greet(P) :- doing(P, wave).")
    video = film(tmp_path, "new", NEW, height_px=2)
    study = analyze(video, tmp_path / "study", actions=taught[2], rules=tmp_path / "rules.pl")
    events = study.events.query("activity in ('wave', 'stir')")
    found = sorted(events[["person", "activity", "start_s", "end_s"]].itertuples(index=False, name=None))
    assert found == [pytest.approx(span, abs=1) for span in sorted(spans_of(NEW))]
    jumper = study.findings("new").people[2]
    assert max(jumper.probabilities[name][jumper.times_s > 9.5].max() for name in ("wave", "stir")) < 0.1
    video.unlink()
    assert homebody.reason(study).events["activity"].value_counts()["greet"] == 2


def test_colour_is_taught_too_and_a_model_needs_its_own_kind_of_picture(taught, tmp_path, dino):
    scripts = (["wave", ""] * 3,)
    video = film(tmp_path, "colour", scripts, colour=True)
    with pytest.raises(homebody.IncompleteError, match=r"has no depth, and taught\.npz was taught on depth"):
        analyze(video, tmp_path / "study", actions=taught[2])
    lesson = homebody.teach(analyze(video, tmp_path / "study"), code(tmp_path / "truth.csv", scripts)).actions
    assert lesson.scores[0].f1 > 0.8
    assert "body_looks" in model_file.ActionModel.load(lesson.path).encoder.projections


def test_an_empty_room_and_a_single_frame_a_second_are_no_trouble(taught):
    model = model_file.ActionModel.load(taught[2])
    assert model.recognise([], observe(clock(3))).shape == (0, 2)
    frames = [Frame(time_s, 0, depth_mm=np.zeros((120, 160), np.uint16)) for time_s in (0.0, 2.0)]
    assert model.recognise(frames, observe(clock(3, 1), {})) == pytest.approx(np.zeros((3, 2)), abs=0.1)


def test_people_who_cannot_be_told_apart_are_not_guessed(taught, tmp_path):
    with pytest.raises(InputError, match="rows of ann were left out where several people could be meant"):
        homebody.teach(taught[0], code(tmp_path / "truth.csv", TAUGHT, ("ann", "bob")))


def test_corrections_from_the_app_are_a_coding(short):
    study, *_ = short
    with pytest.raises(InputError, match="no corrections to learn from"):
        homebody.teach(study)
    do(study, "replace_event", None, [Spell(1, "wave", 0, 4)], name="short")
    (score,) = homebody.teach(study).actions.scores
    assert (score.name, score.examples, score.coded_s, score.f1) == ("wave", 1, 4, None)


def test_a_missing_or_changed_video_is_named_and_rules_are_still_taught(short, tmp_path):
    study, truth, video = short
    shutil.copy(film(tmp_path, "other", (["stir"],)), video)
    with pytest.raises(InputError, match=r"short\.mkv: the video has changed"):
        homebody.teach(study, truth)
    video.unlink()
    with pytest.raises(InputError, match=r"short\.mkv: the video is missing"):
        homebody.teach(study, truth)
    (tmp_path / "rules.pl").write_text("0.3::busy(P) :- present(P).")
    truth.write_text(truth.read_text() + "person 1,busy,0,12\n")
    lesson = homebody.teach(study, truth, rules=tmp_path / "rules.pl")
    assert (lesson.path.exists(), lesson.actions) == (True, None)
    assert "Not learnt as actions (wave)" in lesson.notices[0]


@pytest.mark.parametrize("keep", [0, 0.001, 0.6])
def test_a_damaged_model_is_refused_before_any_work(taught, tmp_path, keep):
    whole = taught[2].read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[: int(keep * len(whole))])
    with pytest.raises(InputError, match=r"cut\.npz: not a model of taught actions"):
        homebody.analyze("visit.mkv", tmp_path / "study", actions=tmp_path / "cut.npz")


@pytest.mark.parametrize(
    ("limit", "cause"), [("FORMAT", "another version"), ("MOST_BYTES", "unpacks to over")]
)
def test_a_model_of_another_version_or_past_the_limit_is_refused(taught, monkeypatch, limit, cause):
    monkeypatch.setattr(model_file, limit, 1000)
    with pytest.raises(InputError, match=cause):
        model_file.ActionModel.load(taught[2])


def test_the_most_doubtful_stretches_come_first():
    times_s = clock(60)
    eat = 0.99 - 0.5 * between(times_s, 40, 45) - 0.25 * between(times_s, 10, 15)
    curves = PersonCurves(times_s, np.zeros((600, 2)), {"eat": eat, "sitting": np.full(600, 0.5)})
    found = [stretch[1:] for stretch in doubtful_stretches({3: curves}, ["eat"])]
    assert found == [pytest.approx((3, 40, 45, "eat", 0.49)), pytest.approx((3, 10, 15, "eat", 0.74))]


def test_with_nothing_taught_none_of_this_is_loaded(short):
    study, _, video = short
    paths = [str(path) for path in (video, study.path, video.with_suffix(".txt"))]
    run = "homebody.analyze({!r}, {!r}, detections={!r})".format(*paths)
    check = f"import sys, homebody; {run}; sys.exit('homebody.actions' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
