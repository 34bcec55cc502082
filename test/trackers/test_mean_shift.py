"""The kernels of `mean_shift` against plain NumPy."""

import numpy as np
import pytest

from boost_tracker.trackers.mean_shift.tracker import climb, ring_histogram

ROWS, COLUMNS = np.indices((40, 50)) + 0.5


def test_the_climb_is_comanicius_iteration():
    bins = np.random.default_rng(0).integers(0, 3, ROWS.shape).astype(np.uint16)
    bins[14:28, 22:34] += 3
    model = np.float32([0.02, 0, 0, 0.3, 0.3, 0.38])
    centre, step = np.array([22.3, 16.1]), np.ones(2)
    while np.hypot(*step) >= 0.1:
        profile = (1 - ((COLUMNS - centre[0]) / 6) ** 2 - ((ROWS - centre[1]) / 7) ** 2).clip(0)
        seen, used = np.bincount(bins.ravel(), profile.ravel(), 6), profile > 0
        weights = np.sqrt(model[bins[used]] / seen[bins[used]])
        step = np.average([COLUMNS[used], ROWS[used]], 1, weights) - centre
        centre += step
    assert centre == pytest.approx((28, 21), abs=1.5)
    assert climb(bins, model, 16.3, 9.1, 12, 14) == pytest.approx(centre - (6, 7), abs=1e-3)


def test_the_ring_leaves_out_the_box_and_what_is_beyond_the_frame():
    bins = np.random.default_rng(0).integers(0, 5, ROWS.shape).astype(np.uint16)
    reach = np.maximum(abs(COLUMNS - 8.2) / 6, abs(ROWS - 30.1) / 7)
    counts = np.bincount(bins[(reach > 1) & (reach < 2)])[:4]
    found = np.empty(5, np.float32)
    ring_histogram(bins, 8.2, 30.1, 12, 14, 2.0, found)
    assert found == pytest.approx([*counts / counts.sum(), 0])
