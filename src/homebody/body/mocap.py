"""Motion capture in Acclaim's ASF (skeleton) and AMC (motion) files."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from homebody.body import skeleton as sk
from homebody.body.skeleton import Build, Joint
from homebody.core.errors import InputError, suggest

INCH_M = 0.0254
_TO_Z_UP = np.array([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])  # actors face z, with y up
_SPINE_BONES = ("root", "lowerback", "thorax", "upperneck", "head")
_LIMB_BONES = ("clavicle", "humerus", "radius", "fingers", "hipjoint", "femur", "tibia", "toes")


@dataclass(frozen=True, slots=True)
class Bone:
    offset_m: np.ndarray  # from its parent's far end to its own, at rest
    axis: Rotation
    freedoms: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Capture:
    """Each bone's far end (n, 3) in metres and its rotation, in the file's own axes."""

    ends_m: dict[str, np.ndarray]
    rotations: dict[str, Rotation]
    build: Build

    def joints(self) -> np.ndarray:
        """The motion (n, len(Joint), 3) on our own skeleton, with z up."""
        ends, height_m = self.ends_m, self.build.height_m
        joints = np.empty((len(ends["root"]), len(Joint), 3))
        limbs = [ends[side + bone] for bone in _LIMB_BONES for side in "lr"]
        joints[:, Joint.LEFT_SHOULDER :] = np.stack(limbs, axis=1)
        # Acclaim's spine joints lie elsewhere than ours, so ours go by the hips, shoulders and head.
        pelvis = joints[:, sk.HIPS].mean(axis=1)
        chest_up = sk.unit(ends["thorax"] - ends["lowerback"])
        neck = joints[:, sk.SHOULDERS].mean(axis=1) + chest_up * sk.SHOULDER_DROP * height_m
        head_up = sk.unit(ends["head"] - ends["upperneck"])
        skull = ends["upperneck"] - head_up * 0.02 * height_m
        face = self.rotations["head"].apply([0.0, 0.0, 1.0])
        joints[:, Joint.PELVIS] = pelvis
        joints[:, Joint.WAIST] = ends["lowerback"]
        joints[:, Joint.NECK] = neck
        joints[:, Joint.SKULL] = skull
        joints[:, Joint.CROWN] = skull + head_up * sk.HEAD_LENGTH * height_m
        joints[:, Joint.NOSE] = skull + sk.axes_along(head_up, face) @ np.array(sk.NOSE_OFFSET) * height_m
        return joints @ _TO_Z_UP.T


def read_capture(skeleton: Path, motion: Path) -> Capture:
    """Pose an actor's skeleton at each frame of a motion. AMC does not record its frame rate."""
    try:
        bones, parents, unit_m = _read_skeleton(skeleton)
    except (KeyError, ValueError, IndexError) as error:
        raise InputError(skeleton, f"not an ASF skeleton with the usual bones ({error})") from error
    channels = _read_motion(motion, bones)
    count = len(channels["root"])
    shift = _columns(channels["root"], bones["root"].freedoms, "t")
    ends: dict[str, np.ndarray] = {}
    rotations: dict[str, Rotation] = {}
    for name, parent in parents.items():
        bone = bones[name]
        angles = _columns(channels.get(name, np.empty((count, 0))), bone.freedoms, "r")
        local = bone.axis * Rotation.from_euler("xyz", angles, degrees=True) * bone.axis.inv()
        rotations[name] = rotations[parent] * local if parent else local
        ends[name] = ends[parent] + rotations[name].apply(bone.offset_m) if parent else shift * unit_m
    return Capture(ends, rotations, Build(height_m=_stature_m(bones)))


def _stature_m(bones: dict[str, Bone]) -> float:
    chain = ("ltibia", "lfemur", "lowerback", "upperback", "thorax", "lowerneck", "upperneck", "head")
    length_m = sum(np.linalg.norm(bones[name].offset_m) for name in chain) - bones["lhipjoint"].offset_m[1]
    return float(length_m / 0.93)  # the rest is below the ankle and above the head bone


def _columns(values: np.ndarray, freedoms: tuple[str, ...], kind: str) -> np.ndarray:
    """The x, y and z channels of one kind ("r" or "t"), zero where the bone has none."""
    columns = np.zeros((len(values), 3))
    for index, axis in enumerate("xyz"):
        if kind + axis in freedoms:
            columns[:, index] = values[:, freedoms.index(kind + axis)]
    return columns


def _read_lines(path: Path) -> list[list[str]]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(path, error.strerror or "cannot be read") from error
    return [line.partition("#")[0].lower().split() for line in text.splitlines()]


def _entries(text: str) -> dict[str, list[str]]:
    return {words[0]: words[1:] for words in map(str.split, text.splitlines()) if words}


def _read_skeleton(path: Path) -> tuple[dict[str, Bone], dict[str, str], float]:
    """The bones, each one's parent with parents first, and the file's unit of length."""
    text = "\n".join(" ".join(words) for words in _read_lines(path))
    sections = dict(re.findall(r"^:(\w+)(.*?)(?=^:|\Z)", text, re.MULTILINE | re.DOTALL))
    units = _entries(sections["units"])
    if units.get("angle", ["deg"]) != ["deg"]:
        raise InputError(path, "its angles are not in degrees")
    unit_m = INCH_M / float(units["length"][0])
    bones = {"root": Bone(np.zeros(3), Rotation.identity(), tuple(_entries(sections["root"])["order"]))}
    for entry in map(
        _entries, re.findall(r"^begin$(.*?)^end$", sections["bonedata"], re.MULTILINE | re.DOTALL)
    ):
        offset_m = np.array(entry["direction"], float) * float(entry["length"][0]) * unit_m
        axis = Rotation.from_euler(entry["axis"][3], np.array(entry["axis"][:3], float), degrees=True)
        bones[entry["name"][0]] = Bone(offset_m, axis, tuple(entry.get("dof", ())))
    parents = {"root": ""}
    for parent, children in _entries(sections["hierarchy"]).items():
        parents.update(dict.fromkeys(children, parent))
    needed = {*_SPINE_BONES, *(side + bone for bone in _LIMB_BONES for side in "lr"), *parents}
    if missing := needed - (bones.keys() & parents.keys()):
        raise KeyError(min(missing))
    return bones, parents, unit_m


def _read_motion(path: Path, bones: dict[str, Bone]) -> dict[str, np.ndarray]:
    channels: dict[str, list[list[float]]] = {name: [] for name, bone in bones.items() if bone.freedoms}
    for number, words in enumerate(_read_lines(path), start=1):
        if words == [":radians"]:
            raise InputError(path, "its angles are not in degrees", number)
        if not words or words[0].startswith(":") or words[0].isdigit():
            continue
        name, *values = words
        if name not in channels:
            raise InputError(
                path, f"the skeleton has no moving bone '{name}'{suggest(name, channels)}", number
            )
        try:
            channels[name].append(
                [float(value) for value, _ in zip(values, bones[name].freedoms, strict=True)]
            )
        except ValueError as error:
            raise InputError(path, f"'{name}' needs {len(bones[name].freedoms)} numbers", number) from error
    if not channels["root"] or len({len(rows) for rows in channels.values()}) > 1:
        raise InputError(path, "it has no frames, or a frame lacks some bones")
    return {name: np.array(rows) for name, rows in channels.items()}
