"""Saving a target, and finding it again with another tracker."""

import json
import zipfile
from pathlib import Path

import cv2
import pytest
from scenes import TARGET_COLOURS, Scene, follow, overlap, paste, texture

from boost_tracker import create_tracker, load_tracker

SCENE = Scene()
VERSION_1 = Path(__file__).with_name("version_1.target")
"""The target of `Scene`, as the first release with saved targets wrote it."""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    tracker, path = create_tracker(search_looks=3), tmp_path_factory.mktemp("saved") / "a.target"
    follow(tracker, SCENE.walk(70, (40, 60), (1, 0.5)))
    tracker.save(path)
    return path


def searched(tracker, frame):
    return [tracker.update(frame) for _ in range(30)]


@pytest.mark.parametrize("resized", [1, 2])
def test_it_starts_lost_and_is_found_elsewhere_in_frames_of_any_size(saved, resized):
    tracker, (frame, truth) = load_tracker(saved), SCENE.at(230, 150, 1.3)
    assert tracker.options.search_looks == 3
    empty, full = (
        cv2.resize(f[:220], None, fx=resized, fy=resized) for f in (SCENE.background, frame)
    )
    assert {result.state for result in searched(tracker, empty)} == {"lost"}
    assert overlap(searched(tracker, full)[-1], truth.scaled(resized)) > 0.6


def test_something_else_of_its_colours_is_not_taken_for_it(saved):
    paste(frame := SCENE.background.copy(), texture(90, 20, TARGET_COLOURS, seed=5), 200, 150)
    assert not any(result.box for result in searched(load_tracker(saved), frame))


def test_version_1_opens():
    frame, truth = SCENE.at(200, 40)
    assert overlap(searched(load_tracker(VERSION_1), frame)[-1], truth) > 0.6


def test_saving_a_recalled_target_before_any_frame_loses_nothing(saved, tmp_path):
    load_tracker(saved).save(tmp_path / "again")
    with zipfile.ZipFile(saved) as first, zipfile.ZipFile(tmp_path / "again") as second:
        assert all(first.read(name) == second.read(name) for name in first.namelist())


@pytest.mark.parametrize("damage", ["empty", "cut", "flipped", "missing"])
def test_a_damaged_file_is_refused_by_name(saved, tmp_path, damage):
    data, path = saved.read_bytes(), tmp_path / "broken.target"
    middle = len(data) // 2
    flipped = data[:middle] + bytes([data[middle] ^ 255]) + data[middle + 1 :]
    if damage != "missing":
        path.write_bytes({"empty": b"", "cut": data[:middle], "flipped": flipped}[damage])
    with pytest.raises(ValueError, match=r"broken\.target"):
        load_tracker(path)


def test_a_later_version_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "new", "w") as archive:
        archive.writestr(
            "target.json", json.dumps({"format": "boost_tracker target", "version": 2})
        )
    with pytest.raises(ValueError, match="version 2"):
        load_tracker(tmp_path / "new")


def test_a_tracker_that_cannot_search_neither_saves_nor_loads(saved, tmp_path):
    tracker = create_tracker("mean_shift")
    tracker.init(*SCENE.at(50, 50))
    with pytest.raises(ValueError, match="fusion"):
        tracker.save(tmp_path / "no")
    with pytest.raises(ValueError, match="fusion"):
        load_tracker(saved, "mean_shift")
    assert not list(tmp_path.iterdir())
