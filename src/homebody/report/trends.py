"""The study page's part for one clinical test: a figure for each participant, from visit to visit."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any

import numpy as np
import pandas as pd

from homebody.events.measures.summary import COST, SINGLE, load_of
from homebody.events.measures.table import TESTS
from homebody.report.days import in_order, occasion_of
from homebody.report.event_list import grouped
from homebody.study.event_rows import plain_columns

# The name of each figure that can be followed, and how to write it.
FIGURES = {
    "duration_s": ("Time, s", "{:.1f}"),
    "speed_mps": ("Speed, m/s", "{:.2f}"),
    "tasks_done": ("Tasks done", "{:.3g}"),
    "bed_exits": ("Bed exits", "{:.3g}"),
}
MOST_COLUMNS = 6  # of the table: the latest. The plot has them all
MOST_TICKS = 6
PLOT_WIDTH, PLOT_HEIGHT = 400, 220

type Row = dict[str, Any]


@dataclass(frozen=True)
class Line:
    """One participant."""

    name: str
    cells: list[str]
    cost_pct: float | None
    reasons: list[str]  # of trials that have no figure
    points: list[tuple[float, float]]  # in the plot


@dataclass(frozen=True)
class Trend:
    title: str
    figure: str
    protocols: list[str]
    trials: int
    measured: int
    noted: int  # of those
    columns: list[str]
    lines: list[Line]
    medians: list[tuple[float, float]]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def view_trend(test: str, table: pd.DataFrame) -> Trend:
    figure = TESTS[test].headline if table[TESTS[test].headline].notna().any() else "duration_s"
    columns = plain_columns(table)
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    nights = Counter(row["recording"] for row in rows if test == "night")
    for row in rows:
        row["occasion"] = (
            f"{occasion_of(row)} night {row['trial']}".strip()
            if nights[row["recording"]] > 1
            else occasion_of(row)
        )
    occasions = in_order(row["occasion"] for row in rows)
    people = grouped(rows, lambda row: row["participant"] or row["recording"])
    values = {name: _means(own, figure) for name, own in people.items()}
    top = _axis_top(max((value for own in values.values() for value in own.values()), default=1.0))
    across = {
        occasion: round(PLOT_WIDTH * (index + 0.5) / len(occasions), 1)
        for index, occasion in enumerate(occasions)
    }

    def points(own: dict[str, float]) -> list[tuple[float, float]]:
        return [
            (across[each], round(PLOT_HEIGHT * (1 - own[each] / top), 1)) for each in occasions if each in own
        ]

    name, form = FIGURES[figure]
    shown = occasions[-MOST_COLUMNS:]
    lines = [
        Line(
            whose,
            [form.format(values[whose][each]) if each in values[whose] else "" for each in shown],
            _mean(own, COST),
            list(dict.fromkeys(row["reason"] or row["note"] for row in own if row[figure] is None)),
            points(values[whose]),
        )
        for whose, own in people.items()
    ]
    everybody = {each: [own[each] for own in values.values() if each in own] for each in occasions}
    return Trend(
        TESTS[test].title,
        name,
        list(table["protocol"].dropna().unique()),
        len(rows),
        int(table[figure].count()),
        int(table["note"][table[figure].notna()].count()),
        [each or name for each in shown],
        lines,
        points({each: median(own) for each, own in everybody.items() if own}),
        [(across[each], each) for each in occasions[:: -(-len(occasions) // MOST_TICKS)]],
        [(PLOT_HEIGHT * (1 - step / 4), f"{top * step / 4:g}") for step in range(5)],
    )


def _means(rows: list[Row], figure: str) -> dict[str, float]:
    """On each occasion: of the single task, or else of conditions such as a study's arms."""
    loads = grouped(rows, lambda row: load_of(row["condition"]))
    usual = loads[SINGLE] or loads[None]
    means = {
        occasion: _mean(own, figure) for occasion, own in grouped(usual, lambda row: row["occasion"]).items()
    }
    return {occasion: mean for occasion, mean in means.items() if mean is not None}


def _mean(rows: list[Row], column: str) -> float | None:
    values = [row[column] for row in rows if row.get(column) is not None]
    return fmean(values) if values else None


def _axis_top(highest: float) -> float:
    """Four round steps that hold it."""
    step = max(highest, 1e-3) / 4
    unit = 10 ** np.floor(np.log10(step))
    return float(4 * unit * next(size for size in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if size * unit >= step))
