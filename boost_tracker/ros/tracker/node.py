"""The tracker node: it wires the parts together, and takes each frame through them."""

import dataclasses
import gc
import time
from collections.abc import Callable, Mapping
from typing import Any

import cv2
from lifecycle_msgs.srv import ChangeState
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from boost_tracker.node_options import NodeOptions, option_groups
from boost_tracker.ros.common.parameters import Parameters
from boost_tracker.ros.common.problems import Problems
from boost_tracker.ros.common.running import interruptible, steady_timer
from boost_tracker.ros.common.stamps import nanoseconds_of
from boost_tracker.ros.tracker.announcer import Announcer
from boost_tracker.ros.tracker.camera_input import CameraInput
from boost_tracker.ros.tracker.debug_images import DebugImages
from boost_tracker.ros.tracker.diagnostics import Diagnostics
from boost_tracker.ros.tracker.loading import Compilation, warm_up
from boost_tracker.ros.tracker.locating import Locating
from boost_tracker.ros.tracker.outputs import Outputs
from boost_tracker.ros.tracker.requests import Requests
from boost_tracker.targets.frame_cache import CachedFrame
from boost_tracker.targets.targets import Targets

POLL_SECONDS = 0.25
CATCH_UP_SECONDS = 0.01
"""Catching up is done in slices of this length, between the live frames."""


