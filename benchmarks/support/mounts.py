"""Simulated colour rooms, with cameras of every kind that users bring."""

import numpy as np

from homebody.core.errors import InputError
from homebody.simulation.layout import Layout, draw_room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.simulation.spot import Spot

HELD_OUT = range(3000, 3030)  # for scoring only: settings were chosen on seeds below 100
HEIGHTS_M, VIEWS_DEG = (0.5, 2.6), (60, 110)
STEEPEST_DEG = ((0.5, 2.0), (15, 45))  # by height: a low camera that is steeper sees only floor
SIZES = ("320 240", "384 216", "384 216", "216 384")
ROLL_SD_DEG, YAW_SD_DEG = 3.0, 12.0
DURATION_S, RATE_HZ = 24, 5
FURNITURE = ("table", "armchair", "bed", "sofa", "counter", "television", "shelf", "plant", "cupboard", "rug")
STOPS = 7
MARKS, MARK_SD = ((0.25, 0.92), (0.75, 0.8)), 0.003  # picture units
BLOCKING_MM, MOST_BLOCKED = 1300, 0.35  # nobody aims a camera at the side of a cupboard


def mounted_room(seed: int) -> Simulation:
    """One person of any height walks between places in view, and now and then waits, bends or crouches."""
    for attempt in range(50):
        if script := _script(np.random.default_rng([seed, attempt]), seed):
            try:
                simulation = Simulation(script)
            except InputError:
                continue
            depth_mm = next(simulation.frames([0], colour=False)).depth_mm
            if np.mean(depth_mm < BLOCKING_MM) < MOST_BLOCKED:
                return simulation
    raise RuntimeError(f"no playable room was found for seed {seed}")


def marked_length(simulation: Simulation) -> dict[str, object]:
    """A `[scale]` between two places on the floor, whose marks are about a pixel out."""
    marks = np.array(MARKS)
    ends_m = simulation.camera.locate_at_height(marks)
    slips = simulation.world.rng("marks").normal(0, MARK_SD, marks.shape)
    return {"length_m": np.linalg.norm(ends_m[1] - ends_m[0]), "between": (marks + slips).tolist()}


def _script(rng: np.random.Generator, seed: int) -> Script | None:
    drawn = draw_room(rng, seed, HEIGHTS_M)
    spot, height_m = drawn.world.camera_spot, drawn.world.camera.mount.height_m
    facing_deg = (spot.heading_deg + rng.normal(0, YAW_SD_DEG)) % 360
    camera = (
        f"camera at {spot.x:.2f} {spot.y:.2f} facing {facing_deg:.0f} "
        f"height {height_m:.2f} pitch {rng.uniform(0, np.interp(height_m, *STEEPEST_DEG)):.1f} "
        f"roll {rng.normal(0, ROLL_SD_DEG):.1f} view {rng.uniform(*VIEWS_DEG):.0f} size {rng.choice(SIZES)}"
    )
    layout = Layout(rng, [*drawn.lines[:2], camera])
    layout.add_door()
    for kind in FURNITURE:
        if rng.random() < 0.6:
            layout.add(kind, free_standing=kind in ("table", "rug"), chairs=int(kind == "table"))
    places = [place for place in layout.free_places(40) if _shows_waist(layout, place)]
    if len(places) < 3:
        return None
    steps = []
    for place in rng.choice(places, STOPS):
        pause = rng.choice(
            ["", "\np: wait for 2", "\np: bend for 2", "\np: crouch for 2"], p=[0.6, 0.2, 0.1, 0.1]
        )
        steps.append(f"p: go to {place}{pause}")
    recording = f"recording for {DURATION_S} rate {RATE_HZ}"
    return Script("\n".join([*layout.lines, recording, f"person p at {places[0]}", *steps]), f"room-{seed}")


def _shows_waist(layout: Layout, place: str) -> bool:
    spot = Spot(*map(float, place.split()))
    in_picture = np.abs(layout.world.project(spot.point(0, 0, 0.9)) - 0.5).max() < 0.5
    return bool(in_picture and spot.distance_m(layout.world.camera_spot) > 1.5)
