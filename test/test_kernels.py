"""Kernels compile, and are cached where that is safe, in an install with no writable place."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from numba import types
from boost_tracker.kernels import kernel

@kernel(types.int64(types.int64))
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.mark.parametrize(("mode", "hits"), [(None, 1), (0o777, 0)])
def test_without_a_home_the_cache_is_a_private_temporary_folder_or_none(tmp_path, mode, hits):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    # A file where a folder should be stops even root.
    (blocked := tmp_path / "__pycache__").touch()
    folder = tmp_path / f"boost_tracker-kernels-{os.getuid()}"
    if mode:
        folder.mkdir()
        folder.chmod(mode)
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(blocked))
    env = os.environ | places | {"TMPDIR": str(tmp_path)}
    runs = [subprocess.check_output([sys.executable, program], env=env, text=True) for _ in "12"]
    assert runs == ["42 0\n", f"42 {hits}\n"]
    assert any(folder.iterdir()) == bool(hits)
