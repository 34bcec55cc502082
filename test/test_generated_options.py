"""The parameter file and the options page say what the code declares."""

import runpy
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[1] / "scripts/generate_options.py"


def test_the_generated_files_are_current():
    script = runpy.run_path(str(SCRIPT))
    stale = [p.name for p, text in script["generated"]().items() if p.read_text("utf-8") != text]
    assert not stale, f"run {script['COMMAND']}"
