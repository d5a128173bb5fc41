"""Homebody's tests."""
