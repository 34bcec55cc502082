"""The experiments on `fusion`, run by their command on made-up footage."""

import cv2
import numpy as np
import pytest

from boost_tracker.geometry import Box
from experiments import vanishing
from experiments.__main__ import main

BOX = Box(30, 40, 24, 20)


def blotches(seed, width, height):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 4, width // 4, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for seed, (name, count) in enumerate([("long", vanishing.LENGTH), ("short", 5)]):
        images = folder / "sequences" / name / "img"
        images.mkdir(parents=True)
        frame = blotches(7, 160, 120) // 4 + 60
        frame[40:60, 30:54] = blotches(seed, 24, 20)
        for index in range(count):
            cv2.imwrite(str(images / f"{index}.png"), frame)
        np.savetxt(images.parent / "groundtruth_rect.txt", [BOX] * count, delimiter=",")
    (folder / "sequences" / "check.txt").write_text("short\n")
    return folder


def table(folder, out, name):
    main(["--data", str(folder), "--out", str(out), "--only", name])
    lines = (out / f"{name}.md").read_text("utf-8").splitlines()[4:]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


def test_the_ablation_shows_that_only_the_search_recovers(folder, tmp_path):
    rows = {name: cells for name, *cells in table(folder, tmp_path, "fusion_ablation")}
    assert (rows["nothing"][-1], rows["the search"][-1]) == ("1.000", "0.000")


def test_each_way_of_vanishing_has_frames_without_a_target(folder, tmp_path):
    rows = table(folder, tmp_path, "fusion_vanishing")
    assert [row[0] for row in rows if row[1] == "fusion"] == list(vanishing.WAYS)
    assert all(float(row[3]) < 0.5 for row in rows if row[1] == "fusion")


def test_the_calibration_keeps_the_splits_apart(folder, tmp_path):
    rows = table(folder, tmp_path, "fusion_calibration")
    assert [(row[0], row[1], row[3]) for row in rows] == [
        ("tune", "149", "1.000"),
        ("check", "4", "1.000"),
    ]
    assert cv2.imread(str(tmp_path / "fusion_calibration.png")).std() > 10
