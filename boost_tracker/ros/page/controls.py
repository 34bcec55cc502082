"""The page's buttons, as messages to the tracker and calls to the follower."""

from queue import Empty, SimpleQueue
from typing import Any

from rclpy.publisher import Publisher
from std_msgs.msg import String
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection2D

from boost_tracker.geometry import Box
from boost_tracker.ros.common.qos import publisher

TRACKER = "boost_tracker"
FOLLOWER = "follower"
EVENTS = f"{TRACKER}/events"
ANSWER_SECONDS = 2.0


class RosControls:
    """Called from the server's threads. The tracker answers on its `~/events`."""

    def __init__(self, node: Any) -> None:
        self._node = node
        self._marks = publisher(node, Detection2D, f"{TRACKER}/init_detection")
        self._requests = {
            action: publisher(node, String, f"{TRACKER}/{action}")
            for action in ("drop", "save", "recall")
        }
        self._enable = node.create_client(SetBool, f"{FOLLOWER}/enable")

    def mark(self, id: str, stamp: int, box: Box) -> None:
        if not 0 <= stamp < 2**31 * 10**9:
            raise ValueError(f"no frame has the stamp {stamp}")
        message = Detection2D(id=id)
        message.header.stamp.sec, message.header.stamp.nanosec = divmod(stamp, 10**9)
        message.bbox.center.position.x, message.bbox.center.position.y = box.centre
        message.bbox.size_x, message.bbox.size_y = box.w, box.h
        self._send(self._marks, message)

    def request(self, action: str, id: str) -> None:
        self._send(self._requests[action], String(data=id))

    def enable_follower(self, enabled: bool) -> None:
        """Returns once the follower has agreed."""
        name = self._node.resolve_service_name(f"{FOLLOWER}/enable")
        # A stop is sent even to a follower that seems to be gone.
        if enabled and not self._enable.service_is_ready():
            raise ValueError(f"no follower offers {name}")
        answers: SimpleQueue[Any] = SimpleQueue()

        def call() -> None:
            future = self._enable.call_async(SetBool.Request(data=enabled))
            future.add_done_callback(lambda done: answers.put(done.result()))

        self._node.executor.create_task(call)
        try:
            answer = answers.get(timeout=ANSWER_SECONDS)
        except Empty:
            raise ValueError(f"{name} did not answer within {ANSWER_SECONDS:g} s") from None
        if not answer.success:
            raise ValueError(answer.message)

    def _send(self, topic: Publisher, message: Any) -> None:
        # The subscriber alone could be a recorder, which never answers.
        if not (topic.get_subscription_count() and self._node.count_publishers(EVENTS)):
            raise ValueError(f"no tracker listens on {topic.topic_name}")
        topic.publish(message)
