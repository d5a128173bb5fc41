"""Foreground, finding people and tracking them."""
