"""The whole product on a simulated home."""

from pathlib import Path

from homebody.core.errors import InputError
from homebody.events.agreement import Agreement
from homebody.pipeline.api import analyze
from homebody.pipeline.evaluate import evaluate
from homebody.pipeline.outcome import Listener
from homebody.simulation.output import ROOM_FILE, TRUTH_FILE, write_simulation
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Study
from homebody.study.folder import check_usable

SIMULATED = "simulated"  # the folder, within the study, for the video, room file and truth


def run_demo(out: Path, listener: Listener) -> Agreement:
    """The analysis gets the video and the room file, as it would from a user. Only then is the truth read."""
    check_usable(out)
    simulation, folder = Simulation(Script.load("demo")), out / SIMULATED
    if Study.exists(out) and (not folder.is_dir() or Study.open(out).recordings.keys() - {simulation.name}):
        raise InputError(out, "is a study of other recordings; choose another folder for the demo")
    listener.began("Filming a simulated home", simulation.duration_s)
    video = write_simulation(simulation, folder, "depth", listener.advanced)
    # No shipped activity needs joints, and finding them would take half as long again.
    study = analyze(video, out, room=folder / ROOM_FILE, pose=False, listener=listener)
    listener.began("Comparing with the script")
    return evaluate(study, folder / TRUTH_FILE, listener=listener)
