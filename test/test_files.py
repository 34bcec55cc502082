import os
import subprocess
import sys

import pytest

from boost_tracker.files import replacing, staged

KILLED = """
import os, pathlib, sys
from boost_tracker.files import staged
with staged(pathlib.Path(sys.argv[1])) as new:
    new.write_text("half")
    os._exit(9)
"""


def test_the_old_file_stays_until_the_new_one_is_whole(tmp_path):
    (path := tmp_path / "r.csv").write_text("old")
    path.chmod(0o640)
    with pytest.raises(OSError, match=f"No space left: '{path}'"), replacing(path) as file:
        file.write("half")
        raise OSError(28, "No space left")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    with replacing(path) as file:
        print("new", file=file, flush=True)
        assert path.read_text() == "old"
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "new\n")
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_folder_appears_whole_and_never_replaces_one_in_use(tmp_path):
    def write(text):
        with staged(tmp_path / "bag") as new:
            new.mkdir()
            (new / "data").write_text(text)

    write("first")
    with pytest.raises(OSError, match=f"not empty: '{tmp_path}/bag'"):
        write("second")
    assert (tmp_path / "bag/data").read_text() == "first"


def test_what_a_killed_process_left_is_cleared_but_not_what_is_being_written(tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a"]).returncode == 9
    assert [path.name[0] for path in tmp_path.iterdir()] == ["."]
    with replacing(tmp_path / "a") as first, replacing(tmp_path / "b") as second:
        first.write("a"), second.write("b")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "a", "b": "b"}


def test_a_link_is_followed_and_a_pipe_is_written_directly(tmp_path):
    (link := tmp_path / "latest").symlink_to("run")
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        for path in link, pipe:
            with replacing(path) as file:
                file.write("new")
        assert (reader.read(), (tmp_path / "run").read_text()) == ("new", "new")
    assert link.is_symlink() and pipe.is_fifo()
