import cv2
import numpy as np
import pytest

from boost_tracker.geometry import Box
from boost_tracker.sources.simulation import RATE, footage
from boost_tracker.world.depth import ABSENT, TargetRange

BOX = Box(60, 40, 40, 40)
RED, BLUE = (30, 30, 200), (200, 60, 20)


def scene(*things, wall=4000):
    """Things are (box, millimetres, colour), painted in order over a grey wall."""
    pixels, depth = np.full((120, 160, 3), 140, np.uint8), np.full((120, 160), wall, np.uint16)
    for box, millimetres, colour in things:
        x, y, w, h = map(round, box)
        pixels[y : y + h, x : x + w], depth[y : y + h, x : x + w] = colour, millimetres
    return pixels, depth


def ranges(*steps):
    """Steps are (scene, box) at 30 Hz; None is a frame in which the tracker has lost the target."""
    target = TargetRange()
    found = [
        target.update(step[0][0], step[1], step[0][1], index / 30)
        for index, step in enumerate(steps)
        if step
    ]
    return [each and round(each.z, 2) for each in found]


ALONE = scene((BOX, 2000, RED)), BOX


def test_a_ring_gives_its_own_range_not_that_of_the_wall_in_its_middle():
    assert ranges((scene((BOX, 2000, RED), (BOX.grown(0.85), 4000, 140)), BOX)) == [2.0]


def test_a_poster_has_the_range_of_its_wall():
    assert ranges((scene((BOX, 4000, RED)), BOX)) == [4.0]


@pytest.mark.parametrize("colour", [RED, BLUE])
def test_a_cover_never_becomes_the_range_however_long_it_stays(colour):
    partly = scene((BOX, 2000, RED), (Box(50, 0, 40, 120), 1500, colour)), BOX
    wholly = scene((Box(50, 0, 60, 120), 1500, colour)), BOX
    found = ranges(ALONE, *[partly] * 30, *[wholly] * 150, ALONE)
    assert found == [2.0] * 31 + [None] * 150 + [2.0]


def test_two_objects_in_a_new_box_give_no_range_until_one_leaves():
    both = scene((BOX, 2000, RED), (Box(60, 40, 15, 40), 1000, BLUE)), BOX
    assert ranges(both, both, ALONE) == [None, None, 2.0]


def test_a_target_that_returns_no_depth_does_not_get_the_walls():
    glass = scene((BOX.grown(0.8), 0, RED)), BOX
    assert ranges(glass, ALONE, *[glass] * 90) == [None, 2.0] + [None] * 90


def test_a_brisk_approach_is_followed_even_when_the_box_keeps_its_size():
    steps = range(3000, 600, -50)
    assert ranges(*[(scene((BOX, z, RED)), BOX) for z in steps]) == [z / 1000 for z in steps]


def test_a_target_lost_for_a_while_may_return_nearer_but_a_stranger_may_not():
    assert ranges(ALONE, *[None] * 60, (scene((BOX, 1000, RED)), BOX)) == [2.0, 1.0]
    assert ranges(ALONE, *[None] * 60, (scene((BOX, 1000, BLUE)), BOX)) == [2.0, None]


def test_a_look_alike_who_takes_the_box_nearer_never_gives_the_range_though_the_size_fits():
    nearer = scene((BOX.grown(2), 1000, RED)), BOX.grown(2)
    assert ranges(ALONE, *[nearer] * 90, ALONE) == [2.0] + [None] * 90 + [2.0]


def test_a_look_alike_who_covered_the_target_is_not_taken_for_it_when_he_reaches_its_range():
    covering = [scene((BOX, z, RED)) for z in range(1200, 2001, 20)]
    found = ranges(ALONE, *[(each, None) for each in covering], (covering[-1], BOX))
    assert found == [2.0] + [None] * (len(covering) + 1)


def test_a_look_alike_behind_the_target_does_not_give_the_range_when_the_box_leaves_with_him():
    def passing(x):
        return scene((BOX._replace(x=x), 2700, RED), (BOX, 2000, RED)), BOX._replace(x=x)

    found = ranges(*map(passing, range(60, 118, 2)), *[passing(118)] * 60)
    assert set(found) == {2.0, None} and found[-60:] == [None] * 60


def test_depth_is_evidence_for_the_targets_box_and_against_an_occluder_or_the_wall():
    target, cover = TargetRange(), Box(100, 30, 40, 60)
    pixels, depth = scene((BOX, 2000, RED), (cover, 1200, RED), (Box(0, 80, 40, 40), 0, RED))
    assert target.evidence(pixels, BOX, depth, 0) == 0
    target.update(pixels, BOX, depth, 0)
    own, covered, wall, holes = (
        target.evidence(pixels, box, depth, 0.03)
        for box in (BOX, cover, Box(0, 0, 40, 40), Box(0, 80, 40, 40))
    )
    assert own > 0.5 and covered == wall == ABSENT and holes == 0


def test_an_occluder_stays_vetoed_but_not_a_target_that_stands_level_with_it():
    target, left = TargetRange(), BOX._replace(x=20)
    covered, beside = scene((BOX, 1200, BLUE)), scene((BOX, 1200, BLUE), (left, 1200, RED))
    target.update(ALONE[0][0], BOX, ALONE[0][1], 0)
    for step in range(1, 60):
        target.update(covered[0], None, covered[1], step / 30)
    assert target.evidence(covered[0], BOX, covered[1], 2) == ABSENT
    assert target.evidence(beside[0], Box(50, 40, 10, 40), beside[1], 2) >= 0


