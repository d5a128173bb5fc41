"""Things that are no people, many of them round on top or as wide as shoulders.

Each is solids about its own origin, facing along x, standing at height 0.
"""

from collections.abc import Callable

import numpy as np

from homebody.body.pose import rotation
from homebody.body.solids import BALL, BOX, TUBE, Surface, solid, transformed
from homebody.simulation.pets import Pet
from homebody.simulation.spot import Spot
from homebody.simulation.world import World

Random = np.random.Generator
type Thing = Callable[[Random], np.ndarray]
DARK_SHARE = 0.15
_GREY = (0.5, 0.5, 0.5)


def surface(rng: Random, dark_share: float = DARK_SHARE) -> Surface:
    """A dark one reads in blotches or not at all."""
    return Surface(_GREY, rng.uniform(0.01, 0.14) if rng.random() < dark_share else rng.uniform(0.25, 0.85))


def part(
    kind: int,
    centre_m: np.typing.ArrayLike,
    radii_m: np.typing.ArrayLike,
    finish: Surface,
    turn: np.ndarray | None = None,
    taper: float = 0.0,
) -> np.ndarray:
    axes = (np.eye(3) if turn is None else turn) * np.asarray(radii_m)
    return solid(kind, np.asarray(centre_m, float), axes, finish, taper)


def placed(solids: np.ndarray, spot: Spot, height_m: float = 0.0) -> np.ndarray:
    return transformed(solids, spot.axes, spot.point(0, 0, height_m))


def _pole(rng: Random, height_m: float) -> np.ndarray:
    return part(TUBE, (0, 0, height_m / 2), (*[rng.uniform(0.01, 0.03)] * 2, height_m / 2), surface(rng))


def _askew(rng: Random, spread_deg: float) -> np.ndarray:
    return rotation(rng.normal(0, spread_deg), rng.uniform(0, 360))


def plant(rng: Random, height_m: float) -> np.ndarray:
    pot_m, spread_m, leaf = rng.uniform(0.08, 0.2), rng.uniform(0.08, 0.35), surface(rng, 0.05)
    rows = [part(TUBE, (0, 0, pot_m), [pot_m] * 3, surface(rng), taper=0.15), _pole(rng, 0.8 * height_m)]
    leaves = rng.integers(4, 30)
    for _ in range(leaves):
        centre_m = (*rng.uniform(-spread_m, spread_m, 2), rng.uniform(0.4, 1.0) * height_m)
        radii_m = rng.uniform(0.2, 1.0, 3) * 0.55 / leaves**0.5
        rows.append(part(BALL, centre_m, radii_m, leaf, _askew(rng, 60)))
    return np.array(rows)


def lamp(rng: Random, height_m: float) -> np.ndarray:
    """Or a fan, or a globe."""
    radius_m, kind = rng.uniform(0.07, 0.22), rng.choice((TUBE, BALL))
    radii_m = (radius_m * rng.choice((1, 1, 0.4)), radius_m, radius_m * rng.uniform(0.6, 1.2))
    shade = part(kind, (0, 0, height_m), radii_m, surface(rng), taper=-rng.uniform(0, 0.4) * (kind == TUBE))
    return np.array([_pole(rng, height_m), shade])


def coat(rng: Random, top_m: float) -> np.ndarray:
    """On a hanger or a chair's back it has shoulders; on a hook it hangs from a point or from its hood."""
    cloth, half_m = surface(rng), rng.uniform(0.3, min(0.55, top_m / 2))
    wide_m, thick_m = rng.uniform(0.14, 0.27), rng.uniform(0.05, 0.13)
    taper = -rng.uniform(0, 0.55)
    shoulders_m = wide_m * (1 + taper)
    rows = [
        part(TUBE, (0, 0, top_m - 0.07 - half_m), (thick_m, wide_m, half_m), cloth, taper=taper),
        part(BALL, (0, 0, top_m - 0.08), (thick_m * (1 + taper), shoulders_m * 1.1, 0.08), cloth),
    ]
    for side in (-1, 1):
        centre_m = (rng.normal(0, 0.03), side * shoulders_m, top_m - 0.4)
        rows.append(part(BALL, centre_m, (0.05, 0.06, 0.33), cloth, _askew(rng, 6)))
    if rng.random() < 0.4:
        rows.append(
            part(BALL, (0.03, 0, top_m - 0.06), rng.uniform((0.03, 0.05, 0.07), (0.07, 0.1, 0.13)), cloth)
        )
    return np.array(rows)


def coat_stand(rng: Random) -> np.ndarray:
    height_m = rng.uniform(1.5, 1.95)
    hooks = [Spot(0, 0, rng.uniform(0, 360)).moved(0.1) for _ in range(rng.integers(1, 4))]
    coats = [placed(coat(rng, height_m - rng.uniform(0, 0.2)), hook) for hook in hooks]
    return np.vstack([_pole(rng, height_m), *coats])


