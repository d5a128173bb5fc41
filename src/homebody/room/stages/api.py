"""A picture's stage, and that stage's template as it lies in the picture."""

import warnings

import numpy as np

from homebody.core.errors import HomebodyError
from homebody.room.stages.classifier import MODELS, STAGES, shipped
from homebody.room.stages.features import describe
from homebody.room.stages.templates import Template, fit_template

SMALLEST_SIDE = 16  # pixels


def classify_stage(rgb: np.typing.ArrayLike, dino: bool = True) -> dict[str, float]:
    """The probability of each of the twelve stages, likeliest first.

    With `dino`, DINOv2's weights (88 MB) are downloaded on first use. If that fails there is a warning, and
    the answer is the one without them.
    """
    picture, name = _as_rgb(rgb), "dino" if dino else "plain"
    try:
        features = describe(picture, MODELS[name])
    except HomebodyError as error:
        warnings.warn(f"{error}. The stage is classified without it.", stacklevel=2)
        return classify_stage(picture, dino=False)
    chances = zip(STAGES, shipped(name).predict_proba(features).tolist(), strict=True)
    return dict(sorted(chances, key=lambda pair: -pair[1]))


def fit_stage(rgb: np.typing.ArrayLike, dino: bool = True) -> Template:
    """The likeliest stage's template, which has the side, the regions and the relative depths."""
    picture = _as_rgb(rgb)
    stage = next(iter(classify_stage(picture, dino)))
    return fit_template(stage, picture)


def _as_rgb(given: np.typing.ArrayLike) -> np.ndarray:
    """Grey or colour, with or without alpha; in bytes, 16 bits, or numbers from 0 to 1 or to 255."""
    picture = np.atleast_3d(given)
    if picture.ndim > 3 or picture.shape[2] > 4 or min(picture.shape[:2]) < SMALLEST_SIDE:
        raise HomebodyError(
            f"a picture has the shape (height, width, 3) and sides of {SMALLEST_SIDE} pixels or more, "
            f"but this has the shape {np.shape(given)}"
        )
    picture = picture[..., :3] if picture.shape[2] > 2 else picture[..., [0, 0, 0]]
    if picture.dtype == np.uint16:
        picture = picture / 257
    elif picture.dtype.kind in "fb" and picture.max() <= 1:
        picture = picture * 255.0
    if not (picture.min() >= 0 and picture.max() <= 255):
        raise HomebodyError("a picture's values are numbers from 0 to 255, or from 0 to 1")
    return np.ascontiguousarray(picture.round(), np.uint8)
