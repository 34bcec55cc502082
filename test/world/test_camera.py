import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from boost_tracker.world.camera import Camera, names_rectified

K = np.array([[420.0, 0, 325.5], [0, 415.0, 236.0], [0, 0, 1]])
SIZE = 640, 480
LENSES = [
    ("", []),
    ("plumb_bob", [0.0] * 5),
    ("plumb_bob", [-0.36, 0.16, 0.001, -0.002, -0.03]),
    ("plumb_bob", [0.2, -0.05, 0.0, 0.0]),
    ("rational_polynomial", [0.55, 0.03, 0.0007, -0.0002, 0.01, 0.9, 0.02, 0.005]),
    ("equidistant", [0.0] * 4),
    ("equidistant", [-0.01, 0.04, -0.04, 0.007, 0.0]),
]


def info(model="plumb_bob", d=(), roi=(0, 0, 0, 0), **changes):
    fields = {"width": 640, "height": 480, "binning_x": 0, "binning_y": 0, "k": K.ravel()}
    fields["p"] = [300.0, 0, 319.5, 0, 0, 300.0, 239.5, 0, 0, 0, 1, 0]
    window = dict(zip(("x_offset", "y_offset", "width", "height"), roi, strict=True))
    return SimpleNamespace(
        distortion_model=model, d=d, roi=SimpleNamespace(**window), **fields | changes
    )


@pytest.mark.parametrize(("model", "d"), LENSES)
def test_opencv_projects_each_bearing_back_onto_its_pixel_even_in_the_corners(model, d):
    camera, zero = Camera.from_info(info(model, d)), np.zeros(3)
    places = [(u, v) for u in (0.5, 200.25, 326, 639.5) for v in (0.5, 236.5, 479.5)]
    rays = np.array([camera.bearing(u, v, SIZE) for u, v in places])
    if model == "equidistant":
        seen = cv2.fisheye.projectPoints(rays[None], zero, zero, K, np.array(d[:4]))[0]
    else:
        seen = cv2.projectPoints(rays, zero, zero, K, np.array(d or [0.0] * 4))[0]
    np.testing.assert_allclose(seen.reshape(-1, 2) + 0.5, places, atol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(rays, axis=1), 1)


def test_a_fisheye_sees_past_ninety_degrees():
    camera = Camera(640, 480, 150, 150, 319.5, 239.5, (0.0,) * 4, fisheye=True)
    assert camera.bearing(620, 240, SIZE) == pytest.approx((math.sin(2), 0, math.cos(2)))
    with pytest.raises(ValueError, match="backwards"):
        camera.point(620, 240, 1.0, SIZE)


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_a_pixel_that_the_calibration_cannot_reach_gets_no_bearing(model):
    with pytest.raises(ValueError, match="no ray"):
        Camera.from_info(info(model, [-0.6, 0, 0, 0])).bearing(0, 0, SIZE)


def test_binning_a_window_or_a_resize_leaves_the_ray_of_a_place_unchanged():
    whole = Camera.from_info(info(*LENSES[2]))
    part = Camera.from_info(info(*LENSES[2], roi=(100, 60, 400, 300), binning_x=2, binning_y=4))
    expected = pytest.approx(whole.bearing(140, 100, SIZE))
    assert part.bearing(20, 10, (200, 75)) == expected
    assert whole.bearing(35, 25, (160, 120)) == expected


def test_a_rectified_image_uses_the_projection_and_no_distortion():
    camera = Camera.from_info(info(*LENSES[2]), rectified=True)
    assert camera.point(620, 90, 2.0, SIZE) == pytest.approx((2.0, -1.0, 2.0))


def test_covariance_is_long_along_the_ray_and_knows_no_orientation():
    camera = Camera.from_info(info())
    matrix = np.reshape(camera.covariance(600, 100, 2.0, 0.1, SIZE, 1.0), (6, 6))
    longest = np.linalg.eigh(matrix[:3, :3])[1][:, -1]
    assert abs(longest @ camera.bearing(600, 100, SIZE)) == pytest.approx(1, abs=1e-4)
    assert matrix[2, 2] == pytest.approx(0.01) and matrix.diagonal()[3:].min() > 100


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (info(k=[0.0] * 9), "uncalibrated"),
        (info(d=[math.nan] * 5), "not finite"),
        (info("double_sphere", [0.1, 0.5]), "'double_sphere'.*plumb_bob"),
        (info(k=[1e300] * 9), "past 1e"),
        (info(k=[1e-300] * 9), "uncalibrated"),
        (info(width=0), "empty"),
        (info(height=360), "640x360.*640x480"),
    ],
)
def test_an_unusable_calibration_is_refused_with_its_cause(message, cause):
    with pytest.raises(ValueError, match=cause):
        Camera.from_info(message).bearing(1, 1, SIZE)


def test_only_the_word_rect_in_a_topic_means_rectified():
    assert all(map(names_rectified, ["/a/image_rect_color", "/a/rect/image", "/image_rectified"]))
    assert not any(map(names_rectified, ["/image_corrected", "/image_unrectified", "/direct/raw"]))


@pytest.mark.parametrize(("model", "d"), LENSES)
def test_the_rays_of_a_grid_are_those_of_its_pixels(model, d):
    camera, shares = Camera.from_info(info(model, d)), np.linspace(0.01, 0.99, 7)
    rays = camera.rays(shares, shares[:5])
    for row, column in np.ndindex(5, 7):
        ray = rays[:, row, column]
        exact = camera.bearing(640 * shares[column], 480 * shares[row], SIZE)
        assert math.dist(ray / math.hypot(*ray), exact) < 0.002
