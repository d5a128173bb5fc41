"""What the user says about a room. Every key is optional: what is missing is estimated."""

from collections.abc import Container
from dataclasses import fields, replace
from datetime import time
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from homebody.core.camera import Intrinsics, Mount

AUTO = "auto"  # the kind of a zone that takes it from whatever is detected in it
Anchor = Literal["feet", "hips", "hand", "head"]
Positive = Annotated[float, Field(gt=0)]
type Corner = tuple[float, float]  # picture units
Polygon = Annotated[tuple[Corner, ...], Field(min_length=3)]
ClockTime = Annotated[str, BeforeValidator(lambda value: time.fromisoformat(str(value)).isoformat())]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class CameraSettings(_Table):
    width: Annotated[int, Field(gt=0)] | None = None
    height: Annotated[int, Field(gt=0)] | None = None
    fx: Positive | None = None
    fy: Positive | None = None
    cx: float | None = None
    cy: float | None = None
    distortion: tuple[float, ...] | None = None  # OpenCV's coefficients
    height_m: Positive | None = None
    pitch_deg: Annotated[float, Field(ge=-90, le=90)] | None = None
    roll_deg: Annotated[float, Field(ge=-180, le=180)] | None = None
    # A value that has a standard deviation is an estimate, and not a measurement.
    fx_sd: Positive | None = None
    height_sd_m: Positive | None = None
    pitch_sd_deg: Positive | None = None
    roll_sd_deg: Positive | None = None
    start_time: ClockTime | None = None  # of the first frame, for rules about the time of day

    @property
    def states_lens(self) -> bool:
        return bool(self.fx or self.fy)

    def intrinsics(self, width: int, height: int, recorded: Intrinsics | None = None) -> Intrinsics:
        """For a picture of this size: the user's values, else the recording's own, else a typical lens."""
        base = recorded or Intrinsics.from_field_of_view(width, height)
        base = base.resized(self.width or width, self.height or height)
        given = {"fx": self.fx or self.fy, "fy": self.fy or self.fx, "cx": self.cx, "cy": self.cy}
        stated = {name: value for name, value in given.items() if value is not None}
        return replace(base, **stated).resized(width, height)  # type: ignore[arg-type]

    def mount(self, estimated: Mount) -> Mount:
        """The estimate, with whatever the user stated in its place."""
        given = {field.name: getattr(self, field.name) for field in fields(Mount)}
        return replace(estimated, **{name: value for name, value in given.items() if value is not None})


class Zone(_Table):
    kind: str = "zone"  # a class of the ontology
    anchor: Anchor = "feet"
    polygon: Polygon


class Scale(_Table):
    """What gives a colour camera its metres: a person's height, a length on the floor, or both."""

    person_height_m: Positive | None = None  # of whoever is most in view
    length_m: Positive | None = None
    between: tuple[Corner, Corner] | None = None  # the ends of that length


class View(_Table):
    """What the camera saw when the zones were drawn."""

    fingerprint: Annotated[str, AfterValidator(lambda text: "".join(text.split()))] | None = None


class Room(_Table):
    camera: CameraSettings = CameraSettings()
    scale: Scale = Scale()
    zones: dict[str, Zone] = {}
    occlusions: dict[str, Polygon] = {}  # the outlines of things that people pass behind
    detectors: dict[str, Path] = {}  # the model that finds each kind of thing, such as a cat
    view: View = View()


def as_polygon(corners: np.ndarray, decimals: int = 4) -> Polygon:
    return tuple((x, y) for x, y in corners.astype(float).round(decimals).tolist())


def free_name(name: str, taken: Container[str]) -> str:
    """The second chair is `chair_2`."""
    return next(each for each in chain([name], (f"{name}_{n}" for n in count(2))) if each not in taken)
