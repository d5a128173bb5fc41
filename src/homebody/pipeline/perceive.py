"""The expensive half of the pipeline: from a recording's pictures to its observations."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cache
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from homebody.calibration.placing import place_in_view
from homebody.calibration.steadying import Steadier, distortion_of
from homebody.calibration.survey import room_edges, room_stage
from homebody.core.camera import Camera, Intrinsics, Mount
from homebody.core.detection import Box, Detection
from homebody.core.frame import Frame
from homebody.core.observations import Observations, Scene, Sensor, Stage, Surface
from homebody.core.view import CAMERA_MOVED
from homebody.detectors.appearance import AppearanceModel, hash_custom_files, load_available_model
from homebody.detectors.loading import DEFAULT_WEIGHTS, detector_file, load_detector
from homebody.detectors.objects import Detector
from homebody.formats.mot import GivenDetections
from homebody.people.appearance_annotator import AppearanceAnnotator
from homebody.people.tracking import Tracker
from homebody.people.visibility import Visibility
from homebody.pipeline.detector_finds import Spotter
from homebody.pipeline.plan import digest_files
from homebody.pipeline.recorder import Recorder
from homebody.pipeline.settings import PerceptionSettings
from homebody.pose import PoseEstimator, PoseLibrary
from homebody.room import Room
from homebody.sources import Source

DEFAULT_RATE_HZ = 10.0
MAX_SIDES: dict[Sensor, int] = {"colour": 640, "depth": 320, "boxes": 1280}  # larger frames gain nothing
LEVEL = Mount(1.0, 0.0, 0.0)  # for what the room file leaves out, where no floor is found
PERCEPTION_FOLDERS = (
    "sources",
    "networks",
    "detectors",
    "people",
    "pose",
    "calibration",
    "room/stages",
    "models",
)
SAMPLES = 12
READ_AHEAD = 8  # frames


class Finder(Protocol):
    def update(self, frame: Frame) -> list[Detection]: ...


@runtime_checkable
class PositionChecker(Protocol):
    def check_position(self, frame: Frame, box: Box) -> bool: ...


@dataclass(frozen=True, slots=True)
class _Search:
    finder: Finder
    mount: Mount | None = None
    edges: tuple[Box, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    stage: Stage | None = None


class Perception:
    """Give `update` the frames in order. `source` is only sampled, so a stream's first second will do."""

    def __init__(self, source: Source, settings: PerceptionSettings, room: Room) -> None:
        self.sensor, intrinsics = _sensor(source, settings), _intrinsics(source, room)
        # The user's detections are trusted over our own view of the picture.
        self._steadier = steadier = None if self.sensor == "boxes" else steadier_for(source, room)
        fitted_lens = steadier.lens if steadier and steadier.lens != intrinsics else None
        if steadier:
            room = place_in_view(room, steadier.lens, steadier.fingerprint, steadier.distortion).room
            intrinsics = steadier.intrinsics
        detector, model, warning = _load_networks(source, settings, self.sensor)
        self.warnings = (warning,) if warning else ()
        self._search = search = _begin_search(source, settings, room, steadier, detector, model)
        self._annotator = AppearanceAnnotator(model) if model and self.sensor == "depth" else None
        self._frame: Frame | None = None  # The latest, stabilized, if it shows the room.
        aspect = intrinsics.width / intrinsics.height
        self._tracker = Tracker(aspect, intrinsics if self.sensor == "depth" else None)
        self.poses = None
        if settings.pose and steadier:
            library = PoseLibrary.load(settings.pose_library)
            mount = search.mount and room.camera.mount(search.mount)
            occlusions = [steadier.to_canvas(np.array(each)).tolist() for each in room.occlusions.values()]
            self.poses = PoseEstimator(intrinsics, mount, occlusions, library, settings.pose_step_s)
        self.edges = search.edges
        self._spotter = Spotter(room.detectors, search.finder)
        self.latest: dict[int, Detection] = {}  # the newest frame's people
        self._visibility, self._recorder = Visibility(), Recorder(self.poses)
        self._scene = Scene(
            self.sensor,
            source.width,
            source.height,
            0.0,
            source.intrinsics,
            search.mount,
            fitted_lens=fitted_lens,
            warnings=self.warnings,
        )

    def update(self, filmed: Frame) -> str:
        """Gives the reason, if the frame does not show the room."""
        steadier = self._steadier
        frame, blind, since_s = _sight(filmed, self._visibility, steadier) if steadier else (filmed, "", 0.0)
        instant = self._recorder.add_instant(frame, blind, since_s)
        self._frame = None if blind else replace(frame, is_last=filmed.is_last)
        points = (
            self._tracker.update(instant, frame.time_s, self._detect_people(self._frame))
            if self._frame
            else []
        )
        self._recorder.add_points(points)
        if not blind:
            self._spotter.update(frame)
        self.latest = {point.person: point.detection for point in points}
        return blind

    def check_position(self, box: Box) -> bool:
        """Return whether the latest frame shows that nobody is at `box`. A person there gets a track."""
        finder, frame = self._search.finder, self._frame
        return frame is not None and isinstance(finder, PositionChecker) and finder.check_position(frame, box)

    def _detect_people(self, frame: Frame) -> list[Detection]:
        detections = self._search.finder.update(frame)
        return self._annotator.annotate_detections(frame, detections) if self._annotator else detections

    def flush(self) -> None:
        """Decide what is still open, since no more frames will come."""
        self._recorder.add_points(self._tracker.flush())
        self._recorder.flush()

    def observations(self, from_s: float, until_s: float, joints: bool = True) -> Observations:
        """What is known of that time so far. Times count from `from_s`."""
        doubts = (doubt for doubt in self._tracker.doubts if from_s <= doubt.time_s < until_s)
        scene = replace(
            self._scene,
            duration_s=until_s - from_s,
            furniture=getattr(self._search.finder, "furniture", ()),
            edges=self._search.edges,
            stage=self._search.stage,
            surfaces=self._search.surfaces,
            doubts=tuple(replace(doubt, time_s=doubt.time_s - from_s) for doubt in doubts),
        )
        finds = self._spotter.table(from_s, until_s)
        observations = Observations(scene, *self._recorder.tables(from_s, until_s, joints), finds=finds)
        return self._steadier.finish(observations) if self._steadier else observations

    def forget(self, before_s: float) -> None:
        self._recorder.forget(before_s)
        self._spotter.forget(before_s)


