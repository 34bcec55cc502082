"""The benchmark command keeps up with the code that it measures. No time is asserted."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from boost_tracker.trackers.registry import TRACKERS

ROOT = Path(__file__).resolve().parents[1]


def python(*arguments):
    run = subprocess.run([sys.executable, *arguments], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout


def test_a_part_prints_a_figure_for_each_tracker_beside_a_floor():
    rows = re.findall(
        r"^\| (.+?)(?: \| [\d.]+){3} \|$", python("-m", "benchmarks", "outputs"), re.M
    )
    assert {f"confidence, {name}" for name in TRACKERS if name != "fusion_net"} < set(rows)
    assert rows[-1].startswith("floor")


def test_every_part_can_be_loaded():
    pytest.importorskip("rosbags")
    code = """
from benchmarks.__main__ import *
for part, (module, _) in (PARTS | LONG_PARTS).items():
    if module not in NEED_ROS or find_spec("rclpy"):
        print(getattr(import_module(f"benchmarks.{module}"), part).__name__)
"""
    assert {"sizes", "sources", "memory"} < set(python("-c", code).split())
