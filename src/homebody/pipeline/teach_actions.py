"""Learning, from the video, the coded activities that no rule covers."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from homebody.actions import course
from homebody.actions.crops import Channel
from homebody.actions.encoder import Encoder
from homebody.actions.glimpses import Glimpse, glimpse_seconds
from homebody.actions.model import ActionModel
from homebody.actions.recogniser import Examples
from homebody.actions.seconds import KEYS, around, list_seconds, timed_people
from homebody.core.coding import Coding
from homebody.core.errors import InputError
from homebody.events.agreement import spans
from homebody.events.agreement.statistics import ratio
from homebody.events.agreement.subjects import Pairing
from homebody.pipeline.actions import has_channel, read_again
from homebody.pipeline.lesson import ActionLesson, ActionScore, CannotTeach
from homebody.pipeline.outcome import Listener
from homebody.pipeline.plan import digest_files
from homebody.pipeline.review import reviewed
from homebody.pipeline.teach_marks import mark_seconds
from homebody.sources import Source, open_source
from homebody.study import Recording, Study
from homebody.study.files import replacing

MOST_ACTIONS = 50
NOTABLE_SUSPECT_SHARE = 0.2  # of the time that is coded as an action


class ActionCourse:
    """Raises `CannotTeach` with the reason, before any video is read. `notices` say what was left out."""

    def __init__(self, study: Study, coding: Coding, actions: Sequence[str], coded_people_only: bool) -> None:
        if len(actions) > MOST_ACTIONS:
            raise CannotTeach(
                coding.path, f"has {len(actions)} activities to learn; the limit is {MOST_ACTIONS}"
            )
        self._study, self.notices = study, list[str]()
        named = {row.recording for row in coding.events}
        self._sources = self._open([each for name, each in study.recordings.items() if name in named])
        self._channel = _common_channel(list(self._sources.values()))
        tables, marks = zip(*self._mark(coding, actions, coded_people_only), strict=True)
        seconds: pd.DataFrame = pd.concat(tables, ignore_index=True)
        doing = np.concatenate(marks)
        shown = doing[seconds["known"]].any(axis=0)
        if not shown.all():
            unshown = ", ".join(np.array(actions)[~shown])
            self.notices.append(f"No second of a tracked person could be taken as an example of: {unshown}.")
        if not shown.any() or seconds["known"].sum() < 2:
            raise CannotTeach(coding.path, " ".join(self.notices) or "codes too little to learn from")
        self.names: tuple[str, ...] = tuple(np.array(actions)[shown].tolist())
        self._doing: np.ndarray = doing[:, shown]
        kinds = np.unique(np.column_stack([self._doing, seconds["denied"]]), axis=0, return_inverse=True)[1]
        self._seconds: pd.DataFrame = seconds.assign(kind=kinds)

    def learn(self, path: Path, listener: Listener) -> ActionLesson:
        """Writes the model to `path`."""
        known = self._seconds["known"].to_numpy()
        reach_s = course.choose_reach_s(self._seconds[known], self._doing[known])
        stands_for = np.zeros(len(known))
        stands_for[known] = course.choose_seconds(self._seconds[known])
        tracks = self._seconds.assign(person=self._seconds.groupby(["recording", "person"]).ngroup())
        needed = around(tracks, stands_for[:, None], reach_s)[:, 0] > 0
        glimpses = dict(sorted(self._look(needed, listener), key=lambda pair: pair[0]))
        listener.began("Learning the actions")
        encoder, vectors = Encoder.fit(list(glimpses.values()))
        rows = np.array(list(glimpses))
        vectors = around(tracks.iloc[rows], vectors, reach_s)[stands_for[rows] > 0]
        rows = rows[stands_for[rows] > 0]
        coded, doing = self._seconds.iloc[rows], self._doing[rows]
        groups, grouping = course.choose_groups(coded, doing)
        examples, denied = Examples(vectors, doing, groups, stands_for[rows]), coded["denied"].to_numpy()
        listener.began("Cross-validating the actions")
        scores = tuple(self._score(examples, course.cross_validate(examples, denied) > 0.5))
        kept = course.learn_from(examples, denied)
        self._note_suspects(examples.seconds.sum() - kept.seconds.sum(), sum(each.coded_s for each in scores))
        with replacing(path) as partial, partial.open("wb") as file:
            ActionModel(self.names, self._channel, reach_s, encoder, kept).write(file)
        return ActionLesson(path, scores, int(course.split_folds(examples).max()) + 1, grouping)

    def _open(self, recordings: Sequence[Recording]) -> dict[str, Source]:
        sources, problems = {}, []
        for recording in recordings:
            try:
                sources[recording.name] = _open_video(recording)
            except InputError as error:
                problems.append(error)
        if not sources:
            raise CannotTeach(problems[0].path, problems[0].cause)
        self.notices += [f"Left out of learning actions: {problem}." for problem in problems]
        return sources

    def _mark(
        self, coding: Coding, actions: Sequence[str], coded_people_only: bool
    ) -> Iterator[tuple[pd.DataFrame, np.ndarray]]:
        for number, name in enumerate(self._sources):
            recording, corrected = self._study.recording(name), reviewed(self._study, name)
            seconds = list_seconds(timed_people(corrected.observations(joints=False)))[KEYS]
            rows = [row for row in coding.events if row.recording == name]
            pairing = Pairing(name, recording.scene.duration_s, rows, corrected.events)
            names = {person: corrected.subject(person) for person in pairing.found}
            marks = mark_seconds(seconds, pairing, actions, names, coded_people_only)
            for person in marks.unclear:
                self.notices.append(
                    f"In '{name}', rows of {person or 'no person'} were left out where several people "
                    "could be meant: name the person as the report does, as in 'person 2'."
                )
            ruled = spans.holds(self._ruled_on(name, actions), seconds["second"].to_numpy() + 0.5)
            denied = (marks.denied | ruled) & ~marks.doing.any(axis=1)
            participant = recording.labels.get("participant") or f"\0{name}"
            columns = {
                "recording": number,
                "participant": participant,
                "known": marks.known,
                "denied": denied,
            }
            yield seconds.assign(**columns), marks.doing

    def _ruled_on(self, name: str, actions: Sequence[str]) -> np.ndarray:
        """The time in which somebody has checked the actions in the app, so that none there means none."""
        if name not in self._study.corrected:
            return spans.NEVER
        review = self._study.snapshot(name).review
        judged = [span_s for activity, *span_s in review.judged if activity in actions]
        return spans.union([(0, np.inf)] if review.finished else judged)

    def _look(self, needed: np.ndarray, listener: Listener) -> Iterator[tuple[int, Glimpse]]:
        for number, (name, source) in enumerate(self._sources.items()):
            rows = np.flatnonzero(self._seconds["recording"] == number)
            observations = reviewed(self._study, name).observations()
            listener.began(f"Watching {name}", observations.scene.duration_s)
            frames = read_again(source, self._channel, listener.advanced)
            for row, glimpse in glimpse_seconds(frames, self._channel, observations, needed[rows]):
                yield rows[row], glimpse

    def _score(self, examples: Examples, found: np.ndarray) -> Iterator[ActionScore]:
        known, weights_s = self._seconds["known"].to_numpy(), examples.seconds
        for action, name in enumerate(self.names):
            truth = examples.doing[:, action]
            coded_s, found_s, both_s = (
                weights_s @ own for own in (truth, found[:, action], truth & found[:, action])
            )
            runs = course.number_runs(self._seconds[known].assign(kind=self._doing[known, action] * 1))
            score = ActionScore(
                name,
                examples=len(np.unique(runs[self._doing[known, action]])),
                coded_s=float(coded_s),
                precision=ratio(both_s, found_s),
                recall=ratio(both_s, coded_s),
                f1=ratio(2 * both_s, coded_s + found_s),
                always_f1=ratio(2 * coded_s, coded_s + weights_s.sum()),
            )
            yield score if score.examples > 1 else replace(score, precision=None, recall=None, f1=None)

    def _note_suspects(self, suspect_s: float, coded_s: float) -> None:
        if suspect_s > NOTABLE_SUSPECT_SHARE * coded_s:
            self.notices.append(
                f"{suspect_s:.0f} s of uncoded time looks like an action, and was not learnt from. Where "
                "it is found it lowers the precision above. Code it as its action, or as none."
            )


def _open_video(recording: Recording) -> Source:
    remedy = "put it back, or run analyze on it where it now is"
    if (lost := [path for path in recording.paths if not path.exists()]) or not recording.paths:
        raise InputError(
            lost[0] if lost else recording.name,
            f"the video is missing, and actions are learnt from it; {remedy}",
        )
    source = open_source(recording.paths, json.loads(recording.perception).get("fps"))
    if digest_files(source.files) != recording.content:
        raise InputError(recording.paths[0], "the video has changed since it was analysed; analyze it again")
    return source


def _common_channel(sources: Sequence[Source]) -> Channel:
    channels: tuple[Channel, ...] = ("depth", "colour")
    for channel in channels:
        if all(has_channel(source, channel) for source in sources):
            return channel
    colour, depth = (next(each for each in sources if not has_channel(each, channel)) for channel in channels)
    cause = f"has only colour, and {depth.paths[0].name} only depth; one model is taught on one of the two"
    raise CannotTeach(colour.paths[0], cause)