def perceive(
    source: Source, settings: PerceptionSettings, room: Room, progress: Callable[[float], None] | None = None
) -> Observations:
    """`progress` is told how many seconds of the recording are done."""
    perception = Perception(source, settings, room)
    for frame in _mark_last_frame(
        _read_ahead(source.frames(_rate_hz(settings), MAX_SIDES[perception.sensor]))
    ):
        perception.update(frame)
        if progress:
            progress(frame.time_s)
    perception.flush()
    observations = perception.observations(0.0, source.duration_s)
    scene = replace(observations.scene, faults=tuple(source.faults))
    return replace(observations, scene=scene, frame_times_s=source.frame_times_s)


def steadier_for(source: Source, room: Room) -> Steadier:
    samples = source.sample(SAMPLES, MAX_SIDES["depth" if source.has_depth else "colour"])
    samples = [frame for frame in samples if not Visibility().update(frame)] or samples
    lens = _intrinsics(source, room)
    if source.has_depth and not (source.intrinsics or room.camera.states_lens):
        from homebody.calibration.depth_lens import fit_lens
        from homebody.people.depth import far_background

        lens = fit_lens(far_background(samples), lens) or lens
    return Steadier(samples, lens, distortion_of(room.camera, lens))


def perception_key(source: Source, settings: PerceptionSettings, room: Room) -> dict[str, object]:
    """All that decides a recording's observations, apart from its content."""
    key: dict[str, object] = {
        "code": code_digest(),
        "fps": settings.fps,
        "rate_hz": _rate_hz(settings),
    }
    if room.detectors:
        key["detectors"] = {kind: digest_files([model]) for kind, model in room.detectors.items()}
    if settings.detections:
        return key | {"detections": digest_files([settings.detections])}
    if distortion := distortion_of(room.camera, _intrinsics(source, room)):
        key["distortion"] = asdict(distortion)
    if room.view.fingerprint and (source.has_depth or room.occlusions):
        key["view"] = room.view.fingerprint
    if settings.pose:
        library = settings.pose_library and digest_files([settings.pose_library])
        key["pose"] = {"library": library, "occlusions": sorted(room.occlusions.values())}
    if settings.appearance_model and (digests := hash_custom_files(settings.appearance_model)):
        key["appearance_model"] = digests
    if source.has_depth:
        return key | {
            "intrinsics": asdict(_intrinsics(source, room)),
            "mount": asdict(room.camera.mount(LEVEL)),
        }
    chosen = settings.detector
    return key | {"detector": digest_files([detector_file(chosen)]) if chosen else asdict(DEFAULT_WEIGHTS)}


