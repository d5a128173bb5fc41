"""People who are part of the background because they kept to one spot, found by their shape."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from homebody.people.depth.background import tolerance_m
from homebody.people.depth.body_shapes import BUST_M2, lying_body, uneven
from homebody.people.depth.cloud import Cloud, View
from homebody.people.depth.clusters import cluster, lower_than
from homebody.people.depth.heads import Head, heads_on

SEARCHED_SAMPLES = 6
SURE_HEAD, SURE_LYING = 0.7, 0.65  # a room offers many shapes, so a still one must fit well
MISS_WEIGHT = 0.6  # noise often hides a head, and seldom makes one
LIKELY = 0.3  # is enough for one that has stirred
STIRRED_M2, STIRRED_SHARE = 0.04, 0.1
BODY_REACH_M = 0.36  # around the head and the torso
WALL_M = 0.3  # what rises farther above a head is no part of the body
FLOOR_TOP_M, FLOOR_CENTRE_M = 0.55, 0.28  # the highest of a body that lies on the floor


@dataclass(frozen=True)
class StaticBodyConfig:
    """Size limits for a body that lies motionless on the floor in every sample."""

    max_centre_height_m: float = 0.24
    min_area_m2: float = 0.12  # 0.2 m2 at a stature of 1.7 m, scaled to 1.3 m.


STATIC_BODY_CONFIG = StaticBodyConfig()


def still_people(
    view: View, room_m: np.ndarray, samples_m: np.ndarray, heads_in: Callable[[int], list[Head]]
) -> np.ndarray:
    """A mask of the background's pixels that more samples show on a body than with nobody near.

    `heads_in` searches the sample of that number.
    """
    on_body, deserted = np.zeros((2, *room_m.shape))
    for index in np.unique(np.linspace(0, len(samples_m) - 1, SEARCHED_SAMPLES).round().astype(int)):
        depth_m = samples_m[index]
        shown = (depth_m > 0) & (np.abs(depth_m - room_m) < tolerance_m(room_m))
        stirred = (depth_m > 0) & (depth_m < room_m) & ~shown
        room = view.cloud(depth_m, depth_m > 0)
        if not len(room):
            continue
        bodies = view.mask([*_lying(room, stirred), *_upright(room, stirred, heads_in(index))])
        movers = [thing for thing in cluster(view.cloud(depth_m, stirred)) if thing.area_m2 > BUST_M2]
        attended = view.mask([room[room.reach_m(thing.centre_m) < BODY_REACH_M] for thing in movers])
        on_body += shown & bodies
        deserted += shown & ~bodies & ~attended
    return on_body > deserted * MISS_WEIGHT


def _has_stirred(thing: Cloud, stirred: np.ndarray) -> bool:
    moved_m2 = thing.areas_m2 @ stirred.ravel()[thing.pixels]
    return bool(moved_m2 > max(STIRRED_M2, STIRRED_SHARE * thing.area_m2))


def _upright(room: Cloud, stirred: np.ndarray, heads: list[Head]) -> Iterator[Cloud]:
    for head in (head for head in heads if head.probability > LIKELY):
        near = room[room.reach_m((head.centre_m + head.torso_m) / 2) < BODY_REACH_M]
        for thing in cluster(lower_than(near, head.centre_m[2] + WALL_M)) if len(near) else ():
            if heads_on(thing, [head]) and (head.probability > SURE_HEAD or _has_stirred(thing, stirred)):
                yield thing


def _lying(room: Cloud, stirred: np.ndarray) -> Iterator[Cloud]:
    """A body that never stirs can be told from furniture only if it lies clear of it."""
    for thing in cluster(room):
        low = thing.top_m < FLOOR_TOP_M and thing.centre_m[2] < STATIC_BODY_CONFIG.max_centre_height_m
        large = thing.area_m2 > STATIC_BODY_CONFIG.min_area_m2
        if low and large and lying_body(thing) > SURE_LYING and uneven(thing):
            yield thing
    for thing in cluster(lower_than(room, FLOOR_TOP_M)):
        if thing.centre_m[2] < FLOOR_CENTRE_M and lying_body(thing) > LIKELY and _has_stirred(thing, stirred):
            yield thing