def office_chair(rng: Random, seat_m: float = 0.46) -> np.ndarray:
    cloth, half_m, wide_m = surface(rng, 0.35), rng.uniform(0.18, 0.34), rng.uniform(0.19, 0.27)
    rows = [
        _pole(rng, seat_m),
        part(BOX, (0, 0, seat_m - 0.04), (0.23, 0.23, 0.04), cloth),
        part(rng.choice((BALL, BOX)), (-0.24, 0, seat_m + 0.05 + half_m), (0.04, wide_m, half_m), cloth),
    ]
    if rng.random() < 0.3:
        radii_m = (0.035, rng.uniform(0.11, 0.17), 0.07)
        rows.append(part(rng.choice((BALL, BOX)), (-0.26, 0, seat_m + 0.12 + 2 * half_m), radii_m, cloth))
    return np.array(rows)


def screen(rng: Random) -> np.ndarray:
    radii_m = rng.uniform((0.015, 0.16, 0.12), (0.05, 0.3, 0.19))
    radii_m[0] = 0.18 if rng.random() < 0.2 else radii_m[0]
    return np.array([_pole(rng, 0.15), part(BOX, (0, 0, 0.1 + radii_m[2]), radii_m, surface(rng, 0.6))])


def pile(rng: Random, size_m: float = 0.2) -> np.ndarray:
    """Boxes, bags, pots and cushions, one on another."""
    rows, height_m = [], 0.0
    for _ in range(rng.integers(1, 4)):
        kind, radii_m = rng.choice((BALL, BOX, BOX, TUBE)), rng.uniform(0.25, 1.0, 3) * size_m
        centre_m = (*rng.normal(0, size_m / 4, 2), height_m + radii_m[2])
        rows.append(part(kind, centre_m, radii_m, surface(rng), _askew(rng, 8)))
        height_m += 1.8 * radii_m[2]
    return np.array(rows)


def pet(rng: Random) -> np.ndarray:
    """From a cat to a large dog: lying, standing, or sitting up."""
    size_m, lying = rng.uniform(0.22, 0.65), float(rng.random() < 0.3)
    solids = Pet(World(), rng, size_m, surface(rng), Spot(0, 0), lying=lying).solids(np.zeros(1))[0]
    if lying or rng.random() < 0.5:
        return solids
    return transformed(solids, rotation(-rng.uniform(25, 50), 0), np.array([0.4, 0, 0.05]) * size_m)


def curtain(rng: Random) -> np.ndarray:
    cloth, folds = surface(rng, 0.5), np.cumsum(rng.uniform(0.06, 0.16, rng.integers(4, 14)))
    low_m, high_m = rng.choice((0.0, 0.9)), rng.uniform(1.9, 2.5)
    radii_m = (0.06, 0.08, (high_m - low_m) / 2)
    return np.array(
        [part(TUBE, (rng.normal(0, 0.03), y, (low_m + high_m) / 2), radii_m, cloth) for y in folds]
    )


def panel(rng: Random) -> np.ndarray:
    """An open door, a partition, a pillar or a refrigerator."""
    radii_m = rng.uniform((0.02, 0.1, 0.55), (rng.choice((0.03, 0.3)), 0.5, 1.15))
    return part(BOX, (0, 0, radii_m[2]), radii_m, surface(rng))[None]


def wall_shelf(rng: Random) -> np.ndarray:
    height_m = rng.uniform(0.9, 1.8)
    board = part(BOX, (0, 0, height_m), (0.14, 0.5, 0.015), surface(rng))
    return np.vstack([board, *(placed(pile(rng, 0.13), Spot(0, y), height_m) for y in (-0.3, 0, 0.3))])


ON_FLOOR: tuple[Thing, ...] = (
    lambda rng: plant(rng, rng.uniform(0.7, 1.9)),
    lambda rng: lamp(rng, rng.uniform(1.0, 1.8)),
    lambda rng: pile(rng, 0.36),
    coat_stand,
    office_chair,
    pet,
    panel,
)
ON_TOP: tuple[Thing, ...] = (
    lambda rng: plant(rng, rng.uniform(0.3, 0.8)),
    lambda rng: lamp(rng, rng.uniform(0.25, 0.55)),
    screen,
    screen,
    pile,
    pile,
)
ON_SEAT: tuple[Thing, ...] = (pet, lambda rng: pile(rng, 0.24))
ON_WALL: tuple[Thing, ...] = (lambda rng: coat(rng, rng.uniform(1.4, 1.9)), curtain, wall_shelf)
