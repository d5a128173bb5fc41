"""Noisy observations with no video, detection or tracking.

The depth finder's own measuring is applied to a coarse sketch of each body, and only when that body has
moved, so the columns are the finder's and hours of rest cost next to nothing. Everybody keeps their
identity, and nothing is ever mistaken for a person.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.core.observations import BOX_COLUMNS, PEOPLE_COLUMNS, Observations, Scene
from homebody.people.depth.background import widen
from homebody.people.depth.blob import Blob
from homebody.people.depth.cloud import View
from homebody.people.depth.evidence import Evidence
from homebody.people.depth.finder import WORKING_FOCAL_LENGTH
from homebody.people.depth.heads import head_probability, shipped_detector
from homebody.people.depth.measure import measure
from homebody.people.depth.supports import Supports
from homebody.simulation import truth
from homebody.simulation.actor import Actor
from homebody.simulation.filming import Filming, Shot
from homebody.simulation.world import World

MOVED_M = 0.1  # by any joint, before a body is measured again
JITTER = 0.002  # picture units
JITTER_AT_ONE_METRE_M = 0.0007
SCORE = 0.98
SMALLEST_AREA_M2 = 0.03
_BATCH = 5000


def observe(world: World, rate_hz: float, missed: float) -> Observations:
    lens, duration_s = world.camera.intrinsics, float(world.duration_s or 0.0)
    times_s = np.arange(max(round(duration_s * rate_hz), 1)) / rate_hz
    blind = np.full(len(times_s), "", object)
    for name, start_s, end_s, _ in world.effects:
        if name in truth.BLINDING:
            blind[(times_s >= start_s) & (times_s < end_s)] = name
    sketcher = _Sketcher(world, rate_hz)
    tables = []
    for actor in world.actors:
        instants = np.flatnonzero(truth.is_present(world, actor, times_s) & (blind == ""))
        rows = sketcher.rows(actor, instants)
        if len(rows):
            tables.append(_noisy(rows, world.rng(f"observations {actor.name}"), missed))
    tables.sort(key=lambda rows: rows["instant"].iloc[0])
    tables = [rows.assign(person=number) for number, rows in enumerate(tables, start=1)]
    people = (
        pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=PEOPLE_COLUMNS, dtype=float)
    )
    scene = Scene("depth", lens.width, lens.height, duration_s, lens, world.camera.mount)
    table = pd.DataFrame({"time_s": times_s, "frame": np.arange(len(times_s)), "blind": blind.astype(str)})
    return Observations(scene, table, people.astype({"instant": int, "person": int}), times_s)


class _Sketcher:
    def __init__(self, world: World, rate_hz: float) -> None:
        lens = world.camera.intrinsics
        scale = min(WORKING_FOCAL_LENGTH / lens.fx, 1.0)
        camera = Camera(
            lens.resized(round(lens.width * scale), round(lens.height * scale)), world.camera.mount
        )
        self._world = replace(world, camera=camera, rate_hz=rate_hz, effects=[])
        self._filming, self._view = Filming(self._world), View(camera)
        empty = Filming(replace(self._world, actors=[], pets=[]))
        room_m = _depth_m(next(empty.shots(np.array([0]), colour=False, depth=True)))
        self._supports = Supports(self._view.cloud(room_m, room_m > 0))

    def rows(self, actor: Actor, instants: np.ndarray) -> pd.DataFrame:
        """A row for each instant from the first at which the person shows. Hidden, they are held in place."""
        moved = self._moved(actor, instants)
        shots = self._filming.shots(moved, colour=False, depth=True)
        measured = pd.DataFrame([self._measure(shot, actor.number) for shot in shots], index=moved)
        if "x0" not in measured:
            return pd.DataFrame()
        rows = measured.ffill().dropna(subset="x0").reindex(instants, method="ffill").dropna(subset="x0")
        return rows.rename_axis("instant").reset_index()

    def _moved(self, actor: Actor, instants: np.ndarray) -> np.ndarray:
        moved, last = [], np.full(3, np.inf)
        for first in range(0, len(instants), _BATCH):
            batch = instants[first : first + _BATCH]
            for instant, joints in zip(batch, actor.joints(batch / self._world.rate_hz), strict=True):
                if np.abs(joints - last).max() > MOVED_M:
                    moved.append(instant)
                    last = joints
        return np.array(moved, int)

    def _measure(self, shot: Shot, number: int) -> dict[str, float]:
        depth_m = _depth_m(shot)
        cloud = self._view.cloud(depth_m, (shot.labels == number) & (depth_m > 0))
        if cloud.area_m2 < SMALLEST_AREA_M2:
            return {"person": number, "score": SCORE, "seen": 0.0}
        blob = Blob(number, cloud, shot.frame.time_s, Evidence(cloud, shed=False))
        heads = shipped_detector().find(depth_m, self._view.camera, widen(self._view.mask([cloud]), 1))
        blob.note_head(head_probability(cloud, heads))
        found = measure(blob, self._view, self._supports, depth_m)
        values = (number, SCORE, found.seen, *found.box, *found.head, *found.hips, *found.feet)
        return dict(zip(PEOPLE_COLUMNS[1:], values, strict=True)) | found.shape | {"unread_share": 0.0}


def _depth_m(shot: Shot) -> np.ndarray:
    assert shot.frame.depth_mm is not None
    return shot.frame.depth_mm * np.float32(0.001)


def _noisy(rows: pd.DataFrame, rng: np.random.Generator, missed: float) -> pd.DataFrame:
    """Jitter on every place in the picture. A missed instant repeats the one before it, unseen."""
    for column in rows:
        name, noise = str(column), rng.standard_normal(len(rows))
        if name.endswith("_depth_m"):
            rows[name] += noise * JITTER_AT_ONE_METRE_M * rows[name] ** 2
        elif name.endswith(("_x", "_y")) or name in BOX_COLUMNS:
            rows[name] += noise * JITTER
    order = np.arange(len(rows))
    last_seen = np.maximum.accumulate(np.where(rng.random(len(rows)) < missed, 0, order))
    held = rows.iloc[last_seen].reset_index(drop=True)
    return held.assign(instant=rows["instant"], seen=held["seen"] * (last_seen == order))
