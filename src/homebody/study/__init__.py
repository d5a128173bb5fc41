"""What is stored: a folder of observations, findings and the files made from them."""

from homebody.study.recording import Recording, RuleFile, Setup
from homebody.study.study import Study

__all__ = ["Recording", "RuleFile", "Setup", "Study"]
