"""Watching rooms as they are filmed, and raising alerts."""
