"""Observations and a room, turned into probabilistic facts."""
