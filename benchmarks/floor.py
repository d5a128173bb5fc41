"""People on the floor, falls and postures in the real home clips, through `analyze` and the live path.

Each set is analysed with a classifier that was fitted without it. It needs ffmpeg. Set FLOOR_PARTS to some of
clips, first_frame, lighting, encodings and mediapipe to run only those.
"""

import json
import os
import sys
import tempfile
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import av
import numpy as np

from benchmarks.support import home_clips
from benchmarks.support.clips import CACHE
from benchmarks.support.home_clips import SET_NAMES, FloorClip, analyze_clips, list_floor_clips, load_scorer
from benchmarks.support.peers import peer_output
from benchmarks.support.replay import Replay
from homebody.pipeline.perceive import DEFAULT_RATE_HZ, MAX_SIDES, Perception
from homebody.sources import Source, open_source
from homebody.sources.streams.capture import Clip, Shape

type Events = dict[str, dict[str, list[tuple[float, float]]]]  # Intervals by recording and activity.

DETECTION_TIMEOUT_S, ALERT_DELAY_S = 10.0, 10.0
LIGHTING_DELAY_S, LIGHTING_DURATION_S = 3.0, 8.0
MAX_GAP_S = 2.0  # Of `on_floor` while the picture is washed out.
LIGHTING_CLIP_STEP, QUICK_FALL_STEP, QUICK_CLIP_STEP = 10, 4, 8
MEDIAPIPE_LYING_DEG, MEDIAPIPE_FALL_S = 45, 0.5


def run(data: Path, quick: bool) -> dict[str, float]:
    parts = {
        "clips": score_clips,
        "first_frame": score_first_frame,
        "lighting": score_lighting,
        "encodings": score_encodings,
        "mediapipe": score_baselines,
    }
    figures: dict[str, float] = {}
    for name in os.environ.get("FLOOR_PARTS", " ".join(parts)).replace(",", " ").split():
        figures |= parts[name](data, quick)
    return figures


def score_clips(data: Path, quick: bool) -> dict[str, float]:
    studies = {name: analyze_clips("clips", name, _list_clips(data, name)) for name in SET_NAMES}
    return _summarize_scores(data, {name: _read_events(data, study) for name, study in studies.items()}, "")


def score_baselines(data: Path, quick: bool) -> dict[str, float]:
    """Score MediaPipe Pose with one angle rule, and the answer that somebody is always on the floor."""
    paths = sorted(data.glob("home-clips/*/*.mp4"))
    cache_path = CACHE / "home-clips-mediapipe.json"
    if not cache_path.exists():
        cache_path.write_text(peer_output("mediapipe_pose", *paths))
    mediapipe: dict[str, Events] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    always: dict[str, Events] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for path, angles_deg in zip(paths, json.loads(cache_path.read_text()), strict=True):
        with av.open(path) as container:
            duration_s = container.duration / av.time_base
        always[path.parent.name][path.stem] |= {
            name: [(0.0, duration_s)] for name in ("on_floor", "lying", "fall")
        }
        mediapipe[path.parent.name][path.stem] |= _apply_angle_rule(angles_deg, duration_s)
    return _summarize_scores(data, mediapipe, "mediapipe_") | _summarize_scores(data, always, "always_")


def score_first_frame(data: Path, quick: bool) -> dict[str, float]:
    """Return the fractions of people who lie from the first frame and are found in time."""
    duration_s = DETECTION_TIMEOUT_S + ALERT_DELAY_S + 1
    clips = list_floor_clips(data)[:: QUICK_FALL_STEP if quick else 1]
    in_file, live = {}, {}
    for set_name, set_clips in groupby(clips, lambda clip: clip.set_name):
        paths = [home_clips.write_looped_clip(clip, duration_s) for clip in set_clips]
        events = _read_events(data, analyze_clips("first-frame", set_name, paths))
        for path in paths:
            in_file[path.stem] = (
                _measure_gap_s(events[path.stem]["on_floor"], DETECTION_TIMEOUT_S, duration_s) < 1
            )
            live[path.stem] = _raises_lasting_alert(path, set_name)
    figures = _summarize_passes("first_frame_file", in_file) | _summarize_passes("first_frame_live", live)
    return figures | {"first_frame_count": len(clips)}


def score_lighting(data: Path, quick: bool) -> dict[str, float]:
    """Return the fraction of changes of lighting through which `on_floor` lasts."""
    clips, passes = list_floor_clips(data)[:: LIGHTING_CLIP_STEP * (2 if quick else 1)], {}
    for set_name in sorted({clip.set_name for clip in clips}):
        set_clips = {clip.path.stem: clip for clip in clips if clip.set_name == set_name}
        paths = [
            home_clips.write_relit_clip(clip, lighting, *_get_lighting_span_s(clip))
            for clip in set_clips.values()
            for lighting in home_clips.LIGHTING_FILTERS
        ]
        events = _read_events(data, analyze_clips("lighting", set_name, paths))
        for path in paths:
            name, (change_s, end_s) = (
                f"{path.parent.name}/{path.stem}",
                _get_lighting_span_s(set_clips[path.stem]),
            )
            intervals = events[name]["on_floor"]
            passes[name] = (
                _measure_gap_s(intervals, change_s, end_s) < MAX_GAP_S
                and _measure_gap_s(intervals, end_s - 2, end_s) < 0.5
            )
    return _summarize_passes("lighting", passes) | {"lighting_count": len(passes)}


