"""Events between a DataFrame and the database's rows.

Columns after the fixed ones are kept as JSON, so that adding one needs no new format.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from homebody.core.events import EVENT_COLUMNS

_TYPES = ("str", "Int64", "str", "float64", "float64", "float64", "float64")
_TEXTS = ("person_name", "review")


def plain_columns(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each column as Python's own values, with None for what is missing."""
    return {
        name: np.where(table[name].isna(), np.array(None), table[name].to_numpy(object))
        for name in table.columns
    }


def to_rows(recording: str, events: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    more = plain_columns(events)
    fixed = [more.pop(name) for name in EVENT_COLUMNS[1:]]
    for index, values in enumerate(zip(*fixed, strict=True)):
        yield (recording, *values, json.dumps({name: column[index] for name, column in more.items()}))


def from_rows(rows: Sequence[tuple[Any, ...]]) -> pd.DataFrame:
    columns = {
        name: pd.Series([row[index] for row in rows], dtype=dtype)
        for index, (name, dtype) in enumerate(zip(EVENT_COLUMNS, _TYPES, strict=True))
    }
    more = json.loads(f"[{','.join(row[-1] for row in rows)}]")
    for name in dict.fromkeys(name for event in more for name in event):
        values = [event.get(name) for event in more]
        whole = all(value is None or type(value) is int for value in values)
        columns[name] = pd.Series(values, dtype="str" if name in _TEXTS else "Int64" if whole else None)
    return pd.DataFrame(columns)
