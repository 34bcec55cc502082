"""Every way to mark a target, and to forget one."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.limits import MAX_TARGETS
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.ros.tracker.candidates import best_result, choose_candidate
from boost_tracker.ros.tracker.frame_cache import Shot, seconds_of
from boost_tracker.ros.tracker.options import NodeOptions
from boost_tracker.targets.messages import box_of
from boost_tracker.targets.targets import DEFAULT_ID, Moment, Targets

CLICK_SECONDS = 5.0
"""A lone click expires after this long."""
DOUBLE_CLICK_PIXELS = 3.0
"""A second click this near the first is the same corner again."""
REMEMBERED_IDS = 10_000
EARLY_SECONDS = 1.0
"""A box stamped up to this far ahead of the newest frame waits for its own."""


class Request(NamedTuple):
    """A box to start from. Without an id it replaces all targets; a zero stamp is the newest."""

    source: str
    box: Box
    id: str | None = None
    stamp: float = 0.0
    class_id: str = ""


class Click(NamedTuple):
    """The first corner of a box, and the frame on which the overlay holds still for the second."""

    point: tuple[float, float]
    shot: Shot
    frame: Frame
    expires: float


class Marking:
    """Turns messages into targets. A box whose frame has not come yet waits for it.

    Attributes:
        waiting: Those boxes, oldest first.
        click: A first click, while it waits for the second.
        subscriptions: To be rematched regularly.
    """

    def __init__(
        self,
        node: Node,
        camera: CameraInput,
        targets: Targets,
        problems: Problems,
        now: Callable[[], Moment],
        on_mark: Callable[[], None],
    ) -> None:
        self.options = NodeOptions()
        self._camera, self._targets, self._problems = camera, targets, problems
        self._now, self._on_mark, self._log = now, on_mark, node.get_logger()
        self.waiting: list[Request] = []
        self.click: Click | None = None
        self._numbers = itertools.count(1)
        self._used_ids: deque[str] = deque(maxlen=REMEMBERED_IDS)
        inputs: list[tuple[type, str, Callable[[Any], None], int]] = [
            (RegionOfInterest, "~/init_roi", self._on_roi, 10),
            (Detection2D, "~/init_detection", self._on_detection, 2 * MAX_TARGETS),
            (Detection2DArray, "~/candidates", self._on_candidates, 1),
            (PointStamped, "~/click", self._on_stamped_click, 10),
            (Point, "~/debug/overlay_mouse_left", self._on_click, 10),
            (String, "~/drop", self._on_drop, 2 * MAX_TARGETS),
        ]
        self.subscriptions = [MatchedSubscription(node, *each) for each in inputs]
        node.create_service(Trigger, "~/reset", self._on_reset)

    def expire_click(self) -> None:
        """Call regularly."""
        if self.click is not None and time.monotonic() > self.click.expires:
            self.click = None
            self._log.info(f"No second click came within {CLICK_SECONDS:g} s")

    def start_waiting(self) -> None:
        """Call after each frame."""
        waited, self.waiting = self.waiting, []
        for request in waited:
            self._take(request)

    def reset(self) -> None:
        self._targets.all.clear()
        self.waiting.clear()
        self.click = None

    def _on_roi(self, roi: RegionOfInterest) -> None:
        self._take(Request("init_roi", Box(roi.x_offset, roi.y_offset, roi.width, roi.height)))

    def _on_detection(self, detection: Detection2D) -> None:
        id, stamp = detection.id or DEFAULT_ID, seconds_of(detection.header)
        self._take(
            Request("init_detection", box_of(detection), id, stamp, best_result(detection)[0])
        )

    def _on_candidates(self, array: Detection2DArray) -> None:
        shots = self._camera.cache.shots
        if self._targets.all or self.waiting or not (shots and array.detections):
            return
        chosen = choose_candidate(array.detections, self.options, self._camera.size)
        if chosen is not None:
            stamp = seconds_of(array.header) or seconds_of(chosen.header)
            # Some detectors put the class or the box's index in `id`, for every object alike.
            id = chosen.id if chosen.id and chosen.id not in self._used_ids else self._new_id()
            self._take(Request("candidates", box_of(chosen), id, stamp, best_result(chosen)[0]))

    def _on_stamped_click(self, click: PointStamped) -> None:
        self._on_click(click.point, seconds_of(click.header))

    def _on_click(self, point: Point, stamp: float = 0.0) -> None:
        self.expire_click()
        shots = self._camera.cache.shots
        if not shots:
            self._log.warning("Ignored a click: no frame has come")
        elif not (math.isfinite(point.x) and math.isfinite(point.y)):
            self._log.warning(f"Ignored a click at ({point.x}, {point.y})")
        elif (first := self.click) is None:
            # A viewer that copies the stamp names the frame that the user saw.
            shot = next((shot for shot in shots if shot.stamp == stamp), shots[-1])
            try:
                frame = self._camera.frame(shot)
            except ValueError as error:
                self._log.warning(f"Ignored a click on a bad frame: {error}")
                return
            expires = time.monotonic() + CLICK_SECONDS
            self.click = Click(_inside(point, frame), shot, frame, expires)
            self._log.info(f"First corner at ({point.x:g}, {point.y:g}); click the opposite one")
        elif math.dist(first.point, (point.x, point.y)) <= DOUBLE_CLICK_PIXELS:
            self._log.info("That is the first corner again; click the opposite one")
        else:
            self.click = None
            (x0, y0), (x1, y1) = first.point, _inside(point, first.frame)
            box = Box(min(x0, x1), min(y0, y1), abs(x1 - x0), abs(y1 - y0))
            self._start(Request("two clicks", box), first.shot)

    def _on_drop(self, message: String) -> None:
        id, waited = message.data or DEFAULT_ID, len(self.waiting)
        self._supersede(id)
        if self._targets.all.pop(id, None) or len(self.waiting) < waited:
            self._log.info(f"Dropped target {id!r} on request")
        else:
            self._log.warning(f"No target {id!r} to drop; there are {[*self._targets.all]}")

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, f"Forgot {len(self._targets.all)} targets"
        self.reset()
        self._log.info(response.message)
        return response

    def _take(self, request: Request) -> None:
        if not (request.box.w > 0 and request.box.h > 0):
            self._refuse(request, "box ({:g}, {:g}, {:g}, {:g}) is empty".format(*request.box))
        elif (newest := self._camera.newest()) and not _is_early(request, newest):
            self._start(request, None if request.stamp else newest)
        else:
            # A stream of stamped boxes must queue: each would replace the one whose frame is next.
            if not request.stamp:
                self._supersede(request.id)
            if len(self.waiting) < MAX_TARGETS:
                self.waiting.append(request)
            else:
                self._refuse(request, f"the limit of {MAX_TARGETS} boxes already wait for a frame")

    def _supersede(self, id: str | None) -> None:
        """Discard the waiting boxes of this id, or all of them."""
        self.waiting = [each for each in self.waiting if id not in (None, each.id)]

    def _start(self, request: Request, shot: Shot | None) -> None:
        id = self._new_id() if request.id is None else request.id
        try:
            shot = shot or self._camera.cache.nearest(request.stamp, self.options.stamp_tolerance)
            result = self._targets.mark(
                id,
                self._camera.frame(shot),
                request.box,
                later=self._camera.frames_after(shot),
                alone=request.id is None,
                class_id=request.class_id,
                now=self._now(),
            )
        except ValueError as error:
            self._refuse(request, str(error))
            return
        self._supersede(request.id)
        if id not in self._used_ids:
            self._used_ids.append(id)
        where = "({:g}, {:g}, {:g}, {:g})".format(*result.box or ())
        self._log.info(f"Marked target {id!r} at {where} from {request.source}")
        self._on_mark()

    def _refuse(self, request: Request, why: str) -> None:
        text = f"Ignored a box from {request.source}: {why}"
        if request.source == "candidates":
            self._problems.report("candidates", text)
        else:
            self._log.warning(text)

    def _new_id(self) -> str:
        """Never used before, so that a follower can tell that its target was replaced."""
        return next(id for id in map(str, self._numbers) if id not in self._used_ids)


def _is_early(request: Request, newest: Shot) -> bool:
    return 0 < request.stamp - newest.stamp < EARLY_SECONDS


def _inside(point: Point, frame: Frame) -> tuple[float, float]:
    return min(max(point.x, 0), frame.width), min(max(point.y, 0), frame.height)
