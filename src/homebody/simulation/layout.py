"""Random furnished rooms, written as the scene lines of a script."""

from collections.abc import Callable

import numpy as np

from homebody.simulation import setting
from homebody.simulation.director import stage
from homebody.simulation.furniture import MODELS, Piece
from homebody.simulation.script import Script
from homebody.simulation.spot import Spot

ACCESS_M = 0.95  # kept clear before furniture that is used
STANCE_M = 0.35
_STANCES_APART_M = 1.25
_TRIES = 150
_CHEST_M = 1.15
_EDGE_BAND = (0.42, 0.485)  # from the picture's centre, for a body that the edge cuts

Suits = Callable[[Spot], bool]


class Layout:
    """Adds pieces one at a time, wherever they leave the earlier ones usable."""

    def __init__(self, rng: np.random.Generator, lines: list[str]) -> None:
        """`lines` give the seed, the room and the camera."""
        self.rng, self.lines = rng, list(lines)
        self.world = stage(Script("\n".join(lines)))
        self._kept_clear = self.world.camera_spot.xy[None]
        self._stances: list[Spot] = []
        self._sightlines = np.empty((0, 3))

    def in_full_view(self, stance: Spot) -> bool:
        return bool(
            (
                np.abs(self.world.project(np.array([stance.point(), stance.point(0, 0, 1.6)])) - 0.5) < 0.47
            ).all()
        )

    def at_pictures_edge(self, stance: Spot) -> bool:
        x, y = np.abs(self.world.project(stance.point(0, 0, 1.1)) - 0.5)
        return bool(
            _EDGE_BAND[0] < x < _EDGE_BAND[1] and y < 0.35 and stance.distance_m(self.world.camera_spot) > 2.2
        )

    def add_door(self) -> None:
        threshold = self._against_wall(1.4, 0.0)
        while threshold.distance_m(self.world.camera_spot) < 2:
            threshold = self._against_wall(1.4, 0.0)
        self._kept_clear = np.vstack([self._kept_clear, _patch(threshold, (0, 1.4), 0.65)])
        x, y = threshold.moved(0.1).xy
        self.lines.append(f"door at {x:.2f} {y:.2f}")
        setting.door(self.world, at=(x, y))

    def add(
        self, kind: str, suits: Suits | None = None, free_standing: bool = False, chairs: int = 0
    ) -> bool:
        """Whether a place was found. `suits` judges the spot where somebody would stand to use the piece,
        whose chest is then kept in the camera's sight; their legs may be hidden.
        """
        model = MODELS[kind]
        width_m, depth_m = np.round(
            np.array([model.width_m, model.depth_m]) * self.rng.uniform(0.95, 1.12, 2), 2
        )
        model = model._replace(width_m=width_m, depth_m=depth_m)
        for _ in range(_TRIES):
            spot = self._anywhere() if free_standing else self._against_wall(width_m, depth_m / 2 + 0.03)
            piece = Piece(kind, kind, model, spot, self.world.home.wall)
            stance = piece.front(STANCE_M)
            access = _access(piece, chairs)
            if suits and not (suits(stance) and self._apart(stance) and self._in_sight(stance)):
                continue
            if self._fits(piece, access):
                self._accept(piece, access, chairs)
                if suits:
                    self._sightlines = np.vstack([self._sightlines, self._sightline(stance)])
                return True
        return False

    def free_places(self, count: int) -> list[str]:
        """Up to `count` places to stand, well apart, as a script writes them."""
        places: list[Spot] = []
        for spot in (self._anywhere() for _ in range(_TRIES)):
            apart = all(spot.distance_m(other) > 0.7 for other in places)
            if apart and len(places) < count and self.world.home.clearance_m(spot.xy) > 0.55:
                places.append(spot)
        return [f"{spot.x:.2f} {spot.y:.2f}" for spot in places]

    def _apart(self, stance: Spot) -> bool:
        return all(stance.distance_m(other) > _STANCES_APART_M for other in self._stances)

    def _sightline(self, stance: Spot) -> np.ndarray:
        eye = self.world.camera_spot.point(0, 0, self.world.camera.mount.height_m)
        return np.linspace(eye, stance.point(0, 0, _CHEST_M), 40)

    def _in_sight(self, stance: Spot) -> bool:
        return not any(_blocks(piece, self._sightline(stance)) for piece in self.world.home.pieces)

    def _against_wall(self, width_m: float, out_m: float) -> Spot:
        wall, length_m = self.world.home.walls()[self.rng.integers(4)]
        return wall.moved(out_m, self.rng.uniform(-0.5, 0.5) * (length_m - width_m))

    def _anywhere(self) -> Spot:
        x, y = self.rng.uniform(0.3, 1.7, 2) * self.world.home.centre
        return Spot(x, y, round(90 * self.rng.integers(4) + self.rng.normal(0, 10)) % 360)

    def _fits(self, piece: Piece, access: np.ndarray) -> bool:
        model, home = piece.model, self.world.home
        footprint = _patch(piece.spot, (-model.depth_m / 2, model.depth_m / 2), model.width_m / 2)
        if piece.kind == "rug":
            return bool(home.inside_m(footprint).min() > 0)
        return bool(
            piece.distance_m(self._kept_clear).min() > 0.02
            and not _blocks(piece, self._sightlines)
            and home.clearance_m(footprint).min() >= 0
            and home.clearance_m(access).min() > 0.05
        )

    def _accept(self, piece: Piece, access: np.ndarray, chairs: int) -> None:
        model = piece.model
        self.world.home.pieces.append(piece)
        dark = " dark" if model.soft and self.rng.random() < 0.15 else ""
        self.lines.append(f"{piece.kind} {_placement(piece.spot)} size {model.width_m} {model.depth_m}{dark}")
        for number, turn_deg in enumerate((0, 180)[:chairs], start=1):
            spot = piece.spot.moved(turn_deg=turn_deg).moved(model.depth_m / 2 + 0.15, 0, 180)
            self.lines.append(f"chair {piece.kind}_chair_{number} {_placement(spot)}")
        if piece.kind != "rug":
            self._kept_clear = np.vstack([self._kept_clear, access])
            self._stances.append(piece.front(STANCE_M))


