"""The first paper's experiments run, and the classifier keeps up with its Table 2."""

import numpy as np
import pytest

from experiments.__main__ import main
from experiments.parag_data import online_accuracy, split, uci
from experiments.parag_table2 import PAPER
from experiments.parag_table3 import STRIPS, tracked


@pytest.mark.parametrize("name", ["ionosphere", "wdbc", "pima", "spambase"])
def test_the_default_classifier_reaches_the_papers_online_figure(data, name):
    examples, row = uci(data, name), PAPER[name]
    scores = [online_accuracy(examples, row.pairs, s, n_learners=row.learners) for s in range(20)]
    assert np.mean(scores) >= row.online


def test_a_split_pairs_the_classes_and_tests_on_the_rest():
    labels = np.array(list("abbabbbaab"))
    train, test = split(labels, 3, seed=0)
    assert labels[train].tolist() == [["a", "b"]] * 3
    assert sorted([*train.ravel(), *test]) == list(range(10))


@pytest.mark.parametrize(
    ("box", "count"),
    [((2, 0, 10, 10), 1), ((3, 0, 10, 10), 0), ((2, 2, 3, 3), 1), ((0, 0, 14, 10), 0)],
)
def test_a_frame_is_wrong_when_a_quarter_of_the_box_is_off_the_target(box, count):
    target, nothing = (0, 0, 10, 10), [np.nan] * 4
    assert tracked(np.array([box, box, nothing]), np.array([target, nothing, target])) == count


def test_the_tables_figures_and_strips_are_written(data, tmp_path):
    (tmp_path / "sequences").mkdir()
    for part in ("uci", f"sequences/{STRIPS[0]}"):
        (tmp_path / part).symlink_to((data / part).resolve())
    out, names = tmp_path / "out", ["parag_figures", "parag_table2", "parag_table3"]
    main([f"--data={tmp_path}", f"--out={out}", "--frames=12", "--seeds=1", "--only", *names])
    assert len(list(out.glob("parag_*.png"))) == len(list(out.glob("parag_*.md"))) == 4
    assert f"| {STRIPS[0]} | 12 |" in (out / "parag_table3.md").read_text(encoding="utf-8")
