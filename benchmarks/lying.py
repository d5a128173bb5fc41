"""Lying against not lying in each labelled frame of `urfd`, from the `lying` events of a default analysis.

The figures `without_pose` are from the same observations, less their joints. `sure_upright` is the share of
instants whose stick figure has a trunk that is drawn as sure and is nearer upright than level.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.clips import URFD_FPS, analysed, scores, urfd
from benchmarks.support.peers import run_peer
from homebody.core.joints import SURE_ERROR_M, joint
from homebody.pipeline.reason import Reasoner
from homebody.room import Room
from homebody.study import Study

MEDIAPIPE_LYING_DEG = 45


def run(data: Path, quick: bool) -> dict[str, float]:
    clips = {kind: urfd(data, kind, quick) for kind in ("depth", "colour", "dark")}
    labels = pd.read_csv(data / "urfd/labels.csv")
    labels = labels[(labels.label != 0) & labels.sequence.isin([clip.stem for clip in clips["depth"]])]
    truth = (labels.label == 1).to_numpy()
    figures = {}
    for kind, paths in clips.items():
        with analysed(paths) as study:
            figures |= scores(kind, truth, _lying(labels, study.events))
            figures |= scores(f"{kind}_without_pose", truth, _lying(labels, _without_pose(study)))
            upright = _sure_upright(labels, study)
            figures[f"{kind}_sure_upright_when_lying"] = upright[1]
            figures[f"{kind}_sure_upright_otherwise"] = upright[-1]
    figures["always_lying_f1"] = scores("", truth, np.ones_like(truth))["_f1"]
    if not quick:
        angles_deg = run_peer("mediapipe_pose", *clips["colour"])
        by_clip = {path.stem: angles for path, angles in zip(clips["colour"], angles_deg, strict=True)}
        leaning = [by_clip[row.sequence][row.frame - 1] or 0 for row in labels.itertuples()]
        figures |= scores("mediapipe", truth, np.array(leaning) > MEDIAPIPE_LYING_DEG)
    return figures


def _without_pose(study: Study) -> pd.DataFrame:
    return pd.concat(
        Reasoner(each.setup.room).reason(study.observations(name, joints=False)).events.assign(recording=name)
        for name, each in study.recordings.items()
    )


def _sure_upright(labels: pd.DataFrame, study: Study) -> dict[int, float]:
    """For each label. Upright is as the camera has it, which is nearly level in these clips."""
    instants = []
    for name in study.recordings:
        seen = study.observations(name)
        ends = np.stack([joint(seen.people, end) for end in ("pelvis", "neck")])
        lens = Room().camera.intrinsics(seen.scene.width, seen.scene.height, seen.scene.intrinsics)
        pelvis_m, neck_m = lens.rays(ends[..., :2]) * ends[..., 2:3]
        across_m, rise_m, away_m = (pelvis_m - neck_m).T
        upright = (rise_m > np.hypot(across_m, away_m)) & (ends[..., 3].max(axis=0) < SURE_ERROR_M)
        frames = seen.instants.frame.to_numpy()[seen.people.instant] + 1
        instants.append(pd.DataFrame({"sequence": name, "frame": frames, "upright": upright}))
    return pd.concat(instants).merge(labels).groupby("label").upright.mean().to_dict()


def _lying(labels: pd.DataFrame, events: pd.DataFrame) -> np.ndarray:
    times_s = (labels.frame - 1) / URFD_FPS
    found = np.zeros(len(labels), bool)
    for event in events[events.activity == "lying"].itertuples():
        found |= (labels.sequence == event.recording) & times_s.between(event.start_s, event.end_s, "left")
    return np.asarray(found)
