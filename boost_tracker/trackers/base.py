"""The interface of every tracker, and the checks that all of them share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from boost_tracker.geometry import MIN_SIDE, Box, checked_box, same_aspect
from boost_tracker.imaging.frame import Frame
from boost_tracker.options import TrackerOptions
from boost_tracker.trackers.common.context import NO_CONTEXT, Context
from boost_tracker.trackers.common.frame_clock import FrameClock
from boost_tracker.trackers.common.saved_target import SavedTarget, View

OptionsT = TypeVar("OptionsT", bound=TrackerOptions, covariant=True)


CANNOT_SEARCH = "only fusion and fusion_net can search a frame for a saved target"

State = Literal["tracking", "occluded", "lost"]


@dataclass(frozen=True)
class Result:
    """What a tracker makes of one frame.

    Attributes:
        box: Left, top, width and height in pixels; None unless the state is `tracking`.
        score: How sure the tracker is that it sees the target, from 0 to 1.
        occluded: With no box, whether the target is taken to be hidden near its last place.
        clear: With a box, whether the view is good enough to learn the target from anew.
    """

    box: Box | None
    score: float
    occluded: bool = False
    clear: bool = True

    @property
    def state(self) -> State:
        return "tracking" if self.box is not None else "occluded" if self.occluded else "lost"


class Tracker(ABC, Generic[OptionsT]):
    """Follows one target. A method implements `_start`, `_step` and `_confidence`.

    Example:
        tracker = create_tracker("fusion")
        tracker.init(first_frame, (120, 80, 40, 60), stamp=0.0)
        result = tracker.update(next_frame, stamp=0.033)
    """

    def __init__(self, options: OptionsT) -> None:
        self.options = options
        self._marked_size: tuple[int, int] | None = None
        self._latest_size = (0, 0)
        self._clock = FrameClock()
        self._context = NO_CONTEXT
        self._recalled: Sequence[View] = ()

    def init(
        self, frame: NDArray[np.uint8] | Frame, box: Iterable[float], stamp: float | None = None
    ) -> Box:
        """Forget everything and learn the target. Returns the box, clipped to the frame.

        Args:
            frame: BGR (H, W, 3) or grey (H, W).
            box: Left, top, width and height in pixels, from the corner of the first pixel.
            stamp: When the frame was taken, in seconds.
        """
        frame = frame if isinstance(frame, Frame) else Frame(frame)
        inside = checked_box(box, *frame.size)
        self._clock = FrameClock(stamp)
        self._start(frame, inside)
        self._recalled = ()
        self._marked_size = self._latest_size = frame.size
        return inside

    def update(
        self,
        frame: NDArray[np.uint8] | Frame,
        stamp: float | None = None,
        context: Context = NO_CONTEXT,
    ) -> Result:
        """Find the target in the next frame.

        Args:
            frame: As for `init`. It may have another size of the same aspect.
            stamp: When the frame was taken, in seconds. With none, frames are 1/30 s apart.
            context: What the robot's other sensors know, in this frame's pixels.
        """
        frame = frame if isinstance(frame, Frame) else Frame(frame)
        if self._recalled:
            self._recall(frame, self._recalled)
            self._recalled, self._marked_size = (), frame.size
        marked = self._started("update")
        if not same_aspect(frame.size, marked):
            raise ValueError(
                f"the {frame.width}x{frame.height} frame has another aspect than the "
                f"{marked[0]}x{marked[1]} frame on which the target was marked"
            )
        self._clock.tick(stamp)
        self._latest_size = frame.size
        self._context = context.scaled(marked[0] / frame.width, marked[1] / frame.height)
        try:
            result = self._step(frame.measured_as(marked))
        finally:
            self._context = NO_CONTEXT
        score = min(max(float(result.score), 0.0), 1.0)
        if result.box is None:
            return replace(result, score=score)
        inside = result.box.clipped(*marked)
        if min(inside.w, inside.h) < MIN_SIDE / 2:
            return Result(None, 0.0)
        return replace(result, box=Box(*map(float, self._in_latest(inside, marked))), score=score)

    def reconfigure(self, **options: Any) -> bool:
        """Change options, and keep what has been learned.

        Returns False, and changes nothing, if one of them reshapes the model: that takes a new
        tracker. Raises ValueError for a bad option.
        """
        old = asdict(self.options)
        wanted = self.options.from_values(old | options)
        specs = wanted.specs()
        if any(
            value != old[name] and not specs[name].live for name, value in asdict(wanted).items()
        ):
            return False
        self.options = wanted
        return True

    def save(self, path: str | Path) -> None:
        """Write views of the target to a file, from which `load_tracker` learns it again.

        Raises ValueError if this tracker cannot search a frame for a saved target.
        """
        if not self._recalled:
            self._started("save")
        name = re.sub("(?<!^)(?=[A-Z])", "_", type(self).__name__.removesuffix("Tracker")).lower()
        defaults = asdict(type(self.options)())
        changed = {
            key: value for key, value in asdict(self.options).items() if value != defaults[key]
        }
        SavedTarget(name, changed, list(self._recalled or self._views())).write(Path(path))

    def recall(self, views: Sequence[View]) -> None:
        """Forget everything and search for the target of these views, from the next frame on."""
        if type(self)._recall is Tracker._recall:
            raise ValueError(CANNOT_SEARCH)
        self._recalled, self._marked_size, self._clock = views, None, FrameClock()

    def confidence_map(self) -> NDArray[np.uint8]:
        """How much each place in the last frame looked like the target: mono8, the frame's size."""
        marked = self._started("confidence_map")
        image = np.zeros(self._latest_size[::-1], np.uint8)
        if (found := self._confidence()) is None:
            return image
        values, region = found[0], self._in_latest(found[1], marked)
        left, top, width, height = map(int, region.clipped(*self._latest_size))
        if width and height:
            sx, sy = values.shape[1] / region.w, values.shape[0] / region.h
            x0, y0 = (left + 0.5 - region.x) * sx - 0.5, (top + 0.5 - region.y) * sy - 0.5
            image[top : top + height, left : left + width] = cv2.warpAffine(
                (np.clip(values, 0, 1) * 255).astype(np.uint8),
                np.array([[sx, 0, x0], [0, sy, y0]]),
                (width, height),
                flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                borderMode=cv2.BORDER_REPLICATE,
            )
        return image

    def _started(self, call: str) -> tuple[int, int]:
        if self._marked_size is None:
            raise ValueError(f"{call}() was called before init(): mark a target first")
        return self._marked_size

    def _in_latest(self, box: Box, marked: tuple[int, int]) -> Box:
        return box.scaled(self._latest_size[0] / marked[0], self._latest_size[1] / marked[1])

    def _views(self) -> Sequence[View]:
        """What `save` writes. Only a tracker that can search the whole frame has this."""
        raise ValueError(CANNOT_SEARCH)

    def _recall(self, frame: Frame, views: Sequence[View]) -> None:
        """Set all state from saved views, as lost in frames like this one."""
        raise ValueError(CANNOT_SEARCH)

    @abstractmethod
    def _start(self, frame: Frame, box: Box) -> None:
        """Set all state, the random generator included, from a box inside the frame."""

    @abstractmethod
    def _step(self, frame: Frame) -> Result:
        """Track one frame, measured as the first one was. Keep no reference to its pixels.

        `self._clock` has the frame's time, and `self._context` what other sensors know of it.
        """

    @abstractmethod
    def _confidence(self) -> tuple[NDArray[np.float32], Box] | None:
        """The last step's 2-D map of values from 0 to 1, and the region that it covers."""
