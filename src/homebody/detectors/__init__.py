"""Detectors that look at one picture."""
