"""Whether an activity that is given a probability of p at an instant is true that often.

`error` is the expected calibration error over ten bins. Most instants are plain, which flatters it, so
`error_in_doubt` takes only those from 0.1 to 0.9. A constant has no such error, so Brier scores go beside.
It also draws the diagram, and prints its path.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.behave import PARTICIPANT, QUICK_VISITS
from benchmarks.support.clips import CACHE, URFD_FPS, analysed, urfd
from benchmarks.support.deterministic import TASKS
from benchmarks.support.visits import HELD_OUT, Visit, visits
from homebody.core.events import Findings
from homebody.pipeline.reason import Reasoner

BINS = 10
LONGEST_STEP_S = 0.3  # between an instant and the time that it stands for
SIDE, MARGIN, PER_ROW = 200, 45, 3

type Pairs = tuple[np.ndarray, np.ndarray]  # probabilities, and whether each was true


def run(data: Path, quick: bool) -> dict[str, object]:
    cases = {f"lying_{kind}": _lying(data, kind, quick) for kind in ("depth", "colour")}
    cases |= daily_pairs(visits(HELD_OUT[:QUICK_VISITS] if quick else HELD_OUT))
    figures: dict[str, object] = {"calibration_error": max(error(*pairs) for pairs in cases.values())}
    for name, (said, true) in cases.items():
        doubtful = (said > 0.1) & (said < 0.9)
        figures |= {
            f"{name}_error": error(said, true),
            f"{name}_error_in_doubt": error(said[doubtful], true[doubtful]),
            f"{name}_share_in_doubt": float(doubtful.mean()),
            f"{name}_brier": float(np.mean((said - true) ** 2)),
            f"{name}_constant_brier": float(true.var()),
        }
    (diagram := CACHE / "reliability.svg").write_text(_draw(cases), encoding="utf-8")
    return figures | {"diagram": str(diagram)}


def error(said: np.ndarray, true: np.ndarray) -> float:
    bins = binned(said, true)
    return float((bins["share"] * (bins["said"] - bins["true"]).abs()).sum())


def binned(said: np.ndarray, true: np.ndarray) -> pd.DataFrame:
    groups = pd.DataFrame({"said": said, "true": true}).groupby(np.minimum(said * BINS, BINS - 1).astype(int))
    return groups.mean().assign(share=groups.size() / max(len(said), 1))


def daily_pairs(sample: Sequence[Visit]) -> dict[str, Pairs]:
    parts: dict[str, list[Pairs]] = {task: [] for task in TASKS}
    for visit in sample:
        findings = Reasoner(visit.room).reason(visit.observations)
        times_s = visit.observations.instants["time_s"].to_numpy()
        for task, own in parts.items():
            done = visit.truth[(visit.truth.activity == task) & (visit.truth.person == PARTICIPANT)]
            inside = (times_s[:, None] >= done.start_s.to_numpy()) & (
                times_s[:, None] < done.end_s.to_numpy()
            )
            own.append((_of_anybody(findings, task, times_s), inside.any(axis=1)))
    return {task: tuple(map(np.concatenate, zip(*own, strict=True))) for task, own in parts.items()}


def _lying(data: Path, kind: str, quick: bool) -> Pairs:
    labels, said, true = pd.read_csv(data / "urfd/labels.csv").query("label != 0"), [], []
    with analysed(urfd(data, kind, quick)) as study:
        for name in study.recordings:
            own = labels[labels.sequence == name]
            said.append(_of_anybody(study.findings(name), "lying", (own.frame.to_numpy() - 1) / URFD_FPS))
            true.append(own.label.to_numpy() == 1)
    return np.concatenate(said), np.concatenate(true)


def _of_anybody(findings: Findings, activity: str, times_s: np.ndarray) -> np.ndarray:
    """The highest among the people, and 0 where nobody was found."""
    highest = np.zeros(len(times_s))
    for person in findings.people.values():
        rows = np.searchsorted(person.times_s, times_s + 1e-6) - 1
        there = (rows >= 0) & (times_s - person.times_s[rows] < LONGEST_STEP_S)
        highest = np.maximum(highest, there * person.probabilities[activity][rows])
    return highest


def _draw(cases: dict[str, Pairs]) -> str:
    """A dot's area grows with its bin's share of the instants."""
    step, parts = SIDE + 2 * MARGIN, []
    for index, (name, pairs) in enumerate(cases.items()):
        title = name.replace("lying_", "lying, real ") if name.startswith("lying") else f"{name}, simulated"
        dots = (
            f'<circle cx="{each.said * SIDE:.1f}" cy="{(1 - each.true) * SIDE:.1f}" '
            f'r="{2 + 12 * each.share**0.5:.1f}" fill="#1d62b4" opacity=".75"/>'
            for each in binned(*pairs).itertuples()
        )
        parts.append(
            f'<g transform="translate({index % PER_ROW * step + MARGIN} {index // PER_ROW * step + MARGIN})">'
            f'<path d="M0 {SIDE}V0H{SIDE}V{SIDE}H0L{SIDE} 0" fill="none" stroke="#aab"/>{"".join(dots)}'
            f'<text x="{SIDE / 2}" y="-18" font-weight="bold">{title}: {error(*pairs):.3f}</text>'
            f'<text x="{SIDE / 2}" y="{SIDE + 24}">probability given, 0 to 1</text>'
            f'<text transform="translate(-18 {SIDE / 2}) rotate(-90)">share that was true</text></g>'
        )
    size = f'width="{PER_ROW * step}" height="{-(-len(cases) // PER_ROW) * step}"'
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    ground = f'<rect {size} fill="#fff"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{ground}{"".join(parts)}</svg>\n'
