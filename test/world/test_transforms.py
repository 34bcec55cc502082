import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp
from tf_messages import STILL, serialized, tf_message, yaw

from boost_tracker.world import transforms
from boost_tracker.world.transforms import (
    Transform,
    TransformBuffer,
    TransformError,
    TransformLate,
)

NOW = 1.8e9


def driving(*seconds, start=NOW):
    """A base at 1 m/s and 0.5 rad/s, with a camera half a metre up."""
    buffer = TransformBuffer()
    buffer.set("base", "camera", 0, (0, 0, 0.5), STILL, static=True)
    for time in seconds:
        buffer.add_serialized(
            serialized(("odom", "base", start + time, (time, 0, 0), yaw(time / 2)))
        )
    return buffer


def test_quaternions_agree_with_scipy_also_at_half_turns():
    for xyzw in [*np.eye(4), *Rotation.random(50, random_state=0).as_quat()]:
        transform = Transform.from_quaternion((1, 2, 3), xyzw)
        np.testing.assert_allclose(
            transform.rotation, Rotation.from_quat(xyzw).as_matrix(), atol=1e-12
        )
        assert abs(np.dot(transform.quaternion, xyzw)) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("way", ["objects", "little-endian", "big-endian"])
def test_any_two_frames_of_a_moving_tree_agree_with_scipy(way):
    rng, buffer = np.random.default_rng(0), TransformBuffer()
    names = ["f" * length for length in range(1, 11)]  # every amount of padding
    parents = {child: names[rng.integers(index)] for index, child in enumerate(names[1:], 1)}
    poses = {c: (rng.normal(size=(3, 3)), Rotation.random(3, random_state=len(c))) for c in parents}
    for step in 0, 2, 1:
        rows = [
            (parents[child], child, 10 + step / 10, xyz[step], turns.as_quat()[step])
            for child, (xyz, turns) in poses.items()
        ]
        if way == "objects":
            buffer.add(tf_message(*rows))
        else:
            buffer.add_serialized(serialized(*rows, little_endian=way == "little-endian"))

    def in_root(frame, step):
        if frame not in parents:
            return np.eye(4)
        (xyz, turns), matrix = poses[frame], np.eye(4)
        matrix[:3, :3] = Slerp([0, 1, 2], turns)(step).as_matrix()
        matrix[:3, 3] = [np.interp(step, [0, 1, 2], column) for column in xyz.T]
        return in_root(parents[frame], step) @ matrix

    for step in 0, 2, *rng.uniform(0, 2, 30):
        target, source = map(str, rng.choice(names, 2))
        expected = np.linalg.inv(in_root(target, step)) @ in_root(source, step)
        found = buffer.lookup(target, source, 10 + step / 10)
        np.testing.assert_allclose(np.column_stack(found), expected[:3], atol=1e-9)


def test_messages_of_one_length_that_name_other_frames_are_kept_apart():
    buffer = TransformBuffer()
    for x, child in enumerate(["left", "rear", "left"]):
        buffer.add_serialized(serialized(("/base", child, x, (x, 0, 0), STILL)))
    assert buffer.lookup("base", "/left", None).translation[0] == 2
    assert buffer.lookup("base", "rear", None).translation[0] == 1


def test_a_late_transform_is_named_and_extrapolated_only_on_request():
    buffer = driving(0, 0.02, 0.04)
    with pytest.raises(TransformLate, match=r"'camera' to 'odom'.*'odom' -> 'base'.*0\.030 s"):
        buffer.lookup("odom", "camera", NOW + 0.07)
    ahead = buffer.lookup("odom", "camera", NOW + 0.07, ahead=0.05)
    assert ahead.apply((1, 0, 0)) == pytest.approx(
        (0.07 + math.cos(0.035), math.sin(0.035), 0.5), abs=1e-5
    )
    assert buffer.lookup("odom", "camera", None).translation == pytest.approx((0.04, 0, 0.5))
    assert buffer.lookup("base", "camera", NOW + 99).translation == pytest.approx((0, 0, 0.5))


@pytest.mark.parametrize(
    ("target", "seconds", "cause"),
    [
        ("map", 0, "no frame 'map'"),
        ("arm", 0, "separate trees, under 'odom' and 'bench'"),
        ("a", 0, "loop"),
        ("odom", -1, "begins 1.000 s after"),
        ("odom", 0.5, "not published for 0.900 s"),
        ("broken", 0, "'base' -> 'broken' holds NaN"),
    ],
)
def test_an_unknown_transform_is_refused_with_its_cause(target, seconds, cause):
    buffer = driving(0, 0.05, 0.1, 1.0, 1.05)
    for parent, child in ("bench", "arm"), ("a", "b"), ("b", "a"), ("base", "base"), ("", "base"):
        buffer.set(parent, child, NOW, (0, 0, 0), STILL)
    buffer.set("base", "broken", NOW, (math.nan, 0, 0), STILL)
    buffer.set("base", "broken", NOW, (0, 0, 0), (0, 0, 0, 0))
    with pytest.raises(TransformError, match=cause) as raised:
        buffer.lookup(target, "camera", NOW + seconds)
    assert not isinstance(raised.value, TransformLate)


def test_a_publisher_that_is_always_slow_is_interpolated():
    assert driving(0, 1, 2, 3).lookup("odom", "base", NOW + 1.5).translation[0] == pytest.approx(
        1.5
    )


def test_a_clock_that_is_set_back_leaves_nothing_of_the_old_run():
    buffer = driving(*np.arange(0, 3, 0.1))
    buffer.add_serialized(serialized(("odom", "base", NOW, (7, 0, 0), STILL)))
    assert buffer.lookup("odom", "base", NOW).translation[0] == 7
    with pytest.raises(TransformLate):
        buffer.lookup("odom", "base", NOW + 0.1)


def test_a_frame_may_change_its_parent_and_change_back():
    buffer = TransformBuffer()
    for time, parent in enumerate(["table", "tongs", "table"]):
        buffer.add_serialized(serialized((parent, "part", time, (time, 0, 0), STILL)))
        assert buffer.lookup(parent, "part", time).translation[0] == time


def test_frames_that_keep_coming_with_new_names_do_not_push_out_those_in_use(monkeypatch):
    monkeypatch.setattr(transforms, "MAX_FRAMES", 20)
    buffer = driving(0)
    buffer.lookup("odom", "camera", NOW)
    for number in range(100):
        buffer.add_serialized(serialized(("odom", f"tag{number}", NOW, (0, 0, 0), STILL)))
    assert "tag0" not in buffer and "tag99" in buffer
    assert buffer.lookup("odom", "camera", NOW).translation[2] == 0.5


def test_a_message_cut_anywhere_is_refused():
    whole = serialized(("odom", "base", 1, (0, 0, 0), STILL), ("base", "a", 1, (0, 0, 0), STILL))
    for length in range(len(whole)):
        with pytest.raises(ValueError, match="cut short"):
            TransformBuffer().add_serialized(whole[:length])
