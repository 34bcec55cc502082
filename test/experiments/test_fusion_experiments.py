"""The experiments on `fusion`, run by their command on made-up footage."""

import json

import cv2
import numpy as np
import pytest

from boost_tracker.geometry import Box
from experiments.__main__ import main
from experiments.fit.__main__ import main as fit
from experiments.fit.records import MARKED
from experiments.fit.training import filter_loss

BOX = Box(30, 40, 24, 20)


def blotches(seed, width, height):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 4, width // 4, 3), np.uint8)
    return cv2.resize(coarse, (width, height))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for seed, name in enumerate(["sequences/a", "robot_sequences/b", "sequences/kept_out"]):
        (images := folder / name / "img").mkdir(parents=True)
        for index in range(60):
            frame = blotches(7 + seed, 160, 120) // 4 + 60
            frame[40:60, 30 + index : 54 + index] = blotches(seed, 24, 20)
            cv2.imwrite(str(images / f"{index}.png"), frame)
        boxes = [BOX._replace(x=BOX.x + index) for index in range(60)]
        np.savetxt(images.parent / "groundtruth_rect.txt", boxes, delimiter=",")
    (folder / "sequences" / "check.txt").write_text("kept_out\n")
    return folder


def table(folder, out, name):
    main(["--data", str(folder), "--out", str(out), "--only", name])
    lines = (out / f"{name}.md").read_text("utf-8").splitlines()[4:]
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]


@pytest.mark.parametrize("tracker", ["fusion", "fusion_net"])
def test_every_variant_of_an_ablation_follows_an_easy_target(folder, tmp_path, tracker):
    rows = table(folder, tmp_path, f"{tracker}_ablation")
    assert len(rows) > 3 and all(float(auc) > 0.7 for _, auc, *_ in rows)


def test_a_noisy_detector_does_not_spoil_an_easy_target(folder, tmp_path):
    assert [float(row[1]) > 0.7 for row in table(folder, tmp_path, "fusion_detector")] == [True] * 2


def test_a_saved_target_is_found_in_its_own_footage_alone(folder, tmp_path, weights):
    rows = table(folder, tmp_path, "fusion_recall")
    assert [(row[2], row[5]) for row in rows] == [("1.000", "0.000")] * 2


def test_the_calibration_leaves_the_check_set_out(folder, tmp_path):
    assert sum(int(row[1]) for row in table(folder, tmp_path, "fusion_calibration")) == 120


def test_the_fit_writes_positive_weights_and_an_outline(folder, tmp_path):
    common = ["--data", str(folder), "--jobs", "1", "--out", str(tmp_path / "out.json")]
    fit([*common, "--episodes", "6", "--fresh"])
    weights = np.array(list(json.loads((tmp_path / "out.json").read_text())["inputs"].values()))
    assert weights[:, 2:].min() == 0 and weights[:, 2:].max(axis=0).min() > 0.01
    fit([*common, "--outline"])
    assert np.abs(json.loads((tmp_path / "out.json").read_text())).max() > 0.001


def test_the_filters_gradient_is_that_of_its_loss():
    random = np.random.default_rng(0)
    ratios, parents = random.normal(size=6), np.array([MARKED, -1, 2, 2, 1, 3])
    last = np.array([False, True, False, True, False, True])
    given = 0.05, random.random(6), random.random(6), parents, random.random(6), last
    value, gradient = filter_loss(ratios, *given)
    slopes = [(filter_loss(ratios + 1e-6 * step, *given)[0] - value) / 1e-6 for step in np.eye(6)]
    np.testing.assert_allclose(gradient, slopes, atol=1e-4)
