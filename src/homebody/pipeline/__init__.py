"""Perceive a recording, reason over it, and run many."""
