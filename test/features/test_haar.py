"""Integral images, Haar features and their windows, against plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boost_tracker.features.haar import haar_planes, haar_values, random_features
from boost_tracker.features.integral import integral_images
from boost_tracker.features.peaks import vertex
from boost_tracker.features.windows import CELLS, MARGIN, SPAN, Scan, Windows
from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame

BOXES = st.builds(Box, *[st.floats(-50, 50)] * 2, *[st.floats(1, 80)] * 2)


def test_integral_images_are_cumulative_sums():
    planes = np.random.default_rng(0).integers(-999, 999, (3, 7, 9), np.int32)
    expected = np.pad(planes.cumsum(1).cumsum(2), ((0, 0), (1, 0), (1, 0)))
    assert np.array_equal(integral_images(planes), expected)


def test_planes_match_their_formulas():
    pixels = np.random.default_rng(0).integers(0, 256, (12, 18, 3), np.uint8)
    b, g, r = pixels.astype(float).transpose(2, 0, 1)
    light = (b + 2 * g + r) / 4
    grey = 128 * (light + 8) ** 0.25
    dy, dx = 2 * np.array(np.gradient(grey))
    length, angle = np.hypot(dx, dy), np.arctan2(dy, dx)
    shares = [abs(np.cos(angle - np.radians(a))) - np.sqrt(0.5) for a in (0, 90, 45, 135)]
    edges = [np.maximum(share, 0) * 512 * length / (length + 24) for share in shares]
    fine = np.array([grey, 256 * (r - g) / (light + 32), 256 * (b - g) / (light + 32), *edges])
    expected = fine.reshape(7, 6, 2, 9, 2).sum(axis=(2, 4))
    assert abs(haar_planes(pixels) - expected)[:, 1:-1, 1:-1].max() < 1.1


@pytest.mark.parametrize("windows", [np.arange(35), np.array([34, 0, 9])], ids=["all", "few"])
@pytest.mark.parametrize("offset", [0, 8_000_000], ids=["small", "totals wrap around"])
def test_values_are_differences_of_rectangle_sums(windows, offset):
    random = np.random.default_rng(1)
    planes = random.integers(-500, 1000, (3, SPAN + 4, SPAN + 6), np.int32)
    planes += offset
    features = random_features(random, 60, SPAN, (0, 1, 2), means=True)
    values = haar_values(integral_images(planes), features, windows, 7)
    for (plane, y, x, h, w, top, left, tall, wide, weight), row in zip(
        features.tolist(), values, strict=True
    ):
        for window, value in zip(windows, row, strict=True):
            cells = planes[plane, window // 7 :, window % 7 :].astype(float)
            part = cells[top : top + tall, left : left + wide].sum()
            total = cells[y : y + h, x : x + w].sum() - weight * part
            assert value == pytest.approx(total / (4 * h * w), rel=1e-5)


def test_features_stay_in_their_window_and_only_means_see_brightness():
    features = random_features(np.random.default_rng(0), 5000, SPAN, (0,), means=False)
    corner, size, part_corner, part = features[:, 1:9].reshape(-1, 4, 2).transpose(1, 0, 2)
    assert (corner >= 0).all() and (corner + size <= SPAN).all()
    assert (part_corner >= corner).all() and (part_corner + part <= corner + size).all()
    flat = integral_images(np.full((1, SPAN, SPAN), 700, np.int32))
    assert not haar_values(flat, features, np.zeros(1, np.int64), 1).any()


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(BOXES, BOXES)
def test_a_block_measures_each_window_as_its_box_does(box, other):
    windows = Windows.around(box, 3)
    assert windows.box(3, 3) == pytest.approx(box)
    for place in [(0, 0), (2, 5), (6, 1)]:
        window = windows.box(*place)
        offset = np.subtract(window.centre, other.centre) * CELLS / (box.w, box.h)
        assert windows.ious(other)[place] == pytest.approx(window.overlap(other), abs=1e-9)
        assert windows.distances(other)[place] == pytest.approx(np.hypot(*offset), abs=1e-9)


def test_a_windows_cells_are_the_pixels_of_its_box():
    pixels = np.zeros((200, 300), np.uint8)
    pixels[60:124, 100:132] = 200
    scan = Scan(Frame(pixels), Windows.around(Box(102, 52, 32, 64), 4))
    assert scan.windows.box(6, 3) == (100, 60, 32, 64)
    expected = np.zeros_like(scan.grey)
    expected[6 + MARGIN :, 3 + MARGIN :][:CELLS, :CELLS] = 200
    assert np.array_equal(scan.grey, expected)


@pytest.mark.parametrize(
    ("scores", "expected"),
    [((-1.69, -0.09, -0.49), 0.3), ((1, 2, 3), 1), ((3, 0, 1), -1), ((2, 2, 2), 0)],
)
def test_the_vertex_is_the_highest_point_within_one_step(scores, expected):
    assert vertex(*scores) == pytest.approx(expected)
