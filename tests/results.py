"""Made-up observations and findings, for testing what stores and shows them."""

from pathlib import Path

import numpy as np
import pandas as pd

from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.events import EVENT_COLUMNS, Findings, PersonCurves
from homebody.core.observations import PEOPLE_COLUMNS, Furniture, IdentityDoubt, Observations, Scene
from homebody.room import Room, Zone
from homebody.study import Recording, Setup, Study

CAMERA = Camera(Intrinsics.from_field_of_view(160, 120), Mount(2.2, 25.0, 0.0))
ROOM = Room(zones={"tea": Zone(kind="counter", polygon=((0.5, 0.6), (0.8, 0.6), (0.9, 0.95), (0.5, 0.95)))})
ACTIVITIES = ("standing", "walking", "sitting", "in_tea")


def made_up(name="visit", duration_s=20.0, people=2, rate_hz=10, room=ROOM):
    """People who cross the room in turn. The first falls halfway; the last twentieth is unobserved."""
    random = np.random.default_rng(0)
    times_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    stays = np.array_split(np.flatnonzero(times_s < 0.95 * duration_s), people) if people else []
    curves = {person: _curves(person, times_s[stay], random) for person, stay in enumerate(stays, 1)}
    spans = [span for person, own in curves.items() for span in _spans(person, own, rate_hz)]
    spans.append((None, "unobserved", 0.95 * duration_s, duration_s, 0.05 * duration_s, 1.0))
    events = pd.DataFrame(spans, columns=EVENT_COLUMNS[1:]).astype({"person": "Int64"})
    scene = Scene(
        "depth",
        160,
        120,
        duration_s,
        CAMERA.intrinsics,
        CAMERA.mount,
        furniture=(Furniture("sofa", (0.05, 0.4, 0.35, 0.7), np.float32(0.75)),),
        doubts=(IdentityDoubt(duration_s / 2, np.int64(2), 1, 0.4),),
    )
    instants = pd.DataFrame({"time_s": times_s, "frame": np.arange(len(times_s)), "blind": ""})
    rows = [_rows(person, stay, curves[person].feet) for person, stay in enumerate(stays, 1)]
    observations = Observations(
        scene,
        instants,
        pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(columns=PEOPLE_COLUMNS),
        times_s,
    )
    recording = Recording(name, (Path("/videos", f"{name}.mkv"),), "digest", "{}", scene, Setup(room))
    return recording, Findings(events, curves, CAMERA, ("The camera's lens was estimated.",)), observations


def study_of(path, *results):
    with Study.edit(path) as study:
        for result in results:
            study.save(*result)
    return study


def _curves(person, times_s, random):
    along = np.linspace(0, 1, len(times_s))
    feet = np.column_stack([0.1 + 0.8 * along, 0.75 + 0.15 * np.sin(5 * along + person)])
    probabilities = {"present": np.full(len(times_s), 0.98)}
    for activity in ACTIVITIES:
        wave = np.sin(times_s / random.uniform(1, 6) + random.uniform(0, 6))
        probabilities[activity] = 1 / (1 + np.exp(-6 * wave))
    if person == 1:
        probabilities["fall"] = np.where(np.abs(times_s - times_s.mean()) <= 0.5, 0.9, 0.0)
    return PersonCurves(times_s, feet, probabilities)


def _spans(person, curves, rate_hz):
    for activity, values in curves.probabilities.items():
        edges = np.flatnonzero(np.diff(values > 0.5, prepend=False, append=False))
        for first, end in edges.reshape(-1, 2):
            start_s, end_s = curves.times_s[first], curves.times_s[end - 1] + 1 / rate_hz
            yield person, activity, start_s, end_s, end_s - start_s, values[first:end].mean()


def _rows(person, instants, feet):
    x, y = feet.T
    known = {"instant": instants, "person": person, "score": 0.9, "seen": 1.0}
    box = {"x0": x - 0.06, "y0": y - 0.5, "x1": x + 0.06, "y1": y}
    return pd.DataFrame(known | box).reindex(columns=PEOPLE_COLUMNS)
