"""A clothed body round any joints, whether keyframed or captured."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from homebody.body import skeleton as sk
from homebody.body.skeleton import Build, Joint, axes_along, unit
from homebody.body.solids import BALL, TUBE, Surface, solid

DARK_CLOTH = Surface((0.05, 0.05, 0.06), reflectance=0.05, pattern=0.2)
_EYES = Surface((0.12, 0.09, 0.08))
_LIPS = Surface((0.5, 0.25, 0.24))
_HAIR_COLOURS = ((0.75, 0.75, 0.73), (0.5, 0.5, 0.5), (0.3, 0.2, 0.12), (0.08, 0.07, 0.06), (0.62, 0.5, 0.3))
_PALE_SKIN, _DEEP_SKIN = np.array([0.92, 0.72, 0.62]), np.array([0.35, 0.22, 0.15])


@dataclass(frozen=True, slots=True)
class Outfit:
    skin: Surface
    hair: Surface
    top: Surface
    trousers: Surface
    shoes: Surface
    long_sleeves: bool = True
    long_hair: bool = False
    skirt: bool = False

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        def cloth(brightest: float) -> Surface:
            red, green, blue = rng.uniform(0.15, brightest) * rng.uniform(0.35, 1.0, 3)
            return Surface((red, green, blue), rng.uniform(0.3, 0.8), rng.uniform(0.05, 0.3))

        red, green, blue = _PALE_SKIN + rng.beta(1, 2) * (_DEEP_SKIN - _PALE_SKIN)
        hair = _HAIR_COLOURS[rng.integers(len(_HAIR_COLOURS))]
        return cls(
            skin=Surface((red, green, blue), pattern=0.02),
            hair=Surface(hair, reflectance=0.06 + 0.45 * hair[0], pattern=0.2),
            top=cloth(1.0),
            trousers=cloth(0.6),
            shoes=cloth(0.3),
            long_sleeves=rng.random() < 0.7,
            long_hair=rng.random() < 0.3,
            skirt=rng.random() < 0.2,
        )


def flesh(joints: np.ndarray, build: Build, outfit: Outfit) -> np.ndarray:
    """Solids (..., count, SOLID_SIZE) round joints (..., len(Joint), 3)."""
    body = _Body(joints, build, outfit)
    body.add_trunk()
    body.add_head()
    for side in sk.SIDES:
        body.add_arm(side)
        body.add_leg(side)
    return np.stack(body.solids, axis=-2)


class _Body:
    """Collects the solids. Sizes are in statures, and forward, sideways, lengthways in that order."""

    def __init__(self, joints: np.ndarray, build: Build, outfit: Outfit) -> None:
        self.at = at = np.moveaxis(joints, -2, 0)
        self.build, self.outfit = build, outfit
        self.limb = build.girth**0.7  # limbs thicken less than the trunk
        self.solids: list[np.ndarray] = []
        lower, upper = at[Joint.WAIST] - at[Joint.PELVIS], at[Joint.NECK] - at[Joint.WAIST]
        self.pelvis = axes_along(lower, np.cross(at[Joint.LEFT_HIP] - at[Joint.RIGHT_HIP], lower))
        self.chest = axes_along(upper, np.cross(at[Joint.LEFT_SHOULDER] - at[Joint.RIGHT_SHOULDER], upper))

    def ball(
        self,
        origin: np.ndarray,
        axes: np.ndarray,
        offset: tuple[float, float, float],
        radii: tuple[float, float, float],
        surface: Surface,
    ) -> None:
        centre = origin + axes @ np.array(offset) * self.build.height_m
        self.solids.append(solid(BALL, centre, axes * np.array(radii) * self.build.height_m, surface))

    def tube(
        self,
        ends: tuple[np.ndarray, np.ndarray],
        radii: tuple[float, float],
        surface: Surface,
        forward: np.ndarray | None = None,
        width: float = 1.0,
    ) -> np.ndarray:
        """Adds a tube that is `width` times as wide as it is deep, and returns its axes."""
        span = ends[1] - ends[0]
        axes = axes_along(span, np.array([0.31, 0.57, 0.76]) if forward is None else forward)
        radius_m = (radii[0] + radii[1]) / 2 * self.build.height_m
        half_axes = axes * (radius_m, radius_m * width, 0.0)
        half_axes[..., 2] = span / 2
        taper = (radii[1] - radii[0]) / (radii[0] + radii[1])
        self.solids.append(solid(TUBE, ends[0] + span / 2, half_axes, surface, taper))
        return axes

    def bone(self, start: np.ndarray, end: np.ndarray, radii: tuple[float, float], surface: Surface) -> None:
        """A tube with a rounded start."""
        first, second = radii[0] * self.limb, radii[1] * self.limb
        self.ball(start, self.tube((start, end), (first, second), surface), (0, 0, 0), (first,) * 3, surface)

    def add_trunk(self) -> None:
        pelvis, waist, neck = self.at[Joint.PELVIS], self.at[Joint.WAIST], self.at[Joint.NECK]
        girth, top = self.build.girth, self.outfit.top
        wide = girth**0.6
        waist_depth, waist_width = 0.06 * girth, 0.085 * wide
        chest_depth, chest_width = 0.064 * wide, 0.094 * wide**0.5 * self.build.shoulders
        ribs = waist + 0.62 * (neck - waist)
        seat = (0.068 * girth, 0.1 * wide, 0.07)
        self.ball(pelvis, self.pelvis, (-0.006, 0, 0.008), seat, self.outfit.trousers)
        hem = pelvis + 0.2 * (waist - pelvis)
        self.tube((hem, waist), (0.069 * girth, waist_depth), top, self.pelvis[..., 0], 1.46 * wide / girth)
        belly = (0.03 * (girth - 0.9), 0, 0)
        self.ball(waist, self.pelvis, belly, (waist_depth * 1.04, waist_width, 0.085), top)
        self.tube(
            (waist, ribs), (waist_depth, chest_depth), top, self.chest[..., 0], chest_width / chest_depth
        )
        self.ball(ribs, self.chest, (0, 0, 0), (chest_depth * 1.03, chest_width * 1.03, 0.075), top)

    def add_head(self) -> None:
        skull, outfit = self.at[Joint.SKULL], self.outfit
        head = axes_along(self.at[Joint.CROWN] - skull, self.at[Joint.NOSE] - skull)
        self.bone(self.at[Joint.NECK], skull + head[..., 2] * 0.03, (0.033, 0.029), outfit.skin)
        self.ball(skull, head, (0.004, 0, 0.055), (0.055, 0.044, 0.05), outfit.skin)
        self.ball(skull, head, (0.02, 0, 0.022), (0.039, 0.037, 0.048), outfit.skin)
        self.ball(skull, head, (0.059, 0, 0.028), (0.009, 0.008, 0.014), outfit.skin)
        self.ball(skull, head, (0.052, 0, 0.003), (0.005, 0.013, 0.004), _LIPS)
        self.ball(skull, head, (-0.005, 0, 0.063), (0.057, 0.048, 0.048), outfit.hair)
        if outfit.long_hair:
            self.ball(skull, head, (-0.02, 0, 0.025), (0.044, 0.054, 0.068), outfit.hair)
        for outward in sk.OUTWARD:
            self.ball(skull, head, (0.05, 0.018 * outward, 0.046), (0.006, 0.009, 0.005), _EYES)
            self.ball(skull, head, (0.0, 0.044 * outward, 0.037), (0.009, 0.005, 0.016), outfit.skin)

    def add_arm(self, side: int) -> None:
        shoulder, elbow, wrist, fingers = self.at[Joint.LEFT_SHOULDER + side : Joint.LEFT_HIP : 2]
        top, skin = self.outfit.top, self.outfit.skin
        collar = self.at[Joint.NECK] - self.chest @ np.array([0.008, 0.0, 0.022]) * self.build.height_m
        self.tube((collar, shoulder), (0.038 * self.limb, 0.029 * self.limb), top, self.chest[..., 0])
        self.bone(shoulder, elbow, (0.031, 0.025), top)
        self.bone(elbow, wrist, (0.025, 0.017), top if self.outfit.long_sleeves else skin)
        hand = axes_along(fingers - wrist, self.chest[..., 1] + 0.1 * self.chest[..., 0])
        self.ball(wrist, hand, (0, 0, 0.038), (0.014, 0.024, 0.05), skin)

    def add_leg(self, side: int) -> None:
        hip, knee, ankle, toes = self.at[Joint.LEFT_HIP + side :: 2]
        cloth, skirt = self.outfit.trousers, self.outfit.skirt
        self.bone(hip, knee, (0.052, 0.056 if skirt else 0.036), cloth)
        calf, lower = knee + 0.3 * (ankle - knee), self.outfit.skin if skirt else cloth
        self.bone(knee, calf, (0.034, 0.034), lower)
        self.bone(calf, ankle, (0.034, 0.02 if skirt else 0.026), lower)
        foot = axes_along(toes - ankle, unit(knee - ankle) + 0.01 * self.pelvis[..., 0])
        self.ball(ankle, foot, (-0.008, 0, 0.04), (0.025, 0.029, 0.078), self.outfit.shoes)
        self.ball(ankle, foot, (-0.014, 0, 0.002), (0.028, 0.024, 0.032), self.outfit.shoes)
