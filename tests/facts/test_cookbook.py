"""Every recipe of the cookbook, as it is printed there."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.scripted import Stage, between, clock, floor_zone, near, observe, spans

PAGE = (Path(__file__).parents[2] / "docs" / "cookbook.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"```prolog\n(.*?)```", PAGE, re.DOTALL)
KETTLE_M, SINK_M, BED_M = -1.8, 0.0, 1.8
ZONES = {
    kind: floor_zone(x_m - 0.4, 3.5, x_m + 0.4, 4.5, kind=kind)
    for kind, x_m in (("kettle", KETTLE_M), ("sink", SINK_M), ("bed", BED_M))
}
T = clock(2000, 2)


def steps(*changes):
    """From value, time, value, time, ..., value."""
    return np.array(changes[::2])[np.searchsorted(changes[1::2], T, side="right")]


FALLS = {
    "posture": steps("standing", 100, "lying", 200, "standing"),
    "floor_level": steps(0, 100, 1, 150, 0, 151, 1, 200, 0),
    "dropped": steps(0, 99.5, 1, 100.5, 0),
}
DRINKS = {
    "x_m": steps(KETTLE_M, 60, SINK_M),
    "posture": steps("standing", 100, "sitting"),
    "hand_at_head": steps(0, 300, 1, 400, 0, 500, 1, 600, 0),
}
CASES = {
    "tea": ([{"x_m": steps(SINK_M, 50, KETTLE_M, 80, SINK_M)}], [(50, 80)]),
    "washing": ([{"x_m": steps(SINK_M, 90, BED_M), "reaching": steps(0, 30, 1, 60, 0)}], [(0, 90)]),
    "long_sit": ([{"posture": steps("standing", 100, "sitting")}], [(1900, 2000)]),
    "long_lie": ([FALLS], [(110, 202)]),
    "tea_break": ([DRINKS], [(300, 400)]),
    "night_absence": ([{"x_m": BED_M, "there": ~between(T, 100, 1500)}], [(900, 1500)]),
    "bed_exit": ([{"x_m": steps(BED_M, 40, SINK_M)}], [(40, 42)]),
    "arrival": ([{"there": between(T, 40, 90)}], [(40, 41)]),
    "departure": ([{"there": between(T, 40, 90)}], [(90, 91)]),
    "rising": ([{"posture": steps("sitting", 40, "standing")}], [(40, 42)]),
    "down": ([FALLS], [(100, 200)]),
    "kettle_left": ([{"x_m": steps(BED_M, 20, KETTLE_M, 50, BED_M, 90, KETTLE_M)}], [(50, 90)]),
    "stoop": (
        [
            {
                "x_m": steps(BED_M, 10, SINK_M),
                "posture": steps("bending", 20, "standing", 30, "bending", 40, "standing"),
            }
        ],
        [(30, 40)],
    ),
    "chat": ([{}, {"x_m": 0.9, "there": between(T, 100, 200)}], [(105, 200), (105, 200)]),
    "down_alone": ([FALLS, {"x_m": KETTLE_M, "there": T >= 140}], [(100, 140)]),
    "slow_walk": ([{"x_m": np.interp(T, [10, 20, 30, 34], [-2, 2, 2, -2])}], [(10, 20)]),
}


@pytest.mark.parametrize(("activity", "recipe"), list(zip(CASES, RECIPES, strict=True)), ids=list(CASES))
def test_recipe(activity, recipe, monkeypatch, tmp_path):
    scripts, expected = CASES[activity]
    events = Stage(monkeypatch, tmp_path).events(observe(T, *scripts), recipe, ZONES, start_time="21:45")
    assert spans(events, activity) == near(*expected, within_s=0.51)
    assert "company" not in set(events["activity"])
