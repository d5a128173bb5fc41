"""Proposed zones in simulated depth rooms, and real footage that is shaken or shifted."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.clips import analysed, scores, urfd
from homebody.calibration.fingerprint import compare_views
from homebody.calibration.floor import fit_floor
from homebody.calibration.steadying import Steadier
from homebody.calibration.surfaces import find_surfaces
from homebody.core.camera import Camera, Intrinsics
from homebody.core.frame import Frame
from homebody.core.observations import Observations, Scene
from homebody.core.ontology import is_a
from homebody.core.view import camera_moved, homographies, transformed
from homebody.formats.rooms import read_room
from homebody.people.depth import far_background
from homebody.pipeline.perceive import MAX_SIDES, SAMPLES
from homebody.simulation.protocol import household
from homebody.simulation.simulation import Simulation
from homebody.sources import open_source
from tests.hand_held import motion, moved, tremor
from tests.videos import write_video

ZOOM = 1.12  # leaves room to move
PROBES = np.array([(x, y) for x in (0.25, 0.75) for y in (0.25, 0.75)])
IN_PLACE = 0.015  # of the picture
SHIFT, ROLL, STILL = (0.05, 0.0, 0.0), (0.0, 0.0, 3.0), (0.0, 0.0, 0.0)
type Mover = Callable[[float, float], tuple[float, ...]]  # of the time and the recording's length
MOVERS: dict[str, Mover] = {
    "fixed": lambda *_: STILL,
    "hand_held": lambda time_s, _: tuple(tremor(time_s)),
    "shifted": lambda time_s, length_s: SHIFT if time_s > length_s / 2 else STILL,
    "rolled": lambda time_s, length_s: ROLL if time_s > length_s / 2 else STILL,
}
FIRST_SEED, ROOMS = 9000, 40
GROUPS = {
    "resting_place": ("bed", "sofa"),
    "seat": ("chair", "armchair"),
    "surface": ("table", "tablet", "counter"),
}
OTHER_SURFACES = ("telephone", "medicine_cabinet", "television")  # right as a surface, but not asked for


def run(data: Path, quick: bool) -> dict[str, float]:
    colour = sorted((data / "gmdcsa24").rglob("*.mp4"))[:: 3 if quick else 1] + urfd(data, "colour", quick)
    figures = _surfaces(ROOMS // 4 if quick else ROOMS)
    for sensor, paths in (("colour", colour), ("depth", urfd(data, "depth", quick))):
        figures |= {f"{sensor}_{key}": value for key, value in _following(paths).items()}
    return figures if quick else figures | _visits(data / "one-by-one")


def _surfaces(rooms: int) -> dict[str, float]:
    """A piece counts if the middle of its top is in the picture, and the camera is above it."""
    found, right = {group: [] for group in GROUPS}, {group: [] for group in GROUPS}
    for seed in range(FIRST_SEED, FIRST_SEED + rooms):
        simulation = Simulation(household(seed, 1, 60.0, (1.2, 2.6)))
        world, true = simulation.world, simulation.camera
        depth_mm = far_background([shot.frame for shot in simulation.shots(range(0, 60, 12), colour=False)])
        camera = Camera(true.intrinsics, fit_floor(depth_mm, true.intrinsics) or true.mount)
        surfaces = find_surfaces(depth_mm, camera)
        middles_m = np.reshape([np.mean(each.corners_m, axis=0) for each in surfaces], (-1, 2))
        for group, kinds in GROUPS.items():
            own_m = middles_m[[is_a(each.kind, group) for each in surfaces]]
            matched = np.zeros(len(own_m), bool)
            for piece in world.home.pieces:
                if piece.kind in kinds + OTHER_SURFACES * (group == "surface"):
                    top = world.project(np.array([[*piece.track.latest(0.0)[:2], piece.model.height_m]]))
                    spot_m = true.locate_at_height(top, piece.model.height_m)[0, :2]
                    on = np.linalg.norm(own_m - spot_m, axis=1) < piece.model.width_m / 2 + 0.1
                    matched |= on
                    if piece.kind in kinds and (np.abs(top - 0.5) < 0.5).all():
                        found[group].append(on.any())
            right[group] += matched.tolist()
    return {
        f"simulated_{group}_{key}": float(value)
        for group in GROUPS
        for key, value in (
            ("pieces", len(found[group])),
            ("recall", np.mean(found[group])),
            ("precision", np.mean(right[group])),
        )
    }


def _following(paths: list[Path]) -> dict[str, float]:
    clips = [list(_frames(path)) for path in paths]
    figures = {"clips": float(len(clips))}
    for name, mover in MOVERS.items():
        errors, unfollowed, noticed = zip(*(_follow(frames, mover) for frames in clips), strict=True)
        figures[f"{name}_noticed"] = float(np.mean(noticed))
        figures[f"{name}_unobserved"] = float(np.isnan(np.concatenate(errors)).mean())
        figures[f"{name}_in_place"] = float((np.concatenate(errors) < IN_PLACE).mean())
        figures[f"{name}_in_place_unfollowed"] = float((np.concatenate(unfollowed) < IN_PLACE).mean())
    earlier = [
        _steadier(_filmed(frames[: len(frames) // 2], lambda *_: STILL)).fingerprint for frames in clips
    ]
    for name, move in (("fixed", STILL), ("shifted", SHIFT), ("rolled", ROLL)):
        outcomes = [_compare(first, frames, move) for first, frames in zip(earlier, clips, strict=True)]
        for outcome in ("in_place", "suspended", "doubted", "wrong"):
            figures[f"later_{name}_{outcome}"] = outcomes.count(outcome) / len(clips)
    return figures


def _frames(path: Path) -> Iterator[Frame]:
    source = open_source([path])
    return source.frames(10, MAX_SIDES["depth" if source.has_depth else "colour"])


def _picture(frame: Frame) -> np.ndarray:
    return frame.colour if frame.depth_mm is None else frame.depth_mm


def _filmed(frames: list[Frame], mover: Mover) -> list[Frame]:
    key = "colour" if frames[0].depth_mm is None else "depth_mm"
    return [
        replace(frame, **{key: moved(_picture(frame), *mover(frame.time_s, frames[-1].time_s), ZOOM)})
        for frame in frames
    ]


def _steadier(frames: list[Frame]) -> Steadier:
    samples = [frames[index] for index in np.unique(np.linspace(0, len(frames) - 1, SAMPLES).astype(int))]
    return Steadier(samples, Intrinsics.from_field_of_view(*_picture(frames[0]).shape[1::-1]), None)


def _errors(views: np.ndarray, moves: list[tuple[float, ...]], frame: Frame) -> np.ndarray:
    size = _picture(frame).shape[1::-1]
    truth = np.array([motion(size, *move, ZOOM) @ np.linalg.inv(motion(size, zoom=ZOOM)) for move in moves])
    apart = transformed(views[..., None, :, :], PROBES) - transformed(truth[:, None], PROBES * size) / size
    return np.linalg.norm(apart, axis=-1).max(axis=-1)


def _follow(frames: list[Frame], mover: Mover) -> tuple[np.ndarray, np.ndarray, bool]:
    """The error at each frame, NaN where the view was lost; the same with no following; and any notice."""
    filmed = _filmed(frames, mover)
    steadier = _steadier(filmed)
    lost = np.array([steadier.update(frame) is None for frame in filmed])
    instants = pd.DataFrame({"frame": [frame.index for frame in filmed]})
    people = pd.DataFrame(columns=["instant", "seen", "x0", "y0", "x1", "y1"], dtype=int)
    observations = steadier.finish(Observations(Scene("colour", 1, 1, 0.0), instants, people))
    views = homographies(observations.instants) if camera_moved(observations) else np.eye(3)
    moves = [mover(frame.time_s, frames[-1].time_s) for frame in frames]
    errors = np.where(lost, np.nan, _errors(views, moves, frames[0]))
    return errors, _errors(np.eye(3), moves, frames[0]), camera_moved(observations) or lost.any()


def _compare(earlier: str, frames: list[Frame], move: tuple[float, ...]) -> str:
    """What becomes of zones that were drawn on a clip's first half, in its second."""
    later = _steadier(_filmed(frames[len(frames) // 2 :], lambda *_: move)).fingerprint
    homography, suspended, unknown = compare_views(earlier, later)
    if suspended or unknown:
        return "suspended" if suspended else "doubted"
    error = _errors(np.eye(3) if homography is None else homography, [move], frames[0])[0]
    return "in_place" if error < IN_PLACE else "wrong"


def _visits(folder: Path) -> dict[str, float]:
    """Whole analyses, with the set's own zone, against its labels."""
    frames, truth = list(_frames(next(folder.glob("*.mp4")))), pd.read_csv(folder / "activities.csv")
    room, times_s = read_room(folder / "room.toml"), np.array([frame.time_s for frame in frames])
    size, figures = _picture(frames[0]).shape[1::-1], {}
    corners = transformed(motion(size, zoom=ZOOM), np.array(room.zones["table"].polygon) * size) / size
    zone = room.zones["table"].model_copy(update={"polygon": tuple(map(tuple, corners.clip(0, 1).tolist()))})
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("fixed", "hand_held", "shifted"):
            pictures = (frame.colour for frame in _filmed(frames, MOVERS[name]))
            video = write_video(Path(scratch, f"{name}.mp4"), pictures, options={"preset": "ultrafast"})
            with analysed(
                [video], room=room.model_copy(update={"zones": {"table": zone}}), pose=False
            ) as study:
                events = study.events
            for ours, theirs in (("present", "in_view"), ("in_table", "stand_at_table")):
                labelled = _during(truth, theirs, times_s)
                figures[f"visits_{name}_{ours}_f1"] = scores("", labelled, _during(events, ours, times_s))[
                    "_f1"
                ]
                figures[f"visits_always_{ours}_f1"] = scores("", labelled, np.ones_like(labelled))["_f1"]
            figures[f"visits_{name}_unobserved"] = float(_during(events, "unobserved", times_s).mean())
    return figures


def _during(events: pd.DataFrame, activity: str, times_s: np.ndarray) -> np.ndarray:
    starts_s, ends_s = events.loc[events["activity"] == activity, ["start_s", "end_s"]].to_numpy().T
    return ((times_s[:, None] >= starts_s) & (times_s[:, None] < ends_s)).any(axis=1)
