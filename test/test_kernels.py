"""Kernels compile whatever the state of their cache, and are cached where that is safe."""

import os
import runpy
import subprocess
import sys

import pytest
from numba.core import caching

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


@pytest.fixture
def start(tmp_path, monkeypatch, capsys):
    """Imports a kernel afresh, and says whether it came from the cache."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", "")
    (program := tmp_path / "program.py").write_text(PROGRAM)

    def from_cache():
        runpy.run_path(str(program), run_name="__main__")
        answer, hits = capsys.readouterr().out.split()
        assert answer == "42"
        return hits == "1"

    return from_cache


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damaged",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: bytes(len(data)),
        lambda data: data[: len(data) // 8] + bytes(len(data) // 8) + data[len(data) // 8 * 2 :],
    ],
    ids=["empty", "cut off", "zeros", "a hole"],
)
def test_a_damaged_cache_file_is_compiled_again_once(start, tmp_path, suffix, damaged):
    assert not start()
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(damaged(file.read_bytes()))
    assert [start(), start()] == [False, True]


def test_a_full_disk_costs_only_the_cache(start, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(caching.IndexDataCacheFile, "_open_for_write", full)
    assert [start(), start()] == [False, False]
