import json
import re
from html.parser import HTMLParser

import pytest
from recordings import HOSTILE, ROI, cli, footage, write_bag, write_sequence


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(*arguments, status=0):
        assert cli("evaluate", "--tracker", "mean_shift", "--json", "r.json", *arguments) == status
        return json.loads((tmp_path / "r.json").read_text())

    return evaluate


def aucs(results):
    return {name: each["mean_shift"]["auc"] for name, each in results["sequences"].items()}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_trackers_are_compared_in_a_table_json_and_one_page(tmp_path, evaluate, capsys):
    write_sequence(tmp_path / "all" / HOSTILE, 30, hidden=range(12, 18))
    (tmp_path / f"_{HOSTILE}.yaml").write_text("/**: {ros__parameters: {tracker: mean_shift}}")
    others = "--tracker", f"_{HOSTILE}.yaml", "--tracker", "mean_shift,lost_below=0"
    results = evaluate("all", *others, "--report", "r.html")
    careful, same, heedless = results["total"].values()
    assert (results["version"], list(results["sequences"])) == (1, [HOSTILE])
    assert careful["auc"] == same["auc"] > 0.5
    assert careful["phantom"] < heedless["phantom"] == 1
    assert careful["max_ms"] >= careful["p99"] >= careful["ms"] > 0
    out = capsys.readouterr().out
    assert f"{careful['auc']:.3f}" in out
    assert f"{HOSTILE}.yaml are too close to tell: f +0.000 [+0.000, +0.000], within noise" in out
    page = Page((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert f"_{HOSTILE}.yaml" in page.text
    assert "a box, but no target" in page.text
    images = [attributes for tag, attributes in page.tags if tag == "img"]
    assert len(images) >= 7
    assert "auc ↑" in page.text
    assert "phantom ↓" in page.text
    html = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert f'<td class="best">{careful["phantom"]:.3f}<' in html
    assert '<td class="">1.000<' in html
    assert all(each["src"].startswith("data:") and "onerror" not in each for each in images)
    assert not {"script", "link"} & {tag for tag, _ in page.tags}


def test_the_convention_is_stated_and_changes_the_start(tmp_path, evaluate, capsys):
    write_sequence(tmp_path / "s")
    zero = evaluate("s")["total"]["mean_shift"]["f"]
    assert "zero-based" in capsys.readouterr().out
    lines = (f"{x + 1} {y + 1} {w} {h}\n" for x, y, w, h in footage()[1])
    (tmp_path / "otb.txt").write_text("".join(lines))
    assert evaluate("s", "--labels", "otb.txt", "--origin", 1)["total"]["mean_shift"]["f"] == zero
    assert "one-based" in capsys.readouterr().out


def test_results_are_labels_as_a_file_or_a_topic_and_drafts_are_counted(tmp_path, evaluate, capsys):
    write_bag(tmp_path / "b", footage(24, hidden=range(14, 24))[0])
    outputs = "--csv", "t.csv", "--bag", "t"
    assert cli("track", "b", "--roi", ROI, "--tracker", "mean_shift", *outputs) == 0
    for labels in ("t.csv", "t"):
        figures = evaluate("b", "--labels", labels, "--with-drafts")["total"]["mean_shift"]
        assert (figures["f"], figures["phantom"]) == (pytest.approx(1, abs=1e-3), 0)
    assert "0 checked by a person, 24 drafted by a tracker" in capsys.readouterr().out
    next((tmp_path / "t").glob("*.db3")).rename(tmp_path / "b" / "results.db3")
    (tmp_path / "b" / "metadata.yaml").write_text("")
    inside = evaluate("b", "--labels-topic", "/boost_tracker/detections", "--with-drafts")
    assert inside["total"]["mean_shift"]["sr50"] == 1


def write_labels(path, kinds, shift=0):
    """`kinds` has a letter for each frame: drawn, confirmed or a tracker's draft."""
    rows = ["frame,x,y,w,h,checked,drawn"]
    for frame, (kind, (x, y, w, h)) in enumerate(zip(kinds, footage(len(kinds))[1], strict=True)):
        rows.append(f"{frame},{x + shift * (kind != 'd')},{y},{w},{h},{kind != 't'},{kind == 'd'}")
    path.write_text("\n".join(rows))


def test_drafts_are_left_out_unless_asked_for(tmp_path, evaluate, capsys):
    write_labels(write_sequence(tmp_path / "s") / "labels.csv", "dttt" * 5, shift=60)
    assert evaluate("s")["total"]["mean_shift"]["sr50"] == 1
    assert "Left out: 15 unchecked drafts" in capsys.readouterr().out
    assert evaluate("s", "--checked-only")["total"]["mean_shift"]["sr50"] == 1
    assert evaluate("s", "--with-drafts")["total"]["mean_shift"]["sr50"] == 0.25


def test_a_tracker_cannot_pass_on_its_own_drafts(tmp_path, capsys):
    write_labels(write_sequence(tmp_path / "s") / "labels.csv", "d" + "t" * 19)
    assert cli("evaluate", "s", "--tracker", "mean_shift", "--fail-under", "0.1") == 1
    assert re.search(r"labels\.csv has too little to score.*--with-drafts", capsys.readouterr().err)


def test_confirmed_boxes_count_for_hits_but_not_for_iou(tmp_path, evaluate, capsys):
    labels, figures = write_sequence(tmp_path / "s") / "labels.csv", []
    for shift in 0, 60:
        write_labels(labels, "dccc" * 5, shift)
        figures.append(evaluate("s")["total"]["mean_shift"])
    near, far = figures
    assert all(near[key] == far[key] for key in ("auc", "f", "precision"))
    assert (near["hits"], near["wrong"], far["hits"], far["wrong"]) == (20, 0, 5, 0.75)
    write_labels(labels, "d" + "c" * 19)
    results = evaluate("s", "--tracker", "mean_shift,lost_below=1", "--report", "r.html")
    assert results["total"]["mean_shift"]["auc"] is results["total"]["mean_shift"]["f"] is None
    assert results["comparisons"][0]["too_close"]
    assert "too few boxes were drawn" in capsys.readouterr().out


def test_a_clear_lead_is_called_one(tmp_path, evaluate, capsys):
    write_sequence(tmp_path / "s")
    results = evaluate("s", "--tracker", "mean_shift,lost_below=1")
    assert "mean_shift is ahead of mean_shift,lost_below=1" in capsys.readouterr().out
    assert results["comparisons"][0]["differences"]["f"]["interval"][0] > 0
    low, high = results["intervals"]["mean_shift"]["auc"]
    assert low < results["total"]["mean_shift"]["auc"] < high


def test_a_protocol_is_staged_on_the_sequences_that_are_long_enough(tmp_path, evaluate, capsys):
    write_sequence(tmp_path / "all" / "long", 190)
    write_sequence(tmp_path / "all" / "short", 5)
    results = evaluate("all", "--protocol", "vanish", "--jobs", 1, "--tracker", "fusion")
    assert (results["protocol"], list(results["sequences"])) == ("vanish", ["long"])
    assert results["total"]["fusion"]["recovered"] == 1
    assert results["total"]["fusion"]["phantom"] < 0.2
    assert "short is left out: vanish needs 190 frames" in capsys.readouterr().err
    evaluate("all/short", "--protocol", "vanish", status=1)
    assert "error: short is left out" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["onnx:nano3", "onnx:lightfc"])
def test_a_network_runs_as_a_baseline_or_names_its_file(
    tmp_path, evaluate, data, name, monkeypatch, capsys
):
    pytest.importorskip("onnxruntime")
    write_sequence(tmp_path / "s", 12)
    monkeypatch.setenv("BOOST_TRACKER_MODELS", str(tmp_path))
    assert cli("evaluate", "s", "--tracker", name) == 1
    assert ".onnx is missing" in capsys.readouterr().err
    monkeypatch.setenv("BOOST_TRACKER_MODELS", str(data / "peer_models"))
    assert evaluate("s", "--tracker", name)["total"][name]["auc"] > 0.7


def test_without_labels_no_accuracy_is_claimed(tmp_path, evaluate, capsys):
    write_bag(tmp_path / "b", footage(40, hidden=range(30, 40))[0])
    figures = evaluate("b", "--roi", ROI, "--report", "r.html")["total"]["mean_shift"]
    assert "auc" not in figures
    assert figures["lost"] == pytest.approx(0.25, abs=0.08)
    assert figures["forward_backward_px"] < 5
    assert "not accuracy" in capsys.readouterr().out
    assert cli("evaluate", "b", "--tracker", "mean_shift") == 1
    assert "--roi" in capsys.readouterr().err
    evaluate("b", "--roi", ROI, "--fail-under", "0.1", status=1)


def test_fail_under_gates_a_build(tmp_path, evaluate, capsys):
    write_sequence(tmp_path / "s")
    assert "dropped" in evaluate("s", "--fail-under", "0.3", "--realtime")["total"]["mean_shift"]
    evaluate("s", "--fail-under", "0.3", "--fail-under", "f=1", status=1)
    assert "mean_shift has f 0." in capsys.readouterr().err


def test_opencv_runs_as_a_baseline_or_says_what_is_missing(tmp_path, evaluate, capsys, monkeypatch):
    monkeypatch.setenv("BOOST_TRACKER_MODELS", str(tmp_path))
    write_sequence(tmp_path / "s", 4)
    assert evaluate("s", "--tracker", "opencv:mil")["total"]["opencv:mil"]["wrong"] == 0
    assert cli("evaluate", "s", "--tracker", "opencv:nano") == 1
    assert re.search("models=DIR|pip install opencv-contrib", capsys.readouterr().err)


def test_processes_and_a_cluster_give_the_same_figures_past_a_bad_sequence(tmp_path, evaluate):
    distributed = pytest.importorskip("distributed")
    for seed, name in enumerate("abc"):
        write_sequence(tmp_path / "all" / name, seed=seed)
    (tmp_path / "all" / "b" / "groundtruth_rect.txt").write_text("1,2,3,4\n")
    alone = evaluate("all", "--jobs", 1, status=1)
    assert list(aucs(alone)) == ["a", "c"]
    assert "1 labels" in alone["failures"]["b"]
    assert aucs(evaluate("all", "--jobs", 2, status=1)) == aucs(alone)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, local_directory=tmp_path, **local) as cluster:
        remote = evaluate("all", "--scheduler", cluster.scheduler_address, status=1)
        assert cluster.scheduler.n_tasks == 3
    assert (aucs(remote), list(remote["failures"])) == (aucs(alone), ["b"])
