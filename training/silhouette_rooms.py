"""Simulated people in every posture, as silhouettes with the faults that real foreground has."""

from dataclasses import asdict

import cv2
import numpy as np
import pandas as pd

from homebody.body.skeleton import Joint
from homebody.core.errors import InputError
from homebody.core.observations import BOX_COLUMNS, GRID_NAMES
from homebody.people.colour.log_colour import downscale_frame
from homebody.people.colour.silhouette import compute_mask_box, fill_holes, measure_silhouette
from homebody.simulation.layout import Layout, draw_room
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

FLOOR_ACTS = (
    *("bend", "crouch", "kneel", "tie_shoes", "sit_on_floor", "lie", "lie", "reach"),
    *("fall forward", "fall backward", "fall left", "fall right", "fall trip", "fall faint"),
)
VIEWS_PER_STATE = 16
SPOILT_COPIES = 3
LEAST_PIXELS = 60


def silhouettes(seed: int, close: bool) -> pd.DataFrame | None:
    """One room's rows of observations, with `state`, `top_m`, `hips_m` and `floor_y` as their truth.

    `close` keeps the person near a low camera, where the picture's edges cut them off.
    """
    rng = np.random.default_rng(seed)
    try:
        simulation = Simulation(_script(rng, seed, close))
    except InputError:
        return None
    times_s = np.arange(0, simulation.duration_s, 0.2)
    states = _states(simulation.truth, times_s)
    chosen = [
        rng.permutation(np.flatnonzero(states == state))[:VIEWS_PER_STATE] for state in set(states) - {""}
    ]
    picked = np.sort(np.concatenate([[], *chosen])).astype(int)
    rows = []
    for state, shot in zip(
        states[picked], simulation.shots(times_s[picked], colour=False, depth=False), strict=True
    ):
        mask = downscale_frame((shot.labels == 1).astype(np.uint8) * 255) > 100
        if np.count_nonzero(mask) < LEAST_PIXELS or 1 not in shot.figures:
            continue
        joints_m = shot.figures[1].joints_m
        hips_m = joints_m[Joint.PELVIS]
        floor_y = simulation.camera.project(hips_m * (1, 1, 0))[1]
        truth = {
            "state": state,
            "top_m": joints_m[:, 2].max(),
            "hips_m": joints_m[:, 2].mean(),
            "floor_y": floor_y,
        }
        rows += [_row(_spoil(mask, rng), rng) | truth for _ in range(SPOILT_COPIES)]
    return pd.DataFrame(rows).assign(**asdict(simulation.camera.mount)) if rows else None


def _script(rng: np.random.Generator, seed: int, close: bool) -> Script:
    low = rng.random() < 0.6 or close
    layout = draw_room(rng, seed, (0.5, 1.4) if low else (1.4, 2.7))
    words = layout.lines[2].split()
    for word, value in (
        ("pitch", float(words[words.index("pitch") + 1]) + rng.uniform(-9, 5)),
        ("roll", rng.normal(0, 2.5)),
    ):
        words[words.index(word) + 1] = f"{value:.1f}"
    words[words.index("view") + 1] = f"{rng.uniform(60, 92):.0f}"
    if close:
        words[words.index("pitch") + 1] = f"{rng.uniform(-6, 5):.1f}"
    layout = Layout(rng, [*layout.lines[:2], " ".join(words)])
    acts = []
    for kind in rng.permutation(["bed", "sofa", "armchair", "chair", "table"])[:3]:
        chairs = int(kind == "table")
        if layout.add(kind, free_standing=kind in ("chair", "table"), chairs=chairs):
            acts.append(f"sit on {kind}{'_chair_1' * chairs}")
            acts += [f"lie on {kind}"] * (kind in ("bed", "sofa"))
    places = [
        place for place in layout.free_places(60) if _suits(layout, place, close)
    ] or layout.free_places(1)
    acts += [f"go to {rng.choice(places)}\np: {act}" for act in rng.choice(FLOOR_ACTS, 7)]
    steps = [f"p: {act} for 3" for act in rng.permutation(acts)]
    return Script("\n".join([*layout.lines, f"person p at {places[0]}", *steps]))


def _suits(layout: Layout, place: str, close: bool) -> bool:
    x, y = map(float, place.split())
    knees, floor = layout.world.project(np.array([[x, y, 0.45], [x, y, 0.0]]))
    return bool(np.abs(knees - 0.5).max() < 0.5 and (not close or floor[1] > 0.9))


def _states(truth: pd.DataFrame, times_s: np.ndarray) -> np.ndarray:
    """Empty near a change of posture, where a label would be a matter of opinion."""

    def during(*activities: str) -> np.ndarray:
        spans = truth[truth.activity.isin(activities)]
        starts, ends = spans.start_s.to_numpy()[:, None], spans.end_s.to_numpy()[:, None]
        return ((times_s > starts + 0.15) & (times_s < ends - 0.15)).any(axis=0)

    floor = during("on_floor")
    cases = {
        "lying_on_floor": during("lying") & floor,
        "lying_raised": during("lying"),
        "sitting_on_floor": during("sitting") & floor,
        "sitting": during("sitting"),
        "bending": during("bending"),
        "standing": during("standing", "walking"),
    }
    return np.select(list(cases.values()), list(cases), "")


def _spoil(mask: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Loose clothes, patches that match the room, shadows, and things that moved with the person."""
    box = compute_mask_box(mask)
    corner, size = box[:2], box[2:] - box[:2]
    side = int(rng.integers(1, 4) + size.max() * rng.uniform(0, 0.04))
    spoilt = cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8))

    def patch(centre: tuple[float, float], radii: np.ndarray, value: int) -> None:
        where = (corner + size * centre).astype(int).tolist()
        cv2.ellipse(spoilt, where, np.ceil(radii).astype(int).tolist(), rng.normal(0, 12), 0, 360, value, -1)

    for _ in range(rng.poisson(1.2)):
        patch(rng.random(2), np.sqrt(size.prod()) * rng.uniform(0.04, 0.3, 2), 0)
    for _ in range(rng.poisson(0.6)):
        patch(rng.uniform(-0.1, 1.1, 2), np.sqrt(size.prod()) * rng.uniform(0.04, 0.22, 2), 1)
    if rng.random() < 0.35:
        patch(
            (rng.uniform(0, 1), rng.uniform(0.85, 1.03)),
            size.max() * rng.uniform((0.1, 0.02), (0.3, 0.09)),
            1,
        )
    if rng.random() < 0.06:
        spoilt[int(box[3] - size[1] * rng.uniform(0.1, 0.45)) :] = 0
    if rng.random() < 0.5:
        spoilt = fill_holes(spoilt.view(bool)).view(np.uint8)
    return spoilt.view(bool) if np.count_nonzero(spoilt) > 0.4 * np.count_nonzero(mask) else mask


def _row(mask: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    found = measure_silhouette(mask, compute_mask_box(mask), 1.0)
    row = (
        dict(zip(BOX_COLUMNS, found.box, strict=True)) | {"seen": 1.0, "hips_y": found.hips[1]} | found.shape
    )
    if rng.random() < 0.08:
        row |= dict.fromkeys(GRID_NAMES, 1.0) | {"hips_y": (row["y0"] + row["y1"]) / 2}
    return row