def _blocks(piece: Piece, points_m: np.ndarray) -> bool:
    top_m = piece.model.height_m * max(part.up[1] for part in piece.model.parts)
    return bool(((piece.distance_m(points_m[:, :2]) < 0.1) & (points_m[:, 2] < top_m)).any())


def _placement(spot: Spot) -> str:
    return f"at {spot.x:.2f} {spot.y:.2f} facing {spot.heading_deg % 360:.0f}"


def _access(piece: Piece, chairs: int) -> np.ndarray:
    """Floor points that must stay clear for a piece to be used."""
    half_m = piece.model.depth_m / 2
    if chairs:
        return _patch(piece.spot, (-half_m - 1.15 if chairs > 1 else half_m, half_m + 1.15), 0.85)
    return _patch(
        piece.front(),
        (0, 0.1 if piece.kind in ("plant", "coat_stand") else ACCESS_M),
        piece.model.width_m / 2,
    )


def _patch(spot: Spot, forward_m: tuple[float, float], half_width_m: float) -> np.ndarray:
    grid = np.meshgrid(np.linspace(*forward_m, 12), np.linspace(-half_width_m, half_width_m, 10))
    return np.stack(grid, axis=-1).reshape(-1, 2) @ spot.axes[:2, :2].T + spot.xy


def draw_room(
    rng: np.random.Generator, seed: int, heights_m: tuple[float, float], longest_m: float = 6.8
) -> Layout:
    """An empty room with a door, and a camera in or near a corner that looks across it."""
    width_m, depth_m = rng.uniform((4.9, 4.5), (longest_m, longest_m - 0.8))
    x = 0.15 + rng.choice((0, 0, 1)) * rng.uniform(0, 1.5)
    spot = Spot(x if rng.random() < 0.5 else width_m - x, 0.15).facing(np.array([width_m, depth_m]) / 2)
    height_m, view_deg = rng.uniform(*heights_m), rng.uniform(68, 82)
    pitch_deg = np.degrees(np.arctan2(height_m - 0.7, 0.55 * np.hypot(width_m, depth_m))) + rng.uniform(-2, 5)
    camera = (
        f"camera {_placement(spot.moved(turn_deg=rng.normal(0, 4)))} height {height_m:.2f} "
        f"pitch {pitch_deg:.1f} roll {np.clip(rng.normal(0, 4), -13, 13):.1f} view {view_deg:.0f}"
    )
    layout = Layout(rng, [f"seed {seed}", f"room {width_m:.2f} {depth_m:.2f}", camera])
    layout.add_door()
    return layout
