# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["mediapipe==0.10.21"]
# ///
"""MediaPipe Pose on every frame of each video. Prints each torso's angle from upright, or null, as JSON."""

import json
import math
import sys

import cv2
import mediapipe

SHOULDERS, HIPS = (11, 12), (23, 24)


def torso_angles_deg(path):
    capture = cv2.VideoCapture(path)
    with mediapipe.solutions.pose.Pose() as pose:
        while (picture := capture.read()[1]) is not None:
            found = pose.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)).pose_landmarks
            if found is None:
                yield None
                continue
            pairs = [
                (found.landmark[top], found.landmark[low]) for top, low in zip(SHOULDERS, HIPS, strict=True)
            ]
            across = sum(top.x - low.x for top, low in pairs) * picture.shape[1]
            up = sum(low.y - top.y for top, low in pairs) * picture.shape[0]
            yield math.degrees(math.atan2(abs(across), up))


print(json.dumps([list(torso_angles_deg(path)) for path in sys.argv[1:]]))
