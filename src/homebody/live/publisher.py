"""Rewriting `events.csv` and the report in a process of its own.

For months of recordings that takes much time and memory, neither of which the alerts can spare.
"""

import subprocess
import sys
from pathlib import Path

from homebody.core.errors import HomebodyError
from homebody.pipeline.publish import publish
from homebody.study import Study


def publish_apart(study: Path) -> None:
    command = [sys.executable, "-P", "-m", __name__, str(study)]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    if done.returncode:
        raise HomebodyError(done.stderr.strip().rpartition("\n")[2] or "its process was killed")


if __name__ == "__main__":
    try:
        with Study.edit(Path(sys.argv[1])) as opened:
            publish(opened)
    except HomebodyError as error:
        sys.exit(str(error))
