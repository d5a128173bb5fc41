"""Writing events.csv and the report, for a large study in a process of its own.

In a thread, those seconds of Python would hold up the next correction.
"""

import subprocess
import sys
from pathlib import Path

from homebody.core.errors import HomebodyError
from homebody.pipeline.publish import publish
from homebody.study import Study, folder

LARGE_BYTES = 2_000_000  # of the database: some 60 recordings, or a day's events


def publish_aside(study: Study) -> None:
    if (study.path / folder.DATABASE).stat().st_size < LARGE_BYTES:
        return publish(study)
    command = [sys.executable, "-P", "-m", __name__, str(study.path)]
    # In a session of its own, so that the Ctrl-C that stops the server lets it finish.
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True, check=False)
    if done.returncode:
        raise HomebodyError(done.stderr.strip().rpartition("\n")[2] or "the report could not be written")
    return None


if __name__ == "__main__":
    try:
        publish(Study(Path(sys.argv[1])))
    except HomebodyError as error:
        sys.exit(str(error))
