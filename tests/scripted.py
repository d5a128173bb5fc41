"""Observations that state each body outright, to test reasoning apart from perception."""

import numpy as np
import pandas as pd

from homebody.core.body_state import POSTURES, BodyState
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.observations import Observations, Scene
from homebody.core.ontology import GESTURES
from homebody.facts import depth_body
from homebody.pipeline.reason import Reasoner
from homebody.room import CameraSettings, Room, Zone

CAMERA = Camera(Intrinsics.from_field_of_view(640, 480), Mount(2.4, 30.0, 0.0))
STILL = {"x_m": 0.0, "y_m": 4.0, "posture": "standing", "sure": 0.97, "score": 0.95, "seen": 1.0}
STILL |= dict.fromkeys(("floor_level", "dropped", *GESTURES), 0.0)
TOPS_M = {"standing": 1.7, "sitting": 1.25, "bending": 1.1, "lying": 0.3}


def clock(duration_s, rate_hz=10):
    return np.arange(round(duration_s * rate_hz)) / rate_hz


def between(times_s, start_s, end_s):
    return (times_s >= start_s - 1e-9) & (times_s < end_s - 1e-9)


def floor_zone(x0_m, y0_m, x1_m, y1_m, **keys):
    corners_m = np.array([(x0_m, y0_m, 0), (x1_m, y0_m, 0), (x1_m, y1_m, 0), (x0_m, y1_m, 0)])
    return Zone(polygon=CAMERA.project(corners_m).tolist(), **keys)


def _rows(number, times_s, script):
    rows = pd.DataFrame(
        {"instant": np.arange(len(times_s)), "person": number, "there": True} | STILL | script
    )
    rows["top_m"] = rows["posture"].map(TOPS_M)
    for part, share in (("feet", 0.0), ("hips", 0.5), ("head", 1.0)):
        points = CAMERA.project(np.column_stack([rows["x_m"], rows["y_m"], share * rows["top_m"]]))
        rows[f"{part}_x"], rows[f"{part}_y"], rows[f"{part}_depth_m"] = *points.T, np.nan
    rows = rows.assign(
        x0=rows["feet_x"] - 0.04, x1=rows["feet_x"] + 0.04, y0=rows["head_y"], y1=rows["feet_y"]
    )
    return rows[rows["there"]]


def observe(times_s, *scripts, blind="", **scene):
    """A script gives, for one person, whatever differs from `STILL`, and `there` for when they are."""
    scene.setdefault("duration_s", 2 * times_s[-1] - times_s[-2])
    people = [_rows(number, times_s, script) for number, script in enumerate(scripts, start=1)]
    return Observations(
        Scene("depth", 640, 480, intrinsics=CAMERA.intrinsics, mount=CAMERA.mount, **scene),
        pd.DataFrame({"time_s": times_s, "frame": np.arange(len(times_s)), "blind": blind}),
        pd.concat(people or [_rows(1, times_s, {"there": False})], ignore_index=True),
    )


def _describe_body(rows, *_):
    stated, sure = rows["posture"].to_numpy()[:, None] == np.array(POSTURES), rows[["sure"]].to_numpy()
    anchors = {part: rows[[f"{part}_x", f"{part}_y"]].to_numpy() for part in ("feet", "hips", "head")}
    return BodyState(
        posture=np.where(stated, sure, (1 - sure) / 3),
        floor_level=rows["floor_level"].to_numpy(float),
        dropped=rows["dropped"].to_numpy(float),
        position_m=rows[["x_m", "y_m"]].to_numpy(),
        position_sd_m=np.full(len(rows), 0.08),
        top_m=rows["top_m"].to_numpy(),
        anchors=anchors | {"hand": anchors["hips"]},
        anchor_sd=np.full(len(rows), 0.008),
    )


def _describe_arms(rows, *_):
    return {name: rows[name].to_numpy(float) for name in GESTURES}


class Stage:
    """Reasons over scripted observations, with rules given as text."""

    def __init__(self, monkeypatch, folder):
        monkeypatch.setattr(depth_body, "describe_body", _describe_body)
        monkeypatch.setattr(depth_body, "describe_arms", _describe_arms, raising=False)
        self.path = folder / "mine.pl"

    def reasoner(self, rules=None, zones=None, actions=(), **camera):
        if rules is not None:
            self.path.write_text(rules, encoding="utf-8")
        room = Room(zones=zones or {}, camera=CameraSettings(**camera))
        return Reasoner(room, [] if rules is None else [self.path], actions)

    def events(self, observations, rules=None, zones=None, **camera):
        return self.reasoner(rules, zones, **camera).reason(observations).events


def spans(events, activity, person=None):
    chosen = events[events["activity"] == activity]
    if person is not None:
        chosen = chosen[chosen["person"] == person]
    return [tuple(span) for span in chosen[["start_s", "end_s"]].to_numpy().round(3).tolist()]


def near(*expected, within_s=0.11):
    """Compares equal to spans whose ends are all this close to the expected ones."""
    return _Near(np.array(expected, float).reshape(-1, 2), within_s)


class _Near:
    def __init__(self, expected, within_s):
        self.expected, self.within_s = expected, within_s

    def __eq__(self, found):
        return len(found) == len(self.expected) and np.allclose(found, self.expected, 0, self.within_s)

    def __repr__(self):
        return f"{self.expected.tolist()} ± {self.within_s}"
