"""Drawn pictures of an oblong sign on a post, marked in LabelMe's way, and a quick recipe for learning it."""

import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from homebody.detectors.stationary.training import RECIPE
from tests.videos import room_picture

WIDTH, HEIGHT = 160, 120


def _brief(level):
    sizes = {"rounds": (6, 18), "features": 300, "features_per_tree": 100, "negatives": 600}
    return replace(level, schedule=replace(level.schedule, **sizes))


QUICK_RECIPE = replace(
    RECIPE,
    grid=_brief(RECIPE.grid),
    head=_brief(RECIPE.head),
    body=_brief(RECIPE.body),
    positives=200,
    scenes=20,
    mined_scenes=60,
)


def with_sign(picture, x, y, height):
    """A copy with a sign twice as wide as it is tall, and its box."""
    picture, half = picture.copy(), height // 2
    cv2.line(picture, (x, y), (x, y + 2 * height), (40, 40, 40), 3)
    cv2.ellipse(picture, (x, y), (height, half), 0, 0, 360, (250, 250, 250), cv2.FILLED)
    for side in (-1, 1):
        cv2.circle(picture, (x + side * half, y), height // 4, (10, 10, 10), cv2.FILLED)
    return picture, [x - height, y - half, x + height, y + half]


@cache
def scene(seed):
    """A room with a sign somewhere, and its box."""
    x, y, height = np.random.default_rng(seed).integers((40, 25, 20), (120, 70, 36)).tolist()
    return with_sign(room_picture(WIDTH, HEIGHT, seed), x, y, height)


def rectangle(box, label="sign", **others):
    return {"label": label, "shape_type": "rectangle", "points": [box[:2], box[2:]], **others}


def write_labelme(path, picture, shapes, **others):
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(path.with_suffix(".png")), picture)
    size = {"imageWidth": picture.shape[1], "imageHeight": picture.shape[0]}
    path.write_text(json.dumps({"shapes": shapes, "imagePath": f"{path.stem}.png", **size, **others}))
    return path


def write_signs(folder, count):
    """Most signs have their post marked as the body."""
    for seed in range(count):
        picture, (x0, y0, x1, y1) = scene(seed)
        post = {"label": "body", "shape_type": "point", "points": [[(x0 + x1) / 2, 2 * y1 - y0]]}
        write_labelme(
            folder / f"{seed}.json", picture, [rectangle([x0, y0, x1, y1]), post][: 1 + bool(seed % 10)]
        )
    return folder
