"""Postures, falls and floor events of **simulated** people, by stature, rendered and perceived in depth.

Each seed draws a room, a camera and a person, and gives four clips: `routine` (seated in the first frame,
walks, sits and lies on a low mattress, bends, falls), `standing` (never walks), `seated` (never stands) and
`lying` (on the floor, motionless from the first frame).
Only the intrinsics are given: the floor is fitted, and there are no zones. Posture recall is the mean over
upright, sitting and lying; a person who is not detected counts as wrong. The baselines are a constant
posture, and thresholds on the height of the body's top that suit a person of 1.7 m.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.clips import CACHE
from homebody.core.observations import Observations
from homebody.facts.metres import measure_people
from homebody.pipeline.perceive import perceive
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.settings import PerceptionSettings
from homebody.room.room import CameraSettings, Room
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.sources import open_source

FIRST_TEST_SEED = 8000  # Seeds from here on are for scoring only.
SEED_COUNTS = {"short": 16, "typical": 10}
QUICK_SEED_COUNT = 3
STATURE_RANGES_M = {"short": (1.3, 1.5), "typical": (1.55, 1.95)}
POSTURE_ACTIVITIES = {"upright": ("standing", "walking"), "sitting": ("sitting",), "lying": ("lying",)}
RATE_HZ = 5
SAMPLE_INTERVAL_S = 0.1
TRANSITION_MARGIN_S = 0.3  # Excluded at each end of a true posture interval.
EVENT_TOLERANCE_S = 1.5
BASELINE_TOP_THRESHOLDS_M = (0.75, 1.45)  # Lying below the first, upright above the second.


@dataclass(frozen=True)
class Trial:
    """One perceived clip and its ground truth."""

    name: str
    clip_kind: str
    truth: pd.DataFrame
    room: Room
    observations: Observations


def run(data: Path, quick: bool) -> dict[str, float]:
    """Return the figures of each stature group. `data` is unused; `quick` uses fewer seeds."""
    figures = {}
    for group, seed_count in SEED_COUNTS.items():
        seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + (QUICK_SEED_COUNT if quick else seed_count))
        scores = score_trials(generate_trials(group, seeds))
        figures |= {f"simulated_{group}_{name}": value for name, value in scores.items()}
    return figures


def build_scripts(group: str, seed: int) -> dict[str, str]:
    """Return the script of each clip kind, for a person of the stature `group` in the room of `seed`."""
    rng = np.random.default_rng(seed)
    camera_height_m = rng.uniform(2.0, 2.5) if seed % 2 else rng.uniform(0.9, 1.6)
    seat = rng.choice(["chair", "armchair", "sofa"])
    stoop_deg = rng.uniform(20, 40) if rng.random() < 0.4 else rng.uniform(0, 12)
    person = f"person ann height {rng.uniform(*STATURE_RANGES_M[group]):.2f} stoop {stoop_deg:.0f}"
    scene = f"""seed {seed}
        room 5 4.5
        recording rate {RATE_HZ}
        camera at 0.15 0.15 height {camera_height_m:.2f} view {rng.uniform(76, 84):.0f}
        {seat} seat at 4.3 {rng.uniform(1.9, 2.2):.2f} facing {rng.uniform(165, 195):.0f}
        bed mattress at {rng.uniform(2.1, 2.5):.2f} 3.9 height {rng.uniform(0.18, 0.35):.2f}
        """
    x_m, y_m = rng.uniform(2.2, 2.8), rng.uniform(1.9, 2.4)
    position = f"{x_m:.2f} {y_m:.2f}"
    routine = f"""{person} on seat
        ann: wait for 4
        ann: go to {position}
        ann: wait for 2
        ann: sit on mattress for 4
        ann: lie on mattress {rng.choice(["back", "side"])} for 4
        ann: go to {position}
        ann: {rng.choice(["bend", "crouch"])} for 2
        ann: fall for 2"""
    return {
        "routine": scene + routine,
        "standing": f"{scene}{person} at {position}\nann: wait for 5",
        "seated": f"{scene}{person} on {rng.choice(['seat', 'mattress'])}\nann: wait for 5",
        "lying": f"{scene}{person} at {position} lying\nann: wait for 2 still",
    }


def generate_trials(group: str, seeds: Iterable[int]) -> Iterator[Trial]:
    """Render and perceive the clips of each of `seeds` for the stature `group`. Videos are cached."""
    for seed in seeds:
        for clip_kind, text in build_scripts(group, seed).items():
            name = f"{group}-{seed}-{clip_kind}"
            simulation = Simulation(Script(text, name))
            directory = CACHE / "stature" / hashlib.sha256(text.encode()).hexdigest()[:16]
            if not (video_path := directory / f"{name}.mkv").exists():
                write_simulation(simulation, directory, "depth")
            room = Room(camera=CameraSettings(**asdict(simulation.camera.intrinsics)))
            observations = perceive(open_source([video_path]), PerceptionSettings(pose=False), room)
            yield Trial(name, clip_kind, simulation.truth, room, observations)


def build_mask(
    intervals: pd.DataFrame, activities: Iterable[str], times_s: np.ndarray, margin_s: float = 0.0
) -> np.ndarray:
    """Return which `times_s` are within `margin_s` of a row of `intervals` with one of `activities`."""
    rows = intervals[intervals.activity.isin(activities)]
    starts_s, ends_s = rows.start_s.to_numpy()[:, None], rows.end_s.to_numpy()[:, None]
    return np.asarray(((times_s >= starts_s - margin_s) & (times_s < ends_s + margin_s)).any(axis=0))


def score_trials(trials: Iterable[Trial]) -> dict[str, float]:
    """Return recalls and event counts over `trials`, each beside its baseline."""
    hits: dict[str, list[bool]] = defaultdict(list)
    counts: dict[str, float] = defaultdict(float)
    for trial in trials:
        events = Reasoner(trial.room).reason(trial.observations).events
        times_s = np.arange(SAMPLE_INTERVAL_S / 2, trial.observations.scene.duration_s, SAMPLE_INTERVAL_S)
        baseline = _classify_by_height(trial, times_s)
        for posture, activities in POSTURE_ACTIVITIES.items():
            expected = build_mask(trial.truth, activities, times_s, -TRANSITION_MARGIN_S)
            expected &= ~build_mask(trial.truth, ["fall"], times_s)
            found = build_mask(events, activities, times_s)[expected].tolist()
            hits[posture] += found
            hits[f"{posture}_baseline"] += baseline[posture][expected].tolist()
            if trial.clip_kind != "routine":
                hits[f"always_{trial.clip_kind}"] += found
                hits[f"always_{trial.clip_kind}_baseline"] += baseline[posture][expected].tolist()
        for activity in ("fall", "on_floor"):
            for name, value in _count_events(trial.truth, events, activity, times_s, baseline).items():
                counts[f"{activity}_{name}"] += value
    recalls = {f"{name}_recall": float(np.mean(values)) for name, values in hits.items()}
    summary = {
        f"posture{suffix}_recall": float(
            np.mean([recalls[f"{posture}{suffix}_recall"] for posture in POSTURE_ACTIVITIES])
        )
        for suffix in ("", "_baseline")
    }
    return summary | {"posture_constant_recall": 1 / len(POSTURE_ACTIVITIES)} | recalls | counts


def _classify_by_height(trial: Trial, times_s: np.ndarray) -> dict[str, np.ndarray]:
    """Return the baseline's mask of each posture at `times_s`, from the highest top in `trial`."""
    people = measure_people(trial.observations, trial.room).astype(float)
    instants_s = trial.observations.instants.time_s
    tops_m = people.groupby("time_s").top_m.max().reindex(instants_s).to_numpy()
    tops_m = tops_m[np.searchsorted(instants_s, times_s, side="right") - 1]
    low_m, high_m = BASELINE_TOP_THRESHOLDS_M
    return {
        "upright": tops_m > high_m,
        "sitting": (tops_m >= low_m) & (tops_m <= high_m),
        "lying": tops_m < low_m,
    }


def _count_events(
    truth: pd.DataFrame,
    events: pd.DataFrame,
    activity: str,
    times_s: np.ndarray,
    baseline: dict[str, np.ndarray],
) -> dict[str, int]:
    """Count the true, found and false runs of `activity`. The baseline reports it whenever it says lying."""
    allowed = build_mask(truth, [activity], times_s, EVENT_TOLERANCE_S)
    true_masks = [
        build_mask(truth.loc[[index]], [activity], times_s)
        for index in truth.index[truth.activity == activity]
    ]
    counts = {"count": len(true_masks)}
    for prefix, predicted in (
        ("", build_mask(events, [activity], times_s)),
        ("baseline_", baseline["lying"]),
    ):
        runs = np.flatnonzero(np.diff(predicted, prepend=False, append=False)).reshape(-1, 2)
        counts[f"{prefix}found_count"] = sum(bool((predicted & mask).any()) for mask in true_masks)
        counts[f"{prefix}false_count"] = sum(not allowed[start:stop].any() for start, stop in runs)
    return counts
