"""Six people who visit a table one by one, against that set's model-labelled times."""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.clips import analysed

ENDS = ["start_s", "end_s"]


def run(data: Path, quick: bool) -> dict[str, float]:
    folder = data / "one-by-one"
    truth = pd.read_csv(folder / "activities.csv")
    with analysed(folder.glob("*.mp4"), room=folder / "room.toml") as study:
        events, scene = study.events, next(iter(study.recordings.values())).scene
    present, at_table = (events[events.activity == activity] for activity in ("present", "in_table"))
    in_view, standing = (truth[truth.activity == activity] for activity in ("in_view", "stand_at_table"))
    throughout = pd.DataFrame([[0.0, scene.duration_s]], columns=ENDS)
    return {
        "present_events": len(present),
        "in_table_events": len(at_table),
        "people": events.person.nunique(),
        "identity_doubts": len(scene.doubts),
        "presence_error_s": _worst_error_s(in_view, present),
        "in_table_error_s": _worst_error_s(standing, at_table),
        "always_present_error_s": _worst_error_s(in_view, throughout),
        "floor_events": int(events.activity.isin(["lying", "on_floor", "fall"]).sum()),
    }


def _worst_error_s(truth: pd.DataFrame, found: pd.DataFrame) -> float:
    """The worst end of any true interval, against the found interval that suits it best."""
    errors_s = np.abs(truth[ENDS].to_numpy()[:, None] - found[ENDS].to_numpy(float)).max(axis=-1)
    return float(errors_s.min(axis=1, initial=np.inf).max())
