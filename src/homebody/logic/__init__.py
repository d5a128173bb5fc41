"""ProbLog programs, compiled once and evaluated as arrays over time. Nothing here knows of video."""

from homebody.logic.rules import Gradient, Rules
from homebody.logic.stream import Stream

__all__ = ["Gradient", "Rules", "Stream"]
