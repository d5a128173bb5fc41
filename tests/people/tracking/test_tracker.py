import gc
import math
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest

from homebody.core.camera import Intrinsics
from homebody.core.detection import Detection
from homebody.people.appearance import describe
from homebody.people.tracking import Tracker

CAMERA = Intrinsics.from_field_of_view(640, 480)
RATES = [1, 5, 10, 30, 60]


def clothes(top, bottom):
    picture = np.full((100, 100, 3), 130, np.uint8)
    picture[10:50, 40:60], picture[50:90, 40:60] = top, bottom
    return describe(picture, (0.4, 0.1, 0.6, 0.9))


RED, GREEN = clothes((200, 40, 40), (50, 70, 150)), clothes((40, 170, 60), (190, 170, 120))
BLACK = clothes((14, 14, 14), (14, 14, 14))


def body(x, y=0.55, width=0.1, height=0.4, score=0.9, depth_m=math.nan, **fields):
    box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    return Detection(box, score, (x, box[1], depth_m), (x, y, depth_m), (x, box[3], depth_m), **fields)


class Run:
    """Tracks a scene, which gives the detections at a time, or None while the picture is blind."""

    def __init__(self, scene, duration_s, rate_hz=10):
        tracker, points, self.delays_s = Tracker(4 / 3, CAMERA), [], []
        self.count = round(duration_s * rate_hz)
        for instant in range(self.count):
            if (detections := scene(instant / rate_hz)) is not None:
                points += (released := tracker.update(instant, instant / rate_hz, detections))
                self.delays_s += [(instant - point.instant) / rate_hz for point in released]
        self.people = defaultdict(dict)
        for point in sorted(points + tracker.flush(), key=lambda point: point.instant):
            assert point.instant not in self.people[point.person]
            self.people[point.person][point.instant] = point.detection
        assert sorted(self.people) == list(range(1, len(self.people) + 1))
        self.doubts = tracker.doubts

    def path(self, person):
        return np.array([detection.hips[0] for detection in self.people[person].values()])

    def unbroken(self, person):
        instants = list(self.people[person])
        return instants == list(range(instants[0], instants[-1] + 1))


def visit(time_s, start_s, **fields):
    """In from the left, a pause, and out again, in 10 s."""
    elapsed_s = time_s - start_s
    return [body(0.02 + 0.16 * min(elapsed_s, 3, 10 - elapsed_s), **fields)] if 0 <= elapsed_s <= 10 else []


@pytest.mark.parametrize(
    ("rate_hz", "y", "trace"), [(1, 0.55, None), (1, 0.8, None), (5, 0.8, None), (10, 0.55, 7)]
)
def test_r2_half_an_hour_motionless_with_dropped_detections_is_one_track(rate_hz, y, trace):
    random = np.random.default_rng(rate_hz)

    def scene(time_s):
        dx, dy = random.normal(0, 0.006, 2).tolist()
        return [body(0.5 + dx, y + dy, trace=trace)] if random.random() > 0.2 else []

    run = Run(scene, 1800, rate_hz)
    assert len(run.people) == 1 and run.unbroken(1) and not run.doubts
    assert len(run.people[1]) >= run.count - 3
    assert np.mean([each.seen for each in run.people[1].values()]) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("rate_hz", RATES)
def test_r8_two_people_cross_without_a_swap_though_one_is_hidden(rate_hz):
    random = np.random.default_rng(0)

    def scene(time_s):
        near, far = 0.1 + 0.1 * time_s, 0.9 - 0.1 * time_s
        return [
            body(x + random.normal(0, 0.004)) for x in ([near] if abs(near - far) < 0.08 else [near, far])
        ]

    run = Run(scene, 8, rate_hz)
    assert len(run.people) == 2 and run.unbroken(1) and run.unbroken(2)
    assert run.path(1)[-1] - run.path(1)[0] > 0.6 and run.path(2)[-1] - run.path(2)[0] < -0.6


