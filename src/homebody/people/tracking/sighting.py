"""One instant's detections, with the descriptors that links compare."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from homebody.core.camera import Intrinsics
from homebody.core.detection import Detection, box_areas, box_overlaps

EDGE = 0.03  # picture units: a box this near the edge may be cut off by it
CROWDED = 0.2  # the share of a box that others cover
ECHO = (0.3, 0.7)  # the share that surer boxes cover: a body of its own, and surely an echo of theirs
BOX_NOISE, CROWDED_NOISE = 0.06, 0.1  # body sizes
SMALLEST_SIDE = 1e-3


@dataclass(frozen=True, slots=True)
class Moment:
    instant: int
    time_s: float
    clock_s: float  # time that was watched: it all but stops while the picture is blind
    step_s: float  # on that clock, since the instant before


class Sighting:
    """Lengths are in picture heights, unless named in metres."""

    def __init__(
        self, moment: Moment, detection: Detection, aspect: float, camera: Intrinsics | None
    ) -> None:
        self.moment, self.detection = moment, detection
        x0, y0, x1, y1 = detection.box
        self.x, self.y = (x0 + x1) / 2 * aspect, (y0 + y1) / 2
        self.log_width = math.log(max((x1 - x0) * aspect, SMALLEST_SIDE))
        self.log_height = math.log(max(y1 - y0, SMALLEST_SIDE))
        self.at_edge = min(x0, y0, 1 - x1, 1 - y1) < EDGE
        self.crowded = False
        self.echo = 0.0  # the probability that it repeats people whom surer boxes already show
        self.place_m: list[float] | None = None
        self.length_m: float | None = None
        if camera is not None and detection.hips[2] > 0:
            points = np.array([detection.head, detection.hips, detection.feet])
            head, self.place_m, feet = (camera.rays(points) * points[:, 2:]).tolist()
            if not self.at_edge and head[2] > 0 and feet[2] > 0:
                self.length_m = math.dist(head, feet)

    @property
    def noise(self) -> float:
        return CROWDED_NOISE if self.crowded else BOX_NOISE


def mark_overlaps(sightings: Sequence[Sighting]) -> None:
    """Note which of one instant's boxes show some of another person, and which may be a detector's echo."""
    if len(sightings) < 2:
        return
    boxes = np.array([sighting.detection.box for sighting in sightings])
    scores = np.array([sighting.detection.score for sighting in sightings])
    covered = box_overlaps(boxes, boxes) / np.maximum(box_areas(boxes), SMALLEST_SIDE**2)[:, None]
    np.fill_diagonal(covered, 0)
    crowded = covered @ (scores > 0.5) > CROWDED
    echoes = np.interp((covered * (scores > scores[:, None])).sum(axis=1), ECHO, (0, 1))
    for sighting, is_crowded, echo in zip(sightings, crowded.tolist(), echoes.tolist(), strict=True):
        sighting.crowded = is_crowded
        sighting.echo = echo if sighting.detection.trace is None else 0.0
