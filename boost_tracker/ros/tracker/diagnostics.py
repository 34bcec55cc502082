"""The node's health, once a second on /diagnostics."""

import statistics
import time
from collections.abc import Mapping, Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.qos import publisher
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.targets.targets import Targets


class Diagnostics:
    """Three statuses: camera, targets and 3D."""

    def __init__(
        self, node: Node, camera: CameraInput, targets: Targets, problems: Problems
    ) -> None:
        self._node, self._camera, self._targets, self._problems = node, camera, targets, problems
        self._publisher = publisher(node, DiagnosticArray, "/diagnostics")
        self._work: list[float] = []
        self._delays: list[float] = []
        self._since, self._received = time.monotonic(), 0

    def record(self, work: float, delay: float | None) -> None:
        """A processed frame: the seconds spent on it, and those since its stamp if it has one."""
        self._work.append(work)
        if delay is not None:
            self._delays.append(delay)

    def publish(self, summary_3d: str) -> None:
        in_3d = self._status(
            "3D", summary_3d, self._problems.current("calibration", "depth", "transform"), {}
        )
        message = DiagnosticArray(status=[self._camera_status(), self._targets_status(), in_3d])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)

    def _camera_status(self) -> DiagnosticStatus:
        counts, source, now = self._camera.counts, self._camera.subscription, time.monotonic()
        values = {
            "input rate (Hz)": f"{(counts['received'] - self._received) / (now - self._since):.1f}",
            "output rate (Hz)": f"{len(self._work) / (now - self._since):.1f}",
            "frames received": counts["received"],
            "frames dropped": counts["dropped"],
            "bad frames": counts["bad"],
            "processing (ms)": _median_ms(self._work),
            "delay (ms)": _median_ms(self._delays),
            "cache (MB)": f"{self._camera.cache.bytes / 1e6:.1f}",
        }
        self._since, self._received, self._work, self._delays = now, counts["received"], [], []
        if source is None:
            return self._status("camera", "the node is not active", [], values)
        values["frames lost in transport"] = source.lost
        values["topic"] = source.topic
        values["reliability"] = "best_effort" if source.best_effort else "reliable"
        summary = "receiving" if counts["received"] else "waiting for the first frame"
        return self._status("camera", summary, self._problems.current("camera", "frame"), values)

    def _targets_status(self) -> DiagnosticStatus:
        targets, primary = self._targets.all, self._targets.primary
        values = {"tracker": self._targets.tracker, "primary": primary.id if primary else ""}
        for id, target in targets.items():
            state = "catching up" if target.backlog else target.state
            values[f"target {id}"] = f"{state}, score {target.result.score:.2f}"
        if outdated := [id for id, target in targets.items() if target.hand_over]:
            values["still on the old tracker"] = ", ".join(outdated)
        trouble = [f"target {id} is lost" for id, t in targets.items() if t.state == "lost"]
        if targets and primary is None:
            trouble.append("no target is the primary one (primary_id)")
        summary = f"tracking {len(targets)}" if targets else "no target"
        return self._status(
            "targets", summary, trouble + self._problems.current("candidates"), values
        )

    def _status(
        self, part: str, summary: str, trouble: Sequence[str], values: Mapping[str, object]
    ) -> DiagnosticStatus:
        name = self._node.get_fully_qualified_name().lstrip("/")
        return DiagnosticStatus(
            name=f"{name}: {part}",
            hardware_id=self._node.resolve_topic_name("image"),
            level=DiagnosticStatus.WARN if trouble else DiagnosticStatus.OK,
            message="; ".join(trouble) or summary,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )


def _median_ms(seconds: Sequence[float]) -> str:
    return f"{1e3 * statistics.median(seconds):.1f}" if seconds else ""
