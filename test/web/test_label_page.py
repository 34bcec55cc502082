"""The labelling page in a real browser, against the real command."""

import re
import resource
from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from browser import LAPTOP, TABLET, serving
from recordings import HOSTILE, ROI, box_in, footage, read_rows, write_bag, write_video

from boost_tracker.geometry import Box

FRAMES, BOXES = footage(60)
SMALL = (900, 500, 12, 16)

HELD_AT_FRAME_20 = """
import os, time
from boost_tracker.cli.labelling.frame_store import FrameStore
read_next = FrameStore.read_next
def held(store):
    while store.length == 20 and not os.path.exists({gate!r}):
        time.sleep(0.01)
    return read_next(store)
FrameStore.read_next = held
"""


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("footage") / "clip.avi", FRAMES)


@pytest.fixture(scope="module")
def large_video(tmp_path_factory):
    """At 1080p, a small red target that moves by four pixels a frame."""
    frames = np.full((4, 1080, 1920, 3), 90, np.uint8)
    for index, frame in enumerate(frames):
        frame[500:516, 900 + 4 * index : 912 + 4 * index] = 0, 0, 255
    return write_video(tmp_path_factory.mktemp("footage") / "large.avi", frames)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def label(open_tab, out):
    """Starts the command, and returns its page. That has the command as `process`."""
    with ExitStack() as stack:

        def start(source, *arguments, device=LAPTOP, prelude=""):
            line = "label", source, "--out", out, "--tracker", "mean_shift", *arguments
            process, url = stack.enter_context(serving(*line, prelude=prelude))
            tab = open_tab(url, **device)
            tab.process = process
            tab.shows("#status", "Frame")
            return tab

        yield start


def settled(tab):
    tab.shows("#saved", re.compile("^Saved"))
    tab.shows("#counts", re.compile("checked$"))


def go_to(tab, frame):
    tab.page.fill("#frame", str(frame))
    tab.press("Enter")
    tab.shows("#status", f"Frame {frame}:")


def has_drawn(tab, *box):
    tab.shows("#status", re.compile(f"checked: drawn, box {','.join(map(str, box))}$"))


def shown_frame(tab):
    return int(re.search(r"\d+", tab.text("#status"))[0])


def finish(tab, out):
    tab.page.click("#finish")
    tab.shows("#hint", "You can close this page")
    assert tab.process.wait(30) == 0
    return read_rows(out)


def write_drafts(out, scores):
    """Frame 0 is drawn. A score below 0.2 is a loss."""
    rows = ["frame,stamp,id,x,y,w,h,score,checked,drawn", f"0,0,0,{ROI},1,1,1"]
    for frame in range(1, 60):
        score = scores.get(frame, 0.9)
        box = ",".join(map(str, BOXES[frame])) if score >= 0.2 else ",,,"
        rows.append(f"{frame},0,0,{box},{score},0,0")
    out.write_text("\n".join(rows))


def test_a_person_corrects_confirms_and_marks_an_absence(label, out, tmp_path):
    tab = label(write_bag(tmp_path / HOSTILE, FRAMES), "--roi", "110,80,32,32", "--id", HOSTILE)
    tab.shows("#id", HOSTILE)
    tab.shows("#source", HOSTILE)
    settled(tab)
    tab.press("Shift+ArrowRight")
    tab.shows("#status", "Frame 10: draft")
    tab.drag((40, 30), (72, 62))
    has_drawn(tab, *BOXES[10])
    settled(tab)
    tab.press("ArrowRight")
    tab.shows("#status", "Frame 11: draft")
    tab.press("Enter")
    tab.shows("#status", "Frame 12")
    go_to(tab, 25)
    tab.press("a")
    tab.shows("#status", "Frame 25: checked: absent")
    assert tab.page.locator("img").count() == 0
    rows = finish(tab, out)
    checked = {i: row["drawn"] for i, row in enumerate(rows) if row["checked"] == "1"}
    assert checked == {0: "1", 10: "1", 11: "0", 25: "1"}
    assert Box(*box_in(rows[24])).overlap(Box(*BOXES[24])) > 0.6
    assert box_in(rows[25]) is box_in(rows[59]) is None