def meeting(time_s, looks):
    """Two people meet, show as one blob for 3 s, and each turn back."""
    apart = 0.12 * (abs(time_s - 4.5) - 1.5)
    if apart < 0:
        return [body(0.5, width=0.18, trace=3, histogram=looks[0] if looks[0] is None else sum(looks) / 2)]
    first = 1 if time_s < 4.5 else 4
    sides = zip((-1, 1), (first, first + 1), looks, strict=True)
    return [body(0.5 + side * (0.05 + apart), trace=trace, histogram=look) for side, trace, look in sides]


def test_r8_colours_tell_who_is_who_after_a_merge():
    run = Run(lambda time_s: meeting(time_s, (RED, GREEN)), 9)
    assert len(run.people) == 2 and run.path(1)[-1] < 0.2 and run.path(2)[-1] > 0.8


def test_r8_a_merge_of_people_who_cannot_be_told_apart_is_flagged():
    run = Run(lambda time_s: meeting(time_s, (None, None)), 9)
    assert len(run.people) == 2 and {1, 2} in [{doubt.person, doubt.other} for doubt in run.doubts]


@pytest.mark.parametrize("traces", [(None, None), (1, 2)])
def test_r8_somebody_in_distinct_clothes_returns_as_the_same_person(traces):
    run = Run(
        lambda t: visit(t, 0, histogram=RED, trace=traces[0]) + visit(t, 70, histogram=RED, trace=traces[1]),
        81,
    )
    assert len(run.people) == 1 and not any(100 < instant < 700 for instant in run.people[1])


@pytest.mark.parametrize("return_s", [13, 70])
@pytest.mark.parametrize("fields", [{"histogram": BLACK}, {"depth_m": 3.0}, {}])
def test_r8_a_return_that_cannot_be_told_is_a_new_number_and_a_doubt(fields, return_s):
    run = Run(lambda t: visit(t, 0, trace=1, **fields) + visit(t, return_s, trace=2, **fields), return_s + 11)
    assert len(run.people) == 2
    assert [(doubt.time_s, doubt.person, doubt.other) for doubt in run.doubts] == [(return_s, 2, 1)]


def test_r8_other_clothes_are_another_person():
    run = Run(lambda time_s: visit(time_s, 0, histogram=RED) + visit(time_s, 20, histogram=GREEN), 31)
    assert len(run.people) == 2 and not run.doubts


def test_stature_weighs_on_the_doubt():
    def doubt(height):
        run = Run(lambda t: visit(t, 0, depth_m=4.0) + visit(t, 20, depth_m=4.0, height=height), 31)
        return max((doubt.probability for doubt in run.doubts), default=0)

    assert doubt(0.4) > 0.6 and doubt(0.3) < 0.2


