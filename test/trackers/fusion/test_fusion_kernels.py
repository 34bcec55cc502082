"""The kernels and small models of `fusion`, against plain references."""

import cv2
import numpy as np
import pytest
from scenes import Scene

from boost_tracker import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.trackers.fusion import gallery, patch, redetection
from boost_tracker.trackers.fusion.camera_motion import CameraFlow, CameraMotion
from boost_tracker.trackers.fusion.experts import colour, correlation, outline, size
from boost_tracker.trackers.fusion.pose import Pose

SCENE = Scene()
RANDOM = np.random.default_rng(0)
MAPS = RANDOM.normal(size=(5, 11, 14)).astype(np.float32)


@pytest.mark.parametrize(("width", "height"), [(1, 1), (5.5, 3), (40, 30)])
def test_box_means_match_opencv(width, height):
    sides = int(width / 2) * 2 + 1, int(height / 2) * 2 + 1
    expected = cv2.blur(MAPS[0], sides, borderType=cv2.BORDER_CONSTANT)
    np.testing.assert_allclose(colour.box_means(MAPS[0], width, height), expected, atol=1e-5)


def test_the_correlation_matches_opencv():
    pixels = RANDOM.integers(0, 256, (20, 27, 3), np.uint8)
    part = pixels[3:11, 5:11].copy()
    template = (part - part.mean(axis=(0, 1))).astype(np.float32)
    expected = cv2.matchTemplate(pixels, part, cv2.TM_CCOEFF_NORMED)
    np.testing.assert_allclose(redetection.correlation(pixels, template, 0), expected, atol=1e-3)


@pytest.mark.parametrize("whole", [Box(0, 0, 50, 40), Box(0, 0, 700, 420), Box(0, 0, 3, 9000)])
def test_tiles_cover_the_frame_within_the_budget_and_start_at_the_last_box(whole):
    last = Box.around(0.9 * whole.w, 0.1 * whole.h, 1, 1)
    tiles = list(dict.fromkeys(redetection.tile_for(whole, last, visit) for visit in range(40)))
    assert sum(tile.area for tile in tiles) == pytest.approx(whole.area)
    assert tiles[0].area <= redetection.TILE_PIXELS and tiles[0].overlap(last) > 0


def test_the_size_tiles_match_opencv_even_beyond_the_border():
    grey, axes = cv2.cvtColor(SCENE.target, cv2.COLOR_BGR2GRAY), RANDOM.normal(size=(3, 2, 2))
    offsets = np.indices((size.SIDE, size.SIDE))[::-1] - (size.SIDE - 1) / 2
    xs, ys = np.concatenate([np.tensordot(each, offsets, 1) for each in axes], axis=2)
    places = np.float32([xs + 20, ys + 24])
    expected = cv2.remap(grey, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    np.testing.assert_allclose(size._cut(grey, axes, 20, 24, 1.0), expected, atol=2)


def test_the_small_kernels_match_their_definitions():
    others = MAPS[0].copy()
    others[2:7, 3:10] = 0
    assert correlation.highest_elsewhere(MAPS[0], 4, 6, 2, 3) == pytest.approx(others.max())

    window = abs(MAPS[:, 0])
    means = (MAPS * window[:, None]).sum(axis=(0, 2), keepdims=True) / window.sum()
    faded = (MAPS - means) * window[:, None]
    np.testing.assert_allclose(patch._centred_and_faded(MAPS, window), faded, atol=1e-5)

    squares = np.square(MAPS[0] - MAPS[1, 0])
    distances = gallery.block_distances(MAPS[0], MAPS[1, 0], np.array([0, 4, 14]))
    np.testing.assert_allclose(distances, np.add.reduceat(squares, [0, 4], axis=1), rtol=1e-5)


def test_an_edges_profile_falls_where_the_map_does():
    values, out = np.full((patch.MAP, patch.MAP), -1, np.float32), np.empty((4, 2 * outline.STEPS))
    values[22:42, 22:46] = 1
    outline._profiles(values, 22, 22, 20, 20, out)
    assert (out[:, outline.STEPS :] > 0).sum(axis=1).tolist() == [5, 7, 5, 5]


def test_a_turned_crop_stands_the_region_upright():
    turned = cv2.rotate(SCENE.background, cv2.ROTATE_90_CLOCKWISE)
    crop = patch.turned_crop(Frame(turned), Pose(120, 160, 96, 64, np.pi / 2), 32)
    upright = patch.turned_crop(Frame(SCENE.background), Pose(160, 120, 96, 64), 32)
    assert np.abs(crop.astype(int) - upright).mean() < 2


def test_the_flow_measures_shift_roll_and_zoom_and_nothing_across_a_cut():
    warp = cv2.getRotationMatrix2D((100, 80), -3, 1.04) + np.array([[0, 0, 9], [0, 0, -5]])
    moved = cv2.warpAffine(SCENE.background, warp, (320, 240), borderMode=cv2.BORDER_REFLECT)
    flow = CameraFlow(Frame(SCENE.background))
    measured = flow.to(Frame(moved))
    given = CameraMotion.of_homography(np.vstack([warp, [0, 0, 1]]), 160, 120)
    assert given.gain == pytest.approx(1.04 * np.exp(1j * np.radians(3)))
    assert measured.gain == pytest.approx(given.gain, abs=0.003)
    assert measured.moved(160 + 120j) == pytest.approx(given.moved(160 + 120j), abs=0.4)
    assert flow.to(Frame(SCENE.background[::-1].copy())).agreement == 0
