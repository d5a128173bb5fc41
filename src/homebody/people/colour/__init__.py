"""People in colour video: foreground carries each track between verifications by the neural networks."""

from homebody.people.colour.detector import ColourPersonDetector

__all__ = ["ColourPersonDetector"]
