from types import SimpleNamespace

import numpy as np
import pytest

from boost_tracker.geometry import Box
from boost_tracker.web.live import ENABLE_SECONDS, LiveView, TargetStatus


def test_a_slow_viewer_gets_the_newest_picture_and_no_other_is_decoded():
    view, decoded = LiveView("camera", None), []
    for stamp in range(1, 6):
        view.set_targets({"0": TargetStatus("tracking", 0.9, Box(stamp, 0, 4, 4))}, "0")
        view.show(stamp, lambda stamp=stamp: decoded.append(stamp) or np.zeros((8, 8), np.uint8))
    view.set_targets({}, None)
    for _ in "two", "viewers":
        picture = view.view(0, 0, False).answer["picture"]
        assert (picture["stamp"], picture["boxes"][0]["box"].x) == ("5", 5)
    assert decoded == [5]


def test_a_bad_frame_is_named():
    def corrupt():
        raise ValueError("it is cut off")

    view = LiveView("camera", None)
    view.show(1, corrupt)
    result = view.view(0, 0, False)
    assert (result.jpeg, result.answer["problem"]) == (b"", "Skipped a frame: it is cut off")


def test_an_enable_that_was_held_up_does_not_start_the_robot():
    calls = []
    view = LiveView("camera", SimpleNamespace(enable_follower=calls.append))
    view.add_event("0", "marked")
    clock = view.view(0, 0, False).answer["clock"]
    with pytest.raises(ValueError, match="too late"):
        view.enable(clock - ENABLE_SECONDS)
    view.stop()
    with pytest.raises(ValueError, match="after a stop"):
        view.enable(clock)
    view.enable(view.view(0, 0, False).answer["clock"])
    assert calls == [False, True]
