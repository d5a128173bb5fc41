"""Actions taught from a few examples: what describes a movement, and the classifier that learns it."""

from homebody.actions.gp import SparseGP

__all__ = ["SparseGP"]
