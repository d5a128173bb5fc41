"""The pose library: rendered poses filed under a short key, and the network that makes the key of a sight.

Near keys mean near poses. One silhouette can come from very different poses, such as facing towards or away,
so the network gives several readings of each key. An entry is held as its pose's offset from the reading
nearest to it, which lets it be carried over from its own key to the query's.
"""

from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from homebody.body.skeleton import Joint
from homebody.core.errors import InputError
from homebody.pose.descriptor import DESCRIPTOR_SIZE
from homebody.pose.placing import ROWS

SHIPPED = Path(__file__).parents[1] / "models" / "pose_library.npz"
FORMAT = 1
READINGS = 4
POSE_VALUES, ERROR_VALUES = READINGS * ROWS * 3, READINGS * ROWS
FILED_UNDER = 32  # of the key's values, which come in order of their effect on the pose
NEIGHBOURS = 24
NETWORK_VOTES = 8.0  # what the network's own reading counts for, in neighbours
KEY_STEP, OFFSET_STEP = 1 / 128, 1 / 200  # statures, as stored
SPANS, DEEPEST = (0.3, 2.0), 0.15  # statures: across a body, and beneath the floor


@dataclass(frozen=True, eq=False)
class Readings:
    poses: np.ndarray  # (..., READINGS, ROWS, 3) relative poses
    errors: np.ndarray  # (..., READINGS, ROWS) to be expected of each row, in statures
    chances: np.ndarray  # (..., READINGS)

    @classmethod
    def unpack(cls, outputs: np.ndarray) -> Self:
        """From the network's last layer."""
        poses, logs, odds = np.split(outputs, [POSE_VALUES, POSE_VALUES + ERROR_VALUES], axis=-1)
        shape, weights = (*odds.shape, ROWS), np.exp(odds - odds.max(axis=-1, keepdims=True))
        return cls(
            poses.reshape(*shape, 3), np.exp(logs).reshape(shape), weights / weights.sum(-1, keepdims=True)
        )


@dataclass(frozen=True, eq=False)
class PoseLibrary:
    layers: tuple[np.ndarray, ...]  # each with its bias as the last row; the last but one gives the key
    coupling: (
        np.ndarray
    )  # (len(Joint), len(Joint)) a square root of the correlation between the joints' errors
    keys: np.ndarray  # (n, FILED_UNDER) int16
    readings: np.ndarray  # (n,) uint8
    offsets: np.ndarray  # (n, ROWS, 3) int16

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> PoseLibrary:
        """The shipped library, or one that `save` wrote."""
        return _shipped() if path is None else _read(Path(path))

    def save(self, path: str | PathLike[str]) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        arrays |= {f"layer_{n}": layer.astype(np.float16) for n, layer in enumerate(self.layers)}
        with Path(path).open("wb") as file:
            np.savez_compressed(file, format=FORMAT, **arrays)

    def with_motion(self, joints_m: np.ndarray, stature_m: float, views: int = 4000) -> Self:
        """A library that also has these poses (n, len(Joint), 3), with z up from the floor. No refitting."""
        from homebody.pose.studio import examples

        _check_motion(joints_m, stature_m)
        rng = np.random.default_rng(0)
        return self.with_examples(*examples(rng.choice(joints_m, views) / stature_m, rng))

    def with_examples(self, descriptors: np.ndarray, poses: np.ndarray) -> Self:
        keys, readings = self.read(descriptors.astype(np.float32))
        offsets = poses[:, None] - readings.poses
        nearest = np.linalg.norm(offsets, axis=-1).sum(axis=-1).argmin(axis=1)
        steps = np.rint(offsets[np.arange(len(poses)), nearest] / OFFSET_STEP)
        return replace(
            self,
            keys=np.concatenate([self.keys, np.rint(keys / KEY_STEP).astype(np.int16)]),
            readings=np.concatenate([self.readings, nearest.astype(np.uint8)]),
            offsets=np.concatenate([self.offsets, steps.astype(np.int16)]),
        )

    def read(self, descriptors: np.ndarray) -> tuple[np.ndarray, Readings]:
        """The keys of descriptors (..., DESCRIPTOR_SIZE), and what the network alone makes of them."""
        *hidden, to_key, to_readings = self.layers
        values = descriptors
        for layer in hidden:
            values = np.maximum(values @ layer[:-1] + layer[-1], 0)
        keys = values @ to_key[:-1] + to_key[-1]
        return keys[..., :FILED_UNDER], Readings.unpack(keys @ to_readings[:-1] + to_readings[-1])

    def look_up(self, descriptor: np.ndarray) -> Readings:
        """The nearest entries, pooled into one candidate for each reading."""
        key, own = self.read(descriptor)
        keys, half_squares = self._index
        nearest = np.argpartition(half_squares - key @ keys, NEIGHBOURS)[:NEIGHBOURS]
        members = (self.readings[nearest] == np.arange(READINGS)[:, None]).astype(np.float32)
        votes = members.sum(axis=1)
        found = self.offsets[nearest].reshape(NEIGHBOURS, -1).astype(np.float32)
        sums, squares = members @ found, members @ np.vecdot(found, found)
        # Entries that agree with each other overrule the network, as those of a pose that it never met do.
        agreement = (np.vecdot(sums, sums) - squares).clip(0) / (votes * squares + 1)
        offsets = sums / (votes + NETWORK_VOTES * (1 - agreement))[:, None]
        chances = (votes + NETWORK_VOTES * own.chances) / (NEIGHBOURS + NETWORK_VOTES)
        return Readings(own.poses + OFFSET_STEP * offsets.reshape(own.poses.shape), own.errors, chances)

    @cached_property
    def _index(self) -> tuple[np.ndarray, np.ndarray]:
        keys = np.ascontiguousarray(self.keys.T) * np.float32(KEY_STEP)
        return keys, (keys**2).sum(axis=0) / 2


def _check_motion(joints_m: np.ndarray, stature_m: float) -> None:
    if joints_m.shape[1:] != (len(Joint), 3) or not len(joints_m) or not np.isfinite(joints_m).all():
        raise ValueError(f"joints_m should be finite and of shape (n, {len(Joint)}, 3), not {joints_m.shape}")
    span_m = np.linalg.norm(np.ptp(joints_m, axis=1), axis=1).max()
    if not SPANS[0] * stature_m < span_m < SPANS[1] * stature_m:
        raise ValueError(
            f"the joints span {span_m:.3g}, which is no body of stature {stature_m:g}: give both in metres"
        )
    if (lowest_m := joints_m[..., 2].min()) < -DEEPEST * stature_m:
        raise ValueError(
            f"a joint is {-lowest_m:.2g} m beneath the floor: z should be up, and 0 at the floor"
        )


@cache
def _shipped() -> PoseLibrary:
    return _read(SHIPPED)


def _read(path: Path) -> PoseLibrary:
    try:
        with path.open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file))
        if arrays.pop("format") != FORMAT or len(arrays["layer_0"]) != DESCRIPTOR_SIZE + 1:
            raise InputError(path, "a pose library of another version of Homebody; make it again")
        names = sorted(name for name in arrays if name.startswith("layer_"))
        return PoseLibrary(tuple(arrays.pop(name).astype(np.float32) for name in names), **arrays)
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from None
    except KeyError, ValueError, TypeError, BadZipFile:
        raise InputError(path, "not a pose library") from None
