import math

import numpy as np
import pytest

from boost_tracker.world.angles import AngleFilter
from boost_tracker.world.kalman import MotionFilter
from boost_tracker.world.silhouette import Measurement


def filtered(points):
    """The state and its covariance after each of these points, at 15 Hz."""
    size, none = np.array([3.0, 0.5, 1.7]), np.zeros(3)
    first, *rest = (Measurement(point, np.eye(3), size, none, none) for point in points)
    motion = MotionFilter(first, 0.0)
    yield motion.predict(0.0)
    for step, measured in enumerate(rest, 1):
        motion.correct(measured, step / 15)
        yield motion.predict(step / 15)


def straight(steps, speed=1.2):
    return np.outer(np.arange(steps) / 15, [speed, 0, 0])


@pytest.mark.parametrize("noise", [0.002, 0.01, 0.04])
def test_one_setting_serves_a_fine_sensor_and_a_coarse_one(noise):
    points = straight(200) + np.random.default_rng(0).normal(0, noise, (200, 3))
    errors = [(state[3:] - (1.2, 0, 0), spread[3:, 3:]) for state, spread in filtered(points)][30:]
    assert np.percentile([math.hypot(*error) for error, _ in errors], 95) < 0.15
    assert (
        np.mean([error @ np.linalg.solve(spread, error) < 7.815 for error, spread in errors]) > 0.9
    )


def test_a_dead_stop_shows_within_a_third_of_a_second():
    points = straight(60)[np.minimum(np.arange(50), 44)]
    *_, (state, _) = filtered(points)
    assert math.hypot(*state[3:]) < 0.15


def test_one_wild_measurement_changes_nothing():
    points = straight(40)
    points[30] += 2
    for (state, _), truth in list(zip(filtered(points), straight(40), strict=True))[10:]:
        assert state == pytest.approx([*truth, 1.2, 0, 0], abs=0.03)


def test_a_vehicle_is_followed_from_the_start():
    *_, (state, _) = filtered(straight(10, speed=15))
    assert state[3] == pytest.approx(15, abs=0.3)


def test_angles_are_left_and_up_and_go_on_at_their_rates():
    angles = AngleFilter()
    for step in range(10):
        pan, tilt = 0.1 + 0.6 * step / 30, 0.2 - 0.3 * step / 30
        ray = -math.sin(pan) * math.cos(tilt), -math.sin(tilt), math.cos(pan) * math.cos(tilt)
        found = angles.seen(ray, None, step / 30)
    assert found == pytest.approx((pan, tilt, 0.6, -0.3))
    assert angles.hidden(None, 0.8) == pytest.approx((0.58, -0.04, 0.6, -0.3))
