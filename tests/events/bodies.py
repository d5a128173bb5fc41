"""Boxes of people who move by keyframes, to test the clinical measures apart from perception."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.observations import BOX_COLUMNS, PEOPLE_COLUMNS, Observations, Scene
from homebody.core.trial import Trial
from homebody.events.measures.footage import Footage
from homebody.events.measures.table import measure_trial
from homebody.room import CameraSettings, Room

CAMERA = Camera(Intrinsics.from_field_of_view(640, 360), Mount(1.3, 5.0, 0.0))
SEATED, LEANING, UPRIGHT = 1.3, 1.12, 1.7
SIDE, FRONT = ((-1.6, 5.0), (1, 0)), ((0.0, 6.5), (0, -1))  # where the chair is, and the way that it faces

# A move is how long it takes, then how far ahead of the chair the head gets, and how high.
RISE = [(0.6, 0.3, LEANING), (0.8, 0.35, UPRIGHT)]
SIT = [(0.8, 0.3, LEANING), (0.6, 0.0, SEATED)]
OUT, TURN, BACK = (3.0, 3.35, UPRIGHT), (1.0, 3.35, UPRIGHT), (3.0, 0.35, UPRIGHT)
TUG, TUG_S = [*RISE, OUT, TURN, BACK, *SIT], 9.8


def rest(duration_s):
    return duration_s, 0.0, SEATED


def body(moves, place=SIDE, person=1, rate_hz=10):
    """Somebody who starts where the first move ends. There are no rows while they are beside the picture."""
    taken_s, ahead_m, tops_m = np.array([(0, *moves[0][1:]), *moves]).T
    times_s = np.arange(round(taken_s.sum() * rate_hz)) / rate_hz
    ahead_m, tops_m = (np.interp(times_s, taken_s.cumsum(), each) for each in (ahead_m, tops_m))
    floor_m = place[0] + ahead_m[:, None] * place[1]
    head, feet = (CAMERA.project(np.column_stack([floor_m, up_m])) for up_m in (tops_m, 0 * tops_m))
    half = 0.13 / floor_m[:, 1]
    boxes = np.column_stack([feet[:, 0] - half, head[:, 1], feet[:, 0] + half, feet[:, 1]])
    boxes += np.random.default_rng(person).normal(0, 0.001, boxes.shape)
    return seen_as(boxes.clip(0, 1), times_s, person)[abs(feet[:, 0] - 0.5) < 0.5]


def seen_as(boxes, times_s, person=1):
    rows = pd.DataFrame(boxes, columns=BOX_COLUMNS)
    x = (rows["x0"] + rows["x1"]) / 2
    rows = rows.assign(head_x=x, hips_x=x, feet_x=x, head_y=rows["y0"], feet_y=rows["y1"])
    return rows.assign(time_s=times_s, person=person, score=0.9, seen=1.0)


def footage(*bodies, events=(), zones=None, tasks=(), duration_s=None, **camera):
    """`events` are rows of person, activity, start and end. `camera` is where the room file differs."""
    rows = pd.concat(bodies or [body([rest(1)], person=9)]).sort_values(["person", "time_s"])
    times_s, instants = np.unique(rows["time_s"].round(6), return_inverse=True)
    duration_s = duration_s or times_s[-1] + 0.1
    observations = Observations(
        Scene("boxes", 640, 360, duration_s),
        pd.DataFrame({"time_s": times_s, "frame": np.arange(len(times_s)), "blind": ""}),
        rows.assign(instant=instants).reindex(columns=PEOPLE_COLUMNS).reset_index(drop=True),
    )
    stays = rows.groupby("person")["time_s"].agg(["min", "max"]).itertuples() if bodies else ()
    events = [*((person, "present", *span) for person, *span in stays), *events]
    table = pd.DataFrame(events, columns=["person", "activity", "start_s", "end_s"])
    settings = CameraSettings(**asdict(CAMERA.intrinsics) | asdict(CAMERA.mount) | camera)
    room = Room(camera=settings, zones=zones or {})
    return Footage(table.astype({"person": "Int64"}), duration_s, room, lambda: observations, lambda: tasks)


def measured(test, seen, **trial):
    return measure_trial(seen, test, Trial(**trial))
