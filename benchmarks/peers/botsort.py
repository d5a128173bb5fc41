# /// script
# requires-python = ">=3.14"
# dependencies = ["trackers==2.6.1", "opencv-python-headless"]
#
# [tool.uv]
# override-dependencies = ["opencv-python; sys_platform == 'never'"]  # it needs a display's libraries
# ///
"""BoT-SORT from `trackers`, with its defaults. Reads a MOT det.txt and prints MOT tracks."""

import sys

import numpy as np
import supervision
from trackers import BoTSORTTracker

rows = np.loadtxt(sys.argv[1], delimiter=",")
tracker = BoTSORTTracker()
for frame in range(1, int(rows[:, 0].max()) + 1):
    given = rows[rows[:, 0] == frame]
    boxes = np.hstack([given[:, 2:4], given[:, 2:4] + given[:, 4:6]])
    tracked = tracker.update(supervision.Detections(boxes, confidence=given[:, 6]))
    for (x0, y0, x1, y1), number in zip(tracked.xyxy, tracked.tracker_id, strict=True):
        if number >= 0:
            print(f"{frame},{number + 1},{x0},{y0},{x1 - x0},{y1 - y0},1,-1,-1,-1")
