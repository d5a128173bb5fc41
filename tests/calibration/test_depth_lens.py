import numpy as np
import pytest

import homebody
from homebody.calibration.depth_lens import fit_lens
from homebody.core.camera import Intrinsics
from homebody.people.depth import far_background
from homebody.simulation.output import write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation

TYPICAL = Intrinsics.from_field_of_view(320, 240)
ROOM = "room 5 4.5\ncamera at 0.15 0.15 height 2.3 facing 45 pitch {} view {}\nrecording for 6\n"


def fitted(pitch, view):
    simulation = Simulation(Script(ROOM.format(pitch, view)))
    background = far_background(list(simulation.frames(np.arange(5), colour=False)))
    return fit_lens(background, TYPICAL), simulation.camera.intrinsics


@pytest.mark.parametrize("view", [57, 90, 100])
def test_the_walls_give_a_lens_that_is_not_the_typical_one(view):
    found, truth = fitted(24, view)
    assert found.fx == pytest.approx(truth.fx, rel=0.06)


@pytest.mark.parametrize(("pitch", "view"), [(24, 70), (0, 70), (0, 90)])
def test_the_typical_lens_stands_if_it_is_right_or_the_walls_cannot_tell(pitch, view):
    assert fitted(pitch, view)[0] is None


def test_somebody_before_an_unknown_wide_lens_stands_and_walks(tmp_path):
    simulation = Simulation(Script(ROOM.format(24, 90) + "person ann at 3.5 1.5\nann: go to 1.8 3"))
    study = homebody.analyze(write_simulation(simulation, tmp_path, "depth"), tmp_path / "study", pose=False)
    assert {"walking", "standing"} <= set(study.events["activity"]) and "bending" not in set(
        study.events["activity"]
    )
    (name,) = study.recordings
    assert study.findings(name).camera.mount.height_m == pytest.approx(2.3, rel=0.06)
