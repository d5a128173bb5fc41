"""The odds that a followed thing is a person, from its shapes and its history."""

import math
from dataclasses import dataclass

import numpy as np

from homebody.people.depth.background import tolerance_m
from homebody.people.depth.body_shapes import BUST_M2, lying_body, slab, upright_body
from homebody.people.depth.cloud import Cloud, View
from homebody.people.depth.heads import LIKELY_HEAD

FIRST_ODDS, SURE_ODDS = -2.5, 5.0  # log odds
HEAD_ODDS_PER_S = 16.0
# A head counts from this probability on: more is asked of what a person shed, or what came like a pet.
FAINT_HEAD, FAINT_SHED_HEAD, FAINT_PET_HEAD = 0.25, 0.5, 0.8
MOVING_ODDS_PER_S = 14.0
LYING_ODDS_PER_S = 7.0
DOUBT_ODDS_PER_S = 4.0
SLAB_ODDS_PER_S = 8.0
LONGEST_LOOK_S = 0.35  # one picture is worth no more than this, however long since the last
GLIMPSE_S = 0.36  # a falling coat may look upright for this long
WALKED_M = 0.7  # farther than the middle of a door swings
STOOPED_M = 0.4  # furniture keeps its height
PET_TOP_M = 0.85
LEFT_BEHIND_S = 2.0
UNCHANGED_SHARE = 0.85


@dataclass(frozen=True)
class StandingConfig:
    """The height above which a tracked body counts as standing."""

    max_threshold_m: float = 1.35  # Applies until the body has walked upright, and from a stature of 1.7 m.
    stature_fraction: float = 0.8
    min_upright_score: float = 0.5  # Of `upright_body`, for a cloud's top to count as the stature.


STANDING_CONFIG = StandingConfig()


class Evidence:
    """Once somebody is taken for a person, curling up or being half hidden does not count against them.

    A thing that is `shed` began as part of a person, as a coat, a quilt or a pushed chair does.
    """

    def __init__(self, origin: Cloud, shed: bool) -> None:
        self.odds = FIRST_ODDS
        self._origin, self._shed = origin, shed
        self._faint_head = FAINT_SHED_HEAD if shed else FAINT_HEAD
        self.door_like = False  # it was a slab, and has shown no head since
        self._best_upright = self._upright_s = 0.0
        self._lowest_top_m, self._highest_top_m = math.inf, 0.0
        self._stature_m = 0.0  # The highest upright top after walking; 0 until then.
        self._stood: tuple[float, Cloud, np.ndarray] | None = None  # when last, how, and that picture

    @property
    def probability(self) -> float:
        return 1 / (1 + math.exp(-self.odds))

    @property
    def standing_threshold_m(self) -> float:
        """The height of the top above which this body is standing."""
        relative_m = STANDING_CONFIG.stature_fraction * self._stature_m or math.inf
        return min(relative_m, STANDING_CONFIG.max_threshold_m)

    def weigh(self, cloud: Cloud, head_score: float, view: View, elapsed_s: float) -> None:
        self._update_stature(cloud)
        look_s = min(elapsed_s, LONGEST_LOOK_S)
        gain = -SLAB_ODDS_PER_S if slab(cloud) else 0.0
        if gain or self.door_like:
            self.door_like = head_score < LIKELY_HEAD
            gain *= self.door_like
        if not gain and self.odds < SURE_ODDS:
            gain = self._support(cloud, head_score, view, look_s) - DOUBT_ODDS_PER_S * (self.odds <= 0)
        self.odds = min(max(self.odds + gain * look_s, FIRST_ODDS), SURE_ODDS)

    def take_for_a_pet(self) -> None:
        self.odds, self._faint_head = FIRST_ODDS, FAINT_PET_HEAD
        self._best_upright = self._upright_s = 0.0

    def left_behind(self, cloud: Cloud, time_s: float, depth_m: np.ndarray) -> bool:
        """Whether all that remains is a thing that already lay there while the person stood over it."""
        if cloud.top_m > self.standing_threshold_m:
            self._stood = time_s, cloud, depth_m
        if self._stood is None:
            return False
        stood_s, body, then_m = self._stood
        if time_s - stood_s > LEFT_BEHIND_S or cloud.top_m > body.top_m - STOOPED_M:
            return False
        now_m = depth_m.ravel()[cloud.pixels]
        unchanged = np.abs(then_m.ravel()[cloud.pixels] - now_m) < tolerance_m(now_m) / 2
        return bool(unchanged.mean() > UNCHANGED_SHARE)

    def _update_stature(self, cloud: Cloud) -> None:
        """Raise the stature to the top of `cloud`, if it is upright and has walked from its origin."""
        if (
            cloud.top_m > self._stature_m
            and cloud.apart_m(self._origin) > WALKED_M
            and upright_body(cloud) > STANDING_CONFIG.min_upright_score
        ):
            self._stature_m = cloud.top_m

    def _support(self, cloud: Cloud, head_score: float, view: View, look_s: float) -> float:
        upright = 0.0 if self.door_like else upright_body(cloud)
        self._upright_s += look_s * (upright > 0)
        if self._upright_s > GLIMPSE_S:
            self._best_upright = max(self._best_upright, upright)
        if cloud.area_m2 > BUST_M2 and not view.at_edge(cloud.pixels[cloud.heights_m == cloud.top_m]):
            self._lowest_top_m = min(self._lowest_top_m, cloud.top_m)
            self._highest_top_m = max(self._highest_top_m, cloud.top_m)
        walked = cloud.apart_m(self._origin) > WALKED_M
        stooped = self._highest_top_m - self._lowest_top_m > STOOPED_M
        gain = MOVING_ODDS_PER_S * max(upright * walked, self._best_upright * stooped)
        if walked and max(cloud.top_m, self._highest_top_m) < PET_TOP_M:
            self._faint_head = FAINT_PET_HEAD
        gain += HEAD_ODDS_PER_S * max(head_score - self._faint_head, 0) / (1 - self._faint_head)
        return gain if self._shed else gain + LYING_ODDS_PER_S * lying_body(cloud)
