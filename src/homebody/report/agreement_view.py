"""What the report shows of an evaluation: the confusion matrix, the duration plot and Bland–Altman."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest

import numpy as np

from homebody.core.wording import format_duration
from homebody.events.agreement.results import Agreement, DurationPair, GroupAgreement
from homebody.report import agreement_tables as tables
from homebody.report.agreement_tables import TextTable

MOST_POINTS = 400
MOST_TICKS = 6
IN_MINUTES_S = 600.0  # longer durations are plotted in minutes
LEAST_REACH_S = 1.0
MARGIN = 1.08


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float

    def percent(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        least = (self.high - self.low) / MOST_TICKS
        power = 10 ** np.floor(np.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        values = np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) * step
        return [(self.percent(value), f"{value:zg}") for value in values.tolist()]


@dataclass(frozen=True, slots=True)
class Plot:
    across: Scale
    up: Scale
    unit: str
    points: list[tuple[float, float, str, str]]  # across, up, the activity and the tip
    levels: list[tuple[float, str]]


@dataclass(frozen=True, slots=True)
class GroupView:
    group: GroupAgreement
    durations: Plot
    differences: Plot
    tables: list[TextTable]


@dataclass(frozen=True, slots=True)
class AgreementView:
    agreement: Agreement
    span: str
    summary: TextTable
    groups: list[GroupView]
    closing: list[TextTable]


def view_agreement(agreement: Agreement) -> AgreementView:
    groups = [
        GroupView(group, *_plots(group), [tables.activity_table(group), tables.duration_table(group)])
        for group in agreement.groups
    ]
    closing = [tables.alert_table(agreement), tables.people_table(agreement)]
    span, summary = tables.describe_span(agreement), tables.summary_table(agreement)
    return AgreementView(agreement, span, summary, groups, closing)


def _plots(group: GroupAgreement) -> tuple[Plot, Plot]:
    """Of very many pairs, those that disagree most are drawn."""
    pairs = nlargest(MOST_POINTS, group.duration_pairs, lambda pair: abs(pair.found_s - pair.coded_s))
    coded_s, found_s = np.reshape([(pair.coded_s, pair.found_s) for pair in pairs], (-1, 2)).T
    longest_s = max([LEAST_REACH_S, *coded_s, *found_s])
    unit, unit_s = ("min", 60.0) if longest_s > IN_MINUTES_S else ("s", 1.0)
    levels_s = [(group.durations.bias_s or 0.0, "bias")]
    levels_s += [(limit_s, "95 % limit") for limit_s in group.durations.limits_s or ()]
    reach_s = max([LEAST_REACH_S, *abs(found_s - coded_s), *(abs(level_s) for level_s, _ in levels_s)])
    lengths, reach = Scale(0.0, MARGIN * longest_s / unit_s), MARGIN**3 * reach_s / unit_s
    means, differences = (coded_s + found_s) / 2 / unit_s, (found_s - coded_s) / unit_s
    levels = [(level_s / unit_s, label) for level_s, label in levels_s]
    return (
        Plot(lengths, lengths, unit, _points(pairs, coded_s / unit_s, found_s / unit_s), []),
        Plot(lengths, Scale(-reach, reach), unit, _points(pairs, means, differences), levels),
    )


def _points(
    pairs: Sequence[DurationPair], across: np.ndarray, up: np.ndarray
) -> list[tuple[float, float, str, str]]:
    def tip(pair: DurationPair) -> str:
        whose = ", ".join(filter(None, (pair.activity, pair.person, pair.recording)))
        return f"{whose}\ncoded {format_duration(pair.coded_s)}, found {format_duration(pair.found_s)}"

    return [(x, y, pair.activity, tip(pair)) for pair, x, y in zip(pairs, across, up, strict=True)]
