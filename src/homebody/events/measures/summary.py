"""Across recordings: what a second task costs, and one row for each participant or visit."""

import re

import pandas as pd

COST = "dual_task_cost_pct"
SINGLE, DUAL = "single", "dual"
_WORDS = {
    DUAL: {"dual", "dualtask", "dt", "cognitive", "counting", "manual", "carrying"},
    SINGLE: {"single", "singletask", "st", "usual", "normal", "alone", "comfortable"},
}
_TRIALS_OWN = ("trial", "person", "start_s", "end_s")


def load_of(condition: object) -> str | None:
    """`SINGLE`, `DUAL`, or None for any other condition, such as a fast walk. No condition is single."""
    if not isinstance(condition, str):
        return SINGLE
    words = set(re.findall(r"[^\W\d_]+", condition.lower()))
    load = next((load for load, own in _WORDS.items() if words & own), None)
    return None if words & {"fast", "maximal", "max"} else load


def with_dual_task_cost(table: pd.DataFrame, figure: str) -> pd.DataFrame:
    """On each dual-task row: how much worse it is than the mean of that visit's single-task trials."""
    loads = table["condition"].map(load_of)
    visits = [whose(table), table["visit"].fillna("")]
    single = table[figure].where(loads == SINGLE).groupby(visits).transform("mean")
    cost = (table[figure] / single - 1) * (-100 if figure == "speed_mps" else 100)
    words = table.loc[:, "protocol":]
    return table.drop(columns=words.columns).assign(**{COST: cost.where(loads == DUAL)}).join(words)


def whose(table: pd.DataFrame) -> pd.Series:
    """A recording with no participant stands alone."""
    return table["participant"].fillna(table["recording"])


def summarise(table: pd.DataFrame, labels: list[str], by_visit: bool) -> pd.DataFrame:
    """The mean of the trials. Conditions other than the single task get columns of their own."""
    figures = [name for name in table.select_dtypes("number") if name not in (*_TRIALS_OWN, COST)]
    keys = [whose(table), table["visit"].fillna("")] if by_visit else [whose(table)]
    groups = table.groupby(keys, sort=False)
    shared = [name for name in labels if name != "condition" and groups[name].nunique().max() <= 1]
    parts: list[pd.Series | pd.DataFrame] = [groups["recording"].agg(_listed), groups[shared].first()]
    conditions = table["condition"].fillna("").map(_prefix)
    if "" not in set(conditions) and conditions.nunique() == 1:
        parts.append(groups["condition"].first())
        conditions[:] = ""
    for prefix in sorted({"", *conditions}):
        own = table[figures].astype(float).where(conditions == prefix).groupby(keys, sort=False)
        parts.append(own.mean().assign(trials=own["duration_s"].count()).add_prefix(prefix))
    if COST in table:
        parts.append(groups[COST].mean())
    texts = [
        name for name in table.select_dtypes(exclude="number") if name not in ("recording", "trial", *labels)
    ]
    return pd.concat([*parts, groups[texts].agg(_listed)], axis=1).reset_index(drop=True)


def _prefix(condition: str) -> str:
    return (
        "" if not condition or load_of(condition) == SINGLE else re.sub(r"\W+", "_", condition.lower()) + "_"
    )


def _listed(texts: pd.Series) -> str | None:
    return " | ".join(texts.dropna().unique()) or None
