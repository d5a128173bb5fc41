# /// script
# requires-python = ">=3.14"
# dependencies = ["opencv-python-headless==4.14.0.94"]
# ///
"""OpenCV's cat cascade on one thread, on each picture of an .npz file. Prints boxes and times as JSON."""

import json
import sys
import time

import cv2
import numpy as np

path, size_step, smallest_px = sys.argv[1], float(sys.argv[2]), int(sys.argv[3])
cv2.setNumThreads(1)
cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalcatface_extended.xml")
results = []
for grey in np.load(path).values():
    start_s = time.process_time()
    boxes, neighbours = cascade.detectMultiScale2(grey, size_step, 1, minSize=(smallest_px, smallest_px))
    cpu_s = time.process_time() - start_s
    results.append(
        {"boxes": np.asarray(boxes).tolist(), "scores": np.ravel(neighbours).tolist(), "cpu_s": cpu_s}
    )
print(json.dumps(results))
