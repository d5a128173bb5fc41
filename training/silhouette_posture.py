"""Fit `homebody/models/silhouette_posture.npz`: python -m training.silhouette_posture CACHE_DIR

Silhouettes are simulated once and kept in CACHE_DIR. The networks see each room through the camera that the
product would estimate from a few of its silhouettes, so that they learn how far to trust it.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix
from sklearn.neural_network import MLPClassifier, MLPRegressor

import homebody
from homebody.calibration.camera import calibrate
from homebody.core.body_classes import BODY_CLASSES
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.observations import GRID_COLUMNS, GRID_NAMES, GRID_ROWS, Observations, Scene
from homebody.facts.colour_figure import MODEL, describe
from homebody.room import CameraSettings, Room
from training.silhouette_rooms import silhouettes

SEEDS, CLOSE_SEEDS, HELD_OUT = range(460), range(360, 460), 30
LENS = Intrinsics.from_field_of_view(320, 240)
SCHEDULE = ((2e-3, 8), (5e-4, 3), (1e-4, 2))  # learning rate and epochs
CALIBRATIONS = 3
SCALE_SD, WIDTH_SD = 0.06, 0.1
SQUAT_M, DEEPER_SQUAT = 0.85, 0.3
WITH_EDGES = 0.85  # the share of rooms whose upright edges give the pitch
LOWEST_BENDING_M = 0.72  # lower than this is on the way to or from lying, and could be called either
UPRIGHT = ("standing", "sitting")


def cached_rooms(cache: Path) -> list[pd.DataFrame]:
    cache.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS:
        if not (path := cache / f"{seed}.parquet").exists():
            rows = silhouettes(seed, seed in CLOSE_SEEDS)
            (pd.DataFrame() if rows is None else rows).to_parquet(path)
    rooms = [rows for seed in SEEDS if len(rows := pd.read_parquet(cache / f"{seed}.parquet"))]
    return [rows[(rows.state != "bending") | (rows.top_m > LOWEST_BENDING_M)] for rows in rooms]


def mirrored(rows: pd.DataFrame) -> pd.DataFrame:
    flipped = np.array(GRID_NAMES).reshape(GRID_ROWS, GRID_COLUMNS)[:, ::-1].ravel()
    return rows.rename(columns=dict(zip(GRID_NAMES, flipped, strict=True))).assign(
        x0=1 - rows.x1, x1=1 - rows.x0
    )


def reshaped(rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Stouter and slighter people than the simulator's, and deeper squats."""
    margins = (rows.x1 - rows.x0) * rng.normal(0, WIDTH_SD / 2, len(rows))
    whole = (rows.state == "bending") & (rows.y0 > 0) & (rows.y1 < 1) & (rows.top_m > SQUAT_M)
    kept = 1 - whole * rng.uniform(0, DEEPER_SQUAT, len(rows))
    return rows.assign(
        x0=rows.x0 - margins * (rows.x0 > 0),
        x1=rows.x1 + margins * (rows.x1 < 1),
        **{name: rows.y1 - (rows.y1 - rows[name]) * kept for name in ("y0", "hips_y")},
        **{name: rows[name] * kept for name in ("top_m", "hips_m")},
    )


def estimated_mount(rows: pd.DataFrame, pitch_deg: float | None) -> Mount:
    """From one person's silhouettes, a minute apart."""
    instants = np.arange(len(rows))
    scene = Scene("colour", LENS.width, LENS.height, 60.0 * len(rows), LENS)
    people = rows.assign(instant=instants, person=1, score=1.0)
    observations = Observations(scene, pd.DataFrame({"time_s": 60.0 * instants}), people)
    return calibrate(observations, Room(camera=CameraSettings(pitch_deg=pitch_deg, roll_deg=0))).camera.mount


def examples(rooms: list[pd.DataFrame]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng, inputs, copies = np.random.default_rng(0), [], []
    for rows in rooms:
        for copy in range(CALIBRATIONS):
            weights = np.where(rows.state.isin(UPRIGHT), 1.0, 0.2) * rng.choice((1, 6)) ** (
                rows.state == "standing"
            )
            shown = rng.choice(len(rows), rng.choice((3, 10, 40)), p=weights / weights.sum())
            pitch_deg = rows.pitch_deg.iloc[0] * rng.uniform(0.85, 1.15) + rng.normal(0, 2.5)
            mount = estimated_mount(rows.iloc[shown], pitch_deg if rng.random() < WITH_EDGES else None)
            camera = Camera(LENS, replace(mount, height_m=mount.height_m * rng.lognormal(0, SCALE_SD)))
            copies.append(reshaped(mirrored(rows) if copy % 2 else rows, rng))
            inputs.append(describe(copies[-1], camera))
    rows = pd.concat(copies, ignore_index=True)
    hidden_below = ((rows.floor_y - rows.y1) / (rows.y1 - rows.y0)).clip(-0.5, 3)
    sizes = np.column_stack([rows.top_m, rows.hips_m, hidden_below])
    return np.concatenate(inputs), rows.state.map(BODY_CLASSES.index).to_numpy(), sizes


def main(cache: Path) -> None:
    rooms = cached_rooms(cache)
    inputs, states, sizes = examples(rooms[HELD_OUT:])
    settings = {"batch_size": 256, "alpha": 5e-3, "warm_start": True, "random_state": 0}
    networks = {
        "states": MLPClassifier(hidden_layer_sizes=(128, 64), **settings),
        "sizes": MLPRegressor(hidden_layer_sizes=(96, 48), **settings),
    }
    for network, truth in zip(networks.values(), (states, sizes), strict=True):
        for rate, epochs in SCHEDULE:
            network.set_params(learning_rate_init=rate, max_iter=epochs).fit(inputs, truth)
    layers = {
        f"{name}_{number}": np.vstack(layer).astype(np.float16)
        for name, network in networks.items()
        for number, layer in enumerate(zip(network.coefs_, network.intercepts_, strict=True))
    }
    np.savez_compressed(Path(homebody.__file__).parent / "models" / MODEL, **layers)

    inputs, states, sizes = examples(rooms[:HELD_OUT])
    guesses = networks["states"].predict(inputs)
    print(
        pd.DataFrame(confusion_matrix(states, guesses, normalize="true"), BODY_CLASSES, BODY_CLASSES)
        .round(2)
        .to_string()
    )
    print(f"accuracy {np.mean(guesses == states):.3f}")
    print(f"by always giving the commonest state {np.bincount(states).max() / len(states):.3f}")
    for name, guessed in (("network", networks["sizes"].predict(inputs)), ("constant", np.median(sizes, 0))):
        print(f"{name}: mean error of top_m, hips_m, hidden_below", np.abs(guessed - sizes).mean(0).round(3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
