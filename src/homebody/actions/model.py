"""What `teach` learnt about actions, and its file."""

import json
import zipfile
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO, Literal

import numpy as np
from pydantic import BaseModel, Field

from homebody.actions.crops import Channel
from homebody.actions.encoder import AXES, Encoder, Projection
from homebody.actions.fisher import Vocabulary
from homebody.actions.glimpses import JOINTS, glimpse_seconds
from homebody.actions.recogniser import Examples, Recogniser
from homebody.actions.seconds import around, list_seconds, timed_people
from homebody.core.errors import InputError, check_exists
from homebody.core.frame import Frame
from homebody.core.joints import has_joints
from homebody.core.observations import Observations

FORMAT = 1  # raise it whenever the features change
MOST_BYTES = 100_000_000  # unpacked; `teach` writes a few million
NOT_A_MODEL = "not a model of taught actions, or a damaged one; homebody teach writes these"


class _Header(BaseModel):
    kind: Literal["homebody actions"] = "homebody actions"
    format: int
    names: tuple[str, ...] = Field(min_length=1)
    channel: Channel
    reach_s: int = Field(ge=0, le=60)


@dataclass(frozen=True)
class ActionModel:
    """It keeps its examples and not the classifier, which takes a second to fit to them."""

    names: tuple[str, ...]
    channel: Channel
    reach_s: int  # a second is judged together with so many on either side
    encoder: Encoder
    examples: Examples

    def recognise(self, frames: Iterable[Frame], observations: Observations) -> np.ndarray:
        """Each action's probability in each row of `people`."""
        people, encoder, examples = timed_people(observations), self.encoder, self.examples
        if not has_joints(people):
            encoder, columns = encoder.without(JOINTS)
            examples = replace(examples, vectors=examples.vectors[:, columns])
        seconds = list_seconds(people)
        vectors, seen = (
            np.zeros((len(seconds), examples.vectors.shape[1]), np.float32),
            np.zeros(len(seconds), bool),
        )
        for row, glimpse in glimpse_seconds(frames, self.channel, observations):
            vectors[row], seen[row] = encoder.encode(glimpse), True
        seconds, by_row = seconds[seen], np.zeros((len(people), len(self.names)), np.float32)
        if not len(seconds):
            return by_row
        by_second = Recogniser(examples).probabilities(around(seconds, vectors[seen], self.reach_s))
        times_s, middles_s = people["time_s"].to_numpy(), seconds["second"].to_numpy() + 0.5
        rows = people.groupby("person").indices
        for person, own in seconds.groupby("person").indices.items():
            for action, curve in enumerate(by_second[own].T):
                by_row[rows[person], action] = np.interp(times_s[rows[person]], middles_s[own], curve)
        return by_row

    def write(self, file: BinaryIO) -> None:
        header = _Header(format=FORMAT, names=self.names, channel=self.channel, reach_s=self.reach_s)
        parts = {"encoder": asdict(self.encoder), "examples": asdict(self.examples)}
        np.savez_compressed(file, header=header.model_dump_json(), **_flatten(parts))

    @classmethod
    def load(cls, path: Path) -> ActionModel:
        check_exists(path)
        if path.is_dir():
            raise InputError(path, "is a folder; give the .npz file that homebody teach wrote")
        try:
            return cls._read(path)
        except OSError as error:
            raise InputError(path, error.strerror or NOT_A_MODEL) from error
        except InputError:
            raise
        except Exception as error:  # a damaged archive raises many unrelated types
            raise InputError(path, NOT_A_MODEL) from error

    @classmethod
    def _read(cls, path: Path) -> ActionModel:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise InputError(
                    path, f"unpacks to over {MOST_BYTES:,} bytes, which no model of actions does"
                )
        with np.load(path) as file:
            written = json.loads(str(file["header"]))
            if written["format"] != FORMAT:
                raise InputError(path, "was taught by another version of Homebody; teach it again")
            header = _Header(**written)
            parts = _nest({name: file[name] for name in file.files if name != "header"})
        vocabularies = {
            view: {kind: Vocabulary(**arrays) for kind, arrays in own.items()}
            for view, own in parts["encoder"].get("vocabularies", {}).items()
        }
        projections = {name: Projection(**arrays) for name, arrays in parts["encoder"]["projections"].items()}
        examples = Examples(**parts["examples"])
        if examples.vectors.shape[1] != AXES * len(projections) or examples.doing.shape[1] != len(
            header.names
        ):
            raise InputError(path, NOT_A_MODEL)
        return cls(header.names, header.channel, header.reach_s, Encoder(vocabularies, projections), examples)


def _flatten(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tree.items():
        flat |= _flatten(value, f"{prefix}{name}/") if isinstance(value, dict) else {prefix + name: value}
    return flat


def _nest(flat: dict[str, np.ndarray]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in flat.items():
        *folders, name = key.split("/")
        branch = tree
        for folder in folders:
            branch = branch.setdefault(folder, {})
        branch[name] = value
    return tree
