"""Eating and reading on one chair, taught from five simulated people and looked for in five others."""

import time
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import homebody
from benchmarks.support.table_visits import STRANGE_ACTIVITIES, film_visit
from homebody.events.agreement import spans
from homebody.simulation.output import TRUTH_FILE, Tracks
from homebody.study import Study

ACTIONS = ("eat", "read")
TAUGHT_SEEDS, TESTED_SEEDS = range(2001, 2006), range(2006, 2011)  # kept for this benchmark


def run(data: Path, quick: bool) -> dict[str, float]:
    """`f1` is the mean of the two actions, on the worse of depth and colour. A quick run is depth alone."""
    channels: tuple[Tracks, ...] = ("depth",) if quick else ("depth", "colour")
    figures = {f"{channel}_{key}": value for channel in channels for key, value in measure(channel).items()}
    return {"f1": min(figures[f"{channel}_f1"] for channel in channels), **figures}


def measure(channel: Tracks) -> dict[str, float]:
    taught = [film_visit(seed, channel) for seed in TAUGHT_SEEDS]
    tested = [film_visit(seed, channel, strange=True) for seed in TESTED_SEEDS]
    with TemporaryDirectory() as name:
        folder = Path(name)
        _truth(taught).query("activity in @ACTIONS").to_csv(folder / "examples.csv", index=False)
        (truth := _truth(tested)).to_csv(folder / "truth.csv", index=False)
        lesson = homebody.teach(homebody.analyze(taught, folder / "taught"), folder / "examples.csv").actions
        homebody.analyze(tested, folder / "tested")
        started_s = time.process_time()
        study = homebody.analyze(tested, folder / "tested", actions=lesson.path, jobs=1)
        spent_s = time.process_time() - started_s
        _without_strangers(truth).to_csv(folder / "familiar.csv", index=False)
        scores, familiar = (
            homebody.evaluate(study, folder / f"{coding}.csv", activities=ACTIONS).groups[0].activities
            for coding in ("truth", "familiar")
        )
        filmed_s = sum(recording.scene.duration_s for recording in study.recordings.values())
        return {
            "f1": fmean(each.f1 for each in scores),
            **{f"{each.activity}_f1": each.f1 for each in scores},
            "f1_before_untaught": fmean(each.f1 for each in familiar),
            "always_f1_before_untaught": fmean(each.always_f1 for each in familiar),
            "always_f1": fmean(each.always_f1 for each in scores),
            "cross_validated_f1": fmean(each.f1 for each in lesson.scores),
            **{
                f"{name}_probability": _likeliest(study, truth, name)
                for name in (*ACTIONS, *STRANGE_ACTIVITIES)
            },
            "seconds_per_cpu_s": filmed_s / spent_s,
        }


def _truth(videos: list[Path]) -> pd.DataFrame:
    return pd.concat(pd.read_csv(video.with_name(TRUTH_FILE)) for video in videos)


def _without_strangers(truth: pd.DataFrame) -> pd.DataFrame:
    """With the time from the first untaught activity on coded as unobserved, which is not scored."""
    starts_s = truth[truth["activity"].isin(STRANGE_ACTIVITIES)].groupby("recording")["start_s"].min()
    unscored = pd.DataFrame({"start_s": starts_s, "end_s": truth.groupby("recording")["end_s"].max()})
    return pd.concat([truth, unscored.reset_index().assign(person=1, activity="unobserved")])


def _likeliest(study: Study, truth: pd.DataFrame, activity: str) -> float:
    """The mean probability of the likelier taught action, while this activity truly goes on."""
    during = []
    for name, rows in truth[truth["activity"] == activity].groupby("recording"):
        for curves in study.findings(name).people.values():
            likeliest = np.max([curves.probabilities[action] for action in ACTIONS], axis=0)
            during.append(likeliest[spans.holds(spans.union([rows[["start_s", "end_s"]]]), curves.times_s)])
    return float(np.concatenate(during).mean())
