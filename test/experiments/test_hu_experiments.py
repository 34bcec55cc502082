"""The second paper's experiments, run by their command on made-up footage."""

import cv2
import numpy as np
import pytest

from boost_tracker.sources.simulation import footage
from experiments.__main__ import main
from experiments.hu_variants import SEQUENCES

FRAMES = 4


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    views = list(footage(FRAMES))
    for name in SEQUENCES:
        images = folder / "sequences" / name / "img"
        images.mkdir(parents=True)
        for index, view in enumerate(views):
            cv2.imwrite(str(images / f"{index}.png"), view.pixels)
        np.savetxt(images.parent / "groundtruth_rect.txt", [v.box for v in views], delimiter=",")
    return folder


def run(data, out, *names):
    main(["--data", str(data), "--out", str(out), "--seeds", "1", "--only", *names])


def rows(path):
    lines = [line.strip("|").split("|") for line in path.read_text("utf-8").splitlines()[4:]]
    return {name.strip(): [cell.strip() for cell in cells] for name, *cells in lines}


def test_table_1_counts_hits_after_the_first_frame_beside_the_papers(folder, tmp_path):
    run(folder, tmp_path, "hu_table1")
    expected = ["15", "15 (2870)", "15 (3530)", "15 (3511)", "15 (1858)", "15 (3914)"]
    assert rows(tmp_path / "hu_table1_defaults.md")["Sum"] == expected
    assert set(SEQUENCES) < set(rows(tmp_path / "hu_table1_published.md"))


@pytest.mark.parametrize("settings", ["published", "defaults"])
def test_each_stage_leaves_fewer_windows(folder, tmp_path, settings):
    run(folder, tmp_path, "hu_stages")
    table = rows(tmp_path / f"hu_stages_{settings}.md")
    left = [int(cells[0].replace(",", "")) for cells in table.values() if cells[0]]
    assert len(left) == 6 and left == sorted(left, reverse=True) and left[2] > left[-1] > 0
    shares = [int(cells[3].rstrip("%")) for cells in table.values() if cells[3]]
    assert sum(shares) == pytest.approx(100, abs=4)


def test_the_figures_are_drawn(folder, tmp_path):
    run(folder, tmp_path, "hu_figures")
    pictures = [cv2.imread(str(path)) for path in tmp_path.glob("hu_figure[45]*.png")]
    assert len(pictures) == 5 and all(picture.std() > 10 for picture in pictures)


def test_a_missing_sequence_is_named(tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        run(tmp_path, tmp_path, "hu_table1")
    assert "Lemming does not exist" in capsys.readouterr().err
