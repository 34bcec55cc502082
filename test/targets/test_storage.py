"""Saving and recalling targets by id."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import Scene

from boost_tracker.imaging.frame import Frame
from boost_tracker.targets.options import TargetOptions
from boost_tracker.targets.storage import target_file
from boost_tracker.targets.targets import Targets

SCENE = Scene()
IDS = st.text() | st.lists(st.sampled_from(["..", "/", "~", "%2F", "\\", "\0", "a"])).map("".join)


def targets_in(folder, tracker="fusion", **more):
    return Targets(tracker, settings=TargetOptions(target_folder=str(folder), **more))


def marked(folder, tracker="fusion"):
    targets, (pixels, box) = targets_in(folder, tracker), SCENE.at(100, 80)
    targets.mark("cup", Frame(pixels), box)
    return targets


@settings(derandomize=True, deadline=None)
@given(IDS, IDS)
def test_each_id_has_a_file_of_its_own_in_the_folder(one, other):
    path = target_file("/targets", one)
    assert str(path.resolve().parent) == "/targets"
    assert (path == target_file("/targets", other)) == (one == other)


def test_the_default_folder_is_in_the_ros_home(monkeypatch, tmp_path):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    assert target_file("", "cup") == tmp_path / "boost_tracker/targets/cup.target"


def test_a_tracker_that_cannot_search_neither_saves_nor_recalls(tmp_path):
    kept = marked(tmp_path).save("cup").read_bytes()
    targets = marked(tmp_path, "mean_shift")
    for request in targets.save, targets.recall:
        with pytest.raises(ValueError, match="search"):
            request("cup")
    assert targets.state == "tracking" and (tmp_path / "cup.target").read_bytes() == kept


def test_forgetting_starts_at_a_recalled_targets_first_sighting(tmp_path):
    marked(tmp_path).save("cup")
    targets, empty = targets_in(tmp_path, forget_after=0.5), Frame(SCENE.background)
    targets.recall("cup")
    assert all(targets.update(empty)["cup"].state == "lost" for _ in range(30))
    assert any(targets.update(Frame(SCENE.at(200, 120)[0]))["cup"].box for _ in range(30))
    assert not all(targets.update(empty) for _ in range(30))
