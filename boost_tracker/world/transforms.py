"""A tf2 buffer that needs no ROS, for the nodes and for bags alike.

pytransform3d's TemporalTransformManager cannot append to a history, and its lookup over five links
takes 40 times as long as this one's.
"""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from typing import Any

from boost_tracker.world.rigid import IDENTITY, Transform, interpolated
from boost_tracker.world.tf_layout import Slot, TfLayout

__all__ = ["Transform", "TransformBuffer", "TransformError", "TransformLate"]

HISTORY = 10.0
"""Seconds for which a transform is kept, as in tf2."""
MAX_UNREAD = 2000
"""Transforms of one frame that wait to be decoded: that history, at 200 Hz."""
MAX_FRAMES = 4096
"""Past this, frames that were never looked up are forgotten. Some nodes name new ones for ever."""
MAX_LAYOUTS = 256
SAME_TIME = 1e-6
"""Seconds. Stamps as floats are exact to a quarter of this."""
RESTART = 0.5
"""A stamp this many seconds before the newest means that the clock was set back."""
DROPOUT = 0.25
"""Seconds. A longer gap is bridged only if the frame stood still, or always has such gaps."""
NORM_TOLERANCE = 0.01
"""By which a quaternion's squared length may miss 1, as in tf2."""

Pose = tuple[float, ...]
"""A translation and a quaternion: seven numbers."""


class TransformError(ValueError):
    """A transform is not known. The text names the frames."""


class TransformLate(TransformError):
    """A transform is not known yet: the newest one is `seconds` older than the time asked for."""

    seconds = 0.0


class TransformBuffer:
    """The tree of frames, and its recent past.

    Lookups give tf2's results, with two differences: a clock that is set back starts the history
    anew, and a moving frame is not interpolated across a dropout.

    Example:
        buffer = TransformBuffer()
        buffer.set("odom", "camera", 5.0, (1, 0, 0), (0, 0, 0, 1))
        buffer.lookup("odom", "camera", 5.0).apply((0, 0, 2))  # (1, 0, 2)
    """

    def __init__(self) -> None:
        self._edges: dict[str, _Edge] = {}
        self._parents: set[str] = set()
        self._layouts: dict[tuple[int, bool], list[tuple[TfLayout, list[tuple[_Edge, Slot]]]]] = {}

    def __contains__(self, frame: str) -> bool:
        """Whether any transform has named this frame."""
        return _name(frame) in self._edges or _name(frame) in self._parents

    def set(
        self,
        parent: str,
        child: str,
        stamp: float,
        xyz: Iterable[float],
        xyzw: Iterable[float],
        static: bool = False,
    ) -> None:
        """Add the pose of `child` in `parent` at `stamp` seconds."""
        self._limit_size()
        edge = self._edge(parent, child, static)
        edge.decode()
        edge.insert(stamp, (*xyz, *xyzw))

    def add(self, message: Any, static: bool = False) -> None:
        """Add a TFMessage, of rclpy's class or of rosbags'."""
        for each in message.transforms:
            header, t, q = each.header, each.transform.translation, each.transform.rotation
            pose = (t.x, t.y, t.z), (q.x, q.y, q.z, q.w)
            self.set(header.frame_id, each.child_frame_id, stamp_of(header), *pose, static)

    def add_serialized(self, data: bytes, static: bool = False) -> None:
        """Add a TFMessage in CDR. It is decoded when it is looked up. ValueError if damaged."""
        data, key = bytes(data), (len(data), static)
        known = next((each for each in self._layouts.get(key, ()) if each[0].fits(data)), None)
        if known is None:
            self._limit_size()
            layout = TfLayout(data)
            known = layout, [(self._edge(s.parent, s.child, static), s) for s in layout.slots]
            self._layouts.setdefault(key, []).append(known)
        layout, slots = known
        for edge, slot in slots:
            edge.unread.append((layout, data, slot))

    def lookup(
        self, target: str, source: str, stamp: float | None, ahead: float = 0.0
    ) -> Transform:
        """What takes points from the frame `source` into `target`; TransformError if unknown.

        Args:
            stamp: In seconds. None asks for the latest time at which every link is known.
            ahead: Seconds by which a link may be extrapolated past its newest transform.
        """
        try:
            up, down = self._path(_name(source), _name(target))
            if stamp is None:
                stamp = min((edge.newest for edge in up + down), default=0.0)
            result = IDENTITY
            for edge in up:
                result = edge.at(stamp, ahead) @ result
            for edge in reversed(down):
                result = edge.at(stamp, ahead).inverse() @ result
        except TransformError as error:
            error.args = (f"no transform from {source!r} to {target!r}: {error}",)
            raise
        return result

    def _path(self, source: str, target: str) -> tuple[list["_Edge"], list["_Edge"]]:
        """The links from each frame up to their common ancestor."""
        (up, root), (down, other_root) = self._ancestry(source), self._ancestry(target)
        if root != other_root:
            if missing := [frame for frame in (source, target) if frame not in self]:
                raise TransformError(f"tf has no frame {missing[0]!r}")
            raise TransformError(f"they are in separate trees, under {root!r} and {other_root!r}")
        while up and down and up[-1] is down[-1]:
            del up[-1], down[-1]
        for edge in up + down:
            edge.decode()
            edge.used = True
        return up, down

    def _ancestry(self, frame: str) -> tuple[list["_Edge"], str]:
        edges: list[_Edge] = []
        while (edge := self._edges.get(frame)) is not None:
            if len(edges) > len(self._edges):
                raise TransformError(f"tf has a loop through {frame!r}")
            edges.append(edge)
            frame = edge.parent
        return edges, frame

    def _edge(self, parent: str, child: str, static: bool) -> "_Edge":
        """The child's link. One with another parent, or of the other kind, is replaced."""
        wanted = _Edge(_name(parent), _name(child), static)
        if not wanted.parent or wanted.child in ("", wanted.parent):
            return wanted  # tf2 ignores these too
        edge = self._edges.setdefault(wanted.child, wanted)
        if (edge.parent, edge.static) != (wanted.parent, static):
            edge = self._edges[wanted.child] = wanted
            self._layouts.clear()
        self._parents.add(edge.parent)
        return edge

    def _limit_size(self) -> None:
        if max(len(self._edges), len(self._parents)) > MAX_FRAMES:
            self._edges = {name: e for name, e in self._edges.items() if e.used or e.static}
            self._parents = {edge.parent for edge in self._edges.values()}
            self._layouts.clear()
        if sum(map(len, self._layouts.values())) > MAX_LAYOUTS:
            self._layouts.clear()


