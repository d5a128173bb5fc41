"""A person's stored depth measures, placed in the room."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from homebody.core.camera import Camera
from homebody.facts.depth_stature import MEASURE_COLUMNS, STATURE_CONFIG, estimate_stature_m
from homebody.facts.soft import above, in_pieces, last_true

MASS_SHARE = 0.57  # of the height of a body on its feet
LIMB_M2, HALF_BODY_M2 = 0.035, 0.2
LEG_M, FLAT_LEG_TOP_M = 0.55, 0.33
FLAT_RISE_SD_M, DOWN_TOP_M = 0.12, 0.85
SIDE = 0.03  # picture units
GLIMPSE_SEEN = 0.5
LEGS_SHOW_M = 0.3  # a body that is seen no lower has its legs hidden


@dataclass(frozen=True)
class Figure:
    """Parallel arrays. Points are (n, 3) room metres. Single precision halves a day's time and memory."""

    head_m: np.ndarray
    chest_m: np.ndarray
    centre_m: np.ndarray
    hand_m: np.ndarray
    mass_m: np.ndarray  # the height of the centre of mass, allowing for hidden legs
    top_m: np.ndarray  # inferred where the picture cuts it off
    stature_m: np.ndarray  # as known so far
    lean_m: np.ndarray  # from chest to head, along the floor
    lap_m2: np.ndarray
    legs_hidden: np.ndarray
    length_m: np.ndarray
    rise_sd_m: np.ndarray
    crown_m: np.ndarray
    chest_m2: np.ndarray
    seat_gap_m: np.ndarray
    raised_share: np.ndarray
    cut_below: np.ndarray
    cut_beside: np.ndarray
    seen: np.ndarray
    known: np.ndarray  # whether enough of the body has ever shown
    area_m2: np.ndarray
    hidden_s: np.ndarray  # since the body last showed
    range_m: np.ndarray

    def __len__(self) -> int:
        return len(self.seen)

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(**{name: values[rows] for name, values in vars(self).items()})

    @property
    def size(self) -> np.ndarray:
        """Against the typical adult, for whom thresholds in metres are given."""
        return self.stature_m / STATURE_CONFIG.reference_m

    @classmethod
    def from_rows(cls, rows: pd.DataFrame, times_s: np.ndarray, camera: Camera) -> Self:
        """Where too little shows to judge by, the body is taken to be as it last showed."""
        points_m = {part: locate(rows, part, camera) for part in ("head", "chest", "hips", "feet", "hand")}
        telling = _telling(rows, points_m["head"][:, 2])
        latest = last_true(telling)
        source = slice(None) if telling.all() else np.where(latest < 0, np.arange(len(rows)), latest)

        def column(name: str) -> np.ndarray:
            return rows[name].to_numpy(np.float32)[source]

        head_m, chest_m, centre_m, low_m, hand_m = (points_m.pop(part)[source] for part in list(points_m))
        cut_above = column("cut_above") > 0.5
        measures = {name: column(name) for name in MEASURE_COLUMNS}
        stature_m = estimate_stature_m(measures, head_m, low_m[:, 2], times_s)
        top_m = _top_m(head_m[:, 2], cut_above, stature_m)
        return cls(
            head_m=head_m,
            chest_m=chest_m,
            centre_m=centre_m,
            hand_m=hand_m,
            mass_m=np.minimum(centre_m[:, 2], MASS_SHARE * np.maximum(top_m, 1.0)),
            top_m=top_m,
            stature_m=stature_m,
            lean_m=np.hypot(*(head_m - chest_m).T[:2]) * ~cut_above,
            lap_m2=column("lap_m2"),
            legs_hidden=above(low_m[:, 2], LEGS_SHOW_M, 0.05),
            length_m=column("length_m"),
            rise_sd_m=column("rise_sd_m"),
            crown_m=column("crown_m"),
            chest_m2=column("chest_m2"),
            seat_gap_m=column("seat_gap_m"),
            raised_share=column("raised_share"),
            cut_below=column("cut_below"),
            seen=rows["seen"].to_numpy(np.float32) * np.where(telling, 1, np.float32(GLIMPSE_SEEN)),
            known=latest >= 0,
            area_m2=column("area_m2"),
            hidden_s=(times_s - times_s[source]).astype(np.float32),
            cut_beside=column("cut_beside"),
            range_m=column("hips_depth_m"),
        )


def _telling(rows: pd.DataFrame, top_m: np.ndarray) -> np.ndarray:
    """The rows that show enough of a body. A leg alone, of somebody seated out of view, is no fallen body."""

    def column(name: str) -> np.ndarray:
        return rows[name].to_numpy()

    area_m2, length_m = column("area_m2"), column("length_m")
    shown = (column("seen") > 0) & (area_m2 > LIMB_M2)
    whole = (column("cut_beside") < 0.5) | (area_m2 > HALF_BODY_M2) | (length_m > 2 * LEG_M)
    flat_legs = (top_m < FLAT_LEG_TOP_M) & (length_m > LEG_M)
    at_side = (column("x0") < SIDE) | (column("x1") > 1 - SIDE)
    on_bed = (column("raised_share") > np.where(at_side, 0.5, 0.85)) & (column("rise_sd_m") < FLAT_RISE_SD_M)
    enough = shown & (whole | flat_legs | on_bed | (column("head_score") > 0.5))
    latest = last_true(enough)
    already_down = (latest >= 0) & (top_m[latest] < DOWN_TOP_M)
    return enough | (shown & already_down)


def locate(rows: pd.DataFrame, part: str, camera: Camera) -> np.ndarray:
    xy, depth_m = rows[[f"{part}_x", f"{part}_y"]].to_numpy(), rows[f"{part}_depth_m"].to_numpy()
    return in_pieces(camera.locate, xy, depth_m)


def _top_m(seen_top_m: np.ndarray, cut_above: np.ndarray, stature_m: np.ndarray) -> np.ndarray:
    """While the picture's edge cuts a body off, its top is taken to be where it last showed."""
    last_whole = last_true(~cut_above)
    return np.maximum(seen_top_m, np.where(last_whole < 0, stature_m, seen_top_m[last_whole]))
