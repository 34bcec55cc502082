"""Every output is whole, or the old one stays and the status is 1."""

import resource
import subprocess
import sys
from contextlib import contextmanager

import pytest
from recordings import ROI, cli, footage, read_detections, write_video

KILLED_MIDWAY = """
import os, signal, sys
from boost_tracker.cli.main import main
from boost_tracker.targets.targets import Targets
Targets.update = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
main(sys.argv[1:])
"""
TRACK = "track", "in.avi", "--roi", ROI, "--tracker", "mean_shift"


@pytest.fixture(autouse=True)
def video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_video(tmp_path / "in.avi", footage(30)[0])


@contextmanager
def files_limited_to(size):
    """Writes then fail as they do on a full disk, since Python ignores SIGXFSZ."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "output", ["csv r.csv", "video r.mp4", "video r.mkv", "video r.avi", "bag r"]
)
def test_a_full_disk_leaves_the_earlier_result_and_gives_status_1(tmp_path, capsys, output):
    flag, name = output.split()
    assert cli(*TRACK, f"--{flag}", name) == 0
    size = (tmp_path / ("r/r.db3" if flag == "bag" else name)).stat().st_size
    name, before = "s" if flag == "bag" else name, contents(tmp_path)
    for room in 0, size // 2, size - 1:
        capsys.readouterr()
        with files_limited_to(room):
            status = cli(*TRACK, f"--{flag}", name)
        out, err = capsys.readouterr()
        assert (status, out, contents(tmp_path)) == (1, "", before)
        assert f"error: {name}: " in err


def test_when_one_output_fails_it_is_the_one_named_and_none_is_replaced(tmp_path, capsys):
    line = *TRACK, "--csv", "r.csv", "--video", "r.mp4"
    assert cli(*line, "--start", 20) == 0
    before = contents(tmp_path)
    with files_limited_to(3000):
        assert cli(*line) == 1
    assert "error: r.mp4: " in capsys.readouterr().err and contents(tmp_path) == before


def test_a_killed_run_keeps_the_earlier_result_and_does_not_block_the_next(tmp_path):
    assert cli(*TRACK, "--csv", "r.csv") == 0
    earlier, line = (tmp_path / "r.csv").read_bytes(), [*TRACK, "--csv", "r.csv", "--bag", "r"]
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, *line]).returncode == -9
    assert (tmp_path / "r.csv").read_bytes() == earlier
    assert cli(*line) == 0 and len(read_detections(tmp_path / "r")) == 30
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.avi", "r", "r.csv"]
