"""How far the events that were found agree with a person's coding."""

from homebody.events.agreement.compare import Scope, compare
from homebody.events.agreement.results import Agreement

__all__ = ["Agreement", "Scope", "compare"]
