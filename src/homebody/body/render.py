"""Ray casting of solids, each only within its own patch of the picture."""

# mypy: allow-untyped-decorators

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from homebody.body.solids import AXES, BALL, BOX, CENTRE, COLOUR, KIND, LABEL, PATTERN, REFLECTANCE, TAPER
from homebody.core.camera import Intrinsics

NOTHING_M = 1000.0  # the depth where no solid was hit
NEAREST_M = 0.05
AMBIENT = 0.62
MOTTLE_M = 0.09
_OVERHEAD_LIGHT = np.array([0.3, -0.8, -0.52])
_MOTTLE = np.random.default_rng(0).uniform(-1, 1, (16, 16, 16))


@dataclass(frozen=True, slots=True)
class Canvas:
    """What a perfect camera would see."""

    intrinsics: Intrinsics
    depth_m: np.ndarray  # float32
    colour: np.ndarray  # uint8 RGB
    echo: np.ndarray  # float32: the share of a depth sensor's light that each surface sends back
    labels: np.ndarray  # int16: the label of the solid seen

    @classmethod
    def blank(cls, intrinsics: Intrinsics) -> Self:
        shape = (intrinsics.height, intrinsics.width)
        depth_m, echo = np.full(shape, NOTHING_M, np.float32), np.zeros(shape, np.float32)
        return cls(intrinsics, depth_m, np.zeros((*shape, 3), np.uint8), echo, np.zeros(shape, np.int16))

    def copy(self) -> Canvas:
        layers = (self.depth_m, self.colour, self.echo, self.labels)
        return Canvas(self.intrinsics, *(layer.copy() for layer in layers))

    def draw(self, solids: np.ndarray, to_light: np.ndarray = _OVERHEAD_LIGHT) -> None:
        """Add solids (n, SOLID_SIZE). They and the unit vector `to_light` are in camera coordinates."""
        lens = self.intrinsics
        inverses = np.linalg.inv(solids[:, AXES:].reshape(-1, 3, 3))
        across = (np.arange(lens.width) - lens.cx) / lens.fx
        down = (np.arange(lens.height) - lens.cy) / lens.fy
        pixels = np.ceil(outlines(solids, lens) * np.tile((lens.width, lens.height), 2) - 0.5)
        patches = np.clip(pixels, 0, np.tile((lens.width, lens.height), 2)).astype(np.int64)
        layers = (self.depth_m, self.colour, self.echo, self.labels)
        _cast(solids, inverses, patches, across, down, to_light, _MOTTLE, *layers)


def outlines(solids: np.ndarray, lens: Intrinsics) -> np.ndarray:
    """Boxes (n, 4) in picture units that hold the solids: tight for balls, everything for one that the
    camera's plane cuts, and empty for one behind it.
    """
    boxes = np.empty((len(solids), 4))
    _bound(solids, boxes)
    scale, centre = np.array([lens.fx, lens.fy] * 2), np.array([lens.cx, lens.cy] * 2)
    return (boxes * scale + centre + 0.5) / np.array([lens.width, lens.height] * 2)


@njit(cache=True)
def _bound(solids: np.ndarray, boxes: np.ndarray) -> None:
    for index in range(len(solids)):
        row = solids[index]
        for axis in range(2):
            low, high = _ball_span(row, axis) if row[KIND] == BALL else _corner_span(row, axis)
            boxes[index, axis], boxes[index, axis + 2] = low, high


@njit(cache=True)
def _ball_span(row: np.ndarray, axis: int) -> tuple[float, float]:
    """The slopes of the two planes through the camera that touch an ellipsoid."""
    c, z = row[CENTRE + axis], row[CENTRE + 2]
    cc, cz, zz = c * c, c * z, z * z
    for k in range(3):
        a, b = row[AXES + 3 * axis + k], row[AXES + 6 + k]
        cc, cz, zz = cc - a * a, cz - a * b, zz - b * b
    if zz <= 0:
        return -NOTHING_M, NOTHING_M
    if z < 0:
        return NOTHING_M, -NOTHING_M
    half = np.sqrt(max(cz * cz - cc * zz, 0.0))
    return (cz - half) / zz, (cz + half) / zz


@njit(cache=True)
def _corner_span(row: np.ndarray, axis: int) -> tuple[float, float]:
    low, high, behind = NOTHING_M, -NOTHING_M, 0
    for corner in range(8):
        w = 1.0 if corner & 4 else -1.0
        radius = 1 + row[TAPER] * w
        u, v = radius if corner & 1 else -radius, radius if corner & 2 else -radius
        first = AXES + 3 * axis
        c = row[CENTRE + axis] + u * row[first] + v * row[first + 1] + w * row[first + 2]
        z = row[CENTRE + 2] + u * row[AXES + 6] + v * row[AXES + 7] + w * row[AXES + 8]
        if z < NEAREST_M:
            behind += 1
        else:
            low, high = min(low, c / z), max(high, c / z)
    return (-NOTHING_M, NOTHING_M) if 0 < behind < 8 else (low, high)


type Vector = tuple[float, float, float]
type Hit = tuple[float, float, float, float]  # the distance along the ray, then the normal there


