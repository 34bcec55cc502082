"""Gradient and colour channels, against plain references."""

import cv2
import numpy as np

from boost_tracker.features import chroma, gradients

PIXELS = np.random.default_rng(0).integers(0, 256, (16, 24, 3), np.uint8)


def triangle(length):
    """[cell, pixel] weights."""
    centres = np.arange(length // gradients.CELL)[:, None] + 0.5
    return np.maximum(1 - abs((np.arange(length) + 0.5) / gradients.CELL - centres), 0)


def test_gradient_channels_match_their_definition():
    grey = PIXELS[..., 0].copy()
    padded = np.pad(grey.astype(float), 1, mode="edge")
    gx, gy = padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]
    gx[:, [0, -1]] = gy[:, [0, -1]] = 0
    count = gradients.ORIENTATIONS
    angles = np.arange(count)[:, None, None] * np.pi / count
    along = gx * np.cos(angles) + gy * np.sin(angles)
    strength = np.maximum(abs(along) - np.cos(np.pi / count) * np.hypot(gx, gy), 0)
    cells = triangle(16) @ np.vstack([strength, strength * np.sign(along)]) @ triangle(24).T
    line = np.array([1, 2, 1]) / 4
    energy = (cells[:count] ** 2).sum(axis=0)
    energy = cv2.sepFilter2D(energy, -1, line, line, borderType=cv2.BORDER_REPLICATE)
    expected = np.clip(cells / np.sqrt(energy + gradients.FLOOR**2), -gradients.CAP, gradients.CAP)
    found = gradients.gradient_channels(grey).transpose(1, 0, 2)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def opponents(softness):
    blue, green, red = PIXELS.astype(float).transpose(2, 0, 1)
    colours = np.array([red - green, (red + green) / 2 - blue])
    total = blue + green + red
    return total / 766, *(colours / (abs(colours) + softness * (total + 100)))


def test_colour_channels_fill_the_last_three():
    cells = np.zeros((16, 5, 24), np.float32)
    chroma.chroma_channels(PIXELS, cells)
    assert not cells[:, :2].any()
    np.testing.assert_allclose(cells[:, 2:].transpose(1, 0, 2), opponents(0.1), atol=1e-5)


def test_colour_bins_match_their_definition():
    light, u, v = opponents(0.15)
    shape = chroma.GREYS, chroma.HUES, chroma.HUES
    found = np.unravel_index(chroma.chroma_bins(PIXELS).reshape(16, 24), shape)
    exact = np.array([light, (1 + u) / 2, (1 + v) / 2]) * np.reshape(shape, (3, 1, 1))
    assert (abs(exact - 0.5 - found) <= 0.5001).all()
