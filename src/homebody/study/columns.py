"""The columns that each Parquet table must have. A table may have more."""

from collections.abc import Collection, Sequence

from homebody.core.body_classes import APPEARANCE_COLUMNS
from homebody.core.joints import JOINT_COLUMNS
from homebody.core.observations import FIND_COLUMNS, GRID_NAMES, PEOPLE_COLUMNS
from homebody.core.ontology import GESTURES
from homebody.core.view import VIEW_COLUMNS

_DEPTH_MEASURES = [
    *("area_m2", "length_m", "rise_sd_m", "crown_m", "chest_m2", "lap_m2", "seat_gap_m", "raised_share"),
    *("head_score", "cut_above", "cut_below", "cut_beside"),
    *(f"{part}_{measure}" for part in ("chest", "hand") for measure in ("x", "y", "depth_m")),
]
_ALWAYS = {
    "instants": ["time_s", "frame", "blind"],
    "people": PEOPLE_COLUMNS,
    "frames": ["time_s"],
    "finds": FIND_COLUMNS,
    "curves": ["person"],
    "reasons": ["missed", "explanation"],
}
_ALL_OR_NONE: dict[str, list[Sequence[str]]] = {
    "instants": [VIEW_COLUMNS],
    "people": [_DEPTH_MEASURES, GESTURES, GRID_NAMES, JOINT_COLUMNS, APPEARANCE_COLUMNS],
    "curves": [["time_s", "feet_x", "feet_y"]],
}


def missing_columns(table: str, present: Collection[str]) -> list[str]:
    begun = [group for group in _ALL_OR_NONE.get(table, ()) if any(name in present for name in group)]
    return [name for group in (_ALWAYS[table], *begun) for name in group if name not in present]
