import re
from pathlib import Path

import numpy as np
import pytest
from recordings import cli, footage, write_sequence

from boost_tracker.evaluation.clips import Clip, with_events
from boost_tracker.evaluation.configs import TrackerConfig
from boost_tracker.evaluation.metrics import share
from boost_tracker.parameter_files import read_parameters, tracker_options
from boost_tracker.sources.sequences import find_sequences
from boost_tracker.trackers.registry import TRACKERS, options_class

pytest.importorskip("optuna")

DEFAULTS = {name: spec.default for name, spec in options_class("mean_shift").specs().items()}


@pytest.fixture
def tune(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def tune(*arguments, status=0):
        common = "--tracker", "mean_shift", "--jobs", 1, "--out", "t.yaml"
        assert cli("tune", *common, *arguments) == status
        return read_parameters("t.yaml")

    return tune


@pytest.fixture
def staged(tmp_path, tune, monkeypatch):
    """Tunes on `a` and holds out `b`, where `effect(clip's name, changes)` moves the figures."""
    for name in "ab":
        write_sequence(tmp_path / name, 3)

    def staged(effect, trials=5):
        def score(clip, config, deadline=None):
            changes = {key for key, value in config.options.items() if DEFAULTS[key] != value}
            moves = effect(clip.name, changes) if changes else {}
            return {
                key: np.column_stack([np.full(100, 0.4) + moves.get(key, 0), np.ones(100)])
                for key in ("f", "phantom", "wrong")
            }

        monkeypatch.setattr(Clip, "score", score)
        tuned = tracker_options(tune("a", "--holdout", "b", "--trials", trials), "mean_shift")
        return {key for key, value in tuned.items() if DEFAULTS[key] != value}

    return staged


def test_a_bad_setting_is_cured_with_no_labelled_absence_and_the_search_resumes(
    tmp_path, tune, capsys
):
    write_sequence(tmp_path / "s", 36)
    given = "/**: {ros__parameters: {mean_shift.lost_below: 0.0, image_transport: compressed}}"
    (tmp_path / "p.yaml").write_text(given)
    tuned = tune("s", "--config", "p.yaml", "--trials", 30)
    assert tracker_options(tuned, "mean_shift")["lost_below"] > 0
    assert (tuned["tracker"], tuned["image_transport"]) == ("mean_shift", "compressed")
    out = capsys.readouterr().out
    assert "Searched on s before frame 24" in out
    assert "Held out s from frame 24" in out
    assert "on the held-out footage: +0." in out
    for figure in "f", "phantom", "wrong":
        assert re.search(rf"^  {figure} .* -> .*, change [-+]0\.\d+ \[.*\]$", out, re.MULTILINE)
    tune("s", "--config", "p.yaml", "--trials", 2)
    assert "32 trials of mean_shift (30 resumed)" in capsys.readouterr().out
    tune("s", "--config", "p.yaml", "--trials", 2, "--origin", 1)
    assert capsys.readouterr().out.startswith("2 trials of mean_shift.\nResumed from 32 trials")


def test_sparse_labels_with_no_absence_still_show_that_loss_detection_is_off(tmp_path):
    rows = [f"{i},{','.join(map(str, box))}\n" for i, box in enumerate(footage(70)[1])][::5]
    (write_sequence(tmp_path / "s", 70) / "labels.csv").write_text(
        "frame,x,y,w,h\n" + "".join(rows)
    )
    (clip,) = with_events([Clip.survey(*find_sequences([tmp_path / "s"]), False)], 4)
    careful, heedless = (
        share(clip.score(TrackerConfig.parse(spec))["phantom"])
        for spec in ("mean_shift", "mean_shift,lost_below=0")
    )
    assert careful < 0.6 < heedless == 1


@pytest.mark.parametrize(
    ("held_out", "objection"),
    [
        ({"f": -0.1}, "f did not rise"),
        ({"f": np.repeat([0.4, -0.3], 50)}, "the gain is within noise"),
        ({"f": 0.3, "phantom": 0.02}, "phantom rose"),
        ({"f": 0.3, "wrong": 0.02}, "wrong rose"),
    ],
)
def test_the_held_out_footage_can_refuse_a_result(staged, capsys, held_out, objection):
    assert not staged(lambda clip, _: held_out if clip == "b" else {"f": 0.3})
    assert f"keeps the defaults: {objection}" in capsys.readouterr().out


def test_a_change_that_adds_nothing_is_taken_back(staged):
    def effect(_, changes):
        return {"f": 0.3 * ("lost_below" in changes)}

    assert staged(effect, trials=40) == {"lost_below"}


def test_a_longer_search_does_not_lose_the_result_that_passed(staged):
    kept = staged(lambda *_: {"f": 0.1}, trials=1)
    seen = []

    def overfit(clip, changes):
        seen.append(clip)
        return {"f": 0.1 if changes == kept else 0.5 if clip == "a" else -0.1}

    assert kept
    assert staged(overfit, trials=10) == kept
    assert seen.count("b") > 1


def test_the_budget_ends_the_search_and_a_bad_sequence_does_not(tmp_path, tune, capsys):
    for name in "abc":
        write_sequence(tmp_path / "all" / name, 8)
    (tmp_path / "all" / "c" / "groundtruth_rect.txt").write_text("oops")
    assert tune("all", "--budget", 1, status=1)["tracker"] == "mean_shift"
    assert "error: c:" in capsys.readouterr().err


def test_drafts_are_left_out_and_confirmed_boxes_give_no_iou(tmp_path, tune, capsys):
    write_sequence(tmp_path / "s")

    def label(checked):
        boxes = enumerate(footage()[1])
        rows = (f"{i},{x},{y},{w},{h},{i == 0 or checked},{i == 0}\n" for i, (x, y, w, h) in boxes)
        Path("s/labels.csv").write_text("frame,x,y,w,h,checked,drawn\n" + "".join(rows))

    label(checked=False)
    assert cli("tune", "s", "--tracker", "mean_shift", "--out", "t.yaml") == 1
    assert "--with-drafts" in capsys.readouterr().err
    tune("s", "--with-drafts", "--trials", 1)
    assert "\n  f " in capsys.readouterr().out
    label(checked=True)
    tune("s", "--trials", 1)
    assert "\n  sr50 " in capsys.readouterr().out


@pytest.mark.parametrize("tracker", TRACKERS)
def test_every_default_lies_in_the_search_space(tracker):
    from boost_tracker.evaluation.tuning import distribution

    for spec in options_class(tracker).specs().values():
        space = distribution(spec)
        assert space._contains(space.to_internal_repr(spec.default))
