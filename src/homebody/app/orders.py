"""What the page may ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from homebody.core.trial import Trial
from homebody.room import Zone
from homebody.study import RuleFile
from homebody.study.review.spells import Spell

MAX_NAME = 100
_PRINTABLE = r"^[^\x00-\x1f\x7f]*$"

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME, pattern=_PRINTABLE)]
Word = Annotated[Name, StringConstraints(min_length=1)]
Person = Annotated[int, Field(ge=1)]


class _Order(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Event(_Order):
    person: Person | None
    activity: Word
    start_s: float
    end_s: float
    partner: Person | None = None

    def spell(self) -> Spell:
        return Spell(self.person, self.activity, self.start_s, self.end_s, partner=self.partner)


class ReplaceEvent(_Order):
    do: Literal["event"]
    old: Event | None
    new: Annotated[list[Event], Field(max_length=2)]


class NamePerson(_Order):
    do: Literal["name"]
    person: Person | None
    name: Name


class MarkExaminer(_Order):
    do: Literal["examiner"]
    person: Person
    examiner: bool


class MergePeople(_Order):
    do: Literal["merge"]
    person: Person
    other: Person


class SplitPerson(_Order):
    do: Literal["split"]
    person: Person
    time_s: float


class SetTrial(_Order):
    do: Literal["trial"]
    key: Word
    trial: Trial | None


class SetFinished(_Order):
    do: Literal["finish"]
    finished: bool


Action = ReplaceEvent | NamePerson | MarkExaminer | MergePeople | SplitPerson | SetTrial | SetFinished


class Correct(_Order):
    """With what the page was showing, which gives its numbers their meaning."""

    observations: str
    latest: int
    action: Annotated[Action, Field(discriminator="do")]


class SetUndone(_Order):
    correction: int
    undone: bool


class SetZone(_Order):
    old_name: str | None = None
    name: Word
    zone: Zone | None


class SetRules(_Order):
    before: tuple[RuleFile, ...]
    after: Annotated[tuple[RuleFile, ...], Field(max_length=MAX_NAME)]


class Adopt(_Order):
    source: str
