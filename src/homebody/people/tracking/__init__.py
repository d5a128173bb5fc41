"""Who is who from one instant to the next, and after an absence."""

from homebody.people.tracking.release import TrackPoint
from homebody.people.tracking.tracker import Tracker

__all__ = ["TrackPoint", "Tracker"]
