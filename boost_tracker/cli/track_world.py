"""For `track`: passes on a bag's calibration, depth, tf and detections, as the node does."""

from argparse import Namespace
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from types import SimpleNamespace
from typing import Any

from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.base import SECOND, RecordedFrame
from boost_tracker.targets.candidates import qualified
from boost_tracker.targets.messages import box_of
from boost_tracker.targets.targets import Targets
from boost_tracker.world.location import Estimate
from boost_tracker.world.options import WorldOptions


class RecordedWorld:
    """A source that is no bag, or has no calibration, has no scenes and no estimates.

    Attributes:
        has_depth: Whether there can be positions.
        summary: A sentence that names the topics in use, or nothing.
    """

    def __init__(
        self, source: Any, arguments: Namespace, options: WorldOptions, targets: Targets
    ) -> None:
        self.fixed_frame = options.fixed_frame
        self._source, self._targets = source, targets
        self._roles: dict[Any, str] = {}
        self._first_problems: dict[str, str] = {}
        self._problem_counts: Counter[str] = Counter()
        if source.stamped:
            flags = "--camera-info", "--depth"
            self._roles = source.surroundings(arguments.camera_info, arguments.depth, flags)
        elif arguments.camera_info or arguments.depth or arguments.candidates:
            raise ValueError(f"{source.path} is no bag, so it has no topics")
        if len(self._roles) == 1:  # A calibration alone changes no result.
            self._roles = {}
        self.has_depth = "depth" in self._roles.values()
        self._world: Any = None
        if self._roles:
            # Importing it loads kernels that footage without a calibration does not need.
            from boost_tracker.world.world import World

            self._world = World(report=self._report)
            self._world.options, self._world.image_topic = options, source.topic.name
        if arguments.candidates:
            kinds = ["vision_msgs/msg/Detection2DArray"]
            detector = source.bag.choose(kinds, arguments.candidates, "detection", "--candidates")
            self._roles[detector] = "candidates"
        names = ", ".join(topic.name for topic in self._roles)
        self.summary = f" Used {source.topic.name} with {names}." if names else ""

    def read(self) -> Generator[tuple[RecordedFrame, list[Any]], None, None]:
        """Each frame with the records that it needs. This may run in another thread."""
        if self._roles:
            yield from self._source.frames_with(list(self._roles))
        else:
            yield from ((frame, []) for frame in self._source)

    def frames(self, read: Iterable[tuple[RecordedFrame, list[Any]]]) -> Iterator[RecordedFrame]:
        """The frames of `read`, each after its records have been taken in."""
        for frame, records in read:
            for record in records:
                try:
                    self._take(record, frame)
                except ValueError as error:
                    self._report(
                        record.topic.name, f"Skipped a message on {record.topic.name}: {error}"
                    )
            yield frame

    def scene(self, frame: RecordedFrame, pixels: Frame) -> Any:
        if self._world is None:
            return None
        seconds, nanoseconds = divmod(frame.stamp, SECOND)
        stamp = SimpleNamespace(sec=seconds, nanosec=nanoseconds)
        header = SimpleNamespace(stamp=stamp, frame_id=frame.frame_id, index=frame.index)
        return self._world.at(header, pixels)

    def estimates(self, id: str) -> dict[int, Estimate]:
        """This target's new estimates, by frame number. Late tf makes them come frames later."""
        ready = self._world.estimates() if self._world else []
        return {header.index: by_id[id] for header, by_id in ready if id in by_id}

    def problems(self) -> list[str]:
        """The first of each kind, and how often that kind came up."""
        counts = self._problem_counts
        return [
            text if counts[subject] == 1 else f"{text} (and {counts[subject] - 1} more like it)"
            for subject, text in self._first_problems.items()
        ]

    def _take(self, record: Any, frame: RecordedFrame) -> None:
        from boost_tracker.sources.bags.definitions import as_cdr, deserialized, stamp_of

        role = self._roles[record.topic]
        if role == "candidates":
            array, (height, width) = deserialized(record), frame.pixels.shape[:2]
            if offers := qualified(array.detections, self._targets.settings, (width, height)):
                stamp = stamp_of(array) or stamp_of(offers[0])
                self._targets.detect([box_of(each) for each in offers], stamp / SECOND)
        elif role == "camera_info":
            self._world.add_info(deserialized(record))
        elif role == "depth":
            self._world.add_depth(deserialized(record))
        else:
            self._world.transforms.add_serialized(as_cdr(record), static=role == "/tf_static")

    def _report(self, subject: str, text: str) -> None:
        self._first_problems.setdefault(subject, text)
        self._problem_counts[subject] += 1
