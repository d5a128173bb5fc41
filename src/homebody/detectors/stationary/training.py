"""Training each level of the hierarchy, the later ones on the mistakes of the first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Protocol

import numpy as np

from homebody.detectors.stationary.boosting import Schedule, Source, train_classifier
from homebody.detectors.stationary.classifier import Classifier
from homebody.detectors.stationary.examples import (
    Example,
    Jitter,
    Pictures,
    grid_negatives,
    positive_samples,
    wrong_patches,
)
from homebody.detectors.stationary.hierarchy import Hierarchy
from homebody.detectors.stationary.search import body_offsets, body_scores, with_every_body
from homebody.detectors.stationary.view import BODY, Pyramid, Samples, View

FEWEST_BODIES = 30
FEWEST_MISTAKES = 3  # a scene
MOST_MARKS = 2000
BODY_PATCH_COST = 4  # in memory, beside a head's


class Progress(Protocol):
    def began(self, task: str, total: float, /) -> None: ...

    def advanced(self, done: float, /) -> None: ...


@dataclass(frozen=True, slots=True)
class Level:
    view: View
    jitter: Jitter
    schedule: Schedule


@dataclass(frozen=True, slots=True)
class Recipe:
    grid: Level
    head: Level
    body: Level
    positives: int  # samples a round, however many marks there are
    scenes: int  # pictures that give negatives each round, likewise
    mined_scenes: int  # pictures searched once for the first level's mistakes


_CLOSE = Jitter(0.12, 1.2, 0.4)
RECIPE = Recipe(
    grid=Level(
        View(16),
        Jitter(0.125, 1.15, 0.35),
        Schedule((8, 24, 64, 128), features=1500, features_per_tree=400, loss_per_round=0.015),
    ),
    head=Level(
        View(32),
        _CLOSE,
        Schedule(
            (32, 64, *[80] * 10),
            shrinkage=0.18,
            negatives=10_000,
            samples_per_tree=3000,
            loss_per_round=0.0005,
        ),
    ),
    body=Level(
        View(24, body_reach=1.5),
        _CLOSE,
        Schedule((32, 64, *[64] * 6), shrinkage=0.22, features=2000, loss_per_round=0.0005),
    ),
    positives=6000,
    scenes=300,
    mined_scenes=5000,
)


def train_hierarchy(
    pictures: Pictures, recipe: Recipe, rng: np.random.Generator, progress: Progress
) -> Hierarchy:
    close_ups = pictures.close_ups()
    close_ups = [close_ups[row] for row in rng.permutation(len(close_ups))[:MOST_MARKS]]

    def step(task: str, total: int) -> Callable[[], None]:
        progress.began(task, total)
        done = count(1)
        return lambda: progress.advanced(next(done))

    def train(task: str, level: Level, marks: Sequence[Example], negatives: Source) -> Classifier:
        copies = max(round(recipe.positives / 2 / len(marks)), 1)
        positives = [partial(positive_samples, level.view, each, level.jitter, copies) for each in marks]
        on_round = step(task, len(level.schedule.rounds))
        return train_classifier(
            level.view, positives, [negatives] * recipe.scenes, level.schedule, rng, on_round
        )

    def mine(level: Level, scenes: int) -> Source:
        return mistakes(level.view, grid, pictures, scenes, rng, step("Collecting false alarms", scenes))

    def anywhere(rng: np.random.Generator) -> Iterator[Samples]:
        return grid_negatives(recipe.grid.view, pictures.draw(rng), rng)

    grid = train("Learning the coarse search", recipe.grid, close_ups, anywhere)
    head = train("Learning the close look", recipe.head, close_ups, mine(recipe.head, recipe.mined_scenes))
    bodies = [each for each in close_ups if each.has_bodies]
    if len(bodies) < FEWEST_BODIES:
        return Hierarchy(grid, head, None)
    wrong = mine(recipe.body, recipe.mined_scenes // BODY_PATCH_COST)
    body = train("Learning head and body", recipe.body, bodies, wrong)
    if len(bodies) < len(close_ups):
        guessed = [each if each.has_bodies else _with_likeliest_body(each, body) for each in close_ups]
        body = train("Learning them again, with the unmarked bodies", recipe.body, guessed, wrong)
    return Hierarchy(grid, head, body)


def mistakes(
    view: View,
    grid: Classifier,
    pictures: Pictures,
    scenes: int,
    rng: np.random.Generator,
    on_scene: Callable[[], None] = lambda: None,
) -> Source:
    """Search some scenes once. The source then gives what the first level wrongly proposed in one of them."""
    batches = []
    for _ in range(scenes):
        batches += wrong_patches(view, grid, pictures.draw(rng), rng)
        on_scene()
    if sum(map(len, batches)) < FEWEST_MISTAKES * scenes:  # an easy thing would leave nothing to learn from
        for _ in range(scenes):
            batches += wrong_patches(view, None, pictures.draw(rng), rng)

    def source(rng: np.random.Generator) -> Iterator[Samples]:
        if batches:
            patches = batches[rng.integers(len(batches))]
            yield with_every_body(view, patches) if view.body_reach else view.samples(patches)

    return source


def _with_likeliest_body(close_up: Example, body: Classifier) -> Example:
    marks = close_up.marks.copy()
    marks[:, BODY] = body_offsets(body.view)[body_scores(body, Pyramid(close_up.grey), marks).argmax(axis=1)]
    return replace(close_up, marks=marks)
