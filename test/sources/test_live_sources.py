import http.server
import threading
import time

import pytest
from recordings import encode_video, number_on, numbered

from boost_tracker.imaging.compressed import as_jpeg
from boost_tracker.sources.live import live_frames

FRAMES = numbered(8)


def test_a_file_plays_at_its_own_pace_and_a_slow_reader_gets_the_newest_frame(tmp_path):
    video, began = str(encode_video(tmp_path / "v.mp4", FRAMES)), time.monotonic()
    assert list(live_frames(video, threading.Event()))[-1].index == 7
    assert time.monotonic() - began >= 7 / 25
    before = set(threading.enumerate())
    frames = live_frames(video, threading.Event())
    next(frames)
    for reader in set(threading.enumerate()) - before:
        reader.join()
    assert [frame.index for frame in frames] in ([7], [])


def test_a_loop_goes_on_until_it_is_stopped(tmp_path):
    video, stop, last = encode_video(tmp_path / "v.mp4", FRAMES), threading.Event(), -1
    for frame in live_frames(str(video), stop, loop=True):
        if frame.index <= last:
            stop.set()
        last = frame.index
    assert stop.is_set()


class Camera(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/video":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        for frame in FRAMES:
            jpeg = as_jpeg(frame, 90)
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            self.wfile.write(part + jpeg + b"\r\n")
        return None


def test_an_ip_camera_is_read_and_its_refusal_hides_the_password():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://user:secret@127.0.0.1:{server.server_port}"
        last = list(live_frames(f"{address}/video", threading.Event()))[-1]
        assert number_on(last.pixels) == 7
        with pytest.raises(ValueError, match=r"/other: .*404") as refusal:
            list(live_frames(f"{address}/other", threading.Event()))
        assert "secret" not in str(refusal.value)
        server.shutdown()


def test_a_missing_webcam_is_named():
    with pytest.raises(ValueError, match="/dev/video987: No such file"):
        list(live_frames("987", threading.Event()))