class _Edge:
    """The poses of one frame in its parent, in order of time."""

    def __init__(self, parent: str, child: str, static: bool) -> None:
        self.parent, self.child, self.static, self.used = parent, child, static, False
        self.unread: deque[tuple[TfLayout, bytes, Slot]] = deque(maxlen=MAX_UNREAD)
        self._stamps: list[float] = []
        self._poses: list[Pose] = []

    def __str__(self) -> str:
        return f"{self.parent!r} -> {self.child!r}"

    @property
    def newest(self) -> float:
        return self._stamps[-1] if self._stamps and not self.static else math.inf

    def decode(self) -> None:
        while self.unread:
            layout, data, slot = self.unread.popleft()
            self.insert(*layout.read(data, slot))

    def insert(self, stamp: float, pose: Pose) -> None:
        stamps, poses, norm = self._stamps, self._poses, math.hypot(*pose[3:])
        if not (math.isfinite(sum(pose)) and abs(norm * norm - 1) < NORM_TOLERANCE):
            return
        if self.static or (stamps and stamp < stamps[-1] - RESTART):
            del stamps[:], poses[:]
        place = slice(
            bisect_left(stamps, stamp - SAME_TIME), bisect_left(stamps, stamp + SAME_TIME)
        )
        stamps[place], poses[place] = [stamp], [(*pose[:3], *(part / norm for part in pose[3:]))]
        old = bisect_left(stamps, stamps[-1] - HISTORY)
        del stamps[:old], poses[:old]

    def at(self, stamp: float, ahead: float) -> Transform:
        stamps, poses = self._stamps, self._poses
        if not stamps:
            raise TransformError(f"{self} holds NaN, or a quaternion that is not of unit length")
        if self.static:
            return Transform.from_quaternion(poses[0][:3], poses[0][3:])
        if (late := stamp - stamps[-1]) > ahead + SAME_TIME:
            error = TransformLate(f"{self} is late: its newest transform is {late:.3f} s too old")
            error.seconds = late
            raise error
        if (early := stamps[0] - stamp) > SAME_TIME:
            raise TransformError(f"{self} begins {early:.3f} s after the time asked for")
        after = min(bisect_left(stamps, stamp - SAME_TIME), len(stamps) - 1)
        if after == 0 or abs(stamps[after] - stamp) <= SAME_TIME:
            return Transform.from_quaternion(poses[after][:3], poses[after][3:])
        # Extrapolation takes its speed over as long a span, or it would magnify jitter.
        before = max(min(bisect_left(stamps, stamps[after] - late), after - 1), 0)
        gap = stamps[after] - stamps[before]
        if late < 0 and self._is_dropout(after):
            raise TransformError(f"{self} was not published for {gap:.3f} s")
        return interpolated(poses[before], poses[after], (stamp - stamps[before]) / gap)

    def _is_dropout(self, after: int) -> bool:
        """Whether the frame moved in a gap before this sample that is long for its publisher."""
        stamps = self._stamps
        gap = stamps[after] - stamps[after - 1]
        if gap <= DROPOUT or self._poses[after] == self._poses[after - 1] or len(stamps) < 3:
            return False
        return gap > 2 * (stamps[-1] - stamps[0] - gap) / (len(stamps) - 2)


def stamp_of(header: Any) -> float:
    """A Header's stamp in seconds."""
    return float(header.stamp.sec + header.stamp.nanosec * 1e-9)


def _name(frame: str) -> str:
    """ROS 1 wrote frames with a leading slash."""
    return frame.removeprefix("/")
