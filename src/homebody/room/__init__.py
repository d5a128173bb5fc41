"""The room: its camera, its zones and its rough shape."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from homebody.room.room import CameraSettings, Room, Zone

if TYPE_CHECKING:
    from homebody.room.stages.api import classify_stage, fit_stage

__all__ = ["CameraSettings", "Room", "Zone", "classify_stage", "fit_stage"]


def __getattr__(name: str) -> Any:
    if name in __all__:  # these need OpenCV, which reasoning does not
        return getattr(import_module(f"{__name__}.stages.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
