"""Depth perception of short people and low furniture."""

import numpy as np
import pytest

from homebody.core.camera import Camera
from homebody.people.depth import DepthFinder
from homebody.people.depth.cloud import Cloud, View
from homebody.people.depth.evidence import Evidence
from homebody.people.depth.supports import Supports
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from tests.depth_rooms import HIGH, LENS, POSES, box, film, puppet, walls

VIEW = View(Camera(LENS, HIGH))


def render_cloud(solids: np.ndarray) -> Cloud:
    """Return the point cloud of `solids` on an open floor."""
    depth_m = film([walls()[0], solids], 0.2)[0].depth_mm * np.float32(0.001)
    return VIEW.cloud(depth_m, depth_m > 0)


@pytest.mark.parametrize(
    ("width_m", "height_m", "expected"),
    [(0.9, 0.18, True), (0.3, 0.18, False), (0.9, 0.08, False), (0.3, 0.45, True)],
    ids=["mattress", "clutter", "mat", "bench"],
)
def test_low_surface_is_a_support_only_if_wide(width_m: float, height_m: float, expected: bool) -> None:
    supports = Supports(render_cloud(box(-1, 3, 0, 1, 3 + width_m, height_m)))
    assert (supports.seat_gap_m(np.array([0, 3 + width_m / 2, 0.6])) == 0) == expected


@pytest.mark.parametrize(("scale", "expected_m"), [(0.76, 1.06), (1.0, 1.35)])
def test_standing_threshold_follows_the_stature_after_walking(scale: float, expected_m: float) -> None:
    start, end = (render_cloud(puppet(np.array(POSES["stand"]) * scale, x_m, 3.5, 0, 0)) for x_m in (-1, 0))
    evidence = Evidence(start, shed=False)
    evidence.weigh(start, 1.0, VIEW, 0.2)
    assert evidence.standing_threshold_m == 1.35
    evidence.weigh(end, 1.0, VIEW, 0.2)
    assert evidence.standing_threshold_m == pytest.approx(expected_m, abs=0.05)


@pytest.mark.parametrize(
    ("occupant", "expected_count"),
    [
        ("person ann on bed height 1.32 stoop 20", 1),
        ("person ann at 2.5 2.2 lying height 1.32", 1),
        ("dog at 2.5 2.2 lying", 0),
    ],
    ids=["seated on a mattress", "on the floor", "dog"],
)
def test_static_short_person_is_detected(occupant: str, expected_count: int) -> None:
    scene = "seed 2\nroom 5 4.5\ncamera height 2.2 view 80\nrecording for 2 rate 5\nbed at 2.3 3.9 height 0.2"
    simulation = Simulation(Script(f"{scene}\n{occupant}"))
    frames = list(simulation.frames(colour=False))
    finder = DepthFinder(simulation.camera.intrinsics, frames, simulation.camera.mount)
    detections = [finder.update(frame) for frame in frames][-1]
    assert sum(detection.score > 0.5 for detection in detections) == expected_count
