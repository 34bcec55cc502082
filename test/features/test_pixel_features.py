"""The kernels that describe pixels, against plain NumPy and OpenCV."""

import cv2
import numpy as np
import pytest

from boost_tracker.features import pixels

PICTURE = np.random.default_rng(0).integers(0, 256, (14, 17, 3), np.uint8)
COLOURS = PICTURE.reshape(-1, 3).T.astype(np.float32, order="C") / 128 - 1


@pytest.mark.parametrize("rows", [3, 9])
def test_colours_are_centred_and_multiplied_in_pairs(rows):
    found = np.empty((rows, COLOURS.shape[1]), np.float32)
    pixels.colour_features(PICTURE, found)
    products = [COLOURS[a] * COLOURS[b] for a, b in zip(*np.tril_indices(3), strict=True)]
    assert found == pytest.approx(np.vstack([COLOURS, *products])[:rows], abs=1e-6)


def test_edges_are_smoothed_roots_of_differences_in_four_directions():
    found = np.full((4, COLOURS.shape[1]), np.nan, np.float32)
    pixels.edge_features(COLOURS, 17, found)
    assert np.isfinite(found).all()
    grey = COLOURS.mean(axis=0).reshape(14, 17)
    for edges, step in zip(found, np.array([(0, 1), (1, 0), (1, 1), (1, -1)]), strict=True):
        change = np.roll(grey, step, (0, 1)) - np.roll(grey, -step, (0, 1))
        expected = cv2.blur(np.sqrt(abs(change)), (3, 3))
        assert edges.reshape(14, 17)[2:-2, 2:-2] == pytest.approx(expected[2:-2, 2:-2], abs=1e-3)


def test_likelihood_compares_a_colours_weight_on_and_off_the_target():
    counts, found = np.zeros((4, 2), np.float32), np.empty(4, np.float32)
    labels, weights = np.float32([1, 1, -1, 1, -1]), np.float32([40, 60, 50, 30, 10])
    pixels.count_colours(np.uint16([0, 0, 1, 2, 2]), labels, weights, counts)
    assert counts.tolist() == [[100, 0], [0, 50], [30, 10], [0, 0]]
    pixels.colour_likelihood(np.uint16([3, 2, 1, 0]), counts, found)
    assert found == pytest.approx([0, 0.5, -1, 1], abs=0.01)
