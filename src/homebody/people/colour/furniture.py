"""The room's furniture. The object detector takes floors and mats for beds, so a bed needs more evidence."""

import logging
from dataclasses import dataclass

import numpy as np

from homebody.core.detection import box_ious
from homebody.core.observations import Furniture, Stage
from homebody.core.ontology import is_a
from homebody.detectors.appearance import AppearanceModel
from homebody.detectors.objects import KINDS, Objects

logger = logging.getLogger(__name__)

FURNITURE_KINDS = ("chair", "sofa", "bed", "table", "television", "sink", "fridge")


@dataclass(frozen=True)
class FurnitureConfig:
    # Over a day of searches even rare false detections add up, so later ones need a higher score.
    min_initial_score: float = 0.75
    min_later_score: float = 0.95
    max_distinct_iou: float = 0.3
    min_ground_width: float = 0.7  # Of the frame, for a box within the ground plane to be the floor itself.
    # The part of a bed's box in which nobody can walk: its corners show floor, and its top hides legs.
    core_region: tuple[float, float, float, float] = (0.25, 0.3, 0.75, 0.8)
    max_walked_s: float = 1.0


CONFIG = FurnitureConfig()


class FurnitureMap:
    """Collects furniture. A bed or sofa must agree with `stage`, `appearance_model` and where people walk."""

    def __init__(self, stage: Stage | None, appearance_model: AppearanceModel | None) -> None:
        self.pieces: tuple[Furniture, ...] = ()
        self._stage, self._appearance_model = stage, appearance_model
        self._rejected: list[Furniture] = []
        self._walked_s: dict[Furniture, float] = {}

    def add_detections(self, objects: Objects, rgb: np.ndarray, is_initial: bool) -> None:
        """Add the new pieces among `objects`, which have normalized boxes in `rgb`."""
        objects = objects.of_kind(*FURNITURE_KINDS)
        objects = objects[
            objects.scores > (CONFIG.min_initial_score if is_initial else CONFIG.min_later_score)
        ]
        for box, score, class_id in zip(objects.boxes, objects.scores, objects.kinds, strict=True):
            known_boxes = np.reshape([piece.box for piece in (*self.pieces, *self._rejected)], (-1, 4))
            if (box_ious(box[None], known_boxes) >= CONFIG.max_distinct_iou).any():
                continue
            piece = Furniture(KINDS[class_id], tuple(box.tolist()), float(score))
            self.pieces = (*self.pieces, piece)
            if is_a(piece.kind, "resting_place") and (reason := self._find_objection(box, rgb)):
                self._reject_piece(piece, reason)

    def record_step(self, feet: np.ndarray, elapsed_s: float) -> None:
        """Record that somebody walked for `elapsed_s` with their feet at the normalized point `feet`."""
        for piece in (piece for piece in self.pieces if is_a(piece.kind, "resting_place")):
            corner, size = np.array(piece.box[:2]), np.subtract(piece.box[2:], piece.box[:2])
            position = (feet - corner) / size
            if (position > CONFIG.core_region[:2]).all() and (position < CONFIG.core_region[2:]).all():
                self._walked_s[piece] = self._walked_s.get(piece, 0.0) + elapsed_s
                if self._walked_s[piece] > CONFIG.max_walked_s:
                    self._reject_piece(piece, "people walk on it")

    def _find_objection(self, box: np.ndarray, rgb: np.ndarray) -> str:
        """Return why `box` is no bed or sofa, or an empty string."""
        floor_edge = self._stage and self._stage.floor_edge
        if floor_edge and box[1] > floor_edge[1] and box[2] - box[0] > CONFIG.min_ground_width:
            return "it is the stage's ground plane"
        model = self._appearance_model
        if model and model.classify_resting_place(model.encode_around_box(rgb, box), box) < 0.5:
            return "it looks like floor"
        return ""

    def _reject_piece(self, piece: Furniture, reason: str) -> None:
        logger.debug("%s at %s rejected: %s", piece.kind, np.round(piece.box, 2), reason)
        self.pieces = tuple(other for other in self.pieces if other is not piece)
        self._rejected.append(piece)
