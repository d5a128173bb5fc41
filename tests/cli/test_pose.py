from pathlib import Path

from homebody import Study
from homebody.core.joints import JOINT_COLUMNS, has_joints, joint
from homebody.pose import PoseLibrary
from tests.cli.visit import room_text


def test_joints_are_stored_and_drawn_and_change_no_event(homebody):
    homebody("analyze visit.mkv --room room.toml --out on")
    homebody("analyze visit.mkv --room room.toml --out off --no-pose")
    on, off = (Study.open(name).observations("visit").people for name in ("on", "off"))
    assert on.drop(columns=JOINT_COLUMNS).equals(off) and not has_joints(off)
    middle = on[on.instant.between(50, 70)]
    assert abs(joint(middle, "crown")[:, 1] - middle.y0).max() < 0.06
    assert abs(joint(middle, "pelvis")[:, 2] - middle.hips_depth_m).max() < 0.3
    assert Path("on/events.csv").read_text() == Path("off/events.csv").read_text()
    assert "A stick figure" in Path("on/report.html").read_text()
    assert "A stick figure" not in Path("off/report.html").read_text()


def test_new_occlusions_or_another_library_mean_looking_again(homebody, perceived):
    Path("wall.toml").write_text(room_text() + "\n[occlusions]\nwall = [[0, 0.8], [1, 0.8], [1, 1]]\n")
    PoseLibrary.load().save("own.npz")
    for options in ("room.toml", "room.toml", "wall.toml", "wall.toml --pose-library own.npz"):
        homebody(f"analyze brief.mkv --out study --room {options}")
    assert len(perceived) == 3


def test_a_bad_library_is_refused_before_any_work(homebody):
    result = homebody("analyze brief.mkv --out study --pose-library room.toml", status=1)
    assert result.problems == ["error: room.toml: not a pose library"]
    assert not Path("study").exists()
