"""Cameras that are watched as they film."""
