"""A small study to correct: two simulated people, of whom the first sits down and the second visits."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from homebody.core.observations import BOX_COLUMNS
from homebody.pipeline.reason import Reasoner
from homebody.pipeline.review_editor import Editor
from homebody.simulation.script import Script
from homebody.simulation.simulation import Simulation
from homebody.study import Recording, Setup, Study
from homebody.study.review.spells import Spell

SIZE = (160, 120)
SCRIPT = """
room 5.6 5
camera at 0.15 0.15 height 2.45 facing 44 pitch 25 view 78
door at 5.6 1.5
armchair at 3.5 0.9 facing 120
person ann at 2 3
person bob
ann: wait for 3
ann: sit on armchair for 12
ann: go to 2 3
ann: wait for 3
at 6 bob: enter
bob: go to 3.5 3.5
bob: wait for 8
"""


@cache
def visit():
    """The room and the observations."""
    simulation = Simulation(Script(SCRIPT))
    observations = simulation.observations(10, missed=0.0)
    scene = replace(observations.scene, width=SIZE[0], height=SIZE[1])
    return simulation.room, replace(observations, scene=scene)


@cache
def _reasoner():
    return Reasoner(visit()[0])


@cache
def _usual_findings():
    return _reasoner().reason(visit()[1])


def analysed(path, observations=None, name="visit", video=Path("/nowhere/visit.mp4"), labels=None):
    """Saves the recording, in place of any of that name, as `analyze` would."""
    room, usual = visit()
    findings = _reasoner().reason(observations) if observations else _usual_findings()
    observations = observations or usual
    recording = Recording(name, (video,), "", "{}", observations.scene, Setup(room), labels or {})
    with Study.edit(path) as study:
        study.save(recording, findings, observations)
    return study


def tracked_otherwise(number):
    """The same visit, a little displaced. `number(person, time_s)` gives each row's person, or 0 for none."""
    observations = visit()[1]
    people = observations.people.copy()
    times_s = observations.instants["time_s"].to_numpy()[people["instant"]]
    people["person"] = np.vectorize(number)(people["person"], times_s)
    people[BOX_COLUMNS] += np.random.default_rng(0).normal(0, 0.004, (len(people), 4))
    people = people[people["person"] > 0].sort_values(["person", "instant"], ignore_index=True)
    return replace(observations, people=people)


def do(study, action, *arguments, name="visit"):
    """Makes a correction by the method of `Editor` that is called `action`, and gives its number."""
    editor = Editor(study.snapshot(name), study.recording(name).scene.duration_s)
    return study.correct(name, *getattr(editor, action)(*arguments))


def event(study, activity, person=1, index=0):
    spells = study.snapshot("visit").review.spells
    found = [spell for spell in spells if (spell.activity, spell.person) == (activity, person)][index]
    return Spell(person, activity, found.start_s, found.end_s)
