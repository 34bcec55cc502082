import numpy as np
import pytest
from recordings import box_in, cli, read_rows, write_images
from scenes import Scene

from boost_tracker.geometry import Box

SCENE = Scene()
MONDAY = SCENE.walk(20, (40, 40), (3, 2))
TUESDAY = SCENE.walk(30, (200, 150), (-1, 0))
ROI = ",".join(map(str, MONDAY[0][1]))


@pytest.fixture(autouse=True)
def days(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_images(tmp_path / "monday", [frame for frame, _ in MONDAY] + [SCENE.background] * 15)
    write_images(tmp_path / "tuesday", [SCENE.background] * 5 + [frame for frame, _ in TUESDAY])


def test_a_saved_target_is_found_in_another_recording_even_if_it_was_dropped(tmp_path, capsys):
    (tmp_path / "p.yaml").write_text("/**: {ros__parameters: {forget_after: 0.2}}")
    assert cli("track", "monday", "--roi", ROI, "--config", "p.yaml", "--save", "t") == 0
    assert "not seen for" in capsys.readouterr().err
    assert cli("track", "tuesday", "--recall", "t", "--save", "t", "--csv", "r.csv") == 0
    boxes = [box_in(row) for row in read_rows(tmp_path / "r.csv")]
    assert boxes[:5] == [None] * 5 and Box(*boxes[-1]).overlap(TUESDAY[-1][1]) > 0.5
    assert cli("track", "tuesday", "--recall", "t", "--csv", "t") == 1


def test_a_tracker_that_cannot_search_refuses_before_the_work(tmp_path, capsys):
    assert cli("track", "monday", "--roi", ROI, "--tracker", "mean_shift", "--save", "t") == 1
    assert not capsys.readouterr().out and not (tmp_path / "t").exists()


def test_a_damaged_target_is_refused_by_name(tmp_path, capsys):
    (tmp_path / "cart.target").write_bytes(np.random.default_rng(0).bytes(999))
    assert cli("track", "tuesday", "--recall", "cart.target") == 1
    assert "cart.target" in capsys.readouterr().err
