"""The camera from colour alone: simulated rooms, `urfd` against its depth, and PETS09's walking speeds.

Errors are medians. A constant guess is the truth's own median, which no real guess could know.
`within_2sd` is the share of errors that the error bars cover, and should be about 0.95.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.support.clips import QUICK_STEP, urfd
from benchmarks.support.mounts import HELD_OUT, marked_length, mounted_room
from homebody.calibration.camera import calibrate
from homebody.calibration.floor import fit_floor
from homebody.calibration.result import Calibration
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.detection import box_ious
from homebody.core.observations import BOX_COLUMNS, Observations
from homebody.facts.metres import SPEED_SPAN_S, measure_people
from homebody.people.depth import far_background
from homebody.pipeline.perceive import SAMPLES, perceive
from homebody.pipeline.settings import PerceptionSettings
from homebody.room import Room
from homebody.simulation.output import write_simulation
from homebody.simulation.simulation import Simulation
from homebody.sources import open_source

KINECT = Intrinsics(320, 240, 285.6, 285.6, 159.5, 119.5)
PETS_FPS, PETS_SIZE = 7, (768, 576)
WALKING_M_S, SAME_BOX = 0.5, 0.5


def run(data: Path, quick: bool) -> dict[str, float]:
    simulations = [mounted_room(seed) for seed in HELD_OUT[:: QUICK_STEP if quick else 1]]
    filmed = [_film(simulation) for simulation in simulations]
    figures = _cameras("simulated", filmed, [simulation.camera.mount for simulation in simulations])
    figures |= _scales(simulations, filmed)
    floors = [_floor(path) for path in urfd(data, "depth", quick)]
    clips = [_observe(path) for path, floor in zip(urfd(data, "colour", quick), floors, strict=True) if floor]
    figures |= {"urfd_clips": len(clips)} | _cameras("urfd", clips, list(filter(None, floors)))
    return figures if quick else figures | _pets(data / "mot15/PETS09-S2L1")


def _observe(path: Path, fps: float | None = None) -> Observations:
    return perceive(open_source([path], fps), PerceptionSettings(fps=fps, pose=False), Room())


def _film(simulation: Simulation) -> Observations:
    with tempfile.TemporaryDirectory() as folder:
        return _observe(write_simulation(simulation, Path(folder), "colour"))


def _floor(depth: Path) -> Mount | None:
    return fit_floor(far_background(open_source([depth]).sample(SAMPLES, KINECT.width)), KINECT)


def _less(observations: Observations, stage: bool = False, edges: bool = False) -> Observations:
    scene = observations.scene
    scene = replace(scene, stage=None if stage else scene.stage, edges=() if edges else scene.edges)
    return replace(observations, scene=scene)


def _cameras(name: str, clips: list[Observations], truths: list[Mount]) -> dict[str, float]:
    heights_m, pitches_deg = np.array([(mount.height_m, mount.pitch_deg) for mount in truths]).T
    variants = {
        "": clips,
        "_without_stage": [_less(clip, stage=True) for clip in clips],
        "_without_edges": [_less(clip, edges=True) for clip in clips],
        "_without_either": [_less(clip, stage=True, edges=True) for clip in clips],
    }
    found = {variant: [calibrate(clip, Room()) for clip in own] for variant, own in variants.items()}
    constant = Mount(np.median(heights_m), np.median(pitches_deg), 0)
    found["_constant"] = [Calibration(Camera(KINECT, constant))] * len(clips)
    figures = {}
    for variant, calibrations in found.items():
        pitch = np.abs([each.camera.mount.pitch_deg for each in calibrations] - pitches_deg)
        height = np.abs([each.camera.mount.height_m for each in calibrations] - heights_m)
        figures[f"{name}{variant}_pitch_error_deg"] = np.median(pitch)
        figures[f"{name}{variant}_height_error"] = np.median(height / heights_m)
        if not variant:
            figures[f"{name}_worst_height_error"] = np.max(height / heights_m)
            figures[f"{name}_pitch_within_2sd"] = np.mean(pitch < [2 * c.pitch_sd_deg for c in calibrations])
            figures[f"{name}_height_within_2sd"] = np.mean(height < [2 * c.height_sd_m for c in calibrations])
    return figures


def _scales(simulations: list[Simulation], filmed: list[Observations]) -> dict[str, float]:
    """With no room file, with the person's height, and with a length on the floor."""
    rows = []
    for simulation, observations in zip(simulations, filmed, strict=True):
        scales = {"": {}, "_with_stature": {"person_height_m": simulation.world.actors[0].build.height_m}}
        for variant, scale in (scales | {"_with_length": marked_length(simulation)}).items():
            rows.append(_errors(simulation, observations, Room(scale=scale)) | {"variant": variant})
    return {
        f"simulated{variant}_{name}": values.median() if "error" in name or "_sd" in name else values.mean()
        for variant, table in pd.DataFrame(rows).groupby("variant")
        for name, values in table.drop(columns="variant").items()
    }


