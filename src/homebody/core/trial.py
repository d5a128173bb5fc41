"""What the researcher knows of one go at a clinical test. What is left out is found from the recording."""

import math
from dataclasses import dataclass, field

from homebody.core.errors import suggest

TESTS = ("tug", "gait", "chair-stand", "iadl", "night")
SHORTEST_COURSE_M, LONGEST_COURSE_M = 1.0, 50.0
NEAREST_MARKS = 0.02  # picture units

type Mark = tuple[float, float]  # on the floor, in picture units


@dataclass(frozen=True, slots=True)
class Trial:
    """Times are from the start of the recording. Raises `ValueError`, with a cause that users can read."""

    test: str | None = None  # one of `TESTS`; without it, the trial holds for whichever test is measured
    go_s: float | None = None  # when "Go" was said
    start_s: float | None = None  # the test is looked for between these two
    end_s: float | None = None
    person: int | None = None  # as numbered in the study's events
    marks: tuple[Mark, Mark] | None = None  # the two ends of a walking course
    course_m: float | None = None  # how far apart they are
    condition: str | None = None  # such as "single" or "dual"
    labels: dict[str, str] = field(
        default_factory=dict
    )  # what else tells it from the recording's other trials

    def __post_init__(self) -> None:
        if self.test is not None and self.test not in TESTS:
            raise ValueError(f"'{self.test}' is not a test{suggest(self.test, TESTS)}")
        if self.person is not None and self.person < 1:
            raise ValueError("people are numbered from 1")
        self._check_times()
        self._check_course()

    def _check_times(self) -> None:
        given = [time_s for time_s in (self.start_s, self.go_s, self.end_s) if time_s is not None]
        if not all(0 <= time_s < math.inf for time_s in given):
            raise ValueError("times are counted from the start of the recording, and cannot be negative")
        if self.end_s is not None and self.end_s <= max(given[:-1], default=0.0):
            raise ValueError("the trial must end after its start and its 'Go'")
        if given != sorted(given):
            raise ValueError(
                "'Go' comes before the trial's start; both count from the start of the recording"
            )

    def _check_course(self) -> None:
        if self.course_m is not None and not SHORTEST_COURSE_M <= self.course_m <= LONGEST_COURSE_M:
            raise ValueError(f"a course is from {SHORTEST_COURSE_M:g} m to {LONGEST_COURSE_M:g} m long")
        if self.marks is None:
            return
        if not all(0 <= value <= 1 for mark in self.marks for value in mark):
            raise ValueError("marks are in picture units, from 0 to 1 across and down, not in pixels")
        if math.dist(*self.marks) < NEAREST_MARKS:
            raise ValueError("the course's two marks are at the same place")
