"""Writing a study, with its corrections, in other programs' formats."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from homebody.core.coding import CodedEvent
from homebody.core.errors import HomebodyError, InputError
from homebody.formats.boris import format_boris
from homebody.formats.exchange import CodedRecording, Medium
from homebody.formats.mot import format_tracks
from homebody.pipeline.api import AnyPath
from homebody.pipeline.review import Reviewed, reviewed
from homebody.sources import open_source
from homebody.study import Recording, Study
from homebody.study.files import write_text
from homebody.study.spreadsheet import write_csv

BORIS_PROJECT = "study.boris"
# A file's description holds a digest of the rest, which tells later whether somebody has worked on it.
_SEAL = "Coded by Homebody. Check: {}"
_UNSEALED = _SEAL.format("0" * 16)
_ANY_SEAL = re.compile(_SEAL.format("[0-9a-f]{16}"))


def export(study: AnyPath | Study, format: str, to: AnyPath) -> list[Path]:
    """Write `mot` tracks, a `boris` project, `eaf` files or `metres` into `to`, and give their paths.

    A project or ELAN file that was changed after its export is never replaced.
    """
    writers = {"mot": _write_mot, "boris": _write_boris, "eaf": _write_elan, "metres": _write_metres}
    if (write := writers.get(format.lower())) is None:
        raise HomebodyError(f"the format is mot, boris, eaf or metres, not '{format}'")
    return write(study if isinstance(study, Study) else Study.open(study), Path(to))


def _write_mot(study: Study, folder: Path) -> list[Path]:
    paths = {name: folder / f"{name}.txt" for name in study.recordings}
    for name, path in paths.items():
        write_text(path, format_tracks(reviewed(study, name).observations(joints=False)))
    return list(paths.values())


def _write_metres(study: Study, folder: Path) -> list[Path]:
    from homebody.facts.metres import measure_people

    paths = []
    for name, recording in study.recordings.items():
        paths.append(path := folder / f"{name}.metres.csv")
        write_csv(
            path, measure_people(reviewed(study, name).observations(joints=False), recording.setup.room)
        )
    return paths


def _write_boris(study: Study, folder: Path) -> list[Path]:
    project = format_boris(study.path.resolve().name, _UNSEALED, list(_coded(study)), datetime.now())
    return _write_sealed({folder / BORIS_PROJECT: project})


def _write_elan(study: Study, folder: Path) -> list[Path]:
    from homebody.formats.elan import format_elan

    paths = ((folder / f"{each.name}.eaf", each) for each in _coded(study))
    return _write_sealed({path: format_elan(each, _UNSEALED, path.parent.resolve()) for path, each in paths})


def _write_sealed(texts: Mapping[Path, str]) -> list[Path]:
    for path in filter(Path.exists, texts):
        old = path.read_text(encoding="utf-8", errors="replace")
        if _sealed(old) != old or not _ANY_SEAL.search(old):
            raise InputError(path, "may hold somebody's corrections; move it, or export to another folder")
    for path, text in texts.items():
        write_text(path, _sealed(text))
    return list(texts)


def _sealed(text: str) -> str:
    digest = hashlib.sha256(_ANY_SEAL.sub("", text).encode(errors="replace")).hexdigest()
    return _ANY_SEAL.sub(_SEAL.format(digest[:16]), text)


def _coded(study: Study) -> Iterator[CodedRecording]:
    for name, recording in study.recordings.items():
        fps = len(study.observations(name, joints=False).frame_times_s) / max(
            recording.scene.duration_s, 1e-3
        )
        events = tuple(_events(reviewed(study, name)))
        yield CodedRecording(name, _media(study, recording), fps, events, recording.labels)


def _events(corrected: Reviewed) -> Iterator[CodedEvent]:
    def subject(person: Any) -> str:
        return corrected.subject(None if pd.isna(person) else int(person))

    for row in corrected.events.to_dict("records"):
        yield CodedEvent(
            *(corrected.name, subject(row["person"]), row["activity"], row["start_s"], row["end_s"]),
            probability=None if pd.isna(row["probability"]) else row["probability"],
            partner=subject(row.get("other_person")),
        )


def _media(study: Study, recording: Recording) -> tuple[Medium, ...]:
    """Players cannot show depth or a folder of pictures, but can show their overlay."""
    paths, total_s = recording.paths, recording.scene.duration_s
    overlay = study.overlays_path.resolve() / f"{recording.name}.mp4"
    if overlay.is_file() and (recording.scene.sensor == "depth" or paths[0].is_dir()):
        return (Medium(overlay, total_s),)
    if len(paths) == 1:
        return (Medium(paths[0], total_s),)
    return tuple(Medium(path, _length_s(path) or total_s / len(paths)) for path in paths)


def _length_s(part: Path) -> float | None:
    try:
        return open_source([part]).expected_duration_s
    except HomebodyError:
        return None
