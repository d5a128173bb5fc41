"""Which of a picture's clusters belongs to which followed thing."""

import math

import cv2
import numpy as np

from homebody.people.depth.blob import Blob
from homebody.people.depth.body_shapes import BUST_M2, slab
from homebody.people.depth.cloud import Cloud, gaps_m
from homebody.people.depth.heads import Head, heads_on

NEAR_M = 0.35  # a cluster's typical distance from where its points were expected
HELD_NEAR_M = 0.8  # a hidden body may come back into sight at its other end
WALKING_M_S = 1.2
SIZE_COST_M = 0.12  # for each factor of e in area
HEIGHT_COST = 0.3
PERSON_FIRST_M, DOOR_COST_M = 0.1, 0.6
CLOSE_CALL_M = 0.1
COVERED_M = 0.2
ALIKE_TOPS_M = 0.35
FRAGMENT_GAP_M = 0.25
LYING_FRAGMENT_GAP_M = 0.5  # raised knees or a shoulder hide much of a body that is seen end on
LYING_TOP_M = 0.9
LIMB_ABOVE_M = 0.25
BODY_LENGTH_M = 2.1


class Matching:
    """`found` holds each blob's points in this picture, `new` the pieces that belong to none,
    `entangled` the people who share a cluster, `confusable` those who may have been mixed up, and `doubles`
    the blobs that proved part of another.
    """

    def __init__(self, blobs: list[Blob], pieces: list[Cloud], heads: list[Head], time_s: float) -> None:
        self.found: dict[Blob, Cloud] = {}
        self.confusable: set[Blob] = set()
        self.entangled: set[Blob] = set()
        self.doubles: set[Blob] = set()
        self._expected_m = {blob: blob.expected_m(time_s) for blob in blobs}
        spare = self._pair(blobs, pieces, time_s)
        for blob in blobs:
            if blob.is_person and blob not in self.found and blob not in self.doubles:
                self._reclaim(blob, time_s)
        self.new = [piece for piece in spare if not self._join(piece, heads)]

    def _pair(self, blobs: list[Blob], pieces: list[Cloud], time_s: float) -> list[Cloud]:
        """The best fits first. Returns the pieces that are left over."""
        costs = {(blob, piece): self._cost(blob, piece, time_s) for blob in blobs for piece in pieces}
        owners: dict[Cloud, Blob] = {}
        for (blob, piece), cost in sorted(costs.items(), key=lambda item: item[1]):
            if cost < math.inf and blob not in self.found and piece not in owners:
                self.found[blob], owners[piece] = piece, blob
        for blob, piece in self.found.items():
            for other in blob.others & self.found.keys():
                theirs = self.found[other]
                swapped = costs[blob, theirs] + costs[other, piece]
                if swapped < costs[blob, piece] + costs[other, theirs] + CLOSE_CALL_M:
                    self.confusable.add(blob)
        return [piece for piece in pieces if piece not in owners]

    def _cost(self, blob: Blob, piece: Cloud, time_s: float) -> float:
        """In metres; infinite if the piece is out of the blob's reach."""
        last, expected_m = blob.cloud, self._expected_m[blob]
        reach_m = HELD_NEAR_M if blob.is_held else NEAR_M + WALKING_M_S * (time_s - blob.seen_s)
        if piece.apart_m(last) > reach_m + NEAR_M + max(piece.spans_m[0], last.spans_m[0]) / 2:
            return math.inf
        there_m = cv2.mean(gaps_m(piece.sketch_m, expected_m))[0]
        back_m = cv2.mean(gaps_m(expected_m, piece.sketch_m))[0]
        if min(there_m, back_m) > reach_m:
            return math.inf
        resized = SIZE_COST_M * abs(math.log(piece.area_m2 / last.area_m2))
        raised = HEIGHT_COST * abs(piece.top_m - last.top_m)
        # Somebody who opens a door is one cluster with it, and must keep their own part afterwards.
        fitting = (DOOR_COST_M if slab(piece) else -PERSON_FIRST_M) if blob.is_person else 0.0
        return (there_m + back_m) / 2 + resized + raised + fitting

    def _reclaim(self, lost: Blob, time_s: float) -> None:
        """Give a person back their part of a cluster that they have merged into."""
        expected_m = self._expected_m[lost]
        for owner, piece in self.found.items():
            covered = np.median(gaps_m(expected_m, piece.sketch_m)) <= COVERED_M
            if not (covered or lost.emerged_as(owner, piece)):
                continue
            if lost.is_other_than(owner, time_s):
                mine = gaps_m(piece.points_m, expected_m) < gaps_m(piece.points_m, self._expected_m[owner])
                if min(piece[mine].area_m2, piece[~mine].area_m2) > BUST_M2 / 2:
                    self.found[lost], self.found[owner] = piece[mine], piece[~mine]
                    self.entangled |= {lost, owner}
                    if abs(lost.cloud.top_m - owner.cloud.top_m) < ALIKE_TOPS_M:
                        self.confusable |= {lost, owner}
            elif owner.is_person and owner.trace < lost.trace:
                self.doubles.add(lost)
            else:
                self.found[lost] = self.found.pop(owner)
                self.doubles.add(owner)
            return

    def _join(self, piece: Cloud, heads: list[Head]) -> bool:
        """Add a piece to the nearest person whose part it could be, if there is one."""
        gaps = {blob: self._gap(blob, piece) for blob in self.found if blob.is_person}
        if not gaps or gaps[blob := min(gaps, key=gaps.__getitem__)] > 1:
            return False
        body = self.found[blob]
        whole = Cloud.join([body, piece])
        two_busts = body.area_m2 > BUST_M2 and piece.area_m2 > BUST_M2 / 2
        if (two_busts and heads_on(piece, heads)) or whole.spans_m[0] > BODY_LENGTH_M:
            return False
        self.found[blob] = whole
        return True

    def _gap(self, blob: Blob, piece: Cloud) -> float:
        """As a share of the widest gap that one body may have."""
        body = self.found[blob]
        gap_m = float(gaps_m(piece.sketch_m, body.sketch_m).min())
        if max(body.top_m, piece.top_m) > LYING_TOP_M:
            return gap_m / FRAGMENT_GAP_M
        if body.area_m2 > BUST_M2 and piece.top_m > body.top_m + LIMB_ABOVE_M:
            return math.inf  # such as the chair that they fell from
        return min(gap_m, float(gaps_m(piece.sketch_m, self._expected_m[blob]).min())) / LYING_FRAGMENT_GAP_M
