import tarfile
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from homebody.body import skeleton as sk
from homebody.body.mocap import read_capture
from homebody.core.errors import InputError

CHAINS = [("root", "lowerback", "upperback", "thorax", "lowerneck", "upperneck", "head")]
for side in "lr":
    CHAINS.append(("root", *(side + bone for bone in ("hipjoint", "femur", "tibia", "toes"))))
    CHAINS.append(("thorax", *(side + bone for bone in ("clavicle", "humerus", "radius", "fingers"))))


@pytest.fixture
def skeleton(tmp_path):
    """Every bone is 10 inches long and points up. Only the head turns, about an axis rolled a quarter."""
    children, bones = {}, ""
    for chain in CHAINS:
        for parent, name in pairwise(chain):
            children.setdefault(parent, []).append(name)
            axis = "0 90 0 XYZ\ndof rx" if name == "head" else "0 0 0 XYZ"
            bones += f"begin\nname {name}\ndirection 0 1 0\nlength 10\naxis {axis}\nend\n"
    tree = "\n".join(" ".join([parent, *names]) for parent, names in children.items())
    text = ":units\nlength 1\n:root\norder TX TY TZ RX RY RZ\n"
    text += f":bonedata\n{bones}:hierarchy\nbegin\n{tree}\nend\n"
    (tmp_path / "a.asf").write_text(text, newline="\r\n")
    return tmp_path / "a.asf"


def test_a_bone_turns_about_its_own_axis(skeleton, tmp_path):
    (tmp_path / "a.amc").write_text(":DEGREES\n1\nroot 0 40 0 0 0 0\nhead 0\n2\nroot 5 40 0 0 0 0\nhead 90\n")
    head_inches = read_capture(skeleton, tmp_path / "a.amc").ends_m["head"] / 0.0254
    assert np.allclose(head_inches, [[0, 100, 0], [15, 90, 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\nroot 0 0 0 0 0 0\nhaed 1\n", "line 3: .*nearest name is 'head'"),
        ("1\nroot 0 0 0\n", "line 2: 'root' needs 6 numbers"),
        ("1\nroot 0 0 0 0 0 0\nhead 1\n2\nroot 0 0 0 0 0 0\n", "lacks some bones"),
        ("", "no frames"),
    ],
)
def test_a_bad_motion_is_refused(skeleton, tmp_path, text, message):
    (tmp_path / "a.amc").write_text(text)
    with pytest.raises(InputError, match=message):
        read_capture(skeleton, tmp_path / "a.amc")


def test_a_motion_given_as_the_skeleton_is_refused(tmp_path):
    (tmp_path / "a.amc").write_text("1\nroot 0 0 0 0 0 0\n")
    with pytest.raises(InputError, match="not an ASF skeleton"):
        read_capture(tmp_path / "a.amc", tmp_path / "a.amc")


@pytest.mark.parametrize("name", ["cmu-mocap", "hdm05"])
def test_head_heights_match_the_index(data, tmp_path, name):
    with tarfile.open(data / name / "motions.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    for trial in pd.read_csv(data / name / "index.csv")[::12].itertuples():
        capture = read_capture(tmp_path / trial.skeleton, tmp_path / f"{trial.trial}.amc")
        head_m, joints = capture.ends_m["head"][:, 1], capture.joints()
        assert (head_m.min(), head_m.max()) == pytest.approx((trial.head_min_m, trial.head_max_m), abs=0.006)
        assert np.abs(joints[:, sk.Joint.CROWN, 2] - head_m).max() < 0.1
        across = joints[:, sk.Joint.LEFT_SHOULDER] - joints[:, sk.Joint.RIGHT_SHOULDER]
        chest = np.cross(across, joints[:, sk.Joint.NECK] - joints[:, sk.Joint.WAIST])
        assert np.median((chest * (joints[:, sk.Joint.NOSE] - joints[:, sk.Joint.SKULL])).sum(axis=1)) > 0
