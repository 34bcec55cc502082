"""The lines that users paste agree with the package's own requirements."""

import re
from pathlib import Path

import pytest

from boost_tracker import extras

ROOT = Path(__file__).resolve().parents[1]


@pytest.mark.parametrize("page", ["README.md", "docs/install.md"])
def test_the_pip_line_has_the_versions_of_setup_py_and_rosdep_brings_pip(page):
    line = re.search(r"pip install --user \\\n(.*)\\\n", (ROOT / page).read_text("utf-8"))[1]
    wanted = set(re.findall(r'"(.+?)"', line))
    assert "numba>=0.57,!=0.58.0" in wanted
    setup = (ROOT / "setup.py").read_text("utf-8")
    assert [each for each in wanted if f'"{each}"' not in setup] == ["coverage>=7.6.1"]
    assert "<exec_depend>python3-pip<" in (ROOT / "package.xml").read_text("utf-8")


def test_a_missing_numba_is_asked_for_in_a_version_that_runs(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda _: None)
    with pytest.raises(ValueError, match=r'pip install "numba>=0\.57,!=0\.58\.0" "numpy=='):
        extras.require("track", "numba")