def _errors(simulation: Simulation, observations: Observations, room: Room) -> dict[str, float]:
    """The scale's error is that of a metre on the floor, each way, at each place where the person was."""
    truth, found = simulation.camera, calibrate(observations, room)
    table = measure_people(observations, room).query("seen == 1")
    joints_m = simulation.world.to_room(simulation.world.actors[0].joints(table["time_s"].to_numpy(float)))
    spots_m = joints_m[:, 0] * (1, 1, 0)
    ends_m = spots_m + np.array([[[0.5, 0, 0], [0, 0.5, 0]], [[-0.5, 0, 0], [0, -0.5, 0]]])[:, :, None]
    lengths_m = np.linalg.norm(np.subtract(*found.camera.locate_at_height(truth.project(ends_m))), axis=-1)
    scale = np.median(np.abs(lengths_m - 1))
    position_m = np.linalg.norm(table[["x_m", "y_m"]] - spots_m[:, :2], axis=1)
    top_m = np.abs(table["top_m"] - joints_m[..., 2].max(axis=1))
    return {
        "focal_error": abs(found.camera.intrinsics.fx / truth.intrinsics.fx - 1),
        "scale_error": scale,
        "scale_sd": found.scale_sd,
        "scale_within_2sd": scale < 2 * found.scale_sd,
        "position_error_m": np.median(position_m),
        "position_within_2sd": np.mean(position_m < 2 * table["position_sd_m"]),
        "top_error_m": np.median(top_m),
        "top_within_2sd": np.mean(top_m < 2 * table["top_sd_m"]),
    }


def _pets(folder: Path) -> dict[str, float]:
    """Each walker's mean speed, and speeds over one second, wherever their box is matched by one of ours."""
    observations = _observe(folder / f"{folder.name}.avi", PETS_FPS)
    truth = _pets_truth(folder)
    people = observations.people
    instants = observations.instants.iloc[people["instant"]]
    people = people.assign(time_s=instants["time_s"].to_numpy(), frame=instants["frame"].to_numpy() + 1)
    pairs = people.merge(truth, on="frame", suffixes=("", "_true"))
    boxes, true_boxes = (pairs[[name + end for name in BOX_COLUMNS]].to_numpy(float) for end in ("", "_true"))
    pairs["overlap"] = [
        box_ious(ours[None], true[None]).item() for ours, true in zip(boxes, true_boxes, strict=True)
    ]
    pairs = (
        pairs[pairs["overlap"] > SAME_BOX]
        .sort_values("overlap")
        .drop_duplicates(["frame", "id"], keep="last")
    )
    figures = {"pets_matched_share": len(pairs) / len(truth)}
    for variant, own in {"": observations, "_without_stage": _less(observations, stage=True)}.items():
        table = pairs.merge(measure_people(own, Room()), on=["time_s", "person"]).dropna(subset="speed_m_s")
        errors_m_s = (table["speed_m_s"] - table["true_m_s"]).abs()
        walkers = table.groupby("id")[["speed_m_s", "true_m_s"]].mean()
        figures[f"pets{variant}_speed_error"] = (
            (walkers["speed_m_s"] / walkers["true_m_s"] - 1).abs().median()
        )
        figures[f"pets{variant}_each_second_speed_error"] = (errors_m_s / table["true_m_s"]).median()
        figures[f"pets{variant}_speed_within_2sd"] = (errors_m_s < 2 * table["speed_sd_m_s"]).mean()
    for name, speeds in {"": walkers["true_m_s"], "_each_second": table["true_m_s"]}.items():
        figures[f"pets_constant{name}_speed_error"] = (speeds.median() / speeds - 1).abs().median()
    return figures


def _pets_truth(folder: Path) -> pd.DataFrame:
    names = ["frame", "id", "x0", "y0", "width", "height", "scored", "x_m", "y_m", "z_m"]
    rows = pd.read_csv(folder / "gt/gt.txt", names=names).query("scored == 1").sort_values("frame")
    for _, own in rows.groupby("id"):
        ends = own["frame"].to_numpy() + np.array([[-0.5], [0.5]]) * SPEED_SPAN_S * PETS_FPS
        before_m, after_m = np.interp(ends, own["frame"], own["x_m"] + 1j * own["y_m"], np.nan, np.nan)
        rows.loc[own.index, "true_m_s"] = np.abs(after_m - before_m) / SPEED_SPAN_S
    rows = rows.assign(x1=rows["x0"] + rows["width"], y1=rows["y0"] + rows["height"])
    rows[BOX_COLUMNS] = rows[BOX_COLUMNS] / (PETS_SIZE * 2)
    return rows.loc[rows["true_m_s"] > WALKING_M_S, ["frame", "id", *BOX_COLUMNS, "true_m_s"]]