class TrackerNode(LifecycleNode):
    """Configuring loads the tracker, and activating subscribes to the camera.

    Requests are taken in every state, and boxes wait for a frame. Targets outlast deactivation.
    """

    def __init__(self) -> None:
        super().__init__("boost_tracker")
        cv2.setNumThreads(1)  # On images this small, more threads only cost CPU.
        self._log = self.get_logger()
        self._settings = Parameters(self, option_groups(), self._apply_options, _check_installed)
        problems = Problems(self._log)
        self._announcer: Announcer = Announcer(self, lambda: self._targets.state)
        self._targets = Targets(on_event=self._announcer.happened)
        self._camera = CameraInput(
            self, problems, self._needs_pixels, self._process, lambda: self._locating.take_waiting()
        )
        self._locating: Locating = Locating(self, problems, self._camera)
        self._outputs, self._debug = Outputs(self), DebugImages(self, problems)
        self._diagnostics = Diagnostics(self, self._camera, self._targets, problems)
        self._requests = Requests(
            self, self._camera, self._targets, self._announcer, problems, self._on_mark
        )
        self._catching_up = self.create_guard_condition(self._catch_up)
        self._marked_at = 0.0
        self._loaded: set[str] = set()
        self._compilation: Compilation | None = None
        self._failure = ""
        self._apply_options()
        self._settings.warn_of_unknown()
        self._refuse_invalid_transitions()
        steady_timer(self, POLL_SECONDS, self._poll)
        steady_timer(self, 1.0, self._each_second)
        if self._options.autostart:
            for trigger in self.trigger_configure, self.trigger_activate:
                if trigger() != TransitionCallbackReturn.SUCCESS:
                    raise ValueError(self._failure)

    @property
    def _options(self) -> NodeOptions:
        options: NodeOptions = self._settings[""]
        return options

    def _tracker_options(self, tracker: str) -> dict[str, Any]:
        return dataclasses.asdict(self._settings[tracker])

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._transition(lambda: self._load(self._options.tracker))

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._transition(self._open)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._transition(self._close)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        return self._transition(self._close, self._requests.reset)

    on_shutdown = on_error = on_cleanup

    def destroy_node(self) -> None:
        if self._compilation is not None:
            self._compilation.cancel()
        self._debug.close()
        super().destroy_node()

    def _transition(self, *steps: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            for step in steps:
                step()
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = str(error) or repr(error)
            self._log.error(f"The transition failed: {self._failure}")
            self._close()
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _refuse_invalid_transitions(self) -> None:
        """rclpy raises out of the executor when asked for a transition that the state lacks."""
        service = next(each for each in self.services if each.srv_type is ChangeState)
        change_state = service.callback

        def guarded(request: ChangeState.Request, response: ChangeState.Response) -> Any:
            try:
                return change_state(request, response)
            except rclpy_implementation.RCLError:
                self._log.warning(f"Transition {request.transition.id} is not valid in this state")
                response.success = False
                return response

        service.callback = guarded

    def _open(self) -> None:
        self._locating.open()
        self._camera.open()
        self._log.info("Ready")

    def _close(self) -> None:
        self._camera.close()
        self._locating.close()
        self._interrupt("the node is not active")

    def _interrupt(self, reason: str) -> None:
        self._targets.interrupt(reason)
        self._announcer.settle()

    def _load(self, tracker: str) -> None:
        if tracker not in self._loaded:
            self._log.info(f"Loading or compiling the kernels of {tracker}")
            with interruptible():
                warm_up(tracker, self._tracker_options(tracker))
            # Numba leaves a million objects, and a full collection of them would stall a frame.
            gc.freeze()
            self._loaded.add(tracker)
        self._apply_options()

    def _apply_options(self) -> None:
        options = self._options
        self._targets.settings = self._requests.marking.options = options
        self._locating.configure(options)
        self._camera.configure(options)
        if options.tracker in self._loaded or not self._loaded:
            if self._loaded and options.tracker != self._targets.tracker:
                self._log.info(f"Using {options.tracker}, for each target from its next clear view")
            self._targets.use(options.tracker, self._tracker_options(options.tracker))
        elif self._compilation is None:
            self._log.info(
                f"Compiling {options.tracker}; {self._targets.tracker} goes on meanwhile"
            )
            self._compilation = Compilation(options.tracker, self._tracker_options(options.tracker))
        self._announcer.settle()

    def _poll(self) -> None:
        for each in (
            self._camera.subscription,
            *self._locating.subscriptions,
            *self._requests.subscriptions,
        ):
            if each is not None:
                each.rematch()
        self._requests.clicks.expire()
        if self._compilation is not None and self._compilation.done:
            tracker, self._compilation = self._compilation.name, None
            try:
                self._load(tracker)
            except ValueError as error:
                self._log.error(f"Keeping {self._targets.tracker}: {error}")
                self.set_parameters([Parameter("tracker", value=self._targets.tracker)])

    def _each_second(self) -> None:
        self._camera.check()
        self._debug.check()
        silence = time.monotonic() - max(self._camera.heard, self._marked_at)
        if silence > self._targets.clock.longest_wait:
            self._interrupt("no frames come")
        self._diagnostics.publish(self._locating.summary)

    def _on_mark(self) -> None:
        self._marked_at = time.monotonic()
        self._catch_up()

    def _catch_up(self) -> None:
        self._targets.catch_up(CATCH_UP_SECONDS)
        if self._targets.behind:
            self._catching_up.trigger()

    def _needs_pixels(self) -> bool:
        return bool(self._targets.all or self._requests.marking.waiting or self._debug.wanted)

    def _process(self, cached: CachedFrame) -> None:
        """A frame's way: the world, the trackers, boxes that waited for it, and the outputs."""
        started, targets, header = time.perf_counter(), self._targets, cached.message.header
        self._announcer.stamp = nanoseconds_of(header)
        scene = None
        if targets.all or self._requests.marking.waiting:
            frame = self._camera.decoded(cached)
            scene = self._locating.scene(header, frame)
            targets.track(frame, cached.moment, scene)
            self._requests.marking.start_waiting()
        targets.report(scene)
        self._outputs.publish(header, targets)
        self._locating.publish(header, targets)
        self._announcer.settle()
        delay = self.get_clock().now().nanoseconds * 1e-9 - cached.stamp if cached.stamp else None
        self._diagnostics.record(time.perf_counter() - started, delay)
        if self._debug.wanted and self._camera.newest() is cached:
            self._debug.publish(
                header, self._camera.decoded(cached), targets, self._requests.clicks.first
            )


def _check_installed(groups: Mapping[str, Any]) -> None:
    groups[groups[""].tracker].check_installed()
