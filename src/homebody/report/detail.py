"""How much of each recording a report draws, so that its size stays bounded whatever the study's."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Detail:
    """Limits for one recording. Totals always count everything, as does `events.csv`."""

    people: int  # with a timeline of their own
    bars: int  # over all its timelines; beyond this the nearest events share a bar
    curve_points: int  # along one curve
    path_points: int  # over all its paths
    table_rows: int
    figures: int  # stick figures


def detail_for(recordings: int) -> Detail:
    if recordings <= 20:
        return Detail(people=24, bars=2400, curve_points=400, path_points=4000, table_rows=400, figures=14)
    if recordings <= 150:
        return Detail(people=6, bars=200, curve_points=150, path_points=500, table_rows=40, figures=4)
    return Detail(people=2, bars=40, curve_points=60, path_points=100, table_rows=8, figures=0)
