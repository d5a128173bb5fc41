"""The life cycle of a person's track, shared by the colour and depth detectors.

A track is visible, occluded, held or exited. Observations store a visible track with `seen` above 0, an
occluded or held one with `seen` at 0, and no row for an exited one. Facts keep the last seen state of the
body while `seen` is 0, and so do the alerts.
"""

import logging
from dataclasses import dataclass
from enum import StrEnum

logger = logging.getLogger(__name__)


class TrackState(StrEnum):
    VISIBLE = "visible"
    OCCLUDED = "occluded"  # Behind another person.
    HELD = "held"  # Not seen, and assumed to be at the last position.
    EXITED = "exited"


@dataclass(frozen=True)
class LifecycleConfig:
    moving_occlusion_timeout_s: float = 2.0
    upright_hold_timeout_s: float = 30.0


@dataclass(frozen=True)
class Absence:
    """What a detector knows about a person whom the current frame does not show."""

    duration_s: float
    was_down: bool  # Last seen lying, or descending out of view.
    is_occluded: bool
    may_have_left: bool  # Last seen moving, or at the edge of the frame.
    is_position_empty: bool = False  # The last position is in view, and nobody is there.


CONFIG = LifecycleConfig()


def decide_absent_state(absence: Absence) -> TrackState:
    """Return the state of an unseen track. No timeout ends the track of a person who was down."""
    if absence.is_position_empty:
        return TrackState.EXITED
    if absence.was_down:
        return TrackState.HELD
    if absence.is_occluded:
        has_expired = absence.may_have_left and absence.duration_s >= CONFIG.moving_occlusion_timeout_s
        return TrackState.EXITED if has_expired else TrackState.OCCLUDED
    has_expired = absence.may_have_left or absence.duration_s >= CONFIG.upright_hold_timeout_s
    return TrackState.EXITED if has_expired else TrackState.HELD


def log_transition(
    track_id: int, time_s: float, previous_state: TrackState | None, state: TrackState, reason: str
) -> None:
    """Log a change of state at debug level. `previous_state` is None for a new track."""
    if state is not previous_state:
        logger.debug(
            "track %d at %.2f s: %s -> %s (%s)", track_id, time_s, previous_state or "new", state, reason
        )
