"""The world model on simulated scenes, with scripted boxes in place of a tracker."""

import copy
import itertools
import math
from functools import cache

import cv2
import numpy as np
import pytest
from image_messages import header, image
from tf_messages import STILL

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.sources.simulation import Mount, Scene
from boost_tracker.sources.simulation.story import Story, Thing, walk
from boost_tracker.trackers.base import Result
from boost_tracker.world.depth import ABSENT
from boost_tracker.world.transforms import Transform, stamp_of
from boost_tracker.world.world import World
from experiments.world_accuracy import Marked, figures, follow, true_box
from experiments.world_scenes import DEPTH_NOISE, Filming


def test_a_winding_walk_is_placed_within_its_covariance():
    found = figures([follow(Filming("walk", 20), "true box")])
    assert found["estimated"] == 1 and found["position"] < 0.1 and found["velocity"] < 0.15
    assert min(found["position_covered"], found["velocity_covered"]) > 0.85


def test_behind_a_wall_the_prediction_holds_and_its_covariance_grows():
    outcomes = follow(Filming("hidden", 20), "true box")
    assert figures([outcomes])["hidden"] < 0.3
    hidden = [each for each in outcomes if each.state == "occluded"]
    assert all(each.point is None and each.estimate.predicted for each in hidden)
    assert (np.diff([each.estimate.covariance[0, 0] for each in hidden]) > 0).all()


@pytest.mark.parametrize("scene", ["cut in", "crossed", "passed"])
def test_a_twin_who_takes_the_box_never_gives_the_target_a_wrong_position(scene):
    outcomes = follow(Filming(scene, 20, twin=True), "fooled box")
    assert figures([outcomes])["worst"] < 0.5
    assert outcomes[-1].point is not None


@pytest.mark.parametrize(
    ("places", "mount", "others", "walls"),
    [
        pytest.param([(3, 0), (3, 9)], Mount(z=0.9), [], [], id="leaving at the side"),
        pytest.param([(4, 0), (0, 0)], Mount(z=0.5), [], [], id="cut off at the top"),
        pytest.param([(2, 0), (9, 2)], Mount(z=2.5, pitch=0.55), [], [], id="seen from above"),
        pytest.param([(3, -1), (3, 9)], Mount(z=0.9, roll=math.pi), [], [], id="upside down"),
        pytest.param(
            [(3.5, -1.5), (3.5, 9)], Mount(z=1), [Thing("box", 0.7, [(0, 2.7, 0)])], [], id="crate"
        ),
        pytest.param(
            [(3.5, -1.5), (3.5, 9)], Mount(z=0.9), [], [((3.85, -4), (3.85, 4))], id="by a wall"
        ),
    ],
)
def test_the_middle_of_the_person_is_found_whatever_hides_or_skews_the_box(
    places, mount, others, walls
):
    story = Story(Thing("person", 1.7, walk(places)), 2.2, others, walls)
    filming = Filming.still(Scene(320, 240, 0, story, mount, DEPTH_NOISE))
    for take, _, _, estimate in follow(filming, "true box")[15:]:
        assert math.dist(estimate.position, take.view.position) < 0.1
        assert math.dist(estimate.velocity, take.velocity) < 0.25


@cache
def walking():
    filming = Filming("walk", 21)
    return filming.info, list(itertools.islice(filming, 90))


class Bench:
    """Steps the first three seconds of a walk, with each input under the test's control."""

    def __init__(self):
        self.reports, self.target, (info, self.takes) = [], Marked(), walking()
        self.world = World(report=lambda *said: self.reports.append(said))
        self.world.add_info(info)

    def add_tf(self, take, shift=0.0):
        pose = take.pose.translation + np.array([shift, 0, 0]), take.pose.quaternion
        self.world.transforms.set("odom", "camera_optical", stamp_of(take.header), *pose)

    def scene(self, take, depth=True):
        if depth and take.depth is not None:
            self.world.add_depth(take.depth)
        return self.world.at(take.header, Frame(take.view.pixels))

    def step(self, take, result=None, depth=True):
        """The location, and the estimates that have become ready, by stamp."""
        scene = self.scene(take, depth)
        self.context = scene.context(self.target)
        location = scene.locate(self.target, result or true_box(take.view))
        return location, {stamp_of(h): by_id["person"] for h, by_id in self.world.estimates()}

    def run(self, takes, **how):
        estimates = {}
        for take in takes:
            self.add_tf(take)
            self.location, ready = self.step(take, **how)
            estimates |= ready
        return estimates


