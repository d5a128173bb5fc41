"""The appearance model's verdict on one box. Boxes are in working pixels."""

import logging
from dataclasses import dataclass

import numpy as np

from homebody.core.body_classes import APPEARANCE_CLASSES
from homebody.core.detection import box_areas, box_ious, box_overlaps
from homebody.detectors.appearance import AppearanceModel
from homebody.detectors.crops import is_within_region
from homebody.detectors.objects import Objects
from homebody.people.colour.boxes import expand_box, get_box_window

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BoxAppearanceConfig:
    # Scores of the localizer.
    min_candidate_score: float = 0.3
    min_box_score: float = 0.5
    # Probabilities of a person, from the classifier.
    min_person_probability: float = 0.9
    max_empty_probability: float = 0.1
    # The range of median pixel values in which a position can be judged empty.
    min_level: float = 20.0
    max_level: float = 240.0
    min_overlap: float = 0.5  # Of the smaller of the given box and a localized one.
    cut_tolerance: float = 0.07  # The localizer's boxes stop short of a crop's edge that cuts a body.
    recrop_margin: float = 0.2


CONFIG = BoxAppearanceConfig()


@dataclass(frozen=True, eq=False)
class BoxAppearance:
    box: np.ndarray  # The localizer's best box at the given one, or else the given one.
    box_score: float  # 0 if the localizer has no box there.
    probabilities: np.ndarray  # Of `APPEARANCE_CLASSES`.
    people: Objects  # The localizer's confident boxes in the whole crop.
    is_exposed: bool  # Whether the box is neither too dark nor too bright for a person to show.

    @property
    def person_probability(self) -> float:
        return 1 - float(self.probabilities[-1])

    @property
    def is_clearly_person(self) -> bool:
        return (
            self.person_probability > CONFIG.min_person_probability and self.box_score > CONFIG.min_box_score
        )

    @property
    def is_clearly_empty(self) -> bool:
        if not self.is_exposed:
            return False
        return (
            self.person_probability < CONFIG.max_empty_probability and self.box_score < CONFIG.min_box_score
        )


def classify_box(
    model: AppearanceModel, rgb: np.ndarray, box: np.ndarray, scale: np.ndarray
) -> BoxAppearance:
    """Locate and classify the person at `box` in `rgb`. `scale` converts normalized boxes to working pixels.

    If the crop cuts the person, a wider one is taken.
    """
    for margin in (0.0, CONFIG.recrop_margin):
        crop = model.encode_around_box(rgb, expand_box(box, margin) / scale)
        people = crop.people.scale_boxes(scale)
        overlaps = box_overlaps(people.boxes, box[None])[:, 0] / np.minimum(
            box_areas(people.boxes), box_areas(box)
        )
        candidates = people[(overlaps > CONFIG.min_overlap) & (people.scores > CONFIG.min_candidate_score)]
        score = 0.0
        if len(candidates):
            index = (candidates.scores + box_ious(candidates.boxes, box[None])[:, 0]).argmax()
            box, score = candidates.boxes[index], float(candidates.scores[index])
        if not score or is_within_region(box[None] / scale, crop.region, CONFIG.cut_tolerance)[0]:
            break
    probabilities = model.classify_body(crop, box / scale)
    if not score:  # The classifier alone can take a shadow beside somebody for a person.
        probabilities = (probabilities + np.eye(len(probabilities))[-1]) / 2
    class_name = APPEARANCE_CLASSES[probabilities.argmax()]
    message = "normalized box %s: localizer score %.2f, %s with probability %.2f"
    logger.debug(message, (box / scale).round(2), score, class_name, probabilities.max())
    pixels = rgb[get_box_window(rgb.shape, box / scale * np.tile(rgb.shape[1::-1], 2))]
    is_exposed = CONFIG.min_level < np.median(pixels) < CONFIG.max_level
    return BoxAppearance(
        box, score, probabilities, people[people.scores > CONFIG.min_box_score], bool(is_exposed)
    )
