"""The histogram kernels against plain NumPy."""

import numpy as np
import pytest

from boost_tracker.features.histograms import bhattacharyya, kernel_histogram
from boost_tracker.features.quantisation import colour_bins

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


@pytest.mark.parametrize("levels", [1, 2, 12, 40])
def test_each_channel_is_cut_into_equal_levels(levels):
    expected = np.ravel_multi_index(tuple((PIXELS.astype(int) * levels // 256).T), [levels] * 3).T
    assert np.array_equal(colour_bins(PIXELS, levels), expected)


@pytest.mark.parametrize("box", [(4, 3, 12, 9), (2.3, 1.7, 9.5, 14.2), (-8, -5, 50, 18)])
def test_pixels_count_by_the_epanechnikov_profile(box):
    x, y, w, h = box
    bins, found = colour_bins(PIXELS, 3), np.ones(27, np.float32)
    rows, columns = np.indices(bins.shape) + 0.5
    radii = ((columns - x - w / 2) / (w / 2)) ** 2 + ((rows - y - h / 2) / (h / 2)) ** 2
    expected = np.bincount(bins.ravel(), (1 - radii).clip(0).ravel(), 27)
    kernel_histogram(bins, *box, found)
    assert found == pytest.approx(expected / expected.sum(), abs=1e-6)


def test_a_box_with_no_pixel_has_an_empty_histogram():
    found = np.ones(27, np.float32)
    kernel_histogram(colour_bins(PIXELS, 3), 100, -50, 10, 10, found)
    assert not found.any()


def test_the_coefficient_is_the_sum_of_geometric_means():
    p, q = np.random.default_rng(1).dirichlet(np.ones(50), 2).astype(np.float32)
    assert bhattacharyya(p, q) == pytest.approx(np.sqrt(p * q).sum(), abs=1e-6)
    assert 1 - 1e-6 < bhattacharyya(p, p) <= 1
