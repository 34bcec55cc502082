import pytest
from recordings import cli, write_sequence

from boost_tracker.evaluation.clips import Clip, ClipScore
from boost_tracker.parameter_files import read_parameters, tracker_options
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


def test_a_bad_setting_is_cured_and_the_search_resumes(tmp_path, tune, capsys):
    write_sequence(tmp_path / "s", 24, hidden=[4, 5, 6, 7, 19, 20, 21, 22])
    given = "/**: {ros__parameters: {mean_shift.lost_below: 0.0, image_transport: compressed}}"
    (tmp_path / "p.yaml").write_text(given)
    tuned = tune("s", "--config", "p.yaml", "--trials", 40)
    assert tracker_options(tuned, "mean_shift")["lost_below"] > 0
    assert (tuned["tracker"], tuned["image_transport"]) == ("mean_shift", "compressed")
    out = capsys.readouterr().out
    assert "Searched on s before frame 14" in out
    assert "Held out s from frame 14" in out
    assert "on the held-out footage: +0." in out
    tune("s", "--config", "p.yaml", "--trials", 2)
    assert "42 trials of mean_shift (40 resumed)" in capsys.readouterr().out
    tune("s", "--config", "p.yaml", "--trials", 2, "--origin", 1)
    assert capsys.readouterr().out.startswith("2 trials of mean_shift.")


def test_a_gain_only_on_the_searched_footage_keeps_the_defaults(
    tmp_path, tune, monkeypatch, capsys
):
    asked = []

    def score(clip, config, deadline=None):
        changed = any(DEFAULTS[key] != value for key, value in config.options.items())
        asked.append(clip.name)
        value = 0.5 + changed * (-0.1 if clip.name == "b" else 0.3)
        return ClipScore({"f": value, "auc": value}, 1, 0, [])

    monkeypatch.setattr(Clip, "score", score)
    for name in "ab":
        write_sequence(tmp_path / name, 3)
    assert tracker_options(tune("a", "--holdout", "b", "--trials", 5), "mean_shift") == DEFAULTS
    assert (asked.count("a"), asked.count("b")) == (6, 2)
    assert "keeps the defaults" in capsys.readouterr().out


def test_the_budget_ends_the_search_and_a_bad_sequence_does_not(tmp_path, tune, capsys):
    for name in "abc":
        write_sequence(tmp_path / "all" / name, 8)
    (tmp_path / "all" / "c" / "groundtruth_rect.txt").write_text("oops")
    assert tune("all", "--budget", 1, status=1)["tracker"] == "mean_shift"
    assert "error: c:" in capsys.readouterr().err


@pytest.mark.parametrize("tracker", TRACKERS)
def test_every_default_lies_in_the_search_space(tracker):
    from boost_tracker.evaluation.tuning import _distribution

    for spec in options_class(tracker).specs().values():
        space = _distribution(spec)
        assert space._contains(space.to_internal_repr(spec.default))
