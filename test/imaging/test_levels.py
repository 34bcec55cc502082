import numpy as np
import pytest

from boost_tracker.imaging.levels import SteadyLevels

ROOM = np.tile(np.linspace(7900, 8300, 160), (120, 1)).astype(np.uint16)


def mapped(*frames):
    levels = SteadyLevels()
    return [levels.to_8_bits(frame, colour=False).astype(int) for frame in frames]


def test_a_thermal_scene_fills_the_grey_scale_and_holds_still():
    first, *_, last = mapped(*[ROOM] * 50)
    assert first.min() == 0 and first.max() == 255
    np.testing.assert_array_equal(first, last)


def test_something_hot_coming_into_view_does_not_make_the_rest_flicker():
    kettle = ROOM.copy()
    kettle[:30, :30] = 9500
    frames = mapped(ROOM, *[kettle] * 200)
    assert np.abs(np.diff([frame[60, 80] for frame in frames])).max() <= 10
    assert frames[-1][60, -1] < frames[-1][0, 0] - 100  # in time the two are told apart


def test_stuck_pixels_and_a_black_border_do_not_take_the_contrast():
    flawed = ROOM.copy()
    flawed[:10], flawed[60, 60] = 0, 65535
    assert np.ptp(mapped(flawed)[0][100]) > 240


def test_a_closed_shutter_leaves_the_mapping_as_it_was():
    frames = mapped(ROOM, *[np.full_like(ROOM, 8100)] * 100, ROOM)
    np.testing.assert_array_equal(frames[0], frames[-1])


@pytest.mark.parametrize("before", [ROOM * 0, ROOM + 20000, (ROOM - 7900) * 160])
def test_a_scene_far_from_the_last_is_usable_at_once(before):
    assert np.ptp(mapped(before, ROOM)[1]) > 240


def test_noise_on_a_blank_wall_is_not_stretched():
    wall = np.random.default_rng(0).normal(8000, 3, (120, 160)).astype(np.uint16)
    assert mapped(wall)[0].std() < 8
