"""The cache stays within its bounds, and covers as much time as they allow."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.limits import MAX_CACHED_FRAMES
from boost_tracker.node_options import NodeOptions
from boost_tracker.targets.frame_cache import CachedFrame, FrameCache

BYTES = memoryview(bytes(1920 * 1080 * 3))


def frame(stamp, size=1):
    return CachedFrame(stamp, SimpleNamespace(data=BYTES[:size]))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-0.05, 0.4), st.integers(0, 120)), max_size=80))
def test_any_stream_leaves_it_ordered_and_bounded_with_the_newest_in_it(steps):
    cache, stamp = FrameCache(2.0, 100), 10.0
    for step, size in steps:
        stamp += step
        cache.add(newest := frame(stamp, size))
        stamps = [each.stamp for each in cache.frames]
        assert cache.frames[-1] is newest and stamps == sorted(set(stamps))
        assert stamp - stamps[0] <= 2
        assert cache.bytes == sum(len(each.message.data) for each in cache.frames) <= max(100, size)


def test_tiny_frames_are_bounded_in_number():
    cache = FrameCache(5.0, 10**9)
    for index in range(MAX_CACHED_FRAMES + 5):
        cache.add(frame(index * 1e-6))
    assert len(cache.frames) == MAX_CACHED_FRAMES


def test_at_1080p_the_defaults_serve_a_detector_exactly_and_an_operator_3_s_late():
    options = NodeOptions()
    cache = FrameCache(options.cache_seconds, options.cache_megabytes * 10**6)
    for index in range(300):
        cache.add(frame(index / 30, 1920 * 1080 * 3))
    for late in range(100):
        stamp = (index - late) / 30
        miss = abs(cache.nearest(stamp, options.stamp_tolerance).stamp - stamp)
        assert miss <= (0 if late <= 12 else 0.07)


def test_a_stamp_in_a_gap_is_refused_with_the_distance():
    cache = FrameCache(5.0, 100)
    cache.add(frame(1.0))
    cache.add(frame(2.0))
    with pytest.raises(ValueError, match=r"0\.400 s from the nearest"):
        cache.nearest(1.4, 0.1)


def test_a_step_back_drops_only_the_frames_whose_stamps_come_again():
    cache = FrameCache(5.0, 100)
    for stamp in 1.0, 1.033, 1.066, 1.059:
        cache.add(frame(stamp))
    assert [each.stamp for each in cache.frames] == [1.0, 1.033, 1.059]
    cache.add(frame(0.5))
    assert [each.stamp for each in cache.frames] == [0.5]


def test_frames_stamped_on_arrival_are_found_by_either_stamp():
    cache = FrameCache(5.0, 100)
    for step in range(60):
        cache.add(frame(10.71 + step / 30)._replace(camera_stamp=10 + step / 30))
    wanted = cache.frames[25]
    for stamp in wanted.stamp, wanted.camera_stamp, wanted.camera_stamp + 0.004:
        assert cache.nearest(cache.own_stamp(stamp), 0.01) is wanted
    assert cache.own_stamp(0.0) == 0
