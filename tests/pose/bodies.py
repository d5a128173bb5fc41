"""Simulated people, filmed alone, with their true joints."""

from functools import cache

import numpy as np

from homebody.body.flesh import Outfit, flesh
from homebody.body.skeleton import Joint
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.pose.studio import photograph, standing_at
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

CAMERA = Camera(Intrinsics(200, 150, 180.0, 180.0, 99.5, 74.5), Mount(2.0, 17.0, 0.0))


@cache
def acted(act):
    """The joints, six tenths of the way through the act, of somebody who faces along x."""
    simulation = Simulation(
        Script(f"seed 90\nchair at 2.5 2.5 facing 0\nperson p at 3.5 1.5 facing 0\np: {act}")
    )
    actor = simulation.world.actors[0]
    return actor.joints(np.array([0.6 * simulation.duration_s]))[0], actor.build


def film(joints_m, build, turn_deg=-60.0, across_m=0.0):
    to_room = standing_at(joints_m[Joint.PELVIS], np.radians(turn_deg), 3.6)
    to_room[0, 3] += across_m
    return photograph(
        flesh(joints_m, build, Outfit.draw(np.random.default_rng(0))), joints_m, CAMERA, to_room
    )


def below(shot, height_m):
    """The pixels of a wall that hides the body up to about this height."""
    wall = np.zeros_like(shot.mask)
    wall[round(CAMERA.project(np.array([0, 3.6, height_m]))[1] * len(wall)) :] = True
    return wall


def pose_of(estimator, silhouette, seen=1.0):
    return (estimator.update(0, 0.0, 1, silhouette, seen) + estimator.flush())[0].joints


def misses_m(joints, shot):
    found_m = CAMERA.intrinsics.rays(joints[:, :2]) * joints[:, 2:3]
    return np.linalg.norm(found_m - shot.joints_m, axis=1)
