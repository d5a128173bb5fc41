"""Who did what and when, as a perfect coder of the pictures would write it down."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from homebody.body.pose import Pose, trunk
from homebody.simulation.actor import Actor, Span
from homebody.simulation.world import World

TRUTH_COLUMNS = ["recording", "person", "activity", "start_s", "end_s"]
BLINDING = ("covered", "frozen")
PRESENCE_STEP_S = 0.05
_TRUNK_RADIUS_M = 0.12
_BATCH = 10_000


def activities(world: World, recording: str) -> pd.DataFrame:
    """Everything that people do while they are `present`, and the time for which the camera is blinded."""
    duration_s = float(world.duration_s or 0.0)
    blind = [effect for effect in world.effects if effect.name in BLINDING]
    rows: list[tuple[int | None, Span]] = [(None, Span("unobserved", *effect[1:3])) for effect in blind]
    for actor in world.actors:
        for presence in _presences(world, actor, duration_s):
            for name, start_s, end_s in [presence, *_states(actor), *actor.activities]:
                rows.append(
                    (actor.number, Span(name, max(start_s, presence.start_s), min(end_s, presence.end_s)))
                )
    table = pd.DataFrame([(recording, person, *span) for person, span in rows], columns=TRUTH_COLUMNS)
    table = table.astype({"person": "Int64", "start_s": float, "end_s": float})
    table[["start_s", "end_s"]] = table[["start_s", "end_s"]].clip(0, duration_s).round(2)
    return table[table.end_s > table.start_s].sort_values(
        ["start_s", "person"], kind="stable", ignore_index=True
    )


def is_present(world: World, actor: Actor, times_s: np.ndarray) -> np.ndarray:
    """In the room, with some of the trunk or a foot inside the picture's edges, hidden or not."""
    present = actor.in_states(times_s, bool)
    aside_m = world.camera_spot.direction(0, _TRUNK_RADIUS_M)
    for first in range(0, len(times_s), _BATCH):
        batch = slice(first, first + _BATCH)
        pose = Pose.from_vectors(actor.keys.at(times_s[batch]))
        _, neck, _ = trunk(pose, actor.build)
        trunk_m = np.stack([pose.pelvis, neck], axis=1)
        in_view = world.in_view(np.hstack([trunk_m + aside_m, trunk_m - aside_m, pose.ankles])).any(axis=1)
        present[batch] &= in_view & (world.home.inside_m(pose.pelvis[:, :2]) > 0)
    return present


def _presences(world: World, actor: Actor, duration_s: float) -> list[Span]:
    times_s = np.arange(0, duration_s, PRESENCE_STEP_S)
    changes = np.diff(is_present(world, actor, times_s), prepend=False, append=False)
    edges_s = np.append(times_s, duration_s)[changes]
    return [Span("present", start_s, end_s) for start_s, end_s in edges_s.reshape(-1, 2)]


def _states(actor: Actor) -> Iterator[Span]:
    since_s: dict[str, float] = {}
    changes = dict([*actor.states, (np.inf, ())])  # of two at one instant, the later holds
    for time_s, state in changes.items():
        yield from (Span(name, since_s.pop(name), time_s) for name in list(since_s) if name not in state)
        for name in state:
            since_s.setdefault(name, time_s)
