"""Pictures of a staged world. The room is drawn once, and again only where furniture has moved."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from homebody.body.flesh import flesh
from homebody.body.render import Canvas, outlines
from homebody.body.skeleton import unit
from homebody.body.solids import BALL, KIND, labelled, transformed
from homebody.core.detection import Box
from homebody.core.frame import Frame
from homebody.simulation import props
from homebody.simulation.sensors import ColourSensor, DepthSensor
from homebody.simulation.spot import Spot
from homebody.simulation.world import World

PET_LABEL = -1
_BATCH = 100  # instants whose bodies are posed together
_COVERED_LIGHT = 0.02
_FLASH_LIGHT = 255.0
_SHADOW_M = 0.015  # above the floor, so that it also falls on a rug
_SHADOW_DEPTH = 0.25


@dataclass(frozen=True, slots=True)
class Figure:
    """The truth about one person at one instant."""

    box: Box  # of the whole body, hidden or not
    joints_m: np.ndarray  # (len(Joint), 3) room metres
    visible: np.ndarray  # for each joint, whether it is in the picture with nothing else before it


@dataclass(frozen=True, slots=True)
class Shot:
    frame: Frame
    labels: np.ndarray  # for each pixel: a person's number, PET_LABEL, or 0
    figures: dict[int, Figure]  # by number, for those of whom some part is within the picture's edges


class Filming:
    def __init__(self, world: World) -> None:
        self.world, self.lens = world, world.camera.intrinsics
        self._shift = world.to_camera(np.zeros(3))
        self._turn = (world.to_camera(np.eye(3)) - self._shift).T
        rng = world.rng("camera")
        light_x, light_y = rng.normal(0, 0.45, 2)
        self._to_light = self._turn @ unit(np.array([light_x, light_y, 1.0]))
        self._onto_floor = np.array([[1, 0, -light_x], [0, 1, -light_y], [0, 0, _SHADOW_M / 10]])
        self._depth_sensor = DepthSensor(self.lens, rng, world.noise)
        self._colour_sensor = ColourSensor(self.lens, rng, world.noise)
        self._movable = [piece for piece in world.home.pieces if len(piece.track.times_s) > 2]
        fixed = [piece.solids(piece.spot) for piece in world.home.pieces if piece not in self._movable]
        self._bare = self._drawn(Canvas.blank(self.lens), [world.home.shell(), *fixed])
        self._furnished, self._placements = self._bare, np.empty((0, 3))

    def shots(self, indices: np.ndarray, colour: bool, depth: bool) -> Iterator[Shot]:
        """For ascending frame numbers. Each is the same whichever others are asked for."""
        for first in range(0, len(indices), _BATCH):
            batch = indices[first : first + _BATCH]
            shown = np.array([self._shown_index(index) for index in batch])
            scenes = self._scenes(shown / self.world.rate_hz, shadows=colour)
            for index, shown_index, (canvas, figures) in zip(batch, shown, scenes, strict=True):
                rgb = self._colour(canvas, shown_index) if colour else None
                depth_mm = self._depth(canvas, shown_index) if depth else None
                yield Shot(
                    Frame(index / self.world.rate_hz, int(index), rgb, depth_mm), canvas.labels, figures
                )

    def _shown_index(self, index: int) -> int:
        frozen = self.world.effect("frozen", index / self.world.rate_hz)
        return min(int(np.ceil(frozen.start_s * self.world.rate_hz)), index) if frozen else index

    def _colour(self, canvas: Canvas, index: int) -> np.ndarray:
        time_s = index / self.world.rate_hz
        if self.world.effect("covered", time_s):
            return self._colour_sensor.read(self._bare, index, _COVERED_LIGHT)
        if self.world.effect("flash", time_s):
            return self._colour_sensor.read(canvas, index, _FLASH_LIGHT)
        if self.world.effect("infrared", time_s):
            return self._colour_sensor.read_infrared(canvas, index)
        light = self.world.effect("light", time_s)
        return self._colour_sensor.read(canvas, index, light.level if light else 1.0)

    def _depth(self, canvas: Canvas, index: int) -> np.ndarray:
        if self.world.effect("covered", index / self.world.rate_hz):
            return np.zeros(canvas.depth_m.shape, np.uint16)
        return self._depth_sensor.read(canvas, index)

    def _drawn(self, canvas: Canvas, solids: list[np.ndarray]) -> Canvas:
        canvas = canvas.copy()
        if solids:
            canvas.draw(transformed(np.concatenate(solids), self._turn, self._shift), self._to_light)
        return canvas

    def _backdrop(self, placements: np.ndarray) -> Canvas:
        if not np.array_equal(placements, self._placements):
            solids = [piece.solids(Spot(*at)) for piece, at in zip(self._movable, placements, strict=True)]
            self._furnished, self._placements = self._drawn(self._bare, solids), placements
        return self._furnished

    def _scenes(self, times_s: np.ndarray, shadows: bool) -> Iterator[tuple[Canvas, dict[int, Figure]]]:
        world = self.world
        placements = np.array([piece.track.at(times_s) for piece in self._movable]).reshape(
            -1, len(times_s), 3
        )
        pets = [labelled(pet.solids(times_s), PET_LABEL) for pet in world.pets]
        bodies = []
        for actor in world.actors:
            if (present := actor.in_states(times_s, bool)).any():
                joints = actor.joints(times_s)
                bodies.append(
                    (actor, present, joints, labelled(flesh(joints, actor.build, actor.outfit), actor.number))
                )
        for now, time_s in enumerate(times_s):
            here = [
                (actor, joints[now], solids[now]) for actor, present, joints, solids in bodies if present[now]
            ]
            moving = [pet[now] for pet in pets]
            for actor, joints, solids in here:
                moving += [
                    solids,
                    *(labelled(prop, actor.number) for prop in props.held(actor, time_s, joints)),
                ]
            backdrop = self._backdrop(placements[:, now])
            if shadows and moving:
                backdrop = self._shaded(backdrop, np.concatenate(moving))
            canvas = self._drawn(backdrop, [*moving, *self._loose_things(time_s)])
            figures = {actor.number: self._figure(canvas, actor.number, *body) for actor, *body in here}
            yield canvas, {number: figure for number, figure in figures.items() if figure}

    def _shaded(self, backdrop: Canvas, solids: np.ndarray) -> Canvas:
        """With the soft shadows that the solids cast on the floor."""
        flat = transformed(labelled(solids, 1), self._onto_floor, np.array([0, 0, _SHADOW_M]))
        shade = self._drawn(backdrop, [flat]).labels.astype(np.uint8) * np.uint8(255 * _SHADOW_DEPTH)
        blur_px = self.lens.width // 40
        light = cv2.cvtColor(255 - cv2.blur(shade, (blur_px, blur_px)), cv2.COLOR_GRAY2RGB)
        return replace(backdrop, colour=cv2.multiply(backdrop.colour, light, scale=1 / 255))

    def _loose_things(self, time_s: float) -> list[np.ndarray]:
        things = [
            props.coat(spot, time_s - start_s) for start_s, spot in self.world.coats if start_s <= time_s
        ]
        if self.world.effect("television", time_s):
            things += [
                props.programme(piece, time_s)
                for piece in self.world.home.pieces
                if piece.kind == "television"
            ]
        return things

    def _figure(self, canvas: Canvas, number: int, joints: np.ndarray, solids: np.ndarray) -> Figure | None:
        points_m = joints @ self._turn.T + self._shift
        xy = self.lens.project(points_m)
        visible = (np.abs(xy - 0.5) < 0.5).all(axis=1) & (points_m[:, 2] > 0)
        if not visible.any():
            return None
        column, row = (xy[visible] * (self.lens.width, self.lens.height)).astype(int).T
        visible[visible] = canvas.labels[row, column] == number
        if not visible.any() and self.world.home.inside_m(joints[0, :2]) < 0:
            return None
        boxes = outlines(transformed(solids[solids[:, KIND] == BALL], self._turn, self._shift), self.lens)
        (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        return Figure((x0, y0, x1, y1), self.world.to_room(joints), visible)
