# /// script
# requires-python = ">=3.14"
# dependencies = ["trackeval==1.3.0", "opencv-python-headless"]
#
# [tool.uv]
# override-dependencies = ["opencv-python; sys_platform == 'never'"]  # it needs a display's libraries
# ///
"""Given the folders MOT15 and TRACKS, prints TrackEval's scores of each TRACKS/<tracker>/<sequence>.txt."""

import json
import sys
from pathlib import Path

from trackeval.datasets import MotChallenge2DBox
from trackeval.metrics import CLEAR, HOTA, Identity

QUIET = {"PRINT_CONFIG": False}

truth, tracks = sys.argv[1:]
figures = {}
for path in sorted(Path(tracks).glob("*/*.txt"), key=lambda path: path.stem):
    tracker, sequence = path.parent.name, path.stem
    dataset = MotChallenge2DBox(
        {
            "GT_FOLDER": truth,
            "TRACKERS_FOLDER": tracks,
            "TRACKERS_TO_EVAL": [tracker],
            "TRACKER_SUB_FOLDER": "",
            "BENCHMARK": "MOT15",
            "SKIP_SPLIT_FOL": True,
            "SEQ_INFO": {sequence: None},
            **QUIET,
        }
    )
    boxes = dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data(tracker, sequence), "pedestrian")
    figures.setdefault(sequence, {})[tracker] = {
        "hota": 100 * HOTA().eval_sequence(boxes)["HOTA"].mean(),
        "idf1": 100 * Identity(dict(QUIET)).eval_sequence(boxes)["IDF1"],
        "mota": 100 * CLEAR(dict(QUIET)).eval_sequence(boxes)["MOTA"],
    }
print(json.dumps(figures))