@njit(cache=True, fastmath=True)
def _hit_ball(o: Vector, d: Vector) -> Hit:
    a = d[0] * d[0] + d[1] * d[1] + d[2] * d[2]
    b = o[0] * d[0] + o[1] * d[1] + o[2] * d[2]
    gap = b * b - a * (o[0] * o[0] + o[1] * o[1] + o[2] * o[2] - 1)
    if gap < 0:
        return NOTHING_M, 0.0, 0.0, 0.0
    t = (-b - np.sqrt(gap)) / a
    return t, o[0] + t * d[0], o[1] + t * d[1], o[2] + t * d[2]


@njit(cache=True, fastmath=True)
def _slab(origin: float, direction: float) -> tuple[float, float]:
    """Where a ray enters and leaves the space between -1 and 1."""
    inverse = 1 / direction if abs(direction) > 1e-12 else 1e12
    return -origin * inverse - abs(inverse), -origin * inverse + abs(inverse)


@njit(cache=True, fastmath=True)
def _hit_box(o: Vector, d: Vector) -> Hit:
    (x, x_out), (y, y_out), (z, z_out) = _slab(o[0], d[0]), _slab(o[1], d[1]), _slab(o[2], d[2])
    t = max(x, y, z)
    if t > min(x_out, y_out, z_out):
        return NOTHING_M, 0.0, 0.0, 0.0
    return t, -d[0] if t == x else 0.0, -d[1] if t == y else 0.0, -d[2] if t == z else 0.0


@njit(cache=True, fastmath=True)
def _hit_tube(o: Vector, d: Vector, taper: float) -> Hit:
    radius, growth = 1 + taper * o[2], taper * d[2]
    enter, leave = _slab(o[2], d[2])
    if (o[0] + enter * d[0]) ** 2 + (o[1] + enter * d[1]) ** 2 <= (radius + enter * growth) ** 2:
        return enter, 0.0, 0.0, -d[2]
    a = d[0] * d[0] + d[1] * d[1] - growth * growth
    b = o[0] * d[0] + o[1] * d[1] - radius * growth
    gap = b * b - a * (o[0] * o[0] + o[1] * o[1] - radius * radius)
    t = (-b - np.sqrt(gap)) / a if gap >= 0 and a != 0 else NOTHING_M
    if not enter <= t <= leave:
        return NOTHING_M, 0.0, 0.0, 0.0
    return t, o[0] + t * d[0], o[1] + t * d[1], -taper * (radius + t * growth)


@njit(cache=True, fastmath=True)
def _apply(m: np.ndarray, x: float, y: float, z: float) -> Vector:
    return (
        m[0, 0] * x + m[0, 1] * y + m[0, 2] * z,
        m[1, 0] * x + m[1, 1] * y + m[1, 2] * z,
        m[2, 0] * x + m[2, 1] * y + m[2, 2] * z,
    )


@njit(cache=True, fastmath=True)
def _cast(
    solids: np.ndarray,
    inverses: np.ndarray,
    patches: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    light: np.ndarray,
    mottle: np.ndarray,
    depth_m: np.ndarray,
    colour: np.ndarray,
    echo: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Rays are taken into each solid's own coordinates, where distance along them is still depth."""
    for index in range(len(solids)):
        row, inverse, normals = solids[index], inverses[index], inverses[index].T
        o = _apply(inverse, -row[CENTRE], -row[CENTRE + 1], -row[CENTRE + 2])
        cells_x, cells_y, cells_z = _mottle_cells(row, 0), _mottle_cells(row, 1), _mottle_cells(row, 2)
        for v in range(patches[index, 1], patches[index, 3]):
            for u in range(patches[index, 0], patches[index, 2]):
                x, y = across[u], down[v]
                d = _apply(inverse, x, y, 1.0)
                if row[KIND] == BALL:
                    t, nx, ny, nz = _hit_ball(o, d)
                elif row[KIND] == BOX:
                    t, nx, ny, nz = _hit_box(o, d)
                else:
                    t, nx, ny, nz = _hit_tube(o, d, row[TAPER])
                if not NEAREST_M < t < depth_m[v, u]:
                    continue
                nx, ny, nz = _apply(normals, nx, ny, nz)
                scale = 1 / np.sqrt(nx * nx + ny * ny + nz * nz + 1e-30)
                facing = -(nx * x + ny * y + nz) * scale / np.sqrt(x * x + y * y + 1)
                lit = (nx * light[0] + ny * light[1] + nz * light[2]) * scale
                spot = mottle[
                    int((o[0] + t * d[0] + 1.01) * cells_x) & 15,
                    int((o[1] + t * d[1] + 1.01) * cells_y) & 15,
                    int((o[2] + t * d[2] + 1.01) * cells_z) & 15,
                ]
                shade = (AMBIENT + 0.3 * max(lit, -0.6) + 0.2 * facing) * (1 + row[PATTERN] * spot)
                depth_m[v, u], echo[v, u], labels[v, u] = (
                    t,
                    row[REFLECTANCE] * (0.2 + 0.8 * facing),
                    row[LABEL],
                )
                for channel in range(3):
                    colour[v, u, channel] = min(255 * shade * row[COLOUR + channel], 255.0)


@njit(cache=True, fastmath=True)
def _mottle_cells(row: np.ndarray, axis: int) -> float:
    first = AXES + axis
    return np.sqrt(row[first] ** 2 + row[first + 3] ** 2 + row[first + 6] ** 2) / MOTTLE_M
