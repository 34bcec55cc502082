"""A tracker node with a camera in front of it and a listener behind it."""

import itertools

import cv2
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from harness import PATIENCE, header, image
from rclpy.qos import DurabilityPolicy, QoSProfile
from scenes import Scene, paste, texture
from sensor_msgs.msg import CompressedImage, Image, RegionOfInterest
from std_msgs.msg import String
from std_srvs.srv import Trigger
from vision_msgs.msg import (
    Detection2D,
    Detection2DArray,
    ObjectHypothesis,
    ObjectHypothesisWithPose,
)

from boost_tracker.geometry import Box
from boost_tracker.targets.messages import box_of

NODE = "boost_tracker"
SCENE = Scene()
FIRST = Box(100, 80, 40, 48)
SECOND = Box(230, 150, 44, 40)
_SECOND = texture(SECOND.w, SECOND.h, ((120, 0, 120), (255, 255, 255)), seed=5)


def view(step=0, first=True):
    """The first target, this many steps into its walk, and the second, which stands still."""
    pixels = SCENE.at(*first_at(step)[:2])[0] if first else SCENE.background.copy()
    paste(pixels, _SECOND, SECOND.x, SECOND.y)
    return pixels


def first_at(step):
    return FIRST._replace(x=FIRST.x + step)


def detection(box, id="", stamp=0.0, class_id=None, score=1.0):
    message = Detection2D(header=header(stamp), id=id)
    message.bbox.center.position.x, message.bbox.center.position.y = map(float, box.centre)
    message.bbox.size_x, message.bbox.size_y = float(box.w), float(box.h)
    if class_id is not None:
        hypothesis = ObjectHypothesis(class_id=class_id, score=score)
        message.results = [ObjectHypothesisWithPose(hypothesis=hypothesis)]
    return message


def compressed(pixels, stamp, format="jpeg", extension=".jpg"):
    message = CompressedImage(header=header(stamp), format=format)
    message.data.frombytes(cv2.imencode(extension, pixels)[1].tobytes())
    return message


def assert_on(found, box):
    assert box_of(found).overlap(box) > 0.6, f"{box_of(found)} is not on {box}"


class Rig:
    """Sends a frame and waits for its answer, so that no test depends on the machine's speed."""

    def __init__(self, ros, *arguments, start=True, **parameters):
        self.ros, self.stamp = ros, 1000.0
        self.process = ros.start("tracker_node", *arguments, **parameters) if start else None
        self.answers = ros.listen(Detection2DArray, f"{NODE}/detections")
        self._diagnostics = ros.listen(DiagnosticArray, "/diagnostics")
        self._inputs, self._read = {}, 0
        self._temporary = []
        self.camera = None

    def connect(self, kind=Image, topic="image", **qos):
        """Start the camera, or restart it, and wait until frames are answered."""
        self.disconnect()
        self.camera = self.ros.publisher(kind, topic, **qos)
        self.ros.matched(self.camera)
        make = image if kind is Image else compressed
        assert any(self.ask(make(view(), self.tick()), 0.3) for _ in range(100))
        return self

    def disconnect(self):
        if self.camera is not None:
            self.ros.node.destroy_publisher(self.camera)
            self.camera = None

    def tick(self, seconds=0.04):
        self.stamp = round(self.stamp + seconds, 6)
        return self.stamp

    def ask(self, message, seconds=PATIENCE):
        self.answers.clear()
        self.camera.publish(message)
        return self.ros.until(
            lambda: next((a for a in self.answers if a.header == message.header), None), seconds
        )

    def show(self, frame):
        """The detections by id in the answer to these pixels or this message."""
        answer = self.ask(frame if hasattr(frame, "header") else image(frame, self.tick()))
        assert answer is not None, self.ros.output
        assert all(each.header == answer.header for each in answer.detections)
        return {each.id: each for each in answer.detections}

    def show_until(self, frame, done):
        """Repeat a frame until `done(detections)`, and return the detections."""
        for _ in range(1000):
            if done(found := self.show(frame)):
                return found
            self.ros.pause(0.02)
        raise AssertionError(self.ros.output)

    def send(self, topic, message, expect=None):
        """Publish on one of the node's topics, and wait for the log to show `expect`."""
        if topic not in self._inputs:
            self._inputs[topic] = self.ros.publisher(type(message), f"{NODE}/{topic}", depth=200)
            self.ros.matched(self._inputs[topic])
        self._read = len(self.ros.output)
        self._inputs[topic].publish(message)
        return self.logged(expect) if expect else None

    def roi(self, box, expect="Marked"):
        x, y, w, h = map(int, box)
        roi = RegionOfInterest(x_offset=x, y_offset=y, width=w, height=h)
        return self.send("init_roi", roi, expect)

    def mark(self, id, box, stamp=0.0, expect="Marked"):
        return self.send("init_detection", detection(box, id, stamp), expect)

    def new_lines(self, text):
        return [line for line in self.ros.output[self._read :].splitlines() if text in line]

    def logged(self, text):
        """The line with this text, among those since the last `send`."""
        return self.ros.wait(lambda: self.new_lines(text))[0]

    def listen(self, kind, topic):
        """A list of one of the node's topics, which must publish on the first view."""
        received = self.ros.listen(kind, f"{NODE}/{topic}")
        self._temporary.append(list(self.ros.node.subscriptions)[-1])
        self.show_until(view(), lambda _: received)
        self.ros.pause(0.05)
        received.clear()
        return received

    def events(self):
        """A list that fills with (id, kind, values) of each later event."""
        received = []

        def add(event):
            received.append((event.name, event.message, {v.key: v.value for v in event.values}))

        def answered():
            return any(id == "ping" for id, *_ in received)

        node = self.ros.node
        self._temporary.append(
            node.create_subscription(DiagnosticStatus, f"{NODE}/events", add, 1000)
        )
        while not answered():
            self.send("drop", String(data="ping"), "ping")
            self.ros.until(answered, 0.5)
        self.send("drop", String(data="pong"))
        self.ros.wait(lambda: received[-1][0] == "pong")
        received.clear()
        return received

    def states(self):
        """A list that fills with the primary target's states, from the present one on."""
        received, qos = [], QoSProfile(depth=99, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._temporary.append(
            self.ros.node.create_subscription(
                String, f"{NODE}/state", lambda state: received.append(state.data), qos
            )
        )
        return self.ros.wait(lambda: received)

    def set(self, **values):
        result = self.ros.set_parameters(NODE, values)
        assert result.successful, result.reason

    def status(self, part, done=lambda status, values: True):
        """The next diagnostic of this part for which `done` holds, and its values."""
        name = f"{self.ros.namespace[1:]}/{NODE}: {part}"

        def found():
            statuses = itertools.chain(*(array.status for array in self._diagnostics))
            pairs = [(s, {v.key: v.value for v in s.values}) for s in statuses if s.name == name]
            return next((pair for pair in pairs if done(*pair)), None)

        self.ros.pause(0.02)
        self._diagnostics.clear()
        return self.ros.wait(found)

    def reset(self):
        """Forget the targets. The next frame's stamp jumps back, which empties the cache."""
        while self._temporary:
            self.ros.node.destroy_subscription(self._temporary.pop())
        assert self.ros.call(Trigger, f"{NODE}/reset").success
        self.stamp = 1000.0
        self._read = len(self.ros.output)
