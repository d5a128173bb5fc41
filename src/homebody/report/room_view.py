"""The room as the camera sees it, drawn from geometry alone: floor, zones, furniture and paths."""

from dataclasses import dataclass

import numpy as np

from homebody.calibration.placing import place_room
from homebody.core.camera import Camera
from homebody.core.events import Findings, PersonCurves
from homebody.core.observations import Furniture
from homebody.core.ontology import is_a
from homebody.core.wording import format_clock
from homebody.facts.places import list_places
from homebody.report.activities import URGENT
from homebody.report.event_list import Event
from homebody.report.shapes import svg_path, thin
from homebody.study import Recording

VIEW_WIDTH = 640  # SVG units
MARGIN = 14  # keeps labels and markers inside the view
EDGE = 0.01  # feet outside the picture are drawn this far inside it
GRID_REACH_M = 8
NEAR_M = 0.3  # the floor is drawn from this far in front of the camera
PATH_STEP_S = 0.4  # evens out the feet's jitter
MAX_MARKS = 30


@dataclass(frozen=True, slots=True)
class Shape:
    label: str
    path: str
    x: int  # of the label or marker
    y: int


@dataclass(frozen=True, slots=True)
class RoomView:
    width: int
    height: int
    grid: str
    zones: list[Shape]
    ignored: list[Shape]
    furniture: list[Shape]
    paths: dict[int, Shape]
    marks: list[Shape]  # where somebody fell or was on the floor


def draw_room(
    recording: Recording, findings: Findings, events: list[Event], people: list[int], path_points: int
) -> RoomView:
    scene = recording.scene
    size = np.array([VIEW_WIDTH, round(VIEW_WIDTH * scene.height / scene.width)])
    zones: list[Shape] = []
    ignored: list[Shape] = []
    for zone in list_places(place_room(recording.setup.room, scene).room).values():
        (ignored if is_a(zone.kind, "ignore") else zones).append(_outline(zone.name, zone.polygon, size))
    pieces = () if recording.setup.proposed else scene.furniture  # else they are among the zones
    furniture = [_outline(piece.kind, _corners(piece), size) for piece in pieces]
    shown = {person: findings.people[person] for person in people if len(findings.people[person].feet)}
    step_s = max(PATH_STEP_S, sum(_time_there_s(curves) for curves in shown.values()) / path_points)
    paths = _paths(shown, step_s, size)
    marks = _marks(events, shown, size)
    grid = "".join(svg_path(ends * size) for ends in floor_lines(findings.camera))
    return RoomView(size[0], size[1], grid, zones, ignored, furniture, paths, marks)


def _inside(points: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.clip(points * size, MARGIN, size - MARGIN).round().astype(int)


def _corners(piece: Furniture) -> np.ndarray:
    x0, y0, x1, y1 = piece.box
    return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])


def _outline(label: str, corners: np.ndarray, size: np.ndarray) -> Shape:
    x, y = _inside(corners[np.argmin(corners.sum(axis=1))], size)
    return Shape(label, svg_path(corners * size) + "z", x, y)


def _time_there_s(curves: PersonCurves) -> float:
    return float(np.median(np.diff(curves.times_s))) * len(curves.times_s) if len(curves.times_s) > 1 else 0.0


def _paths(people: dict[int, PersonCurves], step_s: float, size: np.ndarray) -> dict[int, Shape]:
    """People come in by one door, so each number goes at the first spot on its path that is still free."""
    paths: dict[int, Shape] = {}
    for person, curves in people.items():
        runs = [np.clip(feet, EDGE, 1 - EDGE) for _, feet in thin(curves.times_s, curves.feet, step_s)]
        if not runs:
            continue
        spots = _inside(np.concatenate(runs), size)
        taken = np.array([(path.x, path.y) for path in paths.values()]).reshape(-1, 1, 2)
        x, y = spots[(np.linalg.norm(spots - taken, axis=-1) > 2 * MARGIN).all(axis=0).argmax()]
        line = "".join(svg_path(run * size) for run in runs)
        paths[person] = Shape(f"first seen at {format_clock(curves.times_s[0])}", line, x, y)
    return paths


def _marks(events: list[Event], people: dict[int, PersonCurves], size: np.ndarray) -> list[Shape]:
    """A fall and the time on the floor that follows it get one mark."""
    marks = []
    down_until_s: dict[int, float] = {}
    for event in events:
        if (
            event.activity in URGENT
            and event.person in people
            and event.start_s > down_until_s.get(event.person, -1)
        ):
            down_until_s[event.person] = event.end_s
            curves = people[event.person]
            feet = curves.feet[np.abs(curves.times_s - (event.start_s + event.end_s) / 2).argmin()]
            label = f"Person {event.person}: {event.activity} at {format_clock(event.start_s)}"
            marks.append(Shape(label, "", *_inside(np.nan_to_num(feet), size)))
    return marks[:MAX_MARKS]


def floor_lines(camera: Camera) -> list[np.ndarray]:
    """The ends of lines a metre apart on the floor, in picture units."""
    reach = GRID_REACH_M
    lines = [[(at, -reach, 0), (at, reach, 0)] for at in range(-reach, reach + 1)]
    lines += [[(-reach, at, 0), (reach, at, 0)] for at in range(-reach, reach + 1)]
    drawn = []
    for ends in camera.mount.to_camera(np.array(lines, dtype=float)):
        near, far = ends[np.argsort(ends[:, 2])]
        if far[2] <= NEAR_M:
            continue
        if near[2] < NEAR_M:
            near = near + (far - near) * (NEAR_M - near[2]) / (far[2] - near[2])
        drawn.append(camera.intrinsics.project(np.array([near, far])))
    return drawn
