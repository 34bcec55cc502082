"""Running a node as a process that ends cleanly: status 0 on a signal, one message on bad input."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any


class _Signals:
    """Between callbacks a signal ends the loop; in an `interruptible` block it exits at once."""

    received = False
    at_once = False

    @classmethod
    def handle(cls, *_: object) -> None:
        cls.received = True
        if cls.at_once:
            # An exception here would be swallowed, or reported as a crash, by LLVM's callbacks.
            os._exit(0)


@contextmanager
def interruptible() -> Iterator[None]:
    """For work that takes seconds and has nothing to finish, such as compiling."""
    before, _Signals.at_once = _Signals.at_once, True
    try:
        yield
    finally:
        _Signals.at_once = before


def steady_timer(node: Any, seconds: float, callback: Callable[[], None]) -> Any:
    """A timer that runs even while simulated time stands still."""
    from rclpy.clock import Clock, ClockType

    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def run(make_node: Callable[[], Any], finished: Callable[[Any], bool] = lambda node: False) -> None:
    """Spin a node until SIGINT, SIGTERM or `finished`. A ValueError from `make_node` exits with 1.

    rclpy's own handlers shut the context down in the middle of a callback. With these, the node's
    `destroy_node` can still publish.
    """
    signal.signal(signal.SIGINT, _Signals.handle)
    signal.signal(signal.SIGTERM, _Signals.handle)
    if find_spec("rclpy") is None:
        sys.exit("error: this node needs ROS 2. Source its setup.bash, or run under scripts/env.")
    with interruptible():
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        sys.exit(f"error: {error}")
    try:
        node = make_node()
    except ValueError as error:
        sys.exit(f"error: {error}")
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    _wake_on_signal(executor)
    try:
        while not (_Signals.received or finished(node)):
            executor.spin_once()
    finally:
        # Launch repeats a terminal's Ctrl-C, and Python restores the default action as it exits.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        node.destroy_node()
        rclpy.shutdown()


def _wake_on_signal(executor: Any) -> None:
    """Python runs a handler only once the main thread is back from waiting for messages."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)

    def wake() -> None:
        os.read(reader, 1)
        # A mere wake would be waited out again inside `spin_once`; a task makes it return.
        executor.create_task(lambda: None)

    threading.Thread(target=wake, daemon=True).start()
