"""The live page of `boost-tracker live`, in a real browser."""

import re
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import cv2
import pytest
from browser import TABLET, serving
from recordings import HOSTILE, cli, footage, write_video

FRAMES, BOXES = footage(1)
NO_ROS = "import sys; sys.modules['rclpy'] = None"


def test_a_finger_marks_saves_drops_and_recalls_on_a_file(open_tab, tmp_path):
    (config := tmp_path / "node.yaml").write_text(
        f"/**:\n  ros__parameters:\n    target_folder: {tmp_path / 'targets'}\n"
    )
    video = write_video(tmp_path / "clip.avi", FRAMES * 10)
    with serving("live", video, "--config", config, prelude=NO_ROS) as (process, url):
        tab = open_tab(url, **TABLET)
        tab.shows("#hint", "Drag a box")
        tab.page.fill("#name", HOSTILE)
        tab.swipe([(20, 30), (52, 62)])
        tab.shows("#events", f"“{HOSTILE}” marked: at (20, 30, 32, 32)")
        tab.shows("#targets", re.compile(r"tracking · [01]\.\d\d"))
        assert tab.page.locator("img").count() == 0
        assert not tab.page.is_visible("#stop")
        tab.page.tap(".save")
        tab.shows("#events", "saved: in")
        tab.page.tap(".drop")
        tab.shows("#targets", "")
        tab.page.tap("#recall")
        tab.shows("#targets", "tracking")
        tab.page.fill("#name", "never saved")
        tab.page.tap("#recall")
        tab.shows("#message", "“never saved” refused:")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
        tab.shows("#freshness", "No connection")
        tab.shows("#alarm", "This picture is")


def test_a_stream_that_breaks_off_says_so_and_is_opened_again(open_tab):
    sending = threading.Event()
    jpeg = cv2.imencode(".jpg", FRAMES[0])[1].tobytes()

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if sending.is_set() else 503)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
            while sending.is_set():
                self.wfile.write(part % (len(jpeg), jpeg))
                threading.Event().wait(0.03)

    sending.set()
    with HTTPServer(("127.0.0.1", 0), Camera) as camera:
        threading.Thread(target=camera.serve_forever, args=(0.05,), daemon=True).start()
        source = f"http://user:hunter2@127.0.0.1:{camera.server_port}/stream"
        try:
            with serving("live", source, "--tracker", "mean_shift") as (_, url):
                tab = open_tab(url)
                tab.shows("#freshness", "Live")
                sending.clear()
                tab.shows("#alarm", re.compile("This picture is .* old. Trying again"))
                assert "hunter2" not in tab.page.content()
                sending.set()
                tab.shows("#freshness", "Live")
        finally:
            sending.clear()
            camera.shutdown()


@pytest.mark.parametrize("fault", ["source", "port"])
def test_what_cannot_start_is_named(tmp_path, capsys, fault):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1] if fault == "port" else 0
        line = "live", tmp_path / "none.mp4", "--tracker", "mean_shift", "--port", port
        assert cli(*line, "--no-browser") == 1
    assert (f"port {port}" if port else "none.mp4") in capsys.readouterr().err
