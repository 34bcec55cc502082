"""A crash, a full disk or a second run costs `tune` and `evaluate` nothing that was finished."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from recordings import cli, write_sequence

pytest.importorskip("optuna")
psutil = pytest.importorskip("psutil")

TUNE = "tune", "s", "--tracker", "mean_shift", "--out", "t.yaml"
STUDY = Path("t.yaml.study")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_sequence(tmp_path / "s", 9)


def tune(trials, *more):
    return cli(*TUNE, "--jobs", 1, "--trials", trials, *more)


def wait_until(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("damage", "left"),
    [
        (lambda last: last[:-30], 2),
        (lambda last: last[:-30] + b"\0" * 30, 2),
        (lambda last: last + b'{"op_code":4,"wo{"op_code":0}\n{"op_code":0,"wo', 3),
    ],
)
def test_a_write_that_was_cut_short_costs_only_its_trial(capsys, damage, left):
    assert tune(3) == 0
    *earlier, last = STUDY.read_bytes().splitlines(keepends=True)
    STUDY.write_bytes(b"".join(earlier) + damage(last))
    assert (tune(1), tune(1)) == (0, 0)
    assert f"{left + 2} trials of mean_shift ({left + 1} resumed)" in capsys.readouterr().out


def test_a_file_that_is_no_study_is_left_alone(capsys):
    STUDY.write_text("My notes\n")
    assert tune(1) == 1
    assert "not a tuning study" in capsys.readouterr().err
    assert STUDY.read_text() == "My notes\n"


def test_a_lock_that_a_killed_run_left_is_no_obstacle(capsys):
    Path("t.yaml.study.lock").symlink_to(STUDY)
    assert tune(2, "--budget", 25) == 0
    assert capsys.readouterr().out.startswith("2 trials")


def test_a_second_run_is_refused_and_a_killed_one_takes_its_workers_along(capsys):
    command = [sys.executable, "-m", "boost_tracker", *TUNE, "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        workers = []

        def running():
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    if worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
                        yield worker

        try:
            wait_until(lambda: STUDY.exists() and STUDY.read_bytes().count(b'"state":1') > 4, 120)
            workers = psutil.Process(first.pid).children(recursive=True)
            second = tune(1)
            first.kill()
            assert len(workers) >= 2
            wait_until(lambda: not list(running()), 10)
        finally:
            first.kill()
            for worker in running():
                worker.kill()
    assert second == 1
    assert "another `tune`" in capsys.readouterr().err
    assert tune(1) == 0
    assert "resumed" in capsys.readouterr().out


@pytest.mark.parametrize(
    "command",
    [
        (*TUNE[:-2], "--trials", 1, "--jobs", 1, "--out"),
        ("evaluate", "s", "--tracker", "mean_shift", "--json"),
        ("evaluate", "s", "--tracker", "mean_shift", "--report"),
    ],
)
def test_on_a_full_disk_the_old_output_stays_and_is_named(command, monkeypatch, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    assert cli(*command, "out") == 0
    old, files = Path("out").read_bytes(), sorted(Path().iterdir())
    capsys.readouterr()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert cli(*command, "out") == 1
    out, err = capsys.readouterr()
    assert "Wrote" not in out
    assert "error: out" in err
    assert (Path("out").read_bytes(), sorted(Path().iterdir())) == (old, files)
    assert cli(*command, "out") == 0
