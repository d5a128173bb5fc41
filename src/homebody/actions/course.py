"""From coded seconds to examples, and how well what they teach holds for seconds that were kept back."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from homebody.actions.recogniser import Examples, Recogniser

FOLDS = 5
RUN_S = 10
MOST_RUNS, LEAST_RUNS = 240, 12  # in all; and of each class, however many classes there are
LONGEST_REACH_S = 2
SUSPECT_SHARE = 0.5  # of the way from a typical uncoded second to a typical example of an action


def number_runs(coded: pd.DataFrame, longest_s: float = np.inf) -> np.ndarray:
    """From 0, for each unbroken run of one person's seconds of one `kind`, cut up if it is too long."""
    steps = coded[["recording", "person", "kind", "second"]].diff()
    whole = (steps != [0, 0, 0, 1]).any(axis=1).cumsum()
    return np.cumsum(whole.groupby(whole).cumcount().to_numpy() % longest_s == 0) - 1


def choose_seconds(coded: pd.DataFrame) -> np.ndarray:
    """How many seconds each stands for, or 0: of a long coding, evenly spread runs of each kind will do."""
    runs, kinds, stands_for = number_runs(coded, RUN_S), coded["kind"].to_numpy(), np.zeros(len(coded))
    most = max(MOST_RUNS // len(np.unique(kinds)), LEAST_RUNS)
    for own in kinds == np.unique(kinds)[:, None]:
        numbers = np.unique(runs[own])
        chosen = np.isin(runs, numbers[np.linspace(0, len(numbers) - 1, most).round().astype(int)])
        stands_for[chosen] = own.sum() / chosen.sum()
    return stands_for


def choose_reach_s(coded: pd.DataFrame, doing: np.ndarray) -> int:
    """Context helps with a long action and drowns a brief one, so the briefest sets how much there is."""
    runs = number_runs(coded)
    briefest_s = min(np.median(np.unique(runs[own], return_counts=True)[1]) for own in doing.T)
    return min(int(briefest_s // 3), LONGEST_REACH_S)


def choose_groups(coded: pd.DataFrame, doing: np.ndarray) -> tuple[np.ndarray, str]:
    """The widest grouping under which each action is in two groups or more, and what its groups are."""
    for column, name in (("participant", "participants"), ("recording", "recordings")):
        if all(coded[column][own].nunique() > 1 for own in doing.T):
            return pd.factorize(coded[column])[0], name
    examples, pieces = number_runs(coded), number_runs(coded, RUN_S)
    return pd.factorize(np.where(doing.any(axis=1), examples, -1 - pieces))[0], "examples"


def split_folds(examples: Examples) -> np.ndarray:
    """Whole groups are dealt out in the order of their actions, so each action is spread over the folds."""
    table = pd.DataFrame(examples.doing).groupby(examples.groups).any()
    dealt = table.sort_values(list(table.columns), kind="stable").index
    return dealt.get_indexer(pd.Index(examples.groups)) % FOLDS


def find_suspects(examples: Examples, denied: np.ndarray) -> np.ndarray:
    """Uncoded seconds that look like an action, which the coder may just not have marked.

    Where only some examples are marked, a model gives the marked and the unmarked the same low score. So a
    second is suspect if it scores nearly as the marked ones do, each when it is held out.
    """
    open_to_doubt, folds = ~examples.doing.any(axis=1) & ~denied, split_folds(examples)
    suspect = np.zeros(len(folds), bool)
    if not (open_to_doubt.any() and folds.any()):
        return suspect
    scores = cross_val_predict(Ridge(3.0), examples.vectors, examples.doing * 1.0, cv=PredefinedSplit(folds))
    for own, score in zip(examples.doing.T, scores.reshape(len(folds), -1).T, strict=True):
        if len(np.unique(folds[own])) > 1 and np.median(score[own]) > np.median(score[~own]):
            low, high = np.median(score[~own]), np.median(score[own])
            suspect |= open_to_doubt & (score > low + SUSPECT_SHARE * (high - low))
    return suspect


def learn_from(examples: Examples, denied: np.ndarray) -> Examples:
    return examples[~find_suspects(examples, denied)]


def cross_validate(examples: Examples, denied: np.ndarray) -> np.ndarray:
    """Each second's probabilities by what the other folds teach. They are 0 where those are too few."""
    folds, probabilities = split_folds(examples), np.zeros(examples.doing.shape)
    for held in folds == np.unique(folds)[:, None]:
        if (~held).sum() > 1:
            recogniser = Recogniser(learn_from(examples[~held], denied[~held]))
            probabilities[held] = recogniser.probabilities(examples.vectors[held])
    return probabilities