def test_a_resident_who_comes_and_goes_keeps_one_number():
    run = Run(
        lambda t: visit(t % 20, 0, histogram=GREEN if t // 20 == 2 else RED, trace=int(t // 20)), 200, 5
    )
    assert len(run.people) == 2


def test_somebody_lost_in_the_open_who_reappears_there_is_the_same_person():
    run = Run(lambda t: [body(0.5, trace=1)] if t < 5 else [body(0.53, trace=2)] if t >= 65 else [], 70)
    assert list(run.people[1]) == [*range(50), *range(650, 700)]


@pytest.mark.parametrize("traces", [(None, None), (1, 1), (1, 2)])
def test_a_blind_minute_neither_ends_a_track_nor_is_filled(traces):
    run = Run(lambda t: None if 5 <= t < 65 else [body(0.5, trace=traces[t > 5])], 70)
    assert list(run.people[1]) == [*range(50), *range(650, 700)]


@pytest.mark.parametrize("traces", [(None, None), (1, 1), (1, 2)])
@pytest.mark.parametrize("rate_hz", [1, 10])
def test_a_fall_keeps_the_person(traces, rate_hz):
    def scene(time_s):
        down = min(max((time_s - 3) / 0.6, 0), 1)
        shape = 0.5 + 0.12 * down, 0.55 + 0.15 * down, 0.1 + 0.2 * down, 0.4 - 0.3 * down
        return [body(*shape, trace=traces[down > 0.5], histogram=RED)]

    run = Run(scene, 8, rate_hz)
    assert len(run.people) == 1 and len(run.people[1]) == run.count


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("trace", [None, 1])
def test_a_clip_of_two_seconds_is_tracked_whole(rate_hz, trace):
    run = Run(lambda time_s: [body(0.3 + 0.1 * time_s, score=0.6, trace=trace)], 2, rate_hz)
    assert len(run.people[1]) == run.count


@pytest.mark.parametrize("rate_hz", RATES)
@pytest.mark.parametrize("trace", [None, 1])
def test_points_come_within_a_second_and_a_half(rate_hz, trace):
    assert max(Run(lambda time_s: visit(time_s, 1, trace=trace), 12, rate_hz).delays_s) <= 1.5


@pytest.mark.parametrize(("confirmed_s", "first"), [(6, 0), (19.9, 99)])
def test_a_candidate_is_released_back_dated_with_its_confirmed_score(confirmed_s, first):
    run = Run(lambda time_s: [body(0.5, score=0.95 if time_s >= confirmed_s else 0.2, trace=1)], 20)
    assert min(run.people[1]) == pytest.approx(first, abs=1) and run.unbroken(1)
    assert {detection.score for detection in run.people[1].values()} == {0.95}


def test_furniture_and_passing_false_alarms_get_no_number():
    def scene(time_s):
        flicker = [body(0.8, score=0.8)] if round(time_s * 10) % 15 == 0 else []
        return [body(0.2, score=0.3, trace=1), *flicker, *([body(0.5, trace=2)] if time_s > 20 else [])]

    run = Run(scene, 30)
    assert len(run.people) == 1 and set(run.path(1)) == {0.5}


def test_a_second_box_on_one_person_is_not_a_second_person():
    run = Run(
        lambda t: [body(0.2 + 0.05 * t), *([body(0.21 + 0.05 * t, score=0.7)] if 3 < t < 6 else [])], 10
    )
    assert len(run.people) == 1 and len(run.people[1]) == run.count


def test_weak_detections_continue_a_person():
    run = Run(lambda t: [] if 6 < t < 6.6 else [body(0.5, score=0.9 if t < 3 else 0.3)], 20)
    assert len(run.people[1]) == run.count


def test_a_trace_that_its_finder_disowns_ends_and_may_be_owned_again():
    run = Run(lambda time_s: [body(0.5, score=0.1 if 5 < time_s < 60 else 0.9, trace=1)], 65)
    assert len(run.people) == 1 and not run.doubts
    assert not any(90 < instant < 490 for instant in run.people[1]) and 649 in run.people[1]


def test_somebody_held_unseen_stays_and_is_taken_up_by_a_new_trace():
    run = Run(lambda t: [body(0.5, trace=1, seen=float(t < 3))] if t < 60 else [body(0.52, trace=2)], 65)
    assert len(run.people) == 1 and len(run.people[1]) == run.count


def test_smoothing_lessens_noise_without_lag():
    random = np.random.default_rng(0)
    run = Run(lambda time_s: [body(0.1 + 0.1 * time_s + random.normal(0, 0.01))], 8, 30)
    errors = run.path(1) - (0.1 + 0.1 * np.arange(run.count) / 30)
    assert errors.std() < 0.004 and abs(errors.mean()) < 0.002


def test_memory_is_bounded_on_an_endless_stream():
    tracker, sizes = Tracker(4 / 3, None), []
    for instant in range(6000):
        people = visit(instant % 15, 0, trace=instant // 15, histogram=BLACK)
        tracker.update(instant, instant, [*people, body(0.9, score=0.2, trace=-1)])
        if instant % 3000 == 2999:
            gc.collect()
            sizes.append(len(gc.get_objects()) - len(tracker.doubts))
    assert sizes[1] - sizes[0] < 200


def test_importing_the_tracker_leaves_scipy_alone():
    check = "import sys, homebody.people.tracking; sys.exit('scipy.optimize' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
