"""The commands as Python functions."""

import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from homebody.core.errors import HomebodyError
from homebody.pipeline.batch import Batch
from homebody.pipeline.outcome import Listener, Outcome
from homebody.pipeline.rescore import rescore
from homebody.pipeline.scoring import Scoring
from homebody.pipeline.settings import PerceptionSettings
from homebody.pipeline.workers import Placement
from homebody.room import Room
from homebody.study import Study

AnyPath = str | PathLike[str]


class IncompleteError(HomebodyError):
    """Some recordings failed. The others were finished, and are in the study."""

    def __init__(self, errors: list[HomebodyError]) -> None:
        super().__init__(errors)
        self.errors = errors

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def analyze(
    inputs: AnyPath | Iterable[AnyPath] = (),
    out: AnyPath | None = None,
    *,
    manifest: AnyPath | None = None,
    room: AnyPath | Room | None = None,
    camera: str | None = None,
    rules: AnyPath | Iterable[AnyPath] | None = None,
    fps: float | None = None,
    rate: float | None = None,
    join: bool = False,
    overlay: bool = False,
    detections: AnyPath | None = None,
    detector: AnyPath | None = None,
    appearance_model: AnyPath | None = None,
    pose: bool = True,
    pose_library: AnyPath | None = None,
    actions: AnyPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    listener: Listener | None = None,
) -> Study:
    """Find each person's activities in recordings, and add them to the study in the folder `out`.

    The options are those of `homebody analyze`. A recording that the study already has keeps its room and
    rules unless others are given; `room=Room()` and `rules=[]` clear them.

    A mistake in the room, rules or options raises `HomebodyError` before any work. Recordings that cannot be
    analysed raise `IncompleteError` once the others are saved. A damaged one is analysed, with a warning.
    """
    if out is None:
        raise TypeError("analyze() needs the study's folder, `out`")
    settings = PerceptionSettings(
        fps,
        rate,
        _optional_path(detections),
        _optional_path(detector),
        pose,
        _optional_path(pose_library),
        appearance_model=_optional_path(appearance_model),
    )
    scoring, placement = _scoring(room, camera, rules, actions), Placement(jobs, scheduler)
    batch = Batch(scoring, settings, listener or Listener(), join, overlay, placement)
    return _conclude(out, batch.run(as_paths(inputs), Path(out), _optional_path(manifest)))


def reason(
    study: AnyPath | Study,
    *,
    room: AnyPath | Room | None = None,
    camera: str | None = None,
    rules: AnyPath | Iterable[AnyPath] | None = None,
    listener: Listener | None = None,
) -> Study:
    """Score every recording of a study again, without the video. Failures are as in `analyze`."""
    path = study.path if isinstance(study, Study) else Path(study)
    return _conclude(path, rescore(path, _scoring(room, camera, rules), listener or Listener()))


def _conclude(study: AnyPath, outcomes: list[Outcome]) -> Study:
    for fault in (fault for outcome in outcomes for fault in outcome.faults):
        warnings.warn(str(fault), stacklevel=3)
    for warning in dict.fromkeys(warning for outcome in outcomes for warning in outcome.warnings):
        warnings.warn(warning, stacklevel=3)
    if errors := [error for outcome in outcomes for error in outcome.errors]:
        raise IncompleteError(errors) from errors[0].__cause__
    return Study.open(study)


def _scoring(
    room: AnyPath | Room | None,
    camera: str | None,
    rules: AnyPath | Iterable[AnyPath] | None,
    actions: AnyPath | None = None,
) -> Scoring:
    given_room = room if isinstance(room, Room) else _optional_path(room)
    return Scoring(given_room, None if rules is None else as_paths(rules), _optional_path(actions), camera)


def as_paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(path) for path in given]


def _optional_path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)
