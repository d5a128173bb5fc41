"""The J-HMDB clips' trajectories and DINOv2 tokens, cached outside the repository. No truth box is read."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks.support.clips import CACHE
from homebody.actions.trajectories import KINDS, Trajectories, dense_trajectories
from homebody.networks.dino import embed
from homebody.sources import open_source

RATE_HZ, FRAME_STEP = 30, 2
MOST_TRAJECTORIES = 2000
WHOLE_SIZE, CROP_SIDE = (224, 168), 168
CROP_MOMENTS = (0.2, 0.8)  # as shares of the clip
CROP_QUANTILES, CROP_MARGIN, LEAST_CROP_PX = (0.1, 0.9), 1.5, 140

type Arrays = dict[str, np.ndarray]


def list_clips(data: Path) -> pd.DataFrame:
    clips = pd.read_csv(data / "jhmdb/clips.csv")
    names = zip(clips["label"], clips["clip"], strict=True)
    return clips.assign(path=[data / f"jhmdb/videos/{label}/{clip}.mp4" for label, clip in names])


def read_pictures(path: Path) -> list[np.ndarray]:
    return [frame.colour for frame in open_source([path]).frames()]


def trace(pictures: list[np.ndarray], step: int = FRAME_STEP) -> Trajectories:
    greys = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures[::step]]
    return dense_trajectories(greys, RATE_HZ / step, MOST_TRAJECTORIES, moving_camera=True)


def load_trajectories(paths: list[Path]) -> list[Trajectories]:
    def extract(path: Path) -> Arrays:
        found = trace(read_pictures(path))
        return {"places": found.places, **found.descriptors}

    return [
        Trajectories(arrays["places"], {kind: arrays[kind] for kind in KINDS})
        for arrays in _cached(paths, extract)
    ]


def load_tokens(paths: list[Path], trajectories: list[Trajectories]) -> list[Arrays]:
    """The class token of each clip's middle picture, and the mean of two crops' around its movement."""
    places = {path: found.places for path, found in zip(paths, trajectories, strict=True)}

    def extract(path: Path) -> Arrays:
        pictures = read_pictures(path)
        middle = cv2.resize(pictures[len(pictures) // 2], WHOLE_SIZE, interpolation=cv2.INTER_AREA)
        crops = [_crop(pictures[int(share * len(pictures))], places[path]) for share in CROP_MOMENTS]
        scene, actor = (embed(each).whole.astype(np.float16) for each in (middle[None], np.stack(crops)))
        return {"scene": scene.mean(axis=0), "actor": actor.mean(axis=0)}

    return _cached(paths, extract)


def _crop(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    size = np.array(picture.shape[1::-1])
    low, high = np.quantile(places, CROP_QUANTILES, axis=0) * size if len(places) else (0 * size, size)
    side = int(np.clip(CROP_MARGIN * (high - low).max(), LEAST_CROP_PX, size.min()))
    left, top = np.clip((low + high - side) / 2, 0, size - side).astype(int)
    crop = picture[top : top + side, left : left + side]
    return cv2.resize(crop, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA)


def _cached(paths: list[Path], extract: Callable[[Path], Arrays]) -> list[Arrays]:
    """The folder is named by what the first clip gives now, so changed code never meets old features."""
    digest = hashlib.sha256(b"".join(array.tobytes() for array in extract(paths[0]).values()))
    folder = CACHE / "jhmdb" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        if not (folder / f"{path.stem}.npz").exists():
            np.savez(folder / "partial.npz", **extract(path))
            (folder / "partial.npz").rename(folder / f"{path.stem}.npz")
    return [dict(np.load(folder / f"{path.stem}.npz")) for path in paths]