def score_encodings(data: Path, quick: bool) -> dict[str, float]:
    """Return the fraction of copies that give the same floor and fall verdicts as their original."""
    passes = {}
    for set_name in SET_NAMES[:2] if quick else SET_NAMES:
        paths = _list_clips(data, set_name)[:: QUICK_CLIP_STEP if quick else 1]
        original = _read_events(data, analyze_clips("clips", set_name, paths))
        copies = {
            f"{copy.parent.name}/{path.stem}": copy
            for path in paths
            for copy in (home_clips.write_encoded_clip(path, encoding) for encoding in home_clips.ENCODINGS)
        }
        events = _read_events(data, analyze_clips("encodings", set_name, list(copies.values())))
        for name, copy in copies.items():
            passes[name] = all(
                bool(events[name][key]) == bool(original[copy.stem][key]) for key in ("on_floor", "fall")
            )
    return _summarize_passes("encodings_same", passes) | {"encodings_count": len(passes)}


def _list_clips(data: Path, set_name: str) -> list[Path]:
    return sorted(data.glob(f"home-clips/{set_name}/*.mp4"))


def _read_events(data: Path, study_directory: Path) -> Events:
    return load_scorer(data)["read_intervals"](study_directory / "events.csv", "activity")


def _summarize_scores(data: Path, events: dict[str, Events], prefix: str) -> dict[str, float]:
    scorer, figures, totals = load_scorer(data), {}, np.zeros(6, int)
    for name in SET_NAMES:
        score = scorer["score_events"](
            events[name], scorer["read_intervals"](data / f"home-clips/{name}.csv", "label")
        )
        found_count = score["floor_count"] - len(score["missed_floor"])
        totals += (score["floor_count"], found_count, score["false_floor_count"], *score["fall_tp_fp_fn"])
        if not prefix:
            print(name, "missed:", score["missed_floor"], "false:", score["false_floor"], file=sys.stderr)
            figures |= {f"{name}_floor_found": found_count, f"{name}_false_floor": score["false_floor_count"]}
        if name == "gmdcsa24":  # The only set with labels for all three postures.
            figures["posture_recall"] = score["posture_recall"]
            figures |= {f"{posture}_recall": recall for posture, recall in score["posture_recalls"].items()}
    names = ("floor_count", "floor_found", "false_floor", "falls_found", "falls_false", "falls_missed")
    figures |= dict(zip(names, totals.tolist(), strict=True)) | {"fall_f1": scorer["compute_f1"](totals[3:])}
    return {prefix + name: value for name, value in figures.items()}


def _summarize_passes(name: str, passes: dict[str, bool]) -> dict[str, float]:
    print(name, "failed:", [clip for clip, has_passed in passes.items() if not has_passed], file=sys.stderr)
    return {name: float(np.mean(list(passes.values())))}


def _apply_angle_rule(
    angles_deg: list[float | None], duration_s: float
) -> dict[str, list[tuple[float, float]]]:
    """Return events in which a torso past the angle is on the floor. Frames without a pose repeat."""
    is_lying, states = None, []
    for angle_deg in angles_deg:
        is_lying = is_lying if angle_deg is None else angle_deg > MEDIAPIPE_LYING_DEG
        states.append(is_lying)
    intervals, start_s = defaultdict(list), 0.0
    for state, run_states in groupby(states):
        end_s = start_s + len(list(run_states)) * duration_s / len(states)
        intervals[state].append((start_s, end_s))
        start_s = end_s
    falls = [
        (start_s, end_s)
        for start_s, end_s in intervals[True]
        if start_s > 0 and end_s - start_s > MEDIAPIPE_FALL_S
    ]
    return {
        "on_floor": intervals[True],
        "lying": intervals[True],
        "standing": intervals[False],
        "fall": falls,
    }


def _get_lighting_span_s(clip: FloorClip) -> tuple[float, float]:
    return clip.end_s + LIGHTING_DELAY_S, clip.end_s + LIGHTING_DELAY_S + LIGHTING_DURATION_S


def _measure_gap_s(intervals: list[tuple[float, float]], start_s: float, end_s: float) -> float:
    """Return how much of the time from `start_s` to `end_s` none of `intervals` covers."""
    times_s = np.arange(start_s, end_s, 0.1)
    return 0.1 * sum(not any(first <= time_s < last for first, last in intervals) for time_s in times_s)


def _raises_lasting_alert(path: Path, set_name: str) -> bool:
    """Return whether the live path, which sees only a first second ahead, raises an alert and keeps it on."""
    source = open_source([path])
    frames = list(source.frames(DEFAULT_RATE_HZ, MAX_SIDES["colour"]))
    with tempfile.TemporaryDirectory() as directory:
        watch_path = Path(directory, "watch.toml")
        model_path = json.dumps(str(home_clips.prepare_held_out_model(set_name)))
        watch_path.write_text(
            f'study = "study"\nappearance_model = {model_path}\n[cameras.room]\naddress = 0'
        )
        replay = Replay(watch_path, 1.8e9)
        outlook, clip = (
            replay.outlooks["room"],
            Clip(Shape((source.width, source.height), False, None), frames[:11]),
        )
        replay.play(
            replay.analyst(Perception(Source([clip]), outlook.perception, outlook.setup.room)), frames
        )
    return bool(replay.told("raised")) and not replay.told("over")
