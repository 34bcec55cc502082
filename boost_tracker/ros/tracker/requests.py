"""The topics on which targets are marked, dropped, saved and recalled."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Point, PointStamped
from rclpy.node import Node
from sensor_msgs.msg import RegionOfInterest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from boost_tracker.geometry import Box
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.common.stamps import nanoseconds_of
from boost_tracker.ros.tracker.announcer import QUEUE, Announcer
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.ros.tracker.clicks import Clicks
from boost_tracker.ros.tracker.marking import Marking, MarkRequest
from boost_tracker.targets.candidates import MAX_AGE, best_result, choose_candidate, qualified
from boost_tracker.targets.events import Event
from boost_tracker.targets.messages import box_of
from boost_tracker.targets.targets import DEFAULT_ID, Targets
from boost_tracker.world.transforms import stamp_of


class Requests:
    """Every request gets exactly one answer on `~/events`.

    Attributes:
        subscriptions: To be rematched regularly.
    """

    def __init__(
        self,
        node: Node,
        camera: CameraInput,
        targets: Targets,
        announcer: Announcer,
        problems: Problems,
        on_mark: Callable[[], None],
    ) -> None:
        self._camera, self._targets, self._announcer = camera, targets, announcer
        self._problems, self._log = problems, node.get_logger()
        self.marking = Marking(camera, targets, announcer, on_mark, self._on_bad_candidate)
        self.clicks = Clicks(camera, self.marking, self._log)
        inputs: list[tuple[type, str, Callable[[Any], None], int]] = [
            (RegionOfInterest, "~/init_roi", self._on_roi, QUEUE),
            (Detection2D, "~/init_detection", self._on_detection, QUEUE),
            (Detection2DArray, "~/candidates", self._on_candidates, 1),
            (PointStamped, "~/click", self._on_stamped_click, 10),
            # rqt_image_view names these after the topic that it shows.
            (Point, "~/debug/overlay_mouse_left", self._on_click, 10),
            (Point, "~/debug/overlay/compressed_mouse_left", self._on_click, 10),
            (String, "~/drop", partial(self._on_id, "drop", self._drop), QUEUE),
            (String, "~/save", partial(self._on_id, "save", self._save), QUEUE),
            (String, "~/recall", partial(self._on_id, "recall", self._recall), QUEUE),
        ]
        self.subscriptions = [MatchedSubscription(node, *each) for each in inputs]
        node.create_service(Trigger, "~/reset", self._on_reset)

    def reset(self) -> None:
        """Forget the targets, and refuse the requests that wait."""
        self._targets.clear("reset")
        self.marking.cancel(None, "the node was reset")
        self.clicks.cancel("the node was reset")
        self._announcer.settle(asked=True)

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, f"Forgot {len(self._targets.all)} targets"
        self.reset()
        self._log.info(response.message)
        return response

    def _on_roi(self, roi: RegionOfInterest) -> None:
        box = Box(roi.x_offset, roi.y_offset, roi.width, roi.height)
        self.marking.take(MarkRequest("init_roi", box))

    def _on_detection(self, detection: Detection2D) -> None:
        id, stamp = detection.id or DEFAULT_ID, nanoseconds_of(detection.header)
        class_id = best_result(detection)[0]
        self.marking.take(MarkRequest("init_detection", box_of(detection), id, stamp, class_id))

    def _on_stamped_click(self, click: PointStamped) -> None:
        self.clicks.add(click.point.x, click.point.y, stamp_of(click.header))

    def _on_click(self, point: Point) -> None:
        self.clicks.add(point.x, point.y)

    def _on_candidates(self, array: Detection2DArray) -> None:
        """A lost target still counts as one, so no box takes its place until it is dropped."""
        cache, settings, size = self._camera.cache, self._targets.settings, self._camera.size
        if not (cache.frames and (offers := qualified(array.detections, settings, size))):
            return
        header = array.header if stamp_of(array.header) else offers[0].header
        stamp = cache.own_stamp(stamp_of(header))
        if self._targets.all:
            self._targets.detect([box_of(each) for each in offers], stamp)
            if stamp and abs(age := cache.frames[-1].stamp - stamp) > MAX_AGE:
                self._on_bad_candidate(f"it is {age:.1f} s old, and the limit is {MAX_AGE:g} s")
        elif not self.marking.waiting and (chosen := choose_candidate(offers, settings, size)):
            # Some detectors put the class or the box's index in `id`, for every object alike.
            id = (
                chosen.id if chosen.id and self.marking.is_new(chosen.id) else self.marking.new_id()
            )
            box, class_id = box_of(chosen), best_result(chosen)[0]
            self.marking.take(MarkRequest("candidates", box, id, nanoseconds_of(header), class_id))

    def _on_bad_candidate(self, reason: str) -> None:
        self._problems.report("candidates", f"Ignored a box from ~/candidates: {reason}")

    def _on_id(self, topic: str, act: Callable[[str], Event], message: String) -> None:
        id = message.data or DEFAULT_ID
        try:
            event = act(id)
        except ValueError as error:
            event = Event(id, "refused", str(error))
        self._announcer.answer(topic, event)

    def _drop(self, id: str) -> Event:
        waited = self.marking.cancel(id, "it was dropped before its frame came")
        if id in self._targets.all or not waited:
            self._targets.drop(id)
        return Event(id, "dropped", "on request")

    def _save(self, id: str) -> Event:
        return Event(id, "saved", f"in {self._targets.save(id)}")

    def _recall(self, id: str) -> Event:
        path = self._targets.recall(id)
        self.marking.cancel(id, "the id was recalled before its frame came")
        self.marking.remember(id)
        return Event(id, "recalled", f"from {path}")
