"""What the user can choose about perception."""

import math
from dataclasses import dataclass
from pathlib import Path

from homebody.core.errors import HomebodyError, InputError, check_exists


@dataclass(frozen=True, slots=True)
class PerceptionSettings:
    fps: float | None = None  # in place of the source's own timestamps
    rate_hz: float | None = None  # instants a second; by default 10, or every frame with `detections`
    detections: Path | None = None  # MOT detections in place of ours
    detector: Path | None = None  # a folder of DETR's weights, or an ONNX detector, in place of the download
    pose: bool = True  # whether to find joints
    pose_library: Path | None = None  # one with the user's own motion capture, in place of the shipped one
    pose_step_s: float = 0.0  # the least time between one person's lookups
    appearance_model: Path | None = None  # SigLIP's weights or their directory, in place of the download

    def check(self, recordings: int) -> None:
        for name, value in (("fps", self.fps), ("rate", self.rate_hz)):
            if value is not None and not 0 < value < math.inf:
                raise HomebodyError(f"{name} must be a number above 0, not {value:g}")
        for path in filter(None, (self.detections, self.detector, self.appearance_model)):
            check_exists(path)
        if self.pose_library:
            from homebody.pose import PoseLibrary

            if self.detections or not self.pose:
                raise HomebodyError("a pose library has no use with detections or without pose")
            PoseLibrary.load(self.pose_library)
        if self.detections and self.detector:
            raise HomebodyError("give detections or a detector, not both")
        if self.detections and self.appearance_model:
            raise HomebodyError("--appearance-model has no effect with --detections; give only one of them")
        if self.appearance_model:
            from homebody.detectors.appearance import load_appearance_model

            load_appearance_model(self.appearance_model)
        if self.detections and recordings > 1:
            raise InputError(
                self.detections, f"detections belong to one recording, but {recordings} were given"
            )
