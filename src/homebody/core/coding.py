"""What a person says happened, against which results are judged."""

from dataclasses import dataclass

NONE = "none"  # the class of time in which none of the compared activities goes on
PRESENT = "present"
UNOBSERVED = "unobserved"


@dataclass(frozen=True, slots=True)
class CodedEvent:
    """A point event ends where it starts. `recording` and `person` are empty where the coder gave none."""

    recording: str
    person: str
    activity: str
    start_s: float
    end_s: float
    line: int = 0  # of its file, if that has lines
    probability: float | None = None  # where the event is still the machine's
    partner: str = ""  # the second person, in an activity of two
    media: str = ""  # the video, where the coding names it apart from the recording


@dataclass(frozen=True, slots=True)
class Coding:
    path: str
    events: tuple[CodedEvent, ...]
    unpaired: tuple[CodedEvent, ...] = ()  # a start without its stop, or a stop without its start
