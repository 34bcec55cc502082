"""Places the targets of a stream of frames in the world, for the node and for bags alike."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.base import Result
from boost_tracker.trackers.common.context import Context
from boost_tracker.trackers.common.frame_clock import FrameClock
from boost_tracker.world.camera import Camera, names_rectified
from boost_tracker.world.camera_track import CameraTrack, Exposure
from boost_tracker.world.depth_images import Depth, DepthImages
from boost_tracker.world.fixed_track import FixedTrack, RangedBox
from boost_tracker.world.location import Estimate, Location
from boost_tracker.world.options import WorldOptions
from boost_tracker.world.transforms import (
    RESTART,
    Transform,
    TransformBuffer,
    TransformError,
    TransformLate,
    stamp_of,
)

AHEAD = 0.1
"""Seconds by which tf is extrapolated to guide the search. Positions wait for the real thing."""
LATE = 0.2
"""Seconds by which tf may trail a frame before that is reported. Some is published at 10 Hz."""
MAX_WAIT = 1.0
"""Seconds after which a frame stops waiting for its transform."""
MAX_WAITING = 128
"""Frames that may wait, whatever their stamps."""
MAX_CAMERAS = 8
"""Calibrations that are kept."""

Report = Callable[[str, str], object]
"""Takes a subject (`calibration`, `depth`, `transform` or `fixed_frame`) and a sentence."""


class Named(Protocol):
    """A target. Another object is another target, whatever its id."""

    id: str


class _Pending(NamedTuple):
    """A target in a frame whose transform has not been looked up yet."""

    id: str
    track: FixedTrack
    ranged: RangedBox | None


class World:
    """Takes calibration, depth and tf as messages of rclpy or rosbags.

    Example:
        world.add_info(info); world.add_depth(depth); world.transforms.add(tf)
        scene = world.at(image.header, frame)
        result = tracker.update(frame, stamp, scene.context(target))
        location = scene.locate(target, result)
        for header, by_id in world.estimates(): ...

    Attributes:
        image_topic: Its name says whether the image is rectified.
        expects_depth: Whether to report it while no depth has arrived.
        soon_ready: Whether a frame waits for a transform that is only a little late.
        unplaced: Why there are no estimates, while tf has no fixed frame at all.
    """

    def __init__(
        self, transforms: TransformBuffer | None = None, report: Report = lambda subject, text: None
    ) -> None:
        self.transforms = TransformBuffer() if transforms is None else transforms
        self.options, self.image_topic = WorldOptions(), ""
        self.depths, self.expects_depth, self.unplaced = DepthImages(), False, ""
        self.soon_ready = False
        self._report = report
        self._infos: dict[str, Any] = {}
        self._late = ""
        self._clock = FrameClock()
        self._setting: object = None
        self._tracks: WeakKeyDictionary[Named, CameraTrack] = WeakKeyDictionary()
        self._waiting: deque[tuple[Any, list[_Pending]]] = deque(maxlen=MAX_WAITING)

    def add_info(self, info: Any) -> None:
        """The newest of each frame_id is kept, since two cameras may share a topic by mistake."""
        frame_id = info.header.frame_id.lstrip("/")
        others = [each for each in self._infos.items() if each[0] != frame_id]
        self._infos = dict([*others[1 - MAX_CAMERAS :], (frame_id, info)])

    def add_depth(self, depth: Any) -> None:
        self.depths.messages.append(depth)

    def at(self, header: Any, frame: Frame) -> "Scene | None":
        """The scene of the next frame; None without a calibration."""
        stamp, last = stamp_of(header), self._clock.stamp
        self._clock.tick(stamp)
        setting = self.options.fixed_frame, header.frame_id, frame.size
        if setting != self._setting or (last is not None and stamp < last - RESTART):
            self._tracks.clear()  # what they remember is of another place or time
            self._waiting.clear()
        self._setting = setting
        if (camera := self._camera(header)) is None:
            return None
        pose = self._pose(header)
        exposure = Exposure(frame, camera, self._depth(header, frame), pose, stamp, self._clock.now)
        pending: list[_Pending] = []
        if last is None or stamp != last:
            self._waiting.append((header, pending))
        elif exposure.depth is not None and self.options.fixed_frame in self.transforms:
            self._report("transform", "No odometry: the frames' stamps stand still")
        return Scene(exposure, self._tracks, pending, self._report)

    def estimates(self) -> list[tuple[Any, dict[str, Estimate]]]:
        """Each frame's header and estimates by id, once its transform has come. Oldest first."""
        ready, self.soon_ready = [], False
        while self._waiting:
            header, pending = self._waiting[0]
            try:
                if by_id := self._estimate(header, pending):
                    ready.append((header, by_id))
            except TransformLate:
                self.soon_ready = not self._late
                if self._late:
                    self._report("transform", f"No odometry yet: {self._late}")
                if abs((self._clock.stamp or 0.0) - stamp_of(header)) < MAX_WAIT:
                    break
            except TransformError as error:
                self._report_missing(header, error)
            except ValueError as error:
                self._report("calibration", f"No odometry: {error}")
            self._waiting.popleft()
        return ready

    def _estimate(self, header: Any, pending: list[_Pending]) -> dict[str, Estimate]:
        if not pending:
            return {}
        stamp, frames = stamp_of(header), (self.options.fixed_frame, header.frame_id)
        poses = {stamp: self.transforms.lookup(*frames, stamp)}
        self.unplaced = ""
        for _, track, ranged in pending:
            if ranged is not None and track.wants(ranged):
                if (taken := ranged.depth.stamp) not in poses:
                    poses[taken] = self.transforms.lookup(*frames, taken)
                track.measure(ranged, poses[taken])
        found = {id: track.estimate(stamp, ranged is None) for id, track, ranged in pending}
        return {id: estimate for id, estimate in found.items() if estimate is not None}

    def _report_missing(self, header: Any, error: TransformError) -> None:
        if self.options.fixed_frame in self.transforms:
            self.unplaced = ""
            self._report("transform", f"No odometry: {error}")
            return
        text = (
            f"No odometry: tf has no frame {self.options.fixed_frame!r} (fixed_frame), "
            f"so positions are in {header.frame_id!r} only"
        )
        if text != self.unplaced:
            self._report("fixed_frame", text)
        self.unplaced = text

    def _pose(self, header: Any) -> Transform | None:
        """Only for the search. What is wrong with tf is reported once a position needs it."""
        self._late, frames = "", (self.options.fixed_frame, header.frame_id)
        try:
            return self.transforms.lookup(*frames, stamp_of(header), AHEAD)
        except TransformLate as error:
            self._late = str(error) if error.seconds > LATE else ""
        except TransformError:
            pass
        return None

    def _camera(self, header: Any) -> Camera | None:
        if not self._infos:
            if self.depths.messages:
                self._report("calibration", "No pose: there is depth, but no camera_info")
            return None
        mode = self.options.rectified
        rectified = names_rectified(self.image_topic) if mode == "auto" else mode == "rectified"
        info = self._infos.get(header.frame_id.lstrip("/"), [*self._infos.values()][-1])
        try:
            return Camera.from_info(info, rectified)
        except ValueError as error:
            self._report("calibration", f"No bearing or pose: {error}")
            return None

    def _depth(self, header: Any, frame: Frame) -> Depth | None:
        if not (self.expects_depth or self.depths.messages):
            return None
        try:
            return self.depths.matching(header, frame.size, self.options.depth_tolerance)
        except ValueError as error:
            self._report("depth", f"No pose: {error}")
            return None


class Scene:
    """What the world knows of one frame."""

    def __init__(
        self,
        exposure: Exposure,
        tracks: WeakKeyDictionary[Named, CameraTrack],
        pending: list[_Pending],
        report: Report,
    ) -> None:
        self._exposure, self._tracks, self._pending, self._report = (
            exposure,
            tracks,
            pending,
            report,
        )

    def context(self, target: Named) -> Context:
        """What to tell the target's tracker."""
        return self._track(target).context(self._exposure)

    def locate(self, target: Named, result: Result) -> Location:
        """Where the target is, from its tracker's result. Call it once, whatever the state."""
        track = self._track(target)
        try:
            location = track.locate(self._exposure, result)
        except ValueError as error:
            self._report("calibration", f"No bearing or pose: {error}")
            return Location()
        if result.state != "lost" and track.had_range:
            self._pending.append(_Pending(target.id, track.fixed, track.ranged))
        return location

    def _track(self, target: Named) -> CameraTrack:
        if target not in self._tracks:
            self._tracks[target] = CameraTrack()
        return self._tracks[target]