def test_a_late_transform_delays_the_estimates_and_changes_none():
    bench, found = Bench(), {}
    prompt = Bench().run(bench.takes[:40])
    for index, take in enumerate(bench.takes[:49]):
        bench.add_tf(bench.takes[max(index - 9, 0)])
        location, ready = bench.step(take)
        assert location.position is not None
        found |= ready
    assert list(found) == list(prompt)
    assert all((found[stamp].velocity == prompt[stamp].velocity).all() for stamp in found)
    assert any("'odom' -> 'camera_optical' is late" in text for _, text in bench.reports)


def test_frames_in_a_dropout_of_tf_get_no_estimate():
    bench = Bench()
    found = bench.run(bench.takes[:30])
    for take in bench.takes[30:76]:
        found |= bench.step(take)[1]
    found |= bench.run(bench.takes[76:])
    assert list(found) == [stamp_of(take.header) for take in bench.takes[:30] + bench.takes[76:]]


def test_a_missing_fixed_frame_is_said_once_and_the_rest_goes_on():
    bench = Bench()
    for take in bench.takes[:10]:
        location, ready = bench.step(take)
        assert None not in location and not ready
    assert [subject for subject, _ in bench.reports] == ["fixed_frame"]
    bench.world.transforms.set("odom", "base", 0, (0, 0, 0), STILL, static=True)
    bench.step(bench.takes[10])
    assert bench.reports[-1][0] == "transform" and "'camera_optical'" in bench.reports[-1][1]


@pytest.mark.parametrize("scene", ["cut in", "crossed"])
def test_depth_vetoes_the_twins_box_however_long_he_hides_the_person_and_never_the_persons(scene):
    bench, filming, vetoed = Bench(), Filming(scene, 20, twin=True), []
    for take in filming:
        bench.add_tf(take)
        evidence, view = bench.scene(take).context(bench.target).evidence, take.view
        if take.depth is not None and view.visible < 0.1:
            vetoed.append(evidence(view.others["person"]) < 0.9 * ABSENT)
        assert view.visible < 0.7 or evidence(view.box) > -1
        bench.step(take)
    assert vetoed and all(vetoed)


def test_another_cameras_calibration_on_the_same_topic_is_not_used():
    bench, other = Bench(), copy.deepcopy(walking()[0])
    other.header.frame_id, other.k[2] = "rear", 0.0
    bench.world.add_info(other)
    assert bench.step(bench.takes[0])[0].bearing == Bench().step(bench.takes[0])[0].bearing


def test_stamps_that_stand_still_give_no_odometry():
    bench = Bench()
    first = bench.takes[0]
    assert len(bench.run([first])) == 1
    assert not bench.run([first._replace(view=take.view) for take in bench.takes[1:5]])
    assert "stand still" in bench.reports[-1][1]


def test_the_target_is_placed_again_after_tf_jumps_or_the_recording_loops():
    bench = Bench()
    bench.run(bench.takes[:60])
    for take in bench.takes[60:]:
        bench.add_tf(take, shift=5.0)
        location, ready = bench.step(take)
        assert location.position is not None
    (estimate,) = ready.values()
    assert math.dist(estimate.position - (5, 0, 0), take.view.position) < 0.1
    *_, estimate = bench.run(bench.takes[:10]).values()
    assert math.dist(estimate.position, bench.takes[9].view.position) < 0.1


