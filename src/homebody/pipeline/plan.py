"""From the inputs to a list of recordings, each matched with what the study already has of it."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from homebody.core.errors import HomebodyError
from homebody.formats.manifest import Entry
from homebody.sources import open_source
from homebody.study import Recording
from homebody.study.naming import identify, locate, name_recordings


@dataclass(frozen=True)
class Job:
    name: str
    entry: Entry
    earlier: Recording | None


def plan_jobs(entries: Sequence[Entry], existing: Iterable[Recording], fps: float | None) -> list[Job]:
    """A recording is known by the place of its first file or, once moved, by its file name and content."""
    groups = {entry.paths: entry for entry in entries}
    recordings = list(existing)
    by_place = {identify(recording.paths[0]): recording for recording in recordings}
    earlier = {group: by_place.get(identify(locate(group[0]))) for group in groups}
    lost = [recording for recording in recordings if not os.access(recording.paths[0], os.F_OK)]
    for group in groups:
        earlier[group] = earlier[group] or _claim_moved(group, lost, fps)
    new = [group for group in groups if earlier[group] is None]
    taken = [(recording.name, recording.paths[0]) for recording in recordings]
    names = dict(zip(new, name_recordings([locate(group[0]) for group in new], taken), strict=True))
    return [
        Job(known.name if known else names[group], groups[group], known) for group, known in earlier.items()
    ]


def digest_files(files: Iterable[Path]) -> str:
    """Names count too: in a folder of pictures they give the order and the times."""
    total = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            total.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _claim_moved(paths: tuple[Path, ...], lost: list[Recording], fps: float | None) -> Recording | None:
    namesakes = [recording for recording in lost if recording.paths[0].name == locate(paths[0]).name]
    if not namesakes:
        return None
    try:
        content = digest_files(open_source(paths, fps).files)
    except HomebodyError, OSError:
        return None  # reported when its turn comes
    moved = next((recording for recording in namesakes if recording.content == content), None)
    if moved:
        lost.remove(moved)
    return moved
