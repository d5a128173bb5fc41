"""Heads on shoulders in depth: people counted in `ist-piv`, and found in unseen simulated rooms."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.classroom import Clip, best_constant_errors, count_errors, track
from benchmarks.support.snapshots import Tally, finder_owners, head_owners
from homebody.people.depth.crowns import possible_heads_m
from homebody.people.depth.heads import LIKELY_HEAD, shipped_detector
from training.depth_snapshots import SCORED, snapshots

ROOMS, FINDER_ROOMS, QUICK_SHARE = 500, 200, 5
# The heads of the seated people of `imgseq1`, model-labelled from its difference to the empty room.
SEATED = np.array([(240, 58), (299, 67), (344, 68), (370, 149)]) / (640, 480)
SEATED_HEAD_REACH = 0.035  # picture units
FOUND_SHARE = 0.5  # of the frames


def run(data: Path, quick: bool) -> dict[str, float]:
    return _classroom(data) | _simulated(QUICK_SHARE if quick else 1)


def _classroom(data: Path) -> dict[str, float]:
    truth = pd.read_csv(data / "ist-piv/filinha-counts.csv")
    file, desks = Clip.load(data, "filinha"), Clip.load(data, "imgseq1")
    points = track(desks)[0]
    instants = [
        {
            point.instant
            for point in points
            if np.hypot(*(point.detection.head[:2] - seat)) < SEATED_HEAD_REACH
        }
        for seat in SEATED
    ]
    return {
        "counts_right": int(np.sum(count_errors(file, truth) == 0)),
        "best_constant_counts_right": int(np.sum(best_constant_errors(truth) == 0)),
        "seated": len(SEATED),
        "seated_found": sum(len(seen) > FOUND_SHARE * len(desks.frames) for seen in instants),
        "people_reported_with_the_walker": len({point.person for point in points}),
    }


def _simulated(step: int) -> dict[str, float]:
    """The detector on one picture, every crown as its baseline, and the whole finder."""
    tallies = {prefix: Tally() for prefix in ("", "every_crown_", "still_finder_", "seen_empty_finder_")}
    taken_s = []
    for number in range(0, ROOMS, step):
        snapshot = next(snapshots(SCORED[number]))
        depth_m, camera, people = snapshot.depth_mm * np.float32(0.001), snapshot.camera, snapshot.people
        started_s = time.process_time()
        heads = shipped_detector().find(depth_m, camera)
        taken_s.append(time.process_time() - started_s)
        likely_m = [head.centre_m for head in heads if head.probability > LIKELY_HEAD]
        crowns_m = camera.mount.to_room(possible_heads_m(depth_m, depth_m > 0, camera))
        tallies[""].add(people, head_owners(likely_m, camera, people))
        tallies["every_crown_"].add(people, head_owners(list(crowns_m), camera, people))
        if number < FINDER_ROOMS:
            tallies["still_finder_"].add(people, finder_owners(snapshot, seen_empty=False))
            tallies["seen_empty_finder_"].add(people, finder_owners(snapshot, seen_empty=True))
    figures = {
        key: value for prefix, tally in tallies.items() for key, value in tally.figures(prefix).items()
    }
    return figures | {
        "visible_people": tallies[""].visible,
        "picture_cpu_ms": 1000 * float(np.median(taken_s)),
    }
