import shutil

import numpy as np
import pytest
from scenes import Scene

from boost_tracker.geometry import Box
from boost_tracker.imaging.frame import Frame
from boost_tracker.learning import nanotrack
from boost_tracker.learning.networks import models_folder

pytest.importorskip("onnxruntime")
pytest.importorskip("onnx")


def test_a_cell_and_its_edges_become_a_box_in_the_frame():
    logits, edges = np.zeros((2, 15, 15), np.float32), np.ones((4, 15, 15), np.float32)
    logits[:, 6, 9], edges[:, 6, 9] = (-500, 500), (10, 20, 30, 40)
    boxes, scores = nanotrack.decode(logits, edges, Box.around(100, 200, 510, 510))
    assert boxes[:, 6, 9].tolist() == [100 + 2 * (32 + 10), 200 + 2 * (-16 + 10), 80, 120]
    assert (scores[6, 9], scores[0, 0]) == (1, 0.5)


def test_the_makers_files_take_any_crop_and_find_a_moved_target(data):
    net, scene = nanotrack.NanoTrack(data / "peer_models"), Scene()
    (first, box), (later, moved) = scene.at(100, 80), scene.at(122, 68)
    assert net.embed(first[:96, :64]).shape == (96, 6, 4)
    template = net.embed(Frame(first).crop(nanotrack.template_region(box), 127, 127))
    region = nanotrack.search_region(box)
    search = net.embed(Frame(later).crop(region, 255, 255))
    found, score = net.choose(nanotrack.decode(*net.head(template, search), region), box)
    assert found.centre == pytest.approx(moved.centre, abs=3)
    assert score > 0.8


def test_a_missing_or_damaged_file_is_named_with_the_command(data, tmp_path):
    with pytest.raises(ValueError, match=r"backbone\.onnx is missing.*boost-tracker download"):
        nanotrack.NanoTrack(tmp_path)
    shutil.copy(data / "peer_models" / nanotrack.V3.backbone.name, tmp_path)
    (tmp_path / nanotrack.V3.head.name).write_bytes(b"cut off")
    with pytest.raises(ValueError, match=r"head\.onnx is damaged.*boost-tracker download"):
        nanotrack.NanoTrack(tmp_path)


def test_the_option_wins_over_the_variable_and_that_over_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("BOOST_TRACKER_MODELS", "shared")
    assert (models_folder("mine").name, models_folder().name) == ("mine", "shared")
    monkeypatch.delenv("BOOST_TRACKER_MODELS")
    assert models_folder() == tmp_path / "boost_tracker" / "models"
