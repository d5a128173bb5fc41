"""What perception keeps of a recording: enough to reason again without the video, and no pixels."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from homebody.core.camera import Intrinsics, Mount
from homebody.core.detection import Box
from homebody.core.distortion import Distortion

BOX_COLUMNS = ["x0", "y0", "x1", "y1"]
POINT_COLUMNS = {part: [f"{part}_x", f"{part}_y", f"{part}_depth_m"] for part in ("head", "hips", "feet")}
PEOPLE_COLUMNS = [
    "instant",  # a row number in `Observations.instants`
    "person",  # from 1, in order of first appearance
    "score",
    "seen",
    *BOX_COLUMNS,
    *(column for columns in POINT_COLUMNS.values() for column in columns),
]
# The shape measures of a colour silhouette: how full each cell of its box is.
GRID_ROWS, GRID_COLUMNS = 8, 4
GRID_NAMES = [f"filled_{row}_{column}" for row in range(GRID_ROWS) for column in range(GRID_COLUMNS)]
DOING = "doing_"  # with a taught action's name, the column of its probability
FIND_COLUMNS = ["time_s", "kind", "score", *BOX_COLUMNS]
BASE_SHARE = 0.1  # of a bed's box: its bottom strip shows legs and floor, where nobody on the bed can be

Sensor = Literal["depth", "colour", "boxes"]  # what people were found in; "boxes" are the user's detections


@dataclass(frozen=True, slots=True)
class Furniture:
    kind: str  # a zone class of the ontology, such as "bed", "sofa", "chair" or "table"
    box: Box
    score: float

    @property
    def upper_box(self) -> Box:
        x0, y0, x1, y1 = self.box
        return x0, y0, x1, y1 - BASE_SHARE * (y1 - y0)


@dataclass(frozen=True, slots=True)
class Surface:
    """A level top that depth shows above the floor."""

    kind: str  # as its size and height suggest
    corners_m: tuple[tuple[float, float], ...]  # of its rectangle as seen from above, in room metres
    height_m: float


@dataclass(frozen=True, slots=True)
class IdentityDoubt:
    """`person`, who appeared at `time_s`, is the earlier person `other` with this probability.

    The two numbers are equal where the tracker joined them without being sure.
    """

    time_s: float
    person: int
    other: int
    probability: float


@dataclass(frozen=True, slots=True)
class Stage:
    """The likeliest of the twelve rough shapes of a scene, as fitted to the room's picture."""

    name: str
    floor_edge: tuple[float, float] | None = None  # the farthest point of the floor, in picture units
    horizon: float | None = None  # how far down the picture it is, where the stage shows that


@dataclass(frozen=True, slots=True)
class Scene:
    """What holds for the whole recording."""

    sensor: Sensor
    width: int  # of the upright source picture
    height: int
    duration_s: float  # to the end of the last frame
    intrinsics: Intrinsics | None = None  # where the recording states them
    mount: Mount | None = None  # where a floor was fitted in depth
    furniture: tuple[Furniture, ...] = ()
    edges: tuple[Box, ...] = ()  # the ends of the room's straight edges, longest first
    doubts: tuple[IdentityDoubt, ...] = ()
    faults: tuple[str, ...] = ()  # damage to the file, such as a cut-off end
    fingerprint: str = ""  # of the view, to compare with a room file's
    distortion: Distortion | None = None  # that was taken out of the frames
    stage: Stage | None = None
    surfaces: tuple[Surface, ...] = ()
    started: str = ""  # of what was watched live: the local date and time with its offset, in ISO form
    fitted_lens: Intrinsics | None = None  # where none is stated, and the walls in depth show one
    warnings: tuple[str, ...] = ()  # what perception had to do without

    @property
    def lens(self) -> Intrinsics | None:
        return self.intrinsics or self.fitted_lens


@dataclass(frozen=True)
class Observations:
    """`instants` has a row for each analysed instant: `time_s`, `frame` (the source's index) and `blind`
    (empty, or why nothing could be seen). Time that no frame covers shows as a jump in `time_s`.

    `people` has a row for each person at each instant at which they are in the room, ordered by person and
    instant: `PEOPLE_COLUMNS`, which follow the fields of `Detection`, then the finder's shape measures.

    `finds` has a row of `FIND_COLUMNS` for each pet or other object that a look found, in order of time.
    A look that found none of a kind is a row with the score 0.
    """

    scene: Scene
    instants: pd.DataFrame
    people: pd.DataFrame
    frame_times_s: np.ndarray = field(default_factory=lambda: np.empty(0))  # of every source frame
    finds: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=FIND_COLUMNS))
