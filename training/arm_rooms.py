"""Bodies as the depth finder cuts them out of simulated visits, with their true joints."""

import re
from dataclasses import dataclass

import numpy as np

from homebody.body.skeleton import Joint
from homebody.people.depth import DepthFinder
from homebody.people.depth.cloud import Cloud
from homebody.simulation.protocol import participant
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

VISIT_S, STEP_S, SAMPLES = 240.0, 2.0, 8
LOW_CAMERAS, LOW_HEIGHTS_M = 0.2, (0.9, 2.1)
AIM_M, AIM_HEIGHT_M = 3.5, 0.9  # the spot that a lowered camera looks at
SAME_BODY_M = 0.45
SMALLEST_M2 = 0.04


@dataclass(frozen=True)
class Body:
    cloud: Cloud
    camera_height_m: float
    joints_m: np.ndarray
    stature_m: float


class _Finder(DepthFinder):
    def clouds(self, time_s: float) -> list[Cloud]:
        return [blob.cloud for blob in self._blobs if blob.seen_s == time_s]


def bodies(seed: int) -> list[Body]:
    simulation = Simulation(_script(seed))
    camera, found = simulation.camera, []
    samples = list(simulation.frames(np.linspace(0, VISIT_S, SAMPLES), colour=False))
    finder = _Finder(camera.intrinsics, samples, camera.mount)
    for shot in simulation.shots(np.arange(0, VISIT_S, STEP_S), colour=False):
        finder.update(shot.frame)
        clouds = [cloud for cloud in finder.clouds(shot.frame.time_s) if cloud.area_m2 > SMALLEST_M2]
        for number, figure in shot.figures.items():
            stature_m = simulation.world.actors[number - 1].build.height_m
            waist_m = figure.joints_m[Joint.WAIST, :2]
            near = [cloud for cloud in clouds if np.hypot(*(cloud.centre_m[:2] - waist_m)) < SAME_BODY_M]
            found += [Body(cloud, camera.mount.height_m, figure.joints_m, stature_m) for cloud in near[:1]]
    return found


def _script(seed: int) -> Script:
    """The protocol's cameras are all high, so some are brought down."""
    script, rng = participant(seed, VISIT_S), np.random.default_rng([seed, 1])
    if rng.random() > LOW_CAMERAS:
        return script
    height_m = rng.uniform(*LOW_HEIGHTS_M)
    pitch_deg = np.degrees(np.arctan2(height_m - AIM_HEIGHT_M, AIM_M))
    lowered = f"height {height_m:.2f} pitch {pitch_deg:.1f}"
    return Script(re.sub(r"height \S+ pitch \S+", lowered, script.text, count=1), script.name)
