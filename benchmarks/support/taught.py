"""What learning and time add to hand-set rules of single frames, on simulated visits."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import homebody
from benchmarks.support.deterministic import TASKS
from benchmarks.support.visits import Visit
from homebody.pipeline.reason import Reasoner
from homebody.study import Recording, Setup, Study

# The shipped rules with no memory: a file's own definition takes the place of an operator.
SINGLE_FRAMES = "held_for(A, _) :- call(A).\nhappened_within(A, _) :- call(A).\n" + "".join(
    f"dwell({task}, 0).\n" for task in TASKS
)


def variant_events(
    development: Sequence[Visit], sample: Sequence[Visit], participant: int
) -> dict[str, list[pd.DataFrame]]:
    """The sample's events by the shipped rules as taught on other visits, and by those of single frames."""
    with TemporaryDirectory() as name:
        single = Path(name, "single_frames.pl")
        single.write_text(SINGLE_FRAMES, encoding="utf-8")
        files = {"taught": _teach(development, participant, Path(name)), "single_frames": single}
        return {
            variant: [Reasoner(visit.room, [path]).reason(visit.observations).events for visit in sample]
            for variant, path in files.items()
        }


def _teach(visits: Sequence[Visit], participant: int, folder: Path) -> Path:
    with Study.edit(folder / "study") as study:
        for visit in visits:
            recording = Recording(visit.name, (), "", "", visit.observations.scene, Setup(visit.room))
            study.save(recording, Reasoner(visit.room).reason(visit.observations), visit.observations)
    truth = pd.concat(visit.truth.assign(recording=visit.name) for visit in visits)
    truth[truth["person"] == participant].to_csv(folder / "truth.csv", index=False)
    return homebody.teach(study, folder / "truth.csv").path
