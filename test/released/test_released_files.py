"""What users stored with a released version still opens whole."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from recordings import box_in, cli, read_rows

from boost_tracker.control.options import FollowerOptions
from boost_tracker.node_options import option_groups
from boost_tracker.parameter_files import current_parameters, read_sections, split_name
from boost_tracker.sources.label_files import read_labels
from boost_tracker.sources.sequences import Sequence

pytestmark = pytest.mark.filterwarnings("ignore:.*[Rr]etired")


@pytest.fixture(params=["own", "public"])
def footage(request, tmp_path, monkeypatch):
    """Changes to a copy of the stored files, and gives the arguments for their labelled footage."""
    folder, arguments = Path(__file__).with_name("0.1.0"), ["clip.mp4", "--labels", "truth.txt"]
    if request.param == "public":
        data = request.getfixturevalue("data")
        folder, arguments = data / "released" / "26865f0", [data / "sequences" / "Crossing"]
    shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copyfile)
    (tmp_path / "copy").chmod(0o755)
    monkeypatch.chdir(tmp_path / "copy")
    return arguments


def test_labels_results_and_result_bags_keep_every_row(footage):
    for file in map(Path, ("labels.csv", "result.csv")):
        rows, labels = read_rows(file), read_labels(file)
        assert [label.box for label in labels.rows.values()] == list(map(box_in, rows))
        checked = [row.get("checked") == "1" for row in rows]
        assert [label.checked for label in labels.rows.values()] == checked
    in_bag = Sequence("", Path(footage[0]), Path("result_bag")).read_labels().rows
    assert list(in_bag) == [label.stamp for label in labels.rows.values()]
    for one, other in zip(in_bag.values(), labels.rows.values(), strict=True):
        assert one.box == pytest.approx(other.box, abs=1e-3)


def test_label_resumes_and_keeps_every_checked_row(footage):
    before = read_labels(Path("labels.csv")).rows
    assert cli("label", footage[0], "--out", "labels.csv", "--draft-only") == 0
    after = read_labels(Path("labels.csv")).rows
    assert all(after[key][:5] == label[:5] for key, label in before.items() if label.checked)


def paths(content, above=()):
    if not isinstance(content, dict):
        return {above}
    return {path for key, value in content.items() for path in paths(value, (*above, key))}


def test_an_evaluation_has_every_key_that_it_had(footage):
    old = json.loads(Path("scores.json").read_text())
    trackers = [word for name in old["total"] for word in ("--tracker", name)]
    assert cli("evaluate", *footage, *trackers, "--json", "scores.json") == 0
    new = json.loads(Path("scores.json").read_text())
    assert new["version"] == old["version"]
    assert paths(old) <= paths(new)


@pytest.mark.parametrize("footage", ["own"], indirect=True)
def test_version_1_labels_score_as_before_with_a_warning(footage, capsys):
    arguments = "--labels", "labels.csv", "--checked-only", "--tracker", "mean_shift"
    assert cli("evaluate", "clip.mp4", *arguments, "--json", "new.json") == 0
    assert "which only confirmed" in capsys.readouterr().err
    old, new = (json.loads(Path(name).read_text()) for name in ("scores.json", "new.json"))
    assert old["labels"]["clip.mp4"].items() <= new["labels"]["clip.mp4"].items()
    auc = old["total"]["mean_shift"]["auc"]
    assert new["total"]["mean_shift"]["auc"] == pytest.approx(auc, abs=0.03)


@pytest.mark.parametrize("name", ["tracker.yaml", "tuned.yaml", "follower.yaml"])
def test_every_parameter_is_used_or_retired_by_name(footage, name):
    groups = {"": FollowerOptions} if name == "follower.yaml" else option_groups()
    stored = read_sections(name)["/**"]
    parameters, problems = current_parameters(stored, groups)
    assert not [problem for problem in problems if "Unknown" in problem]
    assert all(key in " ".join(problems) for key in stored.keys() - parameters.keys())
    for group, kind in groups.items():
        names = {key: split_name(key, groups) for key in parameters}
        given = {option: parameters[key] for key, (own, option) in names.items() if own == group}
        assert given.items() <= asdict(kind.from_values(given)).items()


@pytest.mark.parametrize("footage", ["own"], indirect=True)
def test_a_study_goes_on_though_its_options_have_changed(footage, capsys):
    optuna = pytest.importorskip("optuna")
    path = Path("tuned.yaml.study")
    path.write_text(old := path.read_text().replace("slow_share", "since_retired"))
    assert cli("tune", *footage, "--trials", 2, "--jobs", 1, "--out", "tuned.yaml") == 0
    assert "Resumed from 3 trials" in capsys.readouterr().out
    assert path.read_text().startswith(old)
    journal = optuna.storages.journal.JournalFileBackend(str(path))
    studies = optuna.get_all_study_summaries(optuna.storages.JournalStorage(journal))
    assert [study.n_trials for study in studies] == [4, 3]
