"""Measurements of the product. They borrow the tests' image encoders and ROS harness."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.extend(str(ROOT / folder) for folder in ("test", "test/imaging", "test/ros"))
