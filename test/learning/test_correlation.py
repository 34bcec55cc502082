"""The transforms and the correlation filters, against plain references."""

import numpy as np
import pytest

from boost_tracker.learning.correlation import CorrelationFilter
from boost_tracker.learning.fourier import Fourier, product
from boost_tracker.learning.line_filter import LineFilter

PERIOD, BAND = 12, 6
PLACES = np.arange(PERIOD, dtype=float)
WHOLE = Fourier(PLACES, PLACES, PERIOD, BAND)


def noise(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def smooth(seed, channels):
    """[row, channel, column] with nothing at the highest frequency, which the band leaves out."""
    spectrum = np.fft.fft2(noise(seed, channels, PERIOD, PERIOD))
    spectrum[:, BAND], spectrum[:, :, BAND] = 0, 0
    return np.fft.ifft2(spectrum).real.transpose(1, 0, 2).astype(np.float32, order="C")


@pytest.mark.parametrize("inner", [1, 4, 7])
def test_the_product_is_a_matrix_product(inner):
    a, b = noise(0, 6, inner), noise(1, inner, 19)
    np.testing.assert_allclose(product(a, b), a @ b, atol=1e-5)


def test_the_transform_is_the_low_part_of_an_fft():
    values = noise(0, PERIOD, 3, PERIOD)
    expected = np.fft.fft2(values.transpose(1, 2, 0))[:, np.arange(-BAND, BAND), :BAND]
    real, imaginary = WHOLE.forward(values)
    np.testing.assert_allclose(real + 1j * imaginary, expected.reshape(3, -1), atol=1e-4)


def test_backward_inverts_forward():
    values = smooth(0, 2)
    np.testing.assert_allclose(WHOLE.backward(WHOLE.forward(values)), values, atol=1e-5)


def test_the_label_is_a_peak_of_height_one_at_its_place():
    label = WHOLE.backward(WHOLE.gaussian(6.5, 5.0, 1.2)[:, None])[:, 0]
    expected = np.exp(-((PLACES - 6.5) ** 2 + (PLACES[:, None] - 5) ** 2) / (2 * 1.2**2))
    np.testing.assert_allclose(label, expected, atol=2e-3)


def test_the_filter_is_the_weighted_ridge_regression_over_every_shift():
    rows, columns, channels = 2, 3, 3
    ridge = 1 + abs(noise(9, rows, channels, columns))
    learner = CorrelationFilter(Fourier(PLACES[:rows], PLACES[:columns], PERIOD, BAND), ridge)
    p, s = np.zeros((ridge.size,) * 2), np.zeros(ridge.size)
    for seed, keep, weight in (0, 0.0, 1.0), (1, 0.7, 0.3), (2, 1.0, 0.5):
        sample, label = smooth(seed, channels), smooth(seed + 10, 1)
        learner.add(WHOLE.forward(sample), WHOLE.forward(label)[:, 0], keep, weight)
        shifts = np.array(
            [
                np.roll(sample, (-y, -x), (0, 2))[:rows, :, :columns].ravel()
                for y, x in np.ndindex(PERIOD, PERIOD)
            ]
        )
        p, s = keep * p + weight * shifts.T @ shifts, keep * s + weight * shifts.T @ label.ravel()
        learner.solve(3)
    learner.solve(30)
    expected = np.linalg.solve(p + np.diag(ridge.ravel()), s)
    np.testing.assert_allclose(learner.weights.ravel(), expected, atol=1e-4)
    response = WHOLE.backward(learner.respond(WHOLE.forward(sample)))
    np.testing.assert_allclose(response.ravel(), shifts @ expected, atol=1e-3)


def row_at(shift):
    """Features that each vary along the steps at a rate of their own."""
    rates, phases = np.random.default_rng(0).uniform((0.5, 0), (2, 7), (400, 2)).T
    return np.cos(np.outer(np.arange(-4, 5) - shift, rates) + phases).astype(np.float32)


@pytest.mark.parametrize("shift", [-1.5, 0, 0.5, 1])
def test_the_line_filter_finds_most_of_a_shift(shift):
    assert LineFilter(row_at(0)).shift(row_at(shift)) == pytest.approx(0.85 * shift, abs=0.25)


def test_the_line_filter_learns_a_row_at_the_shift_it_is_told():
    line = LineFilter(row_at(0))
    line.shift(row_at(0))
    line.learn(1.0, 1.0)
    assert line.shift(row_at(0)) == pytest.approx(1.0, abs=0.01)
    line.recall_first(1.0)
    assert line.shift(row_at(0)) == 0


def test_a_blank_row_gives_no_shift():
    assert LineFilter(row_at(0)).shift(0 * row_at(0)) == 0
