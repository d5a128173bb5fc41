"""Recordings of any kind as streams of upright, timed frames."""

from homebody.sources.inputs import expand_inputs, open_source
from homebody.sources.source import Source

__all__ = ["Source", "expand_inputs", "open_source"]
