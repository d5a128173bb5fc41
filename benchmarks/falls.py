"""Clips with a fall against clips without, on `urfd` and `gmdcsa24`. A clip counts if it has a `fall`."""

from pathlib import Path

import numpy as np

from benchmarks.support.clips import QUICK_STEP, analysed, scores, urfd

ENDS_ON_THE_BED = "Subject_2/Fall/14.mp4"


def run(data: Path, quick: bool) -> dict[str, float]:
    bedroom = [path for path in sorted(data.glob("gmdcsa24/*/*/*.mp4")) if not path.match(ENDS_ON_THE_BED)]
    sets = {
        "depth": urfd(data, "depth", quick),
        "colour": urfd(data, "colour", quick),
        "gmdcsa24": bedroom[:: QUICK_STEP - 1 if quick else 1],
    }
    figures = {}
    for name, paths in sets.items():
        truth = np.array([path.stem.startswith("fall") or path.parent.name == "Fall" for path in paths])
        with analysed(paths) as study:
            fell = set(study.events.recording[study.events.activity == "fall"])
            found = {Path(each.paths[0]).resolve(): each.name in fell for each in study.recordings.values()}
        figures |= scores(name, truth, np.array([found[path.resolve()] for path in paths]))
        figures[f"{name}_always_fall_f1"] = scores("", truth, np.ones_like(truth))["_f1"]
    return figures
