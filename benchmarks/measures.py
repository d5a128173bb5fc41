"""Timed Up and Go, five chair stands and gait speed, on simulated people who are filmed and then perceived.

The clips are from all sides, with examiners, frail people, shaking, panning and turns out of the picture.
Nothing is given but the lens of a depth camera, and for gait one of three things in turn: the course's marks
and length, nothing, or the participant's height. The `real` figures are of real people, from
`support/real_transfers.py`.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

import homebody
from benchmarks.support.clinic import COURSE_M, TUG_VIEWS, VIEWS, Clip, draw_clip
from benchmarks.support.clips import CACHE, urfd
from benchmarks.support.real_transfers import spliced

HELD_OUT = 3000  # seeds from here on are for scoring only
REPEATS = {"colour": 3, "depth": 2}
TARGETS = {"tug": 0.5, "chair-stand": 0.5, "gait": 0.05}
FROM_A_CHAIR = ("tug", "chair-stand")
PHASES = {"rise": "rise", "walk_out": "walk", "turn": "turn", "walk_back": "return", "sit": "sit"}
FOLDER = CACHE / "measures"

type Figures = dict[str, float]


def run(data: Path, quick: bool) -> Figures:
    clips = [clip for repeat, clip in _clips() if not (quick and repeat)]
    walks, figures = [clip for clip in clips if clip.test == "gait"], {}
    for given, own in (("marks", clips), ("nothing", walks), ("height", walks)):
        study = _analyse("simulated", [_manifest_row(clip, given) for clip in own])
        for test in dict.fromkeys(clip.test for clip in own):
            key = test.replace("-", "_") + ("" if given == "marks" else f"_given_{given}")
            tested = [clip for clip in own if clip.test == test]
            figures |= _score(key, tested, _first_rows(study, test).reindex([clip.name for clip in tested]))
    if (data / "urfd").is_dir():
        figures |= _real(data) | _false_trials(data, quick)
    return {name: float(value) for name, value in figures.items() if np.isfinite(value)}


def _clips() -> Iterator[tuple[int, Clip]]:
    kinds = [(test, view) for test in TARGETS for view in VIEWS] + [("tug", view) for view in TUG_VIEWS]
    runs = [(repeat, sensor) for sensor, repeats in REPEATS.items() for repeat in range(repeats)]
    for index, (repeat, sensor) in enumerate(runs):
        for number, (test, view) in enumerate(kinds):
            if (view, sensor) != ("panned", "depth"):
                yield repeat, draw_clip(test, view, sensor, HELD_OUT + 100 * index + number)


def _manifest_row(clip: Clip, given: str = "marks") -> dict[str, object]:
    path = FOLDER / "clips" / f"{clip.name}.mkv"
    if not path.exists():
        print(f"Filming {path}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        clip.film(unfinished := path.with_stem("unfinished"))
        unfinished.replace(path)
    lines = []
    if clip.sensor == "depth":
        lens = asdict(clip.simulation.camera.intrinsics)
        lines += ["[camera]", *(f"{key} = {value}" for key, value in lens.items())]
    if given == "height":
        lines += ["[scale]", f"person_height_m = {clip.simulation.world.actors[0].build.height_m:.2f}"]
    (room := path.with_suffix(".toml")).write_text("\n".join(lines))
    row: dict[str, object] = {"file": path, "test": clip.test, "room": room}
    if clip.test == "gait" and given == "marks":
        row |= {"marks": " ".join(f"{value:.3f}" for value in clip.marks().ravel()), "course_m": COURSE_M}
    return row


def _analyse(name: str, rows: list[dict[str, object]]) -> homebody.Study:
    """The study is kept, so a clip is perceived again only once perception has changed."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(rows).to_csv(manifest := FOLDER / f"{name}.csv", index=False)
    return homebody.analyze(out=FOLDER / name, manifest=manifest, pose=False)  # no measure reads a joint


def _first_rows(study: homebody.Study, test: str) -> pd.DataFrame:
    table = homebody.measure(study, test)
    table["alone"] = ~table["recording"].duplicated(keep=False)
    return table.drop_duplicates("recording").set_index("recording")


def _score(key: str, clips: list[Clip], rows: pd.DataFrame) -> Figures:
    test, truth = clips[0].test, np.array([np.diff(clip.truth())[0] for clip in clips])
    truth, column, unit = (
        (COURSE_M / truth, "speed_mps", "mps") if test == "gait" else (truth, "duration_s", "s")
    )
    rows = rows.assign(truth=truth, found=rows[column], sensor=[clip.sensor for clip in clips])
    figures = _errors(key, rows, TARGETS[test], unit)
    for column, phase in PHASES.items() if test == "tug" else ():
        phases_s = np.array([np.diff(clip.truth(f"tug_{phase}"))[0] for clip in clips])
        figures[f"tug_{column}_error_s"] = (rows[f"{column}_s"] - phases_s).abs().mean()
        figures[f"tug_{column}_constant_error_s"] = np.abs(phases_s - np.median(phases_s)).mean()
    return figures


def _errors(key: str, rows: pd.DataFrame, target: float, unit: str) -> Figures:
    """Errors are of what was measured. A clip with no figure, or with two, counts as outside the target."""
    figures = {
        f"{key}_error_{unit}": (rows["found"] - rows["truth"]).abs().mean(),
        f"{key}_constant_error_{unit}": (rows["truth"] - rows["truth"].median()).abs().mean(),
    }
    for sensor, own in rows.groupby("sensor"):
        errors = (own["found"] - own["truth"]).abs()
        figures |= {
            f"{key}_{sensor}_clips": len(own),
            f"{key}_{sensor}_measured": errors.count(),
            f"{key}_{sensor}_within_target": ((errors <= target) & own["alone"]).sum(),
            f"{key}_{sensor}_error_{unit}": errors.mean(),
            f"{key}_{sensor}_worst_{unit}": errors.max(),
        }
    return figures


def _real(data: Path) -> Figures:
    clips = [(sensor, *clip) for sensor in REPEATS for clip in spliced(data, sensor)]
    study, figures = _analyse("real", [{"file": path, "test": test} for _, test, path, _ in clips]), {}
    truth = pd.DataFrame(clips, columns=["sensor", "test", "path", "truth"])
    for test, own in truth.set_index(truth["path"].map(lambda path: path.stem)).groupby("test"):
        rows = own.join(_first_rows(study, test)[["duration_s", "alone"]]).rename(
            columns={"duration_s": "found"}
        )
        figures |= _errors(f"real_{test.replace('-', '_')}", rows, TARGETS[test], "s")
    return figures


def _false_trials(data: Path, quick: bool) -> Figures:
    """Real people who walk, stoop, crouch, sit and lie down, and do neither test."""
    paths = [path for path in urfd(data, "colour", quick) if path.stem.startswith("adl")]
    study = _analyse("untested", [{"file": path} for path in paths])
    found = sum(homebody.measure(study, test)["duration_s"].count() for test in FROM_A_CHAIR)
    return {"real_untested_clips": len(paths), "real_false_trials": found}
