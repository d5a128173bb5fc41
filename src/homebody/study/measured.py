"""Which clinical tests have been asked for, so that the report goes on showing them."""

from contextlib import suppress

from homebody.study import folder
from homebody.study.files import StorageError
from homebody.study.study import Study

_WHOLE_STUDY = ""  # no recording has this name, so saving one never clears these rows


def measured_tests(study: Study) -> set[str]:
    with folder.transaction(study.path) as database:
        return {
            test
            for (test,) in database.execute("SELECT kind FROM derived WHERE recording = ?", (_WHOLE_STUDY,))
        }


def remember_test(study: Study, test: str) -> bool:
    """Whether it is new. A study that cannot be written stays as it is."""
    with suppress(StorageError), folder.transaction(study.path, "written") as database:
        return bool(
            database.execute(
                "INSERT OR IGNORE INTO derived VALUES (?, ?, '', '')", (_WHOLE_STUDY, test)
            ).rowcount
        )
    return False
