import numpy as np
import pytest
from image_messages import header, image

from boost_tracker.world.depth_images import DepthImages


def matching(messages):
    depths = DepthImages()
    depths.messages.extend(messages)
    return depths.matching(header(10), (160, 120), 0.05).image


def depth_message(value, seconds, frame_id="optical", shape=(12, 16)):
    message = image(np.full(shape, value, np.uint16), "16UC1")
    message.header = header(seconds, frame_id)
    return message


def test_the_depth_nearest_in_time_is_used_and_the_newest_of_equals():
    messages = [depth_message(n, seconds) for n, seconds in enumerate((9.96, 9.99, 9.99, 10.03))]
    assert matching(messages)[0, 0] == 2


def test_a_later_exposure_is_used_only_when_no_earlier_one_will_do():
    assert matching([depth_message(1, 9.96), depth_message(2, 10.02)])[0, 0] == 1
    assert matching([depth_message(1, 9.9), depth_message(2, 10.02)])[0, 0] == 2


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([], "no depth"),
        ([depth_message(1, 9.5)], "stale.*0.500 s older"),
        ([depth_message(1, 10, "depth_optical")], "not aligned.*'depth_optical'"),
        ([depth_message(1, 10, shape=(9, 16))], "not aligned.*16x9"),
    ],
)
def test_unusable_depth_is_refused_with_its_cause(messages, cause):
    with pytest.raises(ValueError, match=cause):
        matching(messages)
