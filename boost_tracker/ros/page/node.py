"""The `page_node` executable. While nobody looks it has no timer, and receives no frames."""

from contextlib import ExitStack
from functools import partial
from typing import Any

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import String
from vision_msgs.msg import Detection2DArray

from boost_tracker.imaging.decoding import Decoder
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.qos import MatchedSubscription
from boost_tracker.ros.common.running import run, steady_timer
from boost_tracker.ros.page.controls import EVENTS, FOLLOWER, TRACKER, RosControls
from boost_tracker.ros.page.feed import Feed
from boost_tracker.ros.page.options import PageOptions
from boost_tracker.web.live import LiveView
from boost_tracker.web.server import PageServer

POLL_SECONDS = 0.25


class PageNode(Node):
    def __init__(self) -> None:
        super().__init__("page")
        cv2.setNumThreads(1)  # Its workers would spin on the tracker's core.
        options: PageOptions = Parameters(self, {"": PageOptions})[""]
        demand = self.create_guard_condition(self._adjust)
        self._view = LiveView(self.resolve_topic_name("image"), RosControls(self), demand.trigger)
        self._feed = Feed(self._view)
        # Always on, since the answer to a request must not be missed. They are rare.
        self._events = MatchedSubscription(self, DiagnosticStatus, EVENTS, self._on_event, 100)
        self._inputs: dict[str, MatchedSubscription] = {}
        self._timer: Any = None
        self._follower: str | None = None
        self._closing = ExitStack()
        server = self._closing.enter_context(PageServer(options.port))
        self._closing.enter_context(server.serving("live", self._view.actions))
        # Not logged: the log goes to /rosout, and so to the network and into bags.
        print(f"The live page is at {server.url}", flush=True)
        if options.open_browser:
            server.open_in_browser()

    def destroy_node(self) -> None:
        self._closing.close()
        super().destroy_node()

    def _adjust(self) -> None:
        """Subscribe to what the viewers need, and to nothing else."""
        view = self._view
        if view.watched and self._timer is None:
            self._open()
        if view.wants_confidence and "confidence" not in self._inputs:
            self._inputs["confidence"] = MatchedSubscription(
                self, Image, f"{TRACKER}/debug/confidence", self._on_confidence, 1
            )
        elif not view.wants_confidence and "confidence" in self._inputs:
            self._inputs.pop("confidence").close()
            view.confidence = None
        if view.watched:
            self._check()
        elif self._timer is not None:
            self._close()

    def _open(self) -> None:
        feed = self._feed = Feed(self._view)
        feed.update_targets()
        subscribe = partial(MatchedSubscription, self)
        self._inputs = {
            "tracker": subscribe(Detection2DArray, f"{TRACKER}/detections", feed.add_detections, 1),
            "status": subscribe(DiagnosticArray, "/diagnostics", self._on_diagnostics),
            "follower": subscribe(String, f"{FOLLOWER}/state", self._on_follower, 1, latched=True),
        }
        self._timer = steady_timer(self, POLL_SECONDS, self._adjust)

    def _close(self) -> None:
        while self._inputs:
            self._inputs.popitem()[1].close()
        self.destroy_timer(self._timer)
        self._timer, self._feed = None, Feed(self._view)
        self._view.forget_picture()
        self._view.follower = self._follower = None

    def _check(self) -> None:
        for each in self._events, *self._inputs.values():
            each.rematch()
        tracker = self._inputs["tracker"]
        camera = self._camera(tracker.senders)
        silent = [each.topic for each in (camera, tracker) if not each.publishers]
        self._view.problem = f"Nothing publishes {' or '.join(silent)}." if silent else ""
        if not tracker.publishers:
            self._feed.add_status({})
        self._feed.update_targets()
        self._view.follower = self._follower if self._inputs["follower"].publishers else None

    def _camera(self, trackers: list[str]) -> MatchedSubscription:
        """Compressed if the tracker reads that: the raw images may be behind a slow link."""
        raw = self.resolve_topic_name("image")
        readers = self.get_subscriptions_info_by_topic(f"{raw}/compressed")
        names = {f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in readers}
        kind, suffix = (CompressedImage, "/compressed") if names & {*trackers} else (Image, "")
        if "camera" in self._inputs and self._inputs["camera"].topic != raw + suffix:
            self._inputs.pop("camera").close()
        if "camera" not in self._inputs:
            self._inputs["camera"] = MatchedSubscription(
                self, kind, "image", self._feed.add_image, 2, suffix=suffix
            )
        return self._inputs["camera"]

    def _on_event(self, event: DiagnosticStatus) -> None:
        self._feed.add_event(event.name, event.message)
        self._view.add_event(event.name, event.message, _values(event).get("reason", ""))

    def _on_diagnostics(self, array: DiagnosticArray) -> None:
        trackers = [f"{name.lstrip('/')}: targets" for name in self._inputs["tracker"].senders]
        for status in array.status:
            if status.name in trackers:
                self._feed.add_status(_values(status))

    def _on_follower(self, state: String) -> None:
        self._view.follower = self._follower = state.data

    def _on_confidence(self, image: Image) -> None:
        self._view.confidence = partial(Decoder().decode, image)


def _values(status: DiagnosticStatus) -> dict[str, str]:
    return {each.key: each.value for each in status.values}


def main() -> None:
    run(PageNode)
