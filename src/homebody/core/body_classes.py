"""The classes into which colour evidence sorts a body: a posture together with its support."""

import numpy as np

BODY_CLASSES = ("standing", "sitting", "bending", "lying_raised", "lying_on_floor", "sitting_on_floor")
NO_PERSON = "no_person"
APPEARANCE_CLASSES = (*BODY_CLASSES, NO_PERSON)
POSTURE_MATRIX = np.eye(4)[[0, 1, 2, 3, 3, 1]]  # Maps probabilities of `BODY_CLASSES` to those of `POSTURES`.
FLOOR_CLASSES = ("lying_on_floor", "sitting_on_floor")
FLOOR_INDICES = [BODY_CLASSES.index(name) for name in FLOOR_CLASSES]

# The observation columns that hold a person's latest appearance sample. They are NaN before the first.
APPEARANCE_PROBABILITY_COLUMNS = [f"appearance_{name}" for name in APPEARANCE_CLASSES]
APPEARANCE_AGE_COLUMN = "appearance_age_s"
APPEARANCE_COLUMNS = [*APPEARANCE_PROBABILITY_COLUMNS, APPEARANCE_AGE_COLUMN]
