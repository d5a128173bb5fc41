"""Scoring a study again from its observations, without the video."""

from dataclasses import replace
from pathlib import Path

from homebody.pipeline.outcome import Listener, Outcome
from homebody.pipeline.proposing import with_detected_kinds
from homebody.pipeline.publish import publishing
from homebody.pipeline.review_setup import with_edits
from homebody.pipeline.scoring import Scoring
from homebody.study import Recording, Setup, Study


def rescore(path: Path, scoring: Scoring, listener: Listener) -> list[Outcome]:
    """Nothing changes unless the room and rules suit every recording."""
    Study.open(path)
    outcomes = []
    with Study.edit(path, lambda: listener.waiting(path)) as study:
        recordings = [replace(old, setup=_setup(study, old, scoring)) for old in study.recordings.values()]
        reasoners = [scoring.reasoner(recording.setup) for recording in recordings]
        listener.planned(len(recordings))
        with publishing(study, listener):
            for recording, reasoner in zip(recordings, reasoners, strict=True):
                listener.began(f"Scoring {recording.name}")
                outcomes.append(outcome := Outcome(recording.name))
                with outcome.catching(recording.name):
                    joints = reasoner.needs_joints(recording.scene.sensor)
                    study.save(recording, reasoner.reason(study.observations(recording.name, joints)))
                    outcome.status = "re-scored"
                listener.finished(outcome)
    return outcomes


def _setup(study: Study, recording: Recording, scoring: Scoring) -> Setup:
    given = scoring.setup(recording, camera=recording.labels.get("camera"))
    return with_edits(study, recording.name, with_detected_kinds(given, recording.scene))
