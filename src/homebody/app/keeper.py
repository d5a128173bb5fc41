"""The app's share of the study's lock, and keeping events.csv and the report up with its corrections."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event, Lock, Thread

from homebody.app.answers import ConflictError
from homebody.app.publisher import publish_aside
from homebody.core.errors import HomebodyError
from homebody.study import Study, folder

QUIET_S = 1.0  # publishing waits for a pause in the correcting, which it would slow down
RETRY_S = 3.0


class Keeper:
    def __init__(self, study: Study) -> None:
        self._study, self._editing, self._editors, self._counting = study, ExitStack(), 0, Lock()
        self._stale, self._closed, self._publishing = Event(), Event(), Lock()
        self._changes = self._published = 0
        self.problem = ""  # why the files are behind, if they cannot be written
        Thread(target=self._keep_up, daemon=True).start()
        report, database = study.report_path, study.path / folder.DATABASE
        if study.corrected and not (report.exists() and report.stat().st_mtime >= database.stat().st_mtime):
            self.note_change()  # the last server may have been killed

    @contextmanager
    def editing(self) -> Iterator[None]:
        """As `Study.edit`, but shared by the app's threads, and refused while a command has the study."""
        with self._counting:
            if not self._editors:
                self._editing.enter_context(Study.edit(self._study.path, _refuse))
            self._editors += 1
        try:
            yield
        finally:
            with self._counting:
                self._editors -= 1
                if not self._editors:
                    self._editing.close()

    def note_change(self) -> None:
        with self._counting:
            self._changes += 1
        self._stale.set()

    def publish(self) -> None:
        """Now, if anything has changed."""
        with self._publishing:
            if (changes := self._changes) == self._published:
                return
            try:
                with self.editing():
                    publish_aside(self._study)
                self._published, self.problem = changes, ""
            except ConflictError:
                self.problem = ""  # that command writes them, corrections included
            except (HomebodyError, OSError) as error:
                self.problem = str(error)

    def close(self) -> None:
        self._closed.set()
        self._stale.set()
        self.publish()

    def _keep_up(self) -> None:
        while self._stale.wait() and not self._closed.is_set():
            self._stale.clear()
            if not self._closed.wait(QUIET_S) and not self._stale.is_set():
                self.publish()
                if self._published != self._changes and not self._stale.wait(RETRY_S):
                    self._stale.set()


def _refuse() -> None:
    raise ConflictError("another command is changing this study; try again when it has finished")
