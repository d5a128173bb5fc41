"""Checks of the positions at which an alert last saw somebody, whether or not a track is still there."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from homebody.core.detection import Box, box_areas, box_overlaps
from homebody.pipeline.perceive import Perception


@dataclass(frozen=True)
class PositionMonitorConfig:
    check_interval_s: float = 3.0
    max_check_interval_s: float = 30.0  # Reached while the checks are inconclusive.
    min_empty_count: int = 3  # Consecutive checks.
    min_occupied_fraction: float = 0.3  # Of the position, that a visible person covers.


CONFIG = PositionMonitorConfig()


@dataclass
class _CheckHistory:
    due_s: float = -math.inf
    empty_count: int = 0
    inconclusive_count: int = 0


class PositionMonitor:
    def __init__(self, perception: Perception) -> None:
        self._perception = perception
        self._histories: dict[Box, _CheckHistory] = {}

    def find_empty_positions(self, positions: Sequence[Box], time_s: float) -> frozenset[Box]:
        """Check those of `positions` that are due, and return those that have been empty repeatedly."""
        self._histories = {box: self._histories.get(box) or _CheckHistory() for box in positions}
        if not positions:
            return frozenset()
        visible_boxes = np.reshape(
            [person.box for person in self._perception.latest.values() if person.seen], (-1, 4)
        )
        for box, history in self._histories.items():
            position = np.array([box])
            if (
                box_overlaps(position, visible_boxes) > CONFIG.min_occupied_fraction * box_areas(position)
            ).any():
                self._histories[box] = _CheckHistory(time_s + CONFIG.check_interval_s)
            elif time_s >= history.due_s:
                is_empty = self._perception.check_position(box)
                history.empty_count = history.empty_count + 1 if is_empty else 0
                history.inconclusive_count = 0 if is_empty else history.inconclusive_count + 1
                interval_s = CONFIG.check_interval_s * max(history.inconclusive_count, 1)
                history.due_s = time_s + min(interval_s, CONFIG.max_check_interval_s)
        return frozenset(
            box for box, history in self._histories.items() if history.empty_count >= CONFIG.min_empty_count
        )
