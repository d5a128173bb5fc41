import numpy as np
import pandas as pd
import pytest

from homebody.body.skeleton import Joint
from homebody.core.body_state import POSTURES
from homebody.core.joints import JOINT_COLUMNS, joint
from homebody.facts import colour_body
from homebody.facts.joint_anchors import guide_anchors
from homebody.facts.limbs import Limbs
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.recorder import KEPT_JOINTS
from homebody.room import Room
from tests.pose.bodies import acted
from tests.scripted import CAMERA, Stage, clock, floor_zone, observe

STANDING = "wait for 20 still"
PRIORS = {"reaching": 0.3, "handling": 0.3, "hand_at_head": 0.1}
TIMES_S = clock(3)


def script(act, x_m=0.0, error_m=0.04, about=False):
    """Somebody 4 m away who faces to the right, or with `about` to the left."""
    joints_m = acted(act)[0]
    joints_m = joints_m - joints_m[Joint.PELVIS] * (1, 1, 0)
    ahead = joints_m[Joint.LEFT_HIP, :2] - joints_m[Joint.RIGHT_HIP, :2]
    cos, sin = np.array([ahead[1], -ahead[0]]) / np.hypot(*ahead) * (-1 if about else 1)
    joints_m = joints_m[KEPT_JOINTS] @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]] + (x_m, 4, 0)
    depths_m = CAMERA.mount.to_camera(joints_m)[:, 2]
    values = np.column_stack([CAMERA.project(joints_m), depths_m, np.full(len(depths_m), error_m)])
    return dict(zip(JOINT_COLUMNS, values.ravel(), strict=True)) | {"x_m": x_m, "y_m": 4.0}


def rows(*arguments, **options):
    return pd.DataFrame(script(*arguments, **options), index=range(len(TIMES_S)))


def test_rules_can_ask_who_faces_whom_and_what(monkeypatch, tmp_path):
    rules = """
        looks(P, Q) :- person(Q), facing(P, Q).
        to_shelf(P) :- facing(P, shelf).
        takes(P) :- reaching_towards(P, shelf).
        stoops(P) :- leaning(P, 40).
        query(looks(_, _)). query(to_shelf(_)). query(takes(_)). query(stoops(_)).
    """
    people = (
        script("reach for 30", -1.0) | {"reaching": 1.0},
        script("bend for 30", 0.0),
        script("reach for 30", -2.0, about=True) | {"reaching": 1.0},
    )
    events = Stage(monkeypatch, tmp_path).events(
        observe(TIMES_S, *people), rules, {"shelf": floor_zone(1, 3.5, 2, 4.5)}
    )

    def who(activity):
        return events.person[events.activity == activity].tolist()

    assert (who("to_shelf"), who("takes"), who("stoops")) == ([1, 2], [1], [2])
    assert events[events.activity == "looks"][["person", "other_person"]].to_numpy().tolist() == [[1, 2]]


@pytest.mark.parametrize(("act", "at_head"), [(STANDING, False), ("phone here for 30", True)])
def test_a_hand_at_the_head(act, at_head):
    chances = Limbs(rows(act), TIMES_S, CAMERA).gestures(PRIORS)["hand_at_head"]
    assert chances == pytest.approx(float(at_head), abs=0.15)


@pytest.mark.parametrize("error_m", [1.5, np.nan])
def test_uncertain_or_missing_joints_leave_the_priors(error_m):
    limbs = Limbs(rows("phone here for 30", error_m=error_m), TIMES_S, CAMERA)
    assert {name: values[0] for name, values in limbs.gestures(PRIORS).items()} == pytest.approx(
        PRIORS, abs=0.01
    )
    assert limbs.facing(np.ones((len(TIMES_S), 2))) == pytest.approx(0.25, abs=0.01)


def guided(act, lowest_m=0.0, error_m=0.04):
    """The anchors of somebody who shows down to this height, all of which were at that lowest point."""
    x, y = CAMERA.project(np.array([0, 4, lowest_m]))
    seen = rows(act, error_m=error_m).assign(y0=CAMERA.project(np.array([0, 4, 1.7]))[1], y1=y)
    given = dict.fromkeys(("feet", "hips", "hand", "head"), np.tile((x, y), (len(TIMES_S), 1)))
    return {name: places[0] for name, places in guide_anchors(given, seen, TIMES_S, CAMERA).items()}


def test_anchors_follow_sure_joints_only():
    sure, truth = guided("bend for 30", 0.8), rows("bend for 30")
    assert sure["hips"] == pytest.approx(joint(truth, "pelvis")[0, :2], abs=0.002)
    assert sure["head"] == pytest.approx(joint(truth, "crown")[0, :2], abs=0.002)
    assert abs(sure["hand"] - sure["hips"]).max() > 0.01
    for place in guided("bend for 30", 0.8, error_m=3.0).values():
        assert place == pytest.approx(CAMERA.project(np.array([0, 4, 0.8])), abs=1e-3)


def test_only_hidden_feet_go_by_the_ankles():
    assert guided(STANDING, 0.8)["feet"] == pytest.approx(CAMERA.project(np.array([0, 4, 0])), abs=0.01)
    assert guided(STANDING, 0.1)["feet"] == pytest.approx(CAMERA.project(np.array([0, 4, 0.1])), abs=0.002)


def test_in_colour_a_leaning_trunk_speaks_for_bending_and_leaves_lying_alone():
    seen = observe(TIMES_S, script("bend for 30") | {"posture": "bending"})
    seen.people[["x0", "x1"]] += [-0.03, 0.03]
    on, off = (
        colour_body.describe_body(people, TIMES_S, CAMERA, seen.scene).posture[0]
        for people in (seen.people, seen.people.drop(columns=JOINT_COLUMNS))
    )
    bending, lying = POSTURES.index("bending"), POSTURES.index("lying")
    assert on[bending] > 1.5 * off[bending]
    assert (on[lying], on.sum()) == pytest.approx((off[lying], 1))


@pytest.mark.parametrize(("anchor", "needed"), [("feet", False), ("hand", True), ("head", True)])
def test_in_depth_joints_are_read_only_for_a_zone_that_goes_by_them(anchor, needed):
    room = Room(zones={"shelf": floor_zone(1, 3.5, 2, 4.5, anchor=anchor)})
    assert Reasoner(room).needs_joints("depth") == needed
