"""Finding people in depth pictures."""

from homebody.people.depth.background import far_background
from homebody.people.depth.finder import DepthFinder

__all__ = ["DepthFinder", "far_background"]
