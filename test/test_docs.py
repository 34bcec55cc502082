"""The manual's links lead somewhere, its names exist, and its Python examples run."""

import re
import shlex
from pathlib import Path

import pytest
from recordings import write_images

from boost_tracker.cli.arguments import parser
from boost_tracker.sources.simulation import footage
from boost_tracker.trackers.fusion.options import FusionOptions
from boost_tracker.trackers.fusion.tracker import FusionTracker

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def examples(name):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.DOTALL)


def final_iou(tracker):
    first, *later = footage(20)
    tracker.init(first.pixels, first.box)
    return [tracker.update(view.pixels) for view in later][-1].box.overlap(later[-1].box)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert not broken


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\((docs/[^)#]*)", prose(ROOT / "README.md")))
    assert {str(page.relative_to(ROOT)) for page in ROOT.glob("docs/**/*.md")} - linked == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_line_is_one_that_the_program_takes(page):
    code = "".join(re.findall(r"```\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    for line in re.findall(r"boost-tracker (.*)", code.replace("\\\n", "")):
        parser().parse_args(shlex.split(line, comments=True))


def test_the_architecture_names_files_that_exist():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    files = [str(path) for top in ("boost_tracker", "scripts") for path in ROOT.glob(f"{top}/**/*")]
    named = set(re.findall(r"[\w/]+\.py", text)) - {"cli/NAME.py", "cli/arguments/NAME.py"}
    assert len(named) > 20
    assert [name for name in named if not any(file.endswith(f"/{name}") for file in files)] == []


def test_the_python_example_follows_its_target_and_finds_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(examples("python.md")[0], names := {})
    assert names["result"].box.overlap(names["view"].box) > 0.7
    assert names["states"][-1] == "tracking"


def test_the_python_example_reads_a_recording(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_images(tmp_path / "run1", [view.pixels for view in footage(4)], "{}.jpg")
    Path("tuned.yaml").write_text("/**:\n  ros__parameters:\n    tracker: fusion\n")
    exec(examples("python.md")[1], names := {})
    assert len(names["boxes"]) == 3


def test_the_example_expert_joins_fusion():
    exec(examples("adding-a-tracker.md")[0], names := {})

    class WithDetail(FusionTracker):
        def experts(self):
            return [*super().experts(), names["Detail"]]

    tracker = WithDetail(FusionOptions())
    assert final_iou(tracker) > 0.7
    assert any("same detail" in name for name in tracker.presence.names)


def test_the_example_tracker_follows_its_target():
    _, options, tracker = examples("adding-a-tracker.md")
    tracker = re.sub(r"from \S+\.template\.options import .*", "", tracker)
    exec(options + tracker, names := {"__name__": __name__})
    assert final_iou(names["TemplateTracker"](names["TemplateOptions"]())) > 0.7
