"""From what a user marked to the examples that a detector learns from, and those that it is checked on."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from homebody.core.errors import HomebodyError, InputError, suggest
from homebody.core.wording import count_of
from homebody.detectors.stationary.detector import working_scale
from homebody.detectors.stationary.examples import Example, Pictures, resized
from homebody.formats.marks import Mark, MarkedImage
from homebody.pipeline.outcome import Listener

FEWEST_PICTURES = 12  # with the thing marked
MOST_MARKED, MOST_UNMARKED = 1000, 300  # pictures of each sort that are held in memory
KEPT_OUT = 6  # one in so many
SMALLEST_MARK_PX = 16
NEARLY_SQUARE, MOST_OBLONG = 1.25, 9.0
SAME_SHAPE = 0.02


@dataclass
class Material:
    label: str
    aspect: float
    training: Pictures = field(default_factory=Pictures)
    validation: Pictures = field(default_factory=Pictures)
    notes: list[str] = field(default_factory=list)


def gather(
    images: Sequence[MarkedImage], label: str | None, rng: np.random.Generator, listener: Listener
) -> Material:
    """By default the commonest label is sought. Whatever else is marked is a thing to refuse."""
    label, notes = _choose_label(images, label)
    marked = [image for image in images if _sought(image, label)]
    _check_enough(len(marked), label)
    material = Material(label, _usual_aspect(marked, label), notes=notes)
    others = [image for image in images if image.marks and not _sought(image, label)]
    sorts = {
        "marked": _at_most(MOST_MARKED, marked, f"with '{label}'", rng, notes),
        "others": _at_most(MOST_UNMARKED, others, "with other marks", rng, notes),
        "empty": _at_most(
            MOST_UNMARKED, [each for each in images if not each.marks], "without marks", rng, notes
        ),
    }
    listener.began("Reading the pictures", sum(map(len, sorts.values())))
    done = unusable = 0
    for sort, members in sorts.items():
        for image, kept_out in zip(members, _kept_out(members, rng), strict=True):
            example = as_example(image, label, material.aspect)
            unusable += len(_sought(image, label)) - len(example.marks)
            pictures = material.validation if kept_out else material.training
            getattr(pictures, "others" if sort == "marked" and not len(example.marks) else sort).append(
                example
            )
            listener.advanced(done := done + 1)
    if unusable:
        boxes = count_of(unusable, "box", "boxes")
        notes.append(f"{boxes} left out: under {SMALLEST_MARK_PX} pixels, or outside the picture")
    usable = len(material.training.marked) + len(material.validation.marked)
    _check_enough(usable, label, f" at {SMALLEST_MARK_PX} pixels or more, inside the picture")
    if not material.validation.marked:
        material.validation.marked.append(material.training.marked.pop())
    if not sorts["empty"]:
        notes.append("no picture is without marks; some of the empty rooms would cut the false alarms")
    return material


def as_example(image: MarkedImage, label: str, aspect: float) -> Example:
    """Boxes that cannot be learnt from become crowds, which count neither way."""
    filmed = image.grey()
    size = np.array(filmed.shape[::-1])
    stated = np.array(image.size or size)
    if abs(np.log(stated[0] * size[1] / (stated[1] * size[0]))) > SAME_SHAPE:
        raise InputError(image.path, "is {}×{}, but was marked at {}×{}".format(*size, *stated))
    grey, scale = resized(filmed, working_scale(filmed.shape, aspect))
    scale = scale * size / stated  # a copy of another size is common
    marks = [mark for mark in image.marks if _name(mark.label) == label]
    corners = np.sort(np.reshape([mark.box for mark in marks], (-1, 2, 2)) * scale, axis=1)
    centres, widths = corners.mean(axis=1), np.sqrt(np.diff(corners, axis=1).prod(axis=(1, 2)))
    inside = ((centres >= 0) & (centres <= grey.shape[::-1])).all(axis=1) & (widths <= 2 * max(grey.shape))
    usable = inside & (widths >= SMALLEST_MARK_PX) & np.array([not mark.crowd for mark in marks], bool)
    bodies = np.reshape([mark.body or (np.nan, np.nan) for mark in marks], (-1, 2)) * scale
    offsets = (bodies - centres)[usable] / widths[usable, None]
    poses = np.column_stack([centres[usable], widths[usable], np.zeros(len(offsets)), offsets])
    return Example(grey, poses, corners[~usable].reshape(-1, 4))


def _name(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def _sought(image: MarkedImage, label: str) -> list[Mark]:
    return [mark for mark in image.marks if _name(mark.label) == label and not mark.crowd]


def _choose_label(images: Sequence[MarkedImage], wanted: str | None) -> tuple[str, list[str]]:
    counts = Counter(_name(mark.label) for image in images for mark in image.marks)
    if not counts:
        raise HomebodyError("nothing is marked in these pictures; give LabelMe, COCO or JSON lines files too")
    if wanted is not None:
        if _name(wanted) not in counts:
            raise HomebodyError(f"nothing is marked as '{wanted}'{suggest(wanted, counts)}")
        return _name(wanted), []
    (label, _), *others = counts.most_common(6)
    rest = ", ".join(f"'{name}'" for name, _ in others)
    return label, [
        f"learning '{label}', the commonest label, and not {rest}; --label chooses"
    ] if rest else []


def _check_enough(count: int, label: str, how: str = "") -> None:
    if count < FEWEST_PICTURES:
        raise HomebodyError(
            f"'{label}' is marked{how} in {count_of(count, 'picture')}; "
            f"{FEWEST_PICTURES} are needed, and hundreds are better"
        )


def _usual_aspect(images: Sequence[MarkedImage], label: str) -> float:
    boxes = np.array([mark.box for image in images for mark in _sought(image, label)])
    widths, heights = np.abs(boxes[:, 2:] - boxes[:, :2]).clip(1e-6).T
    aspect = float(np.median(widths / heights).clip(1 / MOST_OBLONG, MOST_OBLONG))
    return 1.0 if 1 / NEARLY_SQUARE < aspect < NEARLY_SQUARE else aspect


def _at_most(
    most: int, images: list[MarkedImage], sort: str, rng: np.random.Generator, notes: list[str]
) -> list[MarkedImage]:
    if len(images) <= most:
        return images
    notes.append(f"using {most:,} of the {len(images):,} pictures {sort}, drawn at random")
    return [images[row] for row in np.sort(rng.choice(len(images), most, replace=False))]


def _kept_out(images: Sequence[MarkedImage], rng: np.random.Generator) -> np.ndarray:
    """Pictures of one place stay together."""
    groups, group_of = np.unique([image.group or str(image.path) for image in images], return_inverse=True)
    return (rng.permutation(len(groups)) % KEPT_OUT == 1)[group_of]
