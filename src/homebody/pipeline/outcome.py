"""How work on each recording went, and who is told while it goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from homebody.core.errors import HomebodyError, InputError
from homebody.study.files import StorageError

Status = Literal["analysed", "replaced", "unchanged", "re-scored", "failed"]


@dataclass
class Outcome:
    name: str
    status: Status = "failed"  # until it is saved
    errors: list[HomebodyError] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)  # damage that did not stop the analysis
    kept: list[str] = field(default_factory=list)  # "room", "rules": taken from an earlier run
    warnings: tuple[str, ...] = ()  # what perception had to do without

    @contextmanager
    def catching(self, path: Path | str) -> Iterator[None]:
        """Keep one recording's failure from stopping the others."""
        try:
            yield
        except StorageError:
            raise
        except HomebodyError as error:
            names_a_file = isinstance(error, InputError) and isinstance(error.path, Path)
            self.errors.append(error if names_a_file else InputError(path, str(error)))
        except Exception as error:
            cause = str(error) if isinstance(error, OSError) else f"failed unexpectedly: {error!r}"
            failure = InputError(path, cause)
            failure.__cause__ = error
            self.errors.append(failure)


class Listener:
    """Told of progress. This one does nothing; the command line's draws bars."""

    def waiting(self, study: Path) -> None:
        """Another command is changing the study."""

    def planned(self, recordings: int) -> None:
        """This many recordings will be finished, one way or another."""

    def began(self, task: str, total_s: float | None = None) -> None:
        """A step starts, with the length of its recording if it will report seconds done."""

    def advanced(self, done_s: float) -> None:
        """The step has got this far into the recording."""

    def finished(self, outcome: Outcome) -> None:
        """A recording is done with."""
