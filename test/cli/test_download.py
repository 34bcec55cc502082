"""`download`, against a server on loopback that holds small stand-ins for the weights."""

import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from boost_tracker.cli import download
from boost_tracker.cli.arguments import download as download_arguments
from boost_tracker.cli.main import main

CONTENT = {name: name.encode() * 500 for name in download.FILES}
BACKBONE, HEAD = CONTENT
OUR_BACKBONE, OUR_HEAD = (weights.name for weights in download.FILES.values())
WHOLE = {OUR_BACKBONE: CONTENT[BACKBONE], OUR_HEAD: CONTENT[HEAD]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.removeprefix("/v3/")
        self.server.asked.append(name)
        fault, content = self.server.faults.get(name), CONTENT[name]
        if fault == "missing":
            self.send_error(404)
            return
        if fault == "silent":
            self.server.ended.wait()
            return
        content = b"<html>Sign in</html>" if fault == "another file" else content
        self.send_response(200)
        if fault != "no length":
            self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content[:100] if fault == "cut off" else content)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """It is also the default address, so that no test can reach for the real one."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults, server.ended = [], {}, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v3"
        monkeypatch.setattr(download_arguments, "MAKERS", server.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("BOOST_TRACKER_MODELS", str(tmp_path / "models"))
        for name, content in CONTENT.items():
            weights = download.FILES[name]._replace(sha256=hashlib.sha256(content).hexdigest())
            monkeypatch.setitem(download.FILES, name, weights)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.ended.set()
        server.shutdown()


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_fills_the_cache_once_and_states_the_licence(server, tmp_path, monkeypatch, capsys):
    monkeypatch.delenv("BOOST_TRACKER_MODELS")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert main(["download"]) == main(["download"]) == 0
    folder = tmp_path / "boost_tracker/models"
    assert held(folder) == WHOLE
    assert server.asked == [BACKBONE, HEAD]
    out, err = capsys.readouterr()
    assert "Apache-2.0" in out and str(folder) in out
    assert f"{OUR_BACKBONE}:   0%" in err


def test_a_folder_for_another_machine_has_ordinary_files(server, tmp_path, capsys):
    server.faults[HEAD] = "no length"
    folder = tmp_path / "usb stick/é"
    assert main(["download", "--models", str(folder), "--mirror", f"{server.url}/"]) == 0
    assert held(folder) == WHOLE
    assert "BOOST_TRACKER_MODELS" in capsys.readouterr().out
    (tmp_path / "plain").touch()
    assert (folder / OUR_HEAD).stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_only_a_damaged_file_is_fetched_again(server, tmp_path, capsys):
    main(["download"])
    (tmp_path / "models" / OUR_HEAD).write_bytes(CONTENT[HEAD][:-1])
    assert main(["download"]) == 0
    assert held(tmp_path / "models") == WHOLE
    assert server.asked == [BACKBONE, HEAD, HEAD]
    assert f"{OUR_HEAD} is damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fault", "words"),
    [("missing", "404"), ("silent", "timed out"), ("another file", "SHA-256"), ("cut off", HEAD)],
)
def test_a_failure_names_the_cause_and_leaves_whole_files_only(
    server, tmp_path, monkeypatch, capsys, fault, words
):
    main(["download"])
    (tmp_path / "models" / OUR_HEAD).unlink()
    server.faults[HEAD] = fault
    if fault == "silent":
        monkeypatch.setattr(download, "TIMEOUT", 0.2)
    assert main(["download"]) == 1
    assert words in capsys.readouterr().err.partition("boost-tracker: error: ")[2]
    assert held(tmp_path / "models") == {OUR_BACKBONE: CONTENT[BACKBONE]}


def test_a_file_in_the_folders_place_is_refused_before_any_request(server, tmp_path, capsys):
    (tmp_path / "models").write_text("mine")
    assert main(["download"]) == 1
    assert str(tmp_path / "models") in capsys.readouterr().err
    assert not server.asked


def test_no_command_imports_the_networks_libraries_before_it_needs_them():
    code = """
import importlib, sys
from boost_tracker.cli.arguments import COMMANDS
for name in COMMANDS:
    importlib.import_module(f"boost_tracker.cli.{name}")
assert not {"onnx", "onnxruntime", "pooch"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
