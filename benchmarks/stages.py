"""Mean recall of the twelve stages and the five groups on `stages`, whose labels are a model's.

Five folds, four times over. Photographs of one house, and frames of one video, stay in one fold.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold

from homebody.room.stages.classifier import GROUPS, MEMBERS, MODELS, STAGES, StageClassifier
from homebody.room.stages.features import Features, describe
from homebody.room.stages.templates import SIDED, fit_template
from training.stages import only, read_pictures

FOLDS, REPEATS = 5, 4
CUES = {"weibull": ("weibull",), "without_dino": MODELS["plain"], "all": MODELS["dino"]}


def run(data: Path, quick: bool) -> dict[str, float]:
    labels, pictures = read_pictures(data)
    described = [describe(picture, MODELS["plain" if quick else "dino"]) for picture in pictures]
    figures, houses = {}, (labels["source"] == "houses").to_numpy()
    for name, cues in CUES.items():
        if set(cues) <= set(described[0]):
            chances = _cross_validated(only(described, cues), labels)
            figures |= _recalls(name, labels, chances)
            figures[f"{name}_houses_stage_recall"] = _recalls("", labels[houses], chances[:, houses])[
                "_stage_recall"
            ]
    figures |= {"chance_stage_recall": 1 / len(STAGES), "chance_group_recall": 1 / (len(GROUPS) - 1)}
    figures["chance_houses_stage_recall"] = 1 / labels["stage"][houses].nunique()
    by_source = pd.crosstab(labels["source"], labels["stage"], normalize="columns")[list(STAGES)]
    figures |= _recalls("source_alone", labels, by_source.loc[labels["source"]].to_numpy()[None])
    sided = labels["stage"][labels["stage"].isin(SIDED)]
    figures["side_flips_when_mirrored"] = np.mean(
        [_flips(stage, pictures[row]) for row, stage in sided.items()]
    )
    return figures


def _cross_validated(described: list[Features], labels: pd.DataFrame) -> np.ndarray:
    """(repeats, pictures, stages)"""
    stages, paths = labels["stage"].to_numpy(str), labels["source_path"]
    kin = paths.str.extract(r"^(Houses Dataset/\d+|.*(?=_u_|_f_|_h_))")[0].fillna(paths)
    chances = np.zeros((REPEATS, len(stages), len(STAGES)))
    for repeat in range(REPEATS):
        folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=repeat)
        for taught, tested in folds.split(stages, stages, kin):
            classifier = StageClassifier.fit([described[row] for row in taught], stages[taught])
            chances[repeat, tested] = [classifier.predict_proba(described[row]) for row in tested]
    return chances


def _recalls(name: str, labels: pd.DataFrame, chances: np.ndarray) -> dict[str, float]:
    """The stage "no depth" is in no group, but is still a wrong answer for those that are."""
    stages, groups = np.array(STAGES)[chances.argmax(-1)], np.array([*GROUPS])[(chances @ MEMBERS).argmax(-1)]
    recalls = {}
    for level, found in (("stage", stages), ("group", groups)):
        truth = labels[level].fillna("none").to_numpy(str)
        by_class = pd.Series((found == truth).mean(axis=0)).groupby(truth).mean()
        recalls[f"{name}_{level}_recall"] = float(by_class.drop("none", errors="ignore").mean())
    return recalls


def _flips(stage: str, rgb: np.ndarray) -> bool:
    return {fit_template(stage, each).side for each in (rgb, rgb[:, ::-1])} == {"left", "right"}
