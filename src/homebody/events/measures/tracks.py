"""Each body's path at an even rate, as the few signals that hold up in any view: its top, base and size."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
import scipy

from homebody.core.camera import Camera
from homebody.core.observations import BOX_COLUMNS, POINT_COLUMNS, Observations
from homebody.core.view import as_filmed

STEP_S = 0.1
USUAL_STATURE_M = 1.68
BREAK_S = 2.0  # unseen for longer, a body's path ends
HANDOVER_S = 1.0  # a body that gets a new number within this time, and near where it was, is the same
HANDOVER_REACH = 0.35  # statures
SPLICE_REACH, SPLICED_S = 0.5, 8.0
CROSSING_S = 0.7  # at the picture's side, for this long before it is gone, a body shows only in part
BLIP_S = 0.3
EDGE = 0.01
LEAST_SLOPE = 0.03  # of a ray to the floor
LOWEST_HORIZON, MOST = 0.35, 0.9  # of the way up a body, for this share of the time
RECEDING = 2.0  # a step away from a camera moves the feet in the picture about half as far as a step aside

# The fields of `Track` from level_m to rough_m.
type Signals = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Track:
    """Parallel arrays, `STEP_S` apart. Lengths with no unit are metres in depth, else picture heights."""

    times_s: np.ndarray
    person: np.ndarray
    level_m: np.ndarray  # of the head above the floor; in colour, only its changes can be trusted
    head: np.ndarray  # (n, 2), or (n, 3) with depth; the last is upward
    base: np.ndarray  # (n, 2) where the body stands
    size: np.ndarray  # from the base to the head
    floor_m: np.ndarray  # (n, 2) as true as the camera is
    rough_m: np.ndarray  # (n, 2) of an upright body, by its size: right to a fifth, however wrong the camera
    placed: np.ndarray  # whether those two can be used: the body is in sight, and not cut off
    headless: np.ndarray  # whether the head is above the picture
    unseen_s: np.ndarray  # the length of the gap between the sightings on either side

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, chosen: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def between(self, start_s: float, end_s: float) -> Self:
        return self[slice(*np.searchsorted(self.times_s, (start_s, end_s + STEP_S / 2)))]

    def backwards(self) -> Self:
        """With time negated, so that sitting down looks like getting up."""
        return replace(self[::-1], times_s=-self.times_s[::-1])


def steps(duration_s: float) -> int:
    return round(duration_s / STEP_S)


def steadied(values: np.ndarray, window_s: float) -> np.ndarray:
    """The running median of each column, which keeps steps and slopes as they are."""
    columns = [
        scipy.ndimage.median_filter(column, steps(window_s) | 1, mode="nearest")
        for column in np.atleast_2d(values.T)
    ]
    return np.column_stack(columns).reshape(values.shape)


def follow_bodies(
    observations: Observations, camera: Camera, people: set[int], feet_blip_s: float, spliced: bool = False
) -> list[Track]:
    """Of these people. A body keeps its track when only its number changes.

    In colour, the feet are taken to stay put through a shift of up to half of `feet_blip_s`. If `spliced`,
    a body that comes out of another, or goes into one, is also that other one before or after.
    """
    rows = observations.people
    rows = rows[rows["person"].isin(people) & (rows["seen"] > 0)]
    x0, y0, x1, y1 = as_filmed(replace(observations, people=rows)).people[BOX_COLUMNS].to_numpy(float).T
    rows = rows.assign(
        time_s=observations.instants["time_s"].to_numpy()[rows["instant"].to_numpy(int)],
        at_side=(x0 < EDGE) | (x1 > 1 - EDGE),
        headless=y0 < EDGE,
        cut_off=(y1 > 1 - EDGE) & (observations.scene.sensor != "depth"),
    )
    visits = ((rows["person"].diff() != 0) | (rows["time_s"].diff() > BREAK_S)).cumsum()
    pieces = [_inside(piece, observations.scene.duration_s) for _, piece in rows.groupby(visits)]
    aspect = observations.scene.width / observations.scene.height
    chains = _chained([piece for piece in pieces if len(piece) > 1], aspect)
    if spliced:
        chains = list(_spliced(chains, aspect))
    return [_track(chain, camera, observations.scene.sensor == "depth", feet_blip_s) for chain in chains]


def _inside(piece: pd.DataFrame, duration_s: float) -> pd.DataFrame:
    """Without the moments of coming into the picture and going out of it, in which a leg is the top."""
    times_s = piece["time_s"].to_numpy()
    coming = (times_s < times_s[0] + CROSSING_S) & (times_s[0] > HANDOVER_S)
    going = (times_s > times_s[-1] - CROSSING_S) & (times_s[-1] < duration_s - HANDOVER_S)
    return piece[~(piece["at_side"] & (coming | going))]


def _chained(pieces: list[pd.DataFrame], aspect: float) -> list[pd.DataFrame]:
    chains: list[list[pd.DataFrame]] = []
    lasts = np.empty((0, 4))
    for piece in sorted(pieces, key=lambda piece: piece["time_s"].iloc[0]):
        first, last = _places(piece.iloc[[0, -1]], aspect)
        reach = _reaches(lasts, first)
        reach[lasts[:, 0] >= first[0]] = np.inf
        if reach.min(initial=np.inf) < HANDOVER_REACH:
            chains[reach.argmin()].append(piece)
            lasts[reach.argmin()] = last
        else:
            chains.append([piece])
            lasts = np.vstack([lasts, last])
    return [pd.concat(chain) for chain in chains]


def _spliced(chains: list[pd.DataFrame], aspect: float) -> Iterator[pd.DataFrame]:
    """A number may stay behind on a seat while the body walks off under another, and take it back later."""
    places = [_places(chain, aspect) for chain in chains]
    firsts_s, lasts_s = (np.array([own[end, 0] for own in places]) for end in (0, -1))
    for chain, own in zip(chains, places, strict=True):
        parts = [chain]
        for end, outward in ((own[0], -1), (own[-1], 1)):
            for other in np.flatnonzero((firsts_s < end[0]) & (end[0] < lasts_s)):
                beyond_s = outward * (places[other][:, 0] - end[0])
                part = (beyond_s > 0) & (beyond_s < SPLICED_S)
                if _reaches(places[other][part], end).min(initial=np.inf) < SPLICE_REACH:
                    parts.append(chains[other][part])
                    break
        yield pd.concat(parts).sort_values("time_s")


def _places(rows: pd.DataFrame, aspect: float) -> np.ndarray:
    return rows[["time_s", "head_x", "y0", "y1"]].to_numpy(float) * (1, aspect, 1, 1)


def _reaches(places: np.ndarray, place: np.ndarray) -> np.ndarray:
    """How far each is from one place, in its own heights. Infinite if they are far apart in time."""
    offsets = abs(places - place)
    reaches = offsets[:, 1:].max(axis=1) / np.maximum(places[:, 3] - places[:, 2], EDGE)
    return np.where(offsets[:, 0] <= HANDOVER_S, reaches, np.inf)


def _track(rows: pd.DataFrame, camera: Camera, has_depth: bool, feet_blip_s: float) -> Track:
    seen_s = rows["time_s"].to_numpy()
    times_s = seen_s[0] + STEP_S * np.arange(steps(seen_s[-1] - seen_s[0]) + 1)
    latest = np.searchsorted(seen_s, times_s + STEP_S / 2) - 1

    def even(*columns: str) -> np.ndarray:
        return np.column_stack([np.interp(times_s, seen_s, rows[column]) for column in columns])

    if has_depth:
        head, hips = (even(*POINT_COLUMNS[part]) for part in ("head", "hips"))
        signals = _in_depth(camera.locate(head[:, :2], head[:, 2]), camera.locate(hips[:, :2], hips[:, 2]))
    else:
        signals = _in_colour(even("head_x", "y0"), even("hips_x", "y1"), camera, feet_blip_s)
    unseen_s = np.diff(seen_s, append=seen_s[-1])[latest]
    whole = ~(rows["at_side"] | rows["cut_off"]).to_numpy()[latest]
    person, headless = (rows[column].to_numpy()[latest] for column in ("person", "headless"))
    return Track(times_s, person, *signals, whole, headless, unseen_s)


def _in_depth(head_m: np.ndarray, hips_m: np.ndarray) -> Signals:
    head_m, floor_m = steadied(head_m, BLIP_S), steadied(hips_m[:, :2], BLIP_S)
    return head_m[:, 2], head_m, floor_m, head_m[:, 2], floor_m, floor_m


def _in_colour(top: np.ndarray, bottom: np.ndarray, camera: Camera, feet_blip_s: float) -> Signals:
    """The bottom of a box comes and goes with shadows, and with shins of the floor's colour."""
    top, bottom = steadied(top, BLIP_S), steadied(bottom, BLIP_S)
    standing = np.column_stack([bottom[:, 0], steadied(bottom[:, 1], feet_blip_s)])
    (_, top_slope), (bearing, slope), (_, standing_slope) = (
        _rays(xy, camera) for xy in (top, bottom, standing)
    )
    height_m, aspect = camera.mount.height_m, camera.intrinsics.width / camera.intrinsics.height
    tallness = standing_slope - top_slope
    # With the horizon put near the feet, every step would look like a rise or a sit.
    raised = max(float(np.quantile(LOWEST_HORIZON * tallness - standing_slope, MOST)), 0.0)
    level_m = height_m * tallness / np.maximum(standing_slope + raised, LEAST_SLOPE)
    floor_m = bearing * (height_m / np.maximum(slope, LEAST_SLOPE))[:, None]
    rough_m = bearing * (USUAL_STATURE_M / np.maximum(slope - top_slope, LEAST_SLOPE))[:, None]
    size = np.maximum(standing[:, 1] - top[:, 1], EDGE)
    return level_m, top * (aspect, -1), standing * (aspect, RECEDING), size, floor_m, rough_m


def _rays(xy: np.ndarray, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """Where each ray is on the floor plan, and how far it has fallen, once it is a metre ahead."""
    rays = camera.intrinsics.rays(xy) @ camera.mount.axes.T
    rays /= np.maximum(rays[:, 1:2], LEAST_SLOPE)
    return rays[:, :2], -rays[:, 2]
