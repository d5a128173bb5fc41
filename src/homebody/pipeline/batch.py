"""Analysing many recordings into one study."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path

from homebody.core.errors import InputError
from homebody.core.observations import Observations, Scene
from homebody.core.ontology import is_a
from homebody.detectors.appearance import load_available_model
from homebody.pipeline.entries import list_entries
from homebody.pipeline.outcome import Listener, Outcome
from homebody.pipeline.perceive import perception_key
from homebody.pipeline.plan import Job, digest_files, plan_jobs
from homebody.pipeline.proposing import with_detected_kinds, with_proposals
from homebody.pipeline.publish import publishing
from homebody.pipeline.review import reviewed
from homebody.pipeline.review_setup import with_edits
from homebody.pipeline.scoring import Scoring, model_to_apply
from homebody.pipeline.settings import PerceptionSettings
from homebody.pipeline.task import Task
from homebody.pipeline.workers import Placement, Workers
from homebody.sources import open_source
from homebody.study import Recording, Setup, Study
from homebody.study.files import replacing
from homebody.study.naming import locate


@dataclass(frozen=True)
class _Opened:
    """What is known of a recording before its pictures are looked at."""

    job: Job
    setup: Setup
    content: str
    perception: str
    is_stored: bool  # whether the study has its observations already


@dataclass(frozen=True)
class Batch:
    """One `analyze`: its choices, and the steps for each recording."""

    scoring: Scoring
    settings: PerceptionSettings
    listener: Listener
    join: bool = False
    overlay: bool = False
    placement: Placement = field(default_factory=Placement)

    def run(self, inputs: Sequence[Path], out: Path, manifest: Path | None = None) -> list[Outcome]:
        """Mistakes that concern every recording raise before any work; the others are in the outcomes."""
        entries, failures = list_entries(inputs, manifest, self.join, Study(out))
        self.settings.check(recordings=len(entries))
        if not entries:
            self._announce(failures, jobs=0)
            return failures
        if not Study.exists(out):  # so that bad rules leave no empty study behind
            for entry in entries:
                self.scoring.reasoner(self.scoring.setup(None, entry.room, entry.camera))
        with (
            Workers(self.placement, self.listener) as workers,
            Study.edit(out, lambda: self.listener.waiting(out)) as study,
        ):
            jobs = plan_jobs(entries, study.recordings.values(), self.settings.fps)
            for job in jobs:
                self._setup(study, job)
            self._announce(failures, len(jobs))
            return failures + self._analyze(study, jobs, workers)

    def _setup(self, study: Study, job: Job, scene: Scene | None = None) -> Setup:
        """Raises `InputError` if the rules do not fit the room."""
        camera = job.entry.camera or (job.earlier.labels.get("camera") if job.earlier else None)
        setup = self.scoring.setup(job.earlier, job.entry.room, camera)
        setup = with_edits(study, job.name, with_detected_kinds(setup, scene) if scene else setup)
        self.scoring.reasoner(setup)
        return setup

    def _announce(self, failures: list[Outcome], jobs: int) -> None:
        self.listener.planned(len(failures) + jobs)
        for failure in failures:
            self.listener.finished(failure)

    def _analyze(self, study: Study, jobs: list[Job], workers: Workers) -> list[Outcome]:
        outcomes = {job.name: Outcome(job.name) for job in jobs}
        opened: dict[str, _Opened] = {}

        def tasks() -> Iterator[Task]:
            for job in jobs:
                with outcomes[job.name].catching(job.entry.paths[0]):
                    opened[job.name], task = self._open(study, job)
                if job.name in opened:
                    yield task
                else:
                    self.listener.finished(outcomes[job.name])

        with publishing(study, self.listener) as publish_if_due:
            for count, (task, result) in enumerate(workers.perform(tasks(), len(jobs), study.path), start=1):
                with outcomes[task.name].catching(task.paths[0]):
                    self._save(study, opened[task.name], task, result, outcomes[task.name])
                self.listener.finished(outcomes[task.name])
                if count < len(jobs):
                    publish_if_due()
            if any(job.earlier is None for job in jobs):
                study.arrange(list(outcomes))
        return list(outcomes.values())

    def _open(self, study: Study, job: Job) -> tuple[_Opened, Task]:
        self.listener.began(f"Opening {job.name}")
        setup, source = self._setup(study, job), open_source(job.entry.paths, self.settings.fps)
        content = digest_files(source.files)
        key = perception_key(source, self.settings, setup.room)
        perception = json.dumps(key, sort_keys=True, default=str)
        stored = _reusable(study, job.earlier, content, perception, self.settings)
        perceived = stored or study.unscored(job.name, content, perception)
        applied = job.earlier.setup.actions if stored and job.earlier else None
        model = model_to_apply(setup.actions, applied)
        task = Task(
            job.name, job.entry.paths, self.settings, setup.room, perceived, model, source.expected_duration_s
        )
        return _Opened(job, setup, content, perception, stored is not None), task

    def _save(
        self, study: Study, opened: _Opened, task: Task, result: Future[Observations], outcome: Outcome
    ) -> None:
        job, observations = opened.job, result.result()
        self.listener.began(f"Scoring {job.name}")
        described = job.earlier if job.entry.labels is None and job.earlier else job.entry
        recording = Recording(
            *(job.name, tuple(map(locate, task.paths)), opened.content, opened.perception),
            *(observations.scene, opened.setup, described.labels or {}, described.trials),
        )
        unchanged = opened.is_stored and task.is_idle
        try:
            setup = self._setup(study, job, observations.scene)
            calibration = self.scoring.reasoner(setup).calibrate(observations)
            if setup.proposed and not opened.is_stored:
                setup = with_proposals(study, job.name, setup, observations, calibration.camera)
            # Calibration leaves out the people on a television, so it cannot stand once one is proposed.
            stands = not (
                setup.proposed and any(is_a(zone.kind, "ignore") for zone in setup.room.zones.values())
            )
            findings = self.scoring.reasoner(setup).reason(observations, calibration if stands else None)
        except BaseException:
            if not opened.is_stored:  # perception is the costly part, and must not have to be done again
                study.set_aside(recording, observations)
            raise
        recording = replace(recording, setup=setup)
        study.save(recording, findings, None if unchanged else observations)
        outcome.status = "unchanged" if unchanged else "replaced" if job.earlier else "analysed"
        outcome.kept = self.scoring.kept(job.earlier, job.entry.room)
        if faults := observations.scene.faults:
            outcome.faults.append(InputError(task.paths[0], "; ".join(faults)))
        outcome.warnings = observations.scene.warnings
        if self.overlay:
            self._write_overlay(study, recording)

    def _write_overlay(self, study: Study, recording: Recording) -> None:
        from homebody.report.overlay import write_overlay

        name, source = recording.name, open_source(recording.paths, self.settings.fps)
        self.listener.began(f"Overlay of {name}", recording.scene.duration_s)
        corrected = reviewed(study, name)
        with replacing(study.overlays_path / f"{name}.mp4") as partial:
            shown = (corrected.observations(), corrected.events, recording.setup.room)
            write_overlay(partial, source, *shown, self.listener.advanced)


def _reusable(
    study: Study, earlier: Recording | None, content: str, perception: str, settings: PerceptionSettings
) -> Observations | None:
    if earlier is None or (earlier.content, earlier.perception) != (content, perception):
        return None
    if earlier.scene.warnings and load_available_model(settings.appearance_model)[0]:
        return None  # It was perceived without the appearance model, which is available now.
    try:
        return study.observations(earlier.name)
    except InputError:
        return None  # damaged: perceiving again repairs it
