import http.client
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest
from recordings import HOSTILE, ROI, box_in, cli, footage, read_rows, write_bag, write_video

from boost_tracker.cli.labelling.drafts import Drafts
from boost_tracker.cli.labelling.film import Film
from boost_tracker.evaluation.contenders import Contender
from boost_tracker.geometry import Box
from boost_tracker.sources.base import Shot
from boost_tracker.sources.label_files import read_labels

FRAMES, BOXES = footage(30)
WRONG = "110,80,32,32"


@pytest.fixture
def drafts(tmp_path):
    with closing(Film()) as film:
        for index, frame in enumerate(FRAMES):
            film.add(Shot(index, index, index, frame))
        yield Drafts(film, Contender.parse("mean_shift"), tmp_path / "l.csv", "0", {})


def timeline(drafts):
    while drafts.draft_next():
        pass
    return drafts.view(0, 30)["timeline"]


def test_a_correction_is_tracked_on_as_far_as_the_next_checked_frame(drafts):
    drafts.correct(2, (110, 80, 32, 32))
    assert timeline(drafts) == "..B" + "b" * 27
    drafts.confirm(20)
    later = [drafts.rows[index] for index in range(20, 30)]
    drafts.correct(10, BOXES[10])
    timeline(drafts)
    assert drafts.rows[9].box.overlap(Box(*BOXES[9])) == 0
    assert drafts.rows[19].box.overlap(Box(*BOXES[19])) > 0.6
    assert [drafts.rows[index] for index in range(20, 30)] == later


def test_absence_lasts_until_the_next_box_and_can_be_taken_back(drafts):
    drafts.correct(0, BOXES[0])
    drafts.correct(10, None)
    drafts.correct(15, BOXES[15])
    assert timeline(drafts) == "B" + "b" * 9 + "Aaaaa" + "B" + "b" * 14
    drafts.withdraw(10)
    assert timeline(drafts) == "B" + "b" * 14 + "B" + "b" * 14


def test_drafting_again_keeps_the_work_and_refuses_another_bag(tmp_path, capsys):
    out, bag = tmp_path / "l.csv", write_bag(tmp_path / "b", FRAMES)
    common = "--tracker", "mean_shift", "--out", out, "--draft-only"
    assert cli("label", bag, "--roi", ROI, *common) == 0
    assert [row["checked"] for row in read_rows(out)] == ["1"] + ["0"] * 29
    before = out.read_bytes()
    assert cli("label", bag, "--roi", WRONG, *common) == 0
    other = write_bag(tmp_path / "other", FRAMES, stamps=range(1, 31))
    assert cli("label", other, "--roi", WRONG, *common) == 1
    assert "another bag" in capsys.readouterr().err
    assert out.read_bytes() == before


def test_the_labels_of_another_video_are_not_resumed(tmp_path, capsys):
    common = "--tracker", "mean_shift", "--out", (out := tmp_path / "l.csv"), "--draft-only"
    assert cli("label", write_video(tmp_path / "a.avi", FRAMES[:9]), "--roi", ROI, *common) == 0
    before = out.read_bytes()
    assert cli("label", write_video(tmp_path / "b.avi", FRAMES), "--roi", WRONG, *common) == 1
    assert "another recording" in capsys.readouterr().err
    assert out.read_bytes() == before


def test_a_column_added_in_a_spreadsheet_is_not_lost(tmp_path, capsys):
    out, bag = tmp_path / "l.csv", write_bag(tmp_path / "b", FRAMES)
    out.write_text(text := "Frame,x,y,w,h,Checked,Notes\n0,20,30,32,32,1,the red one\n")
    assert cli("label", bag, "--tracker", "mean_shift", "--out", out, "--draft-only") == 1
    assert "column 'notes'" in capsys.readouterr().err
    assert cli("track", bag, "--tracker", "mean_shift", "--roi", ROI, "--csv", out) == 1
    assert out.read_text() == text


@contextmanager
def serving(*arguments):
    line = [sys.executable, "-m", "boost_tracker", "label", "--no-browser", *map(str, arguments)]
    with subprocess.Popen([*line, "--tracker", "mean_shift"], stdout=subprocess.PIPE) as process:
        try:
            found = (re.search(r"http://\S+", line.decode()) for line in process.stdout)
            yield process, next(filter(None, found))[0]
        finally:
            process.kill()