def test_a_small_target_is_labelled_to_the_pixel(label, large_video, out):
    tab = label(large_video, "--roi", "900,500,12,16", device=LAPTOP | {"device_scale_factor": 2})
    settled(tab)
    assert tab.picture("picture.canvas.width") == 2 * 1366

    def red_share():
        (x, y), (right, bottom) = tab.on_screen(SMALL[:2]), tab.on_screen((912, 516))
        clip = {"x": x, "y": y, "width": right - x, "height": bottom - y}
        pixels = cv2.imdecode(np.frombuffer(tab.page.screenshot(clip=clip), np.uint8), 1)
        return np.mean(pixels[..., 2].astype(int) - pixels[..., 1] > 60)

    assert red_share() > 0.6, "neither the line nor the handles may hide it"
    tab.press("z")
    assert tab.picture("picture.scale") > 8
    assert red_share() > 0.9
    tab.press("l", "l", "k", "Shift+J", "Shift+I")
    has_drawn(tab, 902, 501, 11, 15)
    tab.press("j", "j", "i", "Shift+L", "Shift+K")
    has_drawn(tab, *SMALL)
    settled(tab)
    assert box_in(read_rows(out)[0]) == SMALL

    go_to(tab, 3)
    assert tab.picture("picture.centre") == pytest.approx((918, 508), abs=3)
    tab.press("f", "Home")
    tab.shows("#status", "Frame 0")
    (x, y), scale = tab.picture("picture.centre"), tab.picture("picture.scale")
    assert x == pytest.approx(918, abs=3)
    tab.page.mouse.move(300, 300)
    tab.page.mouse.down(button="right")
    tab.page.mouse.move(400, 300)
    tab.page.mouse.up(button="right")
    assert tab.picture("picture.centre") == pytest.approx((x - 100 / scale, y))
    before = tab.on_screen(SMALL[:2])
    tab.page.mouse.move(*before)
    tab.page.mouse.wheel(0, 100)
    while tab.picture("picture.scale") == scale:
        pass
    assert tab.on_screen(SMALL[:2]) == pytest.approx(before, abs=1)
    has_drawn(tab, *SMALL)

    # Not zoomed, the box is five screen pixels wide, and each drag is of two.
    tab.press("0")
    tab.page.keyboard.down("Shift")
    tab.drag((912, 516), (916, 520))
    has_drawn(tab, 900, 500, 16, 20)
    tab.drag((916, 500), (920, 496))
    has_drawn(tab, 900, 496, 20, 24)
    tab.page.keyboard.up("Shift")
    tab.drag((900, 520), (904, 516), offset=(-7, 7))
    has_drawn(tab, 904, 496, 16, 20)
    tab.drag((912, 496), (908, 500), offset=(0, -34))
    has_drawn(tab, 900, 500, 16, 20)


def test_edits_can_be_undone_redone_and_cancelled(label, video, out):
    tab = label(video, "--roi", ROI)
    settled(tab)
    tab.drag((100, 80), (130, 100), release=False)
    tab.press("Escape")
    tab.page.mouse.up()
    tab.page.mouse.click(*tab.on_screen((100, 80)))
    has_drawn(tab, *BOXES[0])
    assert tab.page.is_disabled("#undo")
    tab.drag((100, 80), (130, 100))
    has_drawn(tab, 100, 80, 30, 20)
    tab.press("a")
    tab.shows("#status", "checked: absent")
    go_to(tab, 9)
    tab.press("Control+z")
    has_drawn(tab, 100, 80, 30, 20)
    tab.press("Control+z", "Control+Shift+Z")
    tab.page.click("#undo")
    settled(tab)
    has_drawn(tab, *BOXES[0])
    rows = finish(tab, out)
    assert Box(*box_in(rows[59])).overlap(Box(*BOXES[59])) > 0.6


def test_only_what_was_shown_is_checked_and_finish_waits_for_the_rest(label, video, out, tmp_path):
    gate = tmp_path / "gate"
    tab = label(video, "--roi", ROI, prelude=HELD_AT_FRAME_20.format(gate=str(gate)))
    go_to(tab, 40)
    tab.shows("#status", "not read yet")
    tab.press("Enter", "a")
    tab.drag((100, 80), (130, 100))

    go_to(tab, 2)
    held = []
    tab.page.route("**/picture", lambda route: held.append(route))
    tab.press("Shift+ArrowRight", "a")
    tab.shows("#status", "Frame 2: checked: absent")
    for route in held:
        route.continue_()
    tab.page.unroute("**/picture")

    tab.page.click("#finish")
    tab.shows("#hint", "frames are still to be tracked")
    assert tab.process.poll() is None
    gate.touch()
    tab.shows("#hint", "You can close this page")
    assert tab.process.wait(30) == 0
    rows = read_rows(out)
    assert len(rows) == 60
    assert [row["frame"] for row in rows if row["checked"] == "1"] == ["0", "2"]


