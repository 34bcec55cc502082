"""Nodes as processes, used over real DDS as a robot would use them.

Nothing here sleeps in the hope that something has happened: `wait` spins until it has.
"""

import signal
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import numpy as np
import rclpy
from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from boost_tracker.ros.tools.programs import command_for

PATIENCE = 30
"""Seconds. Only a failing test waits this long."""
FIRST_START = 240
"""Seconds, for compiling the kernels on a busy machine."""


def header(seconds, frame_id="camera_optical"):
    message = Header(frame_id=frame_id)
    message.stamp.sec, message.stamp.nanosec = divmod(round(seconds * 1e9), 10**9)
    return message


def image(pixels, seconds, encoding="bgr8", frame_id="camera_optical"):
    message = Image(header=header(seconds, frame_id), encoding=encoding)
    message.height, message.width = pixels.shape[:2]
    message.data.frombytes(np.ascontiguousarray(pixels).tobytes())
    message.step = len(message.data) // message.height
    return message


class Process:
    """A running program and what it has printed."""

    def __init__(self, command, env=None):
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(command, stdout=log, stderr=log, env=env)

    @property
    def output(self):
        return self._log.read_text()

    def stop(self, how=signal.SIGINT):
        """Send the signal, and return the exit status."""
        self.popen.send_signal(how)
        try:
            return self.popen.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            return self.popen.wait()

    def close(self):
        self.stop()
        output = self.output
        self._folder.cleanup()
        return output


class Client:
    """A node in this process. Relative names are in a namespace that nothing else uses."""

    def __init__(self, namespace=None):
        self.namespace = namespace or f"/test_{uuid.uuid4().hex[:8]}"
        self.processes = []
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        self.node = rclpy.create_node("client", namespace=self.namespace, context=self._context)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._clients = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        outputs = [process.close() for process in self.processes]
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.shutdown()
        for output in outputs:
            assert "Traceback" not in output, output

    @property
    def output(self):
        return "\n".join(process.output for process in self.processes)

    def start(self, program, *ros_arguments, env=None, **parameters):
        """Run one of our nodes in the namespace, with these parameters."""
        command = command_for(program, self.namespace, **parameters)
        self.processes.append(Process([*command, *map(str, ros_arguments)], env))
        return self.processes[-1]

    def publisher(self, kind, topic, *, best_effort=False, depth=10, **qos):
        reliability = ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE
        return self.node.create_publisher(
            kind, topic, QoSProfile(depth=depth, reliability=reliability, **qos)
        )

    def listen(self, kind, topic, depth=200):
        """A list that fills with the topic's messages whenever this client waits."""
        received = []
        self.node.create_subscription(kind, topic, received.append, depth)
        return received

    def matched(self, *publishers):
        """Wait until each of these has a subscriber, which may still have to compile."""
        self.wait(lambda: all(each.get_subscription_count() for each in publishers), FIRST_START)

    def until(self, done, seconds):
        """Spin until `done()` is true or the time is up, and return its value."""
        deadline = time.monotonic() + seconds
        while not (value := done()) and (left := deadline - time.monotonic()) > 0:
            self._executor.spin_once(min(left, 0.02))
        return value

    def pause(self, seconds):
        self.until(lambda: False, seconds)

    def wait(self, done, seconds=PATIENCE):
        """As `until`, but fails, with the nodes' output, if the time is up or they have ended."""

        def ended():
            return self.processes and all(p.popen.poll() is not None for p in self.processes)

        value = self.until(lambda: done() or (ended() and _ENDED), seconds)
        value = self.until(done, 1) if value is _ENDED else value
        assert value, f"waited in vain\n{self.output}"
        return value

    def call(self, kind, service, request=None):
        """A service's response."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.wait(client.service_is_ready, FIRST_START)
        future = client.call_async(request or kind.Request())
        self.wait(future.done, FIRST_START)
        return future.result()

    def get_parameters(self, node, *names):
        request = GetParameters.Request(names=names)
        values = self.call(GetParameters, f"{node}/get_parameters", request).values
        return [parameter_value_to_python(value) for value in values]

    def set_parameters(self, node, values):
        """Set them all or none; the result has `successful` and `reason`."""
        request = SetParametersAtomically.Request(
            parameters=[Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        )
        service = f"{node}/set_parameters_atomically"
        return self.call(SetParametersAtomically, service, request).result


_ENDED = object()