def test_only_this_machines_page_can_edit_and_edits_survive_a_kill(tmp_path):
    bag, out = write_bag(tmp_path / "b", FRAMES), tmp_path / "l.csv"
    with serving(bag, "--out", out) as (process, url):
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1"

        def post(path, body, **headers):
            with closing(http.client.HTTPConnection(address.netloc, timeout=30)) as connection:
                connection.request("POST", path, body, headers)
                return connection.getresponse().status

        assert post("/correct/0", "null") == 403
        assert post(f"{address.path}correct/0", "null", Host="example.test") == 403
        for bad in ("[1, 2", "[NaN, 1, 2, 3]", "[900, 0, 5, 5]", "7", "[" * 4000):
            assert post(f"{address.path}correct/0", bad) == 400
        assert post(f"{address.path}correct/99", "null") == 400
        assert not out.exists()
        assert post(f"{address.path}correct/0", "[1, 2, 30, 40]") == 200
        process.send_signal(signal.SIGKILL)
    assert read_labels(out).rows[0][:2] == ((1, 2, 30, 40), True)


def test_a_person_corrects_the_drafts_in_a_real_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    bag, out = write_bag(tmp_path / HOSTILE, FRAMES), tmp_path / "l.csv"
    with (
        serving(bag, "--roi", WRONG, "--id", HOSTILE, "--out", out) as (process, url),
        playwright.sync_playwright() as driver,
    ):
        page, errors = driver.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", errors.append)

        def shows(selector, text):
            playwright.expect(page.locator(selector)).to_contain_text(text, timeout=30_000)

        page.goto(url)
        shows("#status", f"Frame 0: checked, box {WRONG}")
        shows("#id", HOSTILE)
        shows("#source", HOSTILE)
        page.keyboard.press("Shift+ArrowRight")
        shows("#status", "Frame 10: draft")
        area = page.locator("#picture").bounding_box()
        crowded = """() => {
            const before = picture.parentElement.clientHeight;
            $("counts").textContent = $("message").textContent = "long text ".repeat(60);
            return picture.parentElement.clientHeight - before;
        }"""
        assert page.evaluate(crowded) == 0

        def drag(start, end, box):
            for point, press in (start, page.mouse.down), (end, page.mouse.up):
                across, down = (value * area["width"] / 160 for value in point)
                page.mouse.move(area["x"] + across, area["y"] + down, steps=2)
                press()
            shows("#status", "Frame 10: checked")
            page.evaluate("queue")
            assert page.evaluate("state.box") == pytest.approx(box, abs=0.7)

        drag((30, 20), (50, 40), [30, 20, 20, 20])
        drag((30, 20), (54, 44), [30, 20, 24, 24])
        page.keyboard.down("Shift")
        drag((54, 44), (62, 52), [30, 20, 32, 32])
        drag((45, 35), (55, 45), list(BOXES[10]))
        page.keyboard.up("Shift")
        page.keyboard.press("ArrowRight")
        shows("#status", "Frame 11: draft")
        page.keyboard.press("Enter")
        shows("#status", "Frame 12")
        page.fill("#frame", "25")
        page.keyboard.press("Enter")
        page.keyboard.press("a")
        shows("#status", "Frame 25: checked: absent")
        shows("#counts", "4 of 30 frames checked")
        deadline = time.monotonic() + 30
        while len(read_rows(out)) < 30 and time.monotonic() < deadline:
            time.sleep(0.05)
        page.click("#finish")
        assert process.wait(30) == 0
        assert not errors
        assert page.locator("img").count() == 0
    rows = read_rows(out)
    assert [i for i, row in enumerate(rows) if row["checked"] == "1"] == [0, 10, 11, 25]
    assert box_in(rows[10]) == pytest.approx(BOXES[10], abs=0.7)
    assert Box(*box_in(rows[24])).overlap(Box(*BOXES[24])) > 0.6
    assert box_in(rows[25]) is box_in(rows[29]) is None
    assert read_labels(out).id == HOSTILE