def test_prediction_ends_after_a_second_or_when_the_target_is_lost():
    for result, frames in (Result(None, 0.3, occluded=True), 29), (Result(None, 0.0), 0):
        bench = Bench()
        bench.run(bench.takes[:40])
        assert len(bench.run(bench.takes[40:], result=result)) == pytest.approx(frames, abs=1)
        assert bench.location == (None, None, None)


@pytest.mark.parametrize("depth", [True, False])
def test_the_angles_of_a_hidden_target_allow_for_the_cameras_turn(depth):
    bench = Bench()
    standing = bench.takes[:9]
    bench.run(standing, depth=depth)
    turning = [
        take._replace(pose=standing[-1].pose @ Transform.from_quaternion((0, 0, 0), (0, q, 0, 1)))
        for take, q in zip(bench.takes[9:19], np.arange(1, 11) / 100, strict=True)
    ]
    bench.run(turning, result=Result(None, 0.3, occluded=True), depth=depth)
    x, y, z = turning[-1].pose.inverse().apply(standing[-1].view.position)
    truth = math.atan2(-x, z), math.atan2(-y, math.hypot(x, z))
    assert bench.location.angles[:2] == pytest.approx(truth, abs=0.04)
    assert bench.location.angles.pan_rate == pytest.approx(0.6, abs=0.1)


def test_the_cameras_motion_takes_a_distant_point_to_its_new_pixel():
    bench = Bench()
    first, second = bench.takes[0], bench.takes[6]
    bench.run([first, second])
    matrix = np.reshape(walking()[0].k, (3, 3)) + np.array([[0, 0, 0.5], [0, 0, 0.5], [0, 0, 0]])
    old, new = (matrix @ take.pose.inverse().apply((1e6, 2e5, 0)) for take in (first, second))
    moved = bench.context.camera_motion @ old
    assert moved[:2] / moved[2] == pytest.approx(new[:2] / new[2], abs=0.01)
    assert math.dist(old[:2] / old[2], new[:2] / new[2]) > 3


def test_a_place_that_the_target_could_not_have_reached_counts_against_a_box_until_it_could():
    bench, hidden = Bench(), Result(None, 0.3, occluded=True)
    bench.run(bench.takes[:10])
    here = bench.takes[18].view.box
    far = Box(0 if here.centre[0] > 160 else 300, here.y, 20, here.h)
    bench.run(bench.takes[10:18], result=hidden, depth=False)
    assert bench.context.evidence(far) < ABSENT / 2 and bench.context.evidence(here) == 0
    assert bench.context.evidence(Box(math.nan, 0, 0, 0)) == 0
    bench.run(bench.takes[18:60], result=hidden, depth=False)
    assert bench.context.evidence(far) == 0


@pytest.mark.parametrize("pitch", [0.0, -0.6, -1.4])
def test_a_real_plane_under_a_ceiling_is_placed_on_itself_however_the_camera_is_tilted(data, pitch):
    world, target, info = World(), Marked(), copy.deepcopy(walking()[0])
    info.width, info.height, info.k = 640, 480, [615.23, 0, 321.25, 0, 615.46, 244.25, 0, 0, 1]
    world.add_info(info)
    matrix = Mount(pitch=pitch).matrix
    pose = Transform(matrix[:3, :3], matrix[:3, 3])
    world.transforms.set("odom", "optical", 0, pose.translation, pose.quaternion, static=True)
    for index, path in enumerate(sorted((data / "rgbd/color").iterdir())[:12]):
        depth = image(cv2.imread(str(data / f"rgbd/depth/{path.stem}.png"), -1), "16UC1")
        depth.header = header(index / 30)
        world.add_depth(depth)
        scene = world.at(depth.header, Frame(cv2.imread(str(path))))
        point = scene.locate(target, Result(Box(223, 104, 215, 219), 1.0)).position.point
        ((_, by_id),) = world.estimates()
        assert math.dist(by_id[target.id].position, pose.apply(point)) < 0.08
