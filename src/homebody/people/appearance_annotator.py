"""Appearance samples for people whom depth has detected, in recordings that also have colour."""

from dataclasses import replace

import numpy as np

from homebody.core.detection import Detection
from homebody.core.frame import Frame
from homebody.core.token_bucket import TokenBucket
from homebody.detectors.appearance import AppearanceModel
from homebody.people.appearance_sampling import CONFIG, AppearanceSchedule, Priority


class AppearanceAnnotator:
    def __init__(self, model: AppearanceModel) -> None:
        self._model = model
        self._budget = TokenBucket(CONFIG.max_token_count, CONFIG.refill_interval_s)
        self._schedules: dict[int | None, AppearanceSchedule] = {}  # By tracklet.
        self._time_s = 0.0

    def annotate_detections(self, frame: Frame, detections: list[Detection]) -> list[Detection]:
        """Return `detections` with the appearance columns, after taking the samples due in `frame`."""
        self._budget.refill_tokens(frame.time_s - self._time_s)
        self._time_s = frame.time_s
        self._schedules = {
            detection.trace: self._schedules.get(detection.trace) or AppearanceSchedule()
            for detection in detections
        }
        annotated = []
        for detection in detections:
            schedule, box = self._schedules[detection.trace], np.clip(detection.box, 0, 1)
            if frame.colour is not None and detection.seen and detection.score > 0.5:
                priority = schedule.compute_priority(frame, box)
                if priority is Priority.URGENT or (priority is Priority.DUE and self._budget.has_token):
                    self._budget.consume_token()
                    crop = self._model.encode_around_box(frame.colour, box)
                    schedule.record_sample(frame, box, self._model.classify_body(crop, box))
            annotated.append(replace(detection, shape=detection.shape | schedule.get_columns(frame.time_s)))
        return annotated
