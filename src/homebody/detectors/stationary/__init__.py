"""Fleuret and Geman's stationary features: one boosted classifier for all poses, searched coarse to fine."""
