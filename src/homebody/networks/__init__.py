"""Fetching and running neural networks."""