def test_a_confirmed_loss_is_no_marked_absence(label, video, out):
    write_drafts(out, {10: 0.1, 11: 0.1, 12: 0.1})
    tab = label(video)
    go_to(tab, 10)
    tab.shows("#status", "the tracker lost it")
    for frame in 11, 12:
        tab.press("Enter")
        tab.shows("#status", f"Frame {frame}")
    go_to(tab, 11)
    tab.shows("#status", "checked: confirmed absent")
    tab.press("u")
    tab.shows("#status", "Frame 11: draft: the tracker lost it")
    go_to(tab, 57)
    tab.press("a", "ArrowRight")
    tab.shows("#status", "Frame 58: draft: still absent")
    colours = tab.page.evaluate("""() => [12, 57, 58].map((frame) => {
        const strip = document.getElementById("timeline");
        const x = (frame + 0.2) / 60 * strip.width;
        return `${strip.getContext("2d").getImageData(x, strip.height / 2, 1, 1).data}`;
    })""")
    assert len(set(colours)) == 3
    rows = finish(tab, out)
    assert [i for i, row in enumerate(rows) if row["checked"] == "1"] == [0, 10, 57]
    assert [i for i, row in enumerate(rows) if not row["x"]] == [10, 11, 12, 57, 58, 59]


def test_n_goes_to_where_the_tracker_is_least_sure(label, video, out):
    write_drafts(out, {5: 0.5, 6: 0.4, 30: 0.15, 31: 0.0, 32: 0.1, 50: 0.3})
    tab = label(video)
    for frame in 30, 50, 6:
        tab.press("n")
        tab.shows("#status", f"Frame {frame}:")


def test_the_page_says_what_is_not_saved_and_why(label, video, out):
    tab = label(video, "--roi", ROI)
    settled(tab)
    unlimited = resource.prlimit(tab.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(tab.process.pid, resource.RLIMIT_FSIZE, (50, unlimited[1]))
    tab.drag((100, 80), (130, 100))
    tab.shows("#alarm", f"Not saved: {out}: File too large")
    tab.shows("#status", "not saved, box 100,80,30,20")
    tab.page.click("#finish")
    tab.shows("#message", "Not finished")
    assert box_in(read_rows(out)[0]) == BOXES[0]
    resource.prlimit(tab.process.pid, resource.RLIMIT_FSIZE, unlimited)
    has_drawn(tab, 100, 80, 30, 20)
    tab.shows("#alarm", "")
    assert box_in(read_rows(out)[0]) == (100, 80, 30, 20)

    tab.context.set_offline(True)
    tab.shows("#alarm", "No connection")
    tab.context.set_offline(False)
    tab.shows("#alarm", "")
    tab.shows("#saved", "Saved")

    tab.process.kill()
    tab.process.wait()
    tab.drag((10, 10), (50, 50))
    tab.shows("#message", "The edit of frame 0 got no answer")
    tab.shows("#saved", "No connection")
    has_drawn(tab, 100, 80, 30, 20)


def test_it_plays_as_a_video_player_does(label, video):
    tab = label(video, "--roi", ROI)
    settled(tab)
    started = tab.page.evaluate("performance.now()")
    tab.press(" ", " ", " ")
    tab.shows("#status", re.compile(r"Frame [1-5]\d"))
    tab.press("ArrowLeft")
    tab.shows("#play", "Play")
    seconds = (tab.page.evaluate("performance.now()") - started) / 1000
    tab.page.wait_for_timeout(200)
    frame = shown_frame(tab)
    assert frame <= 25 * seconds + 1
    tab.page.wait_for_timeout(200)
    assert shown_frame(tab) == frame
    tab.page.reload()
    tab.shows("#status", f"Frame {frame}:")
    tab.press("Home")
    tab.shows("#status", "Frame 0:")
    tab.drag((-8, -2), (10, 12))
    has_drawn(tab, 0, 0, 10, 12)


def test_a_finger_draws_and_two_zoom(label, video):
    tab = label(video, device=TABLET)
    tab.shows("#hint", "Drag a box")
    tab.swipe([(20, 30), (52, 62)])
    has_drawn(tab, *BOXES[0])
    tab.swipe([(53, 63), (57, 65)])
    has_drawn(tab, 20, 30, 36, 34)
    tab.swipe([(90, 60), (70, 60)], [(110, 60), (130, 60)])
    assert tab.picture("picture.zoom") == pytest.approx(3, abs=0.1)
    has_drawn(tab, 20, 30, 36, 34)
    assert tab.page.evaluate("document.body.scrollWidth") == TABLET["viewport"]["width"]
