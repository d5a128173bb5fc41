from dataclasses import replace

import numpy as np
import pytest

from benchmarks.heads import SEATED, SEATED_HEAD_REACH
from benchmarks.support.classroom import Clip, track
from benchmarks.support.snapshots import Tally, head_owners
from homebody.core.camera import Camera
from homebody.people.depth import DepthFinder
from homebody.people.depth.heads import LIKELY_HEAD, HeadDetector, shipped_detector
from tests.depth_rooms import HIGH, LENS, LEVEL, actor, chair, film, walls
from training.depth_snapshots import DEVELOPMENT, snapshots


def likely_heads_m(depth_mm, camera):
    heads = shipped_detector().find(depth_mm * np.float32(0.001), camera)
    return [head.centre_m for head in heads if head.probability > LIKELY_HEAD]


@pytest.mark.parametrize("mount", [HIGH, LEVEL, replace(HIGH, roll_deg=-30)], ids=["high", "level", "rolled"])
def test_one_picture_gives_each_head_and_no_chair(mount):
    people = [actor((0, "stand", -0.26, 4, 180)), actor((0, "stand", 0.26, 4, 180))]
    (frame,) = film([*walls(), chair(-1.2, 3.5), *people], 0.2, mount)
    heads_m = np.array(sorted(likely_heads_m(frame.depth_mm, Camera(LENS, mount)), key=lambda head: head[0]))
    assert heads_m == pytest.approx(np.array([(-0.26, 3.92, 1.6), (0.26, 3.92, 1.6)]), abs=0.12)


@pytest.mark.parametrize("depth_mm", [0, 1, 3000, 65535])
def test_a_flat_or_blank_picture_has_no_heads(depth_mm):
    assert likely_heads_m(np.full((120, 160), depth_mm, np.uint16), Camera(LENS, HIGH)) == []


def test_most_people_in_cluttered_rooms_are_found_and_few_things():
    tally = Tally()
    for seed in DEVELOPMENT[:100]:
        room = next(snapshots(seed))
        heads_m = likely_heads_m(room.depth_mm, room.camera)
        tally.add(room.people, head_owners(heads_m, room.camera, room.people))
    figures = tally.figures("")
    assert figures["precision"] > 0.85
    assert figures["recall"] > 0.8


def test_a_second_find_of_one_person_is_false_and_a_hidden_person_counts_for_nothing():
    person = replace(
        next(snapshots(DEVELOPMENT[0])).people[0], head_read=1, shoulders_read=1, shoulders_shown=1
    )
    shown, hidden = replace(person, head_shown=1), replace(person, head_shown=0)
    tally = Tally()
    tally.add([shown, hidden, shown], owners=[1, 1, 2, 0])
    assert (tally.right, tally.false, tally.visible) == (1, 2, 2)


def test_somebody_known_and_alone_keeps_a_head_between_searches(monkeypatch):
    frames = film([*walls(), actor((0, "stand", -1, 4), (3, "stand", 1, 4))], 3, rate_hz=10)
    finder, searches, find = DepthFinder(LENS, frames[::6], HIGH), [], HeadDetector.find
    monkeypatch.setattr(HeadDetector, "find", lambda *arguments: searches.append(1) or find(*arguments))
    scores = [found.shape["head_score"] for frame in frames for found in finder.update(frame)]
    assert len(searches) < len(frames) / 2
    assert np.mean(np.array(scores) > LIKELY_HEAD) > 0.8


def test_two_who_touch_stay_two_through_a_look_that_misses_a_head(monkeypatch):
    pair = [actor((0, "stand", x, 3.5, 180)) for x in (-0.22, 0.22)]
    first, second = film([*walls(), *pair], 0.2, rate_hz=10)
    finder, find = DepthFinder(LENS, film(walls(), 0.2), HIGH), HeadDetector.find
    assert len(finder.update(first)) == 2
    monkeypatch.setattr(HeadDetector, "find", lambda *arguments: find(*arguments)[:1])
    assert len(finder.update(second)) == 2


def test_people_who_sit_still_at_real_desks_are_there_from_the_first_frame(data):
    points = track(Clip.load(data, "imgseq1"))[0]
    heads = np.array([point.detection.head[:2] for point in points if point.instant == 0])
    gaps = np.linalg.norm(SEATED[:, None] - heads, axis=2).min(axis=1)
    assert (gaps < SEATED_HEAD_REACH).sum() >= 3


@pytest.mark.parametrize("rate_hz", [2, 5, 10])
def test_somebody_who_rises_leaves_no_head_behind(rate_hz):
    person = actor((0, "sit", 0, 3.5), (2, "sit", 0, 3.5), (2.8, "stand", 0, 3.2), (5, "stand", 0, 2.5))
    frames = film([*walls(), chair(0, 3.5), person], 4, rate_hz=rate_hz)
    finder = DepthFinder(LENS, film([*walls(), chair(0, 3.5)], 0.2), HIGH)
    assert {len(finder.update(frame)) for frame in frames} == {1}
