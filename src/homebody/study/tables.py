"""Observations, probability curves and explanations as Parquet files.

A file is written once under a fresh token and never changed. It becomes part of the study when the database
names its token, so one transaction switches all of a recording's tables.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from homebody.core.errors import InputError
from homebody.core.events import Findings, PersonCurves
from homebody.core.explanation import Explanation
from homebody.core.joints import JOINT_COLUMNS
from homebody.core.observations import Observations, Scene
from homebody.study.columns import missing_columns
from homebody.study.files import replacing
from homebody.study.folder import TABLES

GROUP_ROWS = 16_384  # the least that is read to get at a moment
_PROBABILITY = "p_"  # keeps an activity's column apart from `person`, `time_s` and `feet_x`
_EXPLANATION = TypeAdapter(Explanation)


def write_observations(folder: Path, observations: Observations) -> str:
    frames = pd.DataFrame({"time_s": observations.frame_times_s})
    tables = {"instants": observations.instants, "people": observations.people, "frames": frames}
    if len(observations.finds):
        tables["finds"] = observations.finds
    return _write(
        folder, **{name: pa.Table.from_pandas(tables[name], preserve_index=False) for name in tables}
    )


def read_observations(folder: Path, token: str, scene: Scene, joints: bool) -> Observations:
    left_out = () if joints else JOINT_COLUMNS
    instants, people, frames = (
        _read(folder, token, name, left_out) for name in ("instants", "people", "frames")
    )
    if len(people) and people["instant"].max() >= len(instants):
        raise _refusal(_path(folder, token, "instants"), "has lost rows")
    finds = {"finds": _read(folder, token, "finds")} if _path(folder, token, "finds").exists() else {}
    return Observations(scene, instants, people, frames["time_s"].to_numpy(), **finds)


def read_moments(folder: Path, token: str, spans: Sequence[tuple[int, float, float]]) -> list[pd.DataFrame]:
    """For each person, start and end, their rows from then with `time_s`. No other row group is read."""
    times_s, moments = _read(folder, token, "instants", ("frame", "blind"))["time_s"].to_numpy(), []
    with _opened(folder, token, "people") as parquet:
        people, instants = (keys.to_numpy() for keys in parquet.read(["person", "instant"]).columns)
        size = parquet.metadata.row_group(0).num_rows if len(people) else 1
        for person, *span_s in spans:
            own = np.searchsorted(people, np.array([person, person + 1], people.dtype))
            wanted = np.searchsorted(times_s, span_s).astype(instants.dtype) + np.arange(
                2, dtype=instants.dtype
            )
            first, stop = (own[0] + np.searchsorted(instants[own[0] : own[1]], wanted)).tolist()
            groups = parquet.read_row_groups(range(first // size, -(-stop // size)))
            rows = groups.slice(first % size, stop - first).to_pandas()
            moments.append(rows.assign(time_s=times_s[instants[first:stop]]))
    return moments


def write_findings(folder: Path, findings: Findings) -> str:
    tables = [_tabulate(person, curves) for person, curves in findings.people.items()]
    curves = pa.concat_tables(tables, promote_options="default") if tables else pa.table({"person": []})
    texts = [_EXPLANATION.dump_json(each).decode() for each in (*findings.reasons, *findings.misses)]
    reasons = pa.table({"missed": np.arange(len(texts)) >= len(findings.reasons), "explanation": texts})
    return _write(folder, curves=curves, reasons=reasons)


def read_reasons(folder: Path, token: str) -> list[tuple[Explanation, ...]]:
    """Those of events, and those of misses."""
    table = _read(folder, token, "reasons")
    kinds = (table["explanation"][table["missed"] == missed] for missed in (False, True))
    try:
        return [tuple(map(_EXPLANATION.validate_json, texts)) for texts in kinds]
    except ValidationError:
        raise _refusal(_path(folder, token, "reasons"), "is damaged") from None


def read_curves(folder: Path, token: str) -> dict[int, PersonCurves]:
    table = _read(folder, token, "curves")
    numbers, firsts, counts = np.unique(table["person"], return_index=True, return_counts=True)
    spans = zip(numbers, firsts, firsts + counts, strict=True)
    return {int(person): _curves(table.iloc[first:stop]) for person, first, stop in spans}


def _tabulate(person: int, curves: PersonCurves) -> pa.Table:
    measures = {"feet_x": curves.feet[:, 0], "feet_y": curves.feet[:, 1]}
    measures |= {_PROBABILITY + activity: values for activity, values in curves.probabilities.items()}
    narrow = {name: values.astype(np.float32, copy=False) for name, values in measures.items()}
    return pa.table({"person": np.full(len(curves.times_s), person), "time_s": curves.times_s, **narrow})


def _curves(rows: pd.DataFrame) -> PersonCurves:
    columns = {name: rows[name].to_numpy() for name in rows.columns if name.startswith(_PROBABILITY)}
    probabilities = {
        name.removeprefix(_PROBABILITY): values
        for name, values in columns.items()
        if not np.isnan(values).all()  # somebody else's activity
    }
    return PersonCurves(rows["time_s"].to_numpy(), rows[["feet_x", "feet_y"]].to_numpy(), probabilities)


def _path(folder: Path, token: str, name: str) -> Path:
    return folder / TABLES / f"{token}.{name}.parquet"


def _write(folder: Path, **tables: pa.Table) -> str:
    token = uuid4().hex
    for name, table in tables.items():
        with replacing(_path(folder, token, name)) as partial, partial.open("wb") as file:
            options = {"use_dictionary": False, "write_statistics": False, "row_group_size": GROUP_ROWS}
            pq.write_table(table, file, compression="lz4", write_page_checksum=True, **options)
    return token


def _read(folder: Path, token: str, name: str, left_out: Collection[str] = ()) -> pd.DataFrame:
    """By column, so that a day is not in memory twice, and out of Arrow's pool, which keeps what is freed."""
    with _opened(folder, token, name) as parquet:
        names = [column for column in parquet.schema.names if column not in left_out]
        columns = (parquet.read([column], use_threads=False)[column].to_pandas().copy() for column in names)
        return pd.DataFrame(dict(zip(names, columns, strict=True)), copy=False)


@contextmanager
def _opened(folder: Path, token: str, name: str) -> Iterator[pq.ParquetFile]:
    path = _path(folder, token, name)
    try:
        with path.open("rb") as file:
            parquet = pq.ParquetFile(file, page_checksum_verification=True)
            if missing := missing_columns(name, set(parquet.schema.names)):
                raise _refusal(path, f"lacks the column {missing[0]}")
            yield parquet
    except (OSError, ValueError, LookupError, pa.ArrowException) as error:  # it describes itself in JSON
        raise _refusal(path, "is missing or damaged") from error


def _refusal(path: Path, fault: str) -> InputError:
    return InputError(path, f"this table {fault}; analyze its recording again")