def _sight(frame: Frame, visibility: Visibility, steadier: Steadier) -> tuple[Frame, str, float]:
    """The frame, steadied; and if it does not show the room, why not and since when."""
    if blind := visibility.update(frame):
        return frame, blind, visibility.since_s
    steady = steadier.update(frame)
    return (steady, "", 0.0) if steady else (frame, CAMERA_MOVED, steadier.lost_since_s)


def _load_networks(
    source: Source, settings: PerceptionSettings, sensor: Sensor
) -> tuple[Detector | None, AppearanceModel | None, str]:
    """Return the networks that `sensor` needs, loaded in parallel, and a warning if one is unavailable."""
    if sensor == "boxes" or not source.has_colour:
        return None, None, ""
    with ThreadPoolExecutor(1) as executor:
        detector = executor.submit(load_detector, settings.detector) if sensor == "colour" else None
        model, warning = load_available_model(settings.appearance_model)
        return detector.result() if detector else None, model, warning


def _begin_search(
    source: Source,
    settings: PerceptionSettings,
    room: Room,
    steadier: Steadier | None,
    object_detector: Detector | None,
    appearance_model: AppearanceModel | None,
) -> _Search:
    if settings.detections:
        return _Search(GivenDetections(settings.detections, source.width, source.height))
    assert steadier
    samples = steadier.samples
    if object_detector:
        from homebody.people.colour import ColourPersonDetector

        pictures = [frame.colour for frame in steadier.reference_samples if frame.colour is not None]
        stage = room_stage(pictures)
        detector = ColourPersonDetector(object_detector, samples, appearance_model, stage)
        return _Search(detector, edges=room_edges(pictures), stage=stage)
    from homebody.calibration.floor import fit_floor
    from homebody.calibration.surfaces import find_surfaces
    from homebody.people.depth import DepthFinder, far_background

    intrinsics, background = steadier.intrinsics, far_background(samples)
    mount = fit_floor(background, intrinsics.resized(*background.shape[::-1]))
    stated = room.camera.mount(mount or LEVEL)
    finder = DepthFinder(intrinsics, samples, stated if mount or stated != LEVEL else None)
    return _Search(
        finder, mount, surfaces=find_surfaces(background, Camera(intrinsics, stated)) if mount else ()
    )


def _read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Decode the next few frames on another core while these are worked on."""

    def next_batch() -> list[Frame]:
        return list(islice(frames, READ_AHEAD))

    with ThreadPoolExecutor(1) as reader:
        pending = reader.submit(next_batch)
        while batch := pending.result():
            pending = reader.submit(next_batch)
            yield from batch


def _mark_last_frame(frames: Iterator[Frame]) -> Iterator[Frame]:
    for frame, next_frame in pairwise(chain(frames, [None])):
        assert frame is not None
        yield frame if next_frame else replace(frame, is_last=True)


def _sensor(source: Source, settings: PerceptionSettings) -> Sensor:
    return "boxes" if settings.detections else "depth" if source.has_depth else "colour"


def _rate_hz(settings: PerceptionSettings) -> float | None:
    return settings.rate_hz or (None if settings.detections else DEFAULT_RATE_HZ)


def _intrinsics(source: Source, room: Room) -> Intrinsics:
    return room.camera.intrinsics(source.width, source.height, source.intrinsics)


@cache
def code_digest() -> str:
    """Of the code and fitted models that perceive, so that an upgrade looks again only if it changed them."""
    package = Path(__file__).parents[1]
    files = [path for folder in PERCEPTION_FOLDERS for path in sorted((package / folder).rglob("*"))]
    files += [Path(__file__), Path(__file__).with_name("detector_finds.py")]
    return digest_files(path for path in files if path.suffix in (".py", ".npz"))
