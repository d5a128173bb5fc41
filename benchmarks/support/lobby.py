"""CAVIAR's labelled tracks, as facts about pairs, with what the pairs were doing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from homebody.facts.coverage import Timeline

SITUATIONS = {
    "meeting": "interacting",
    "moving": "moving",
    "fighting": "fighting",
    "leaving": "leaving object",
}
MOVEMENTS = ("inactive", "active", "walking", "running", "abrupt")
NEW_PAIR = "new_pair"  # no observation, but what ends the last pair's lasting states
DISTANCES_PX = (25, 50, 65)
LINKS = (0.5, 0.8, 1.0, 1.5)  # in diagonals of the two people's boxes, which allows for perspective
ALIGNED_DEG = 45
FRAMES_IN_S = 25
APART_S = 60  # between pairs on the common clock: longer than any rule looks back


@dataclass(frozen=True)
class Pairs:
    """Every two tracks of every scene, over the frames that they share, one pair after another."""

    facts: dict[str, np.ndarray]
    truths: dict[str, np.ndarray]
    timeline: Timeline
    scenes: np.ndarray  # the three annotations of one scene share its number


def read_pairs(folder: Path) -> Pairs:
    names = pd.read_csv(folder / "sequences.csv")["sequence"]
    tables = [pd.DataFrame(pair) for name in names for pair in _scene_pairs(folder, name)]
    table, firsts = pd.concat(tables), np.cumsum([0, *map(len, tables[:-1])])
    instants = np.arange(len(table))
    times_s = instants / FRAMES_IN_S + APART_S * np.searchsorted(firsts, instants, side="right")
    facts = {name: table[name].to_numpy(float) for name in table.columns.difference([*SITUATIONS, "scene"])}
    return Pairs(
        facts | {NEW_PAIR: np.isin(instants, firsts).astype(float)},
        {query: table[query].to_numpy() for query in SITUATIONS},
        Timeline(instants, times_s, times_s + 1 / FRAMES_IN_S, firsts),
        table["scene"].to_numpy(),
    )


def _scene_pairs(folder: Path, name: str) -> Iterator[dict[str, np.ndarray]]:
    groups = pd.read_csv(folder / "groups" / f"{name}.csv.gz", dtype={"members": str})
    tracks = pd.read_csv(folder / "objects" / f"{name}.csv.gz").pivot(index="frame", columns="id")
    there, ids = tracks["xc"].notna().to_numpy(), tracks["xc"].columns
    mutual, own = _mutual_facts(tracks), _own_facts(tracks)
    for a, b in combinations(range(len(ids)), 2):
        if not (both := there[:, a] & there[:, b]).any():
            continue
        joint = groups.loc[
            [{str(ids[a]), str(ids[b])} <= set(members.split()) for members in groups["members"]]
        ]
        columns = {
            query: tracks.index.isin(joint["frame"][joint["situation"] == label])
            for query, label in SITUATIONS.items()
        }
        columns |= {fact: values[:, a, b] for fact, values in mutual.items()}
        columns |= {
            f"{fact}({seat})": values[:, who]
            for fact, values in own.items()
            for seat, who in (("a", a), ("b", b))
        }
        yield {column: values[both] for column, values in columns.items()} | {
            "scene": np.full(both.sum(), int(name[:2]))
        }


def _own_facts(tracks: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each is (frames, tracks)."""
    facts = {movement: tracks["ec_event"].to_numpy() == movement for movement in MOVEMENTS}
    return facts | {"appears": tracks["appearance"].to_numpy() == "appear"}


def _mutual_facts(tracks: pd.DataFrame) -> dict[str, np.ndarray]:
    """Each is (frames, tracks, tracks). Sizes and velocities are means over the second around a frame."""

    def steadied(table: pd.DataFrame) -> np.ndarray:
        return table.rolling(FRAMES_IN_S, center=True, min_periods=1).mean().to_numpy()

    def difference(values: np.ndarray) -> np.ndarray:
        return values[:, :, None] - values[:, None]

    def mean(values: np.ndarray) -> np.ndarray:
        return (values[:, :, None] + values[:, None]) / 2

    apart_px = abs(difference(tracks["xc"].to_numpy() + 1j * tracks["yc"].to_numpy()))
    velocity = steadied(tracks["xc"].diff()) + 1j * steadied(tracks["yc"].diff())
    longest_link = np.nan_to_num(apart_px / mean(steadied(np.hypot(tracks["w"], tracks["h"]))), nan=np.inf)
    for third in range(longest_link.shape[1]):  # the far sides of a group are linked by those between
        longest_link = np.minimum(
            longest_link, np.maximum(longest_link[:, :, [third]], longest_link[:, [third]])
        )
    return {
        **{f"within({limit})": apart_px <= limit for limit in DISTANCES_PX},
        **{f"linked({limit})": longest_link <= limit for limit in LINKS},
        "aligned": abs((difference(tracks["orientation"].to_numpy()) + 180) % 360 - 180) <= ALIGNED_DEG,
        "in_step": abs(difference(velocity)) <= mean(abs(velocity)),
    }