def test_a_part_that_is_lifted_off_a_table_and_put_back_keeps_its_own_range():
    target, heights = TargetRange(), [*range(1000, 700, -20), *range(700, 1001, 20)]
    for step, z in enumerate(heights):
        pixels, depth = scene((BOX.grown(0.7), z, RED), wall=1000)
        assert target.evidence(pixels, BOX, depth, step / 30) >= 0
        assert target.update(pixels, BOX, depth, step / 30).z == pytest.approx(z / 1000, abs=0.03)


def test_a_target_that_returns_nearer_in_a_dimmer_light_has_a_range():
    pixels, depth = scene((BOX, 1000, RED))
    dim = ((pixels * 0.62).astype(np.uint8), depth), BOX
    assert ranges(ALONE, *[None] * 60, dim, dim) == [2.0, 1.0, 1.0]


def test_a_target_that_speeds_up_to_nine_metres_a_second_keeps_its_range():
    steps = [5000 - 5 * step**2 for step in range(30)]
    assert ranges(*[(scene((BOX, z, RED), wall=9000), BOX) for z in steps]) == pytest.approx(
        [z / 1000 for z in steps], abs=0.011
    )


def test_a_look_alike_who_vanishes_just_behind_the_target_does_not_take_its_surface_along():
    def passing(x):
        return scene((Box(x, 45, 30, 30), 2200, RED), (BOX, 2000, RED)), BOX.grown(1.5)

    nearing = [(scene((BOX, z, RED)), BOX) for z in range(1995, 1900, -5)]
    assert None not in ranges(ALONE, *map(passing, range(100, 74, -2)), *nearing)


def test_depth_says_little_against_a_target_that_is_too_small_for_it():
    target, speck = TargetRange(), Box(60, 40, 6, 6)
    pixels, depth = scene((speck, 2000, RED))
    assert target.update(pixels, speck, depth, 0)
    assert -1 < target.evidence(pixels, speck, scene()[1], 0.03) < 0


def test_a_leaning_target_that_falls_into_two_layers_is_one_surface_and_no_distractor():
    tall = Box(60, 20, 30, 80)
    whole = scene((tall, 2000, RED)), tall
    split = scene((tall, 2100, RED), (tall._replace(h=40), 1900, RED)), tall
    again = scene((tall, 2080, RED)), tall
    assert ranges(whole, split, split, *[again] * 20) == [2.0] * 3 + [2.08] * 20


def test_switching_off_the_light_keeps_the_range():
    pixels, depth = ALONE[0]
    assert ranges(ALONE, *[((pixels // 4, depth), BOX)] * 5) == [2.0] * 6


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -np.inf, -1])
def test_holes_give_no_range(hole):
    assert ranges(((ALONE[0][0], np.full((120, 160), hole, np.float32)), BOX)) == [None]


@pytest.mark.parametrize("box", [Box(0, 0, 160, 120), Box(159, 119, 1, 1), Box(0, 5, 160, 1)])
def test_any_box_on_a_grey_frame_with_smaller_depth_has_a_range(box):
    pixels, depth = scene()
    assert ranges(((pixels[..., 0], depth[::2, ::2]), box)) == [4.0]


def test_the_simulated_target_keeps_its_range_behind_the_fence():
    target, errors = TargetRange(), []
    for index, view in enumerate(footage(13 * RATE, 160, 120)):
        if view.box and (found := target.update(view.pixels, view.box, view.depth, index / RATE)):
            errors.append(abs(found.z - view.distance))
    assert len(errors) > 10 * RATE and max(errors) < 0.05


@pytest.fixture
def plane(data):
    """The RealSense frames, each with the box around the model plane's blue pixels."""
    frames = []
    for path in sorted((data / "rgbd/color").iterdir()):
        pixels = cv2.imread(str(path))
        blue = (cv2.subtract(pixels[60:400, 180:520, 0], pixels[60:400, 180:520, 2]) > 45).view(
            "u1"
        )
        x, y, w, h = cv2.boundingRect(cv2.morphologyEx(blue, cv2.MORPH_OPEN, np.ones((3, 3))))
        depth = cv2.imread(str(data / f"rgbd/depth/{path.stem}.png"), cv2.IMREAD_UNCHANGED)
        frames.append(((pixels, depth), Box(x + 180, y + 60, w, h)))
    return frames


def test_a_real_plane_under_a_ceiling_has_its_own_range_in_either_unit(plane):
    metres = [((pixels, (depth / 1000).astype("f4")), box) for (pixels, depth), box in plane]
    assert all(z and 1.41 <= z <= 1.57 for z in ranges(*plane) + ranges(*metres))


@pytest.mark.parametrize("start", [0, 5])
def test_a_nearer_object_over_a_third_of_the_plane_is_never_its_range(plane, start):
    for millimetres in 1330, 1200, 600:
        for third in range(3):
            frames = plane[:start]
            for (pixels, depth), (x, y, w, h) in plane[start:20]:
                pixels, depth = pixels.copy(), depth.copy()
                part = np.s_[y : y + h, x + third * w // 3 : x + (third + 1) * w // 3]
                pixels[part], depth[part] = RED, millimetres
                frames.append(((pixels, depth), Box(x, y, w, h)))
            found = [z for z in ranges(*frames) if z]
            assert all(1.41 <= z <= 1.57 for z in found)
            assert start == 0 or len(found) == 20
