"""`label` without a browser. test/web has its page."""

import json
import signal
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from browser import serving
from recordings import ROI, box_in, cli, footage, read_rows, write_bag, write_images, write_video

from boost_tracker import create_tracker
from boost_tracker.cli.labelling.drafts import Drafts
from boost_tracker.cli.labelling.frame_store import FrameStore
from boost_tracker.geometry import Box
from boost_tracker.sources.fingerprints import matches
from boost_tracker.sources.image_folders import ImageFolder
from boost_tracker.sources.label_files import read_labels

FRAMES, BOXES = footage(30)
WRONG = "110,80,32,32"
QUICK = "--tracker", "mean_shift"


@pytest.fixture
def drafts(tmp_path):
    with closing(FrameStore(ImageFolder(write_images(tmp_path / "i", FRAMES), 30))) as frames:
        while frames.read_next():
            pass
        made = Drafts(frames, create_tracker("mean_shift"), {})
        made.note_read()
        yield made


@pytest.fixture
def out(tmp_path):
    return tmp_path / "labels.csv"


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.avi", FRAMES)


def timeline(drafts):
    while drafts.draft_next():
        pass
    return drafts.kinds.decode()


def draft(source, out, *more):
    return cli("label", source, "--out", out, "--draft-only", *QUICK, *more)


def post(url, action, **fields):
    with build_opener(ProxyHandler({})).open(url + action, json.dumps(fields).encode()) as answer:
        return json.load(answer)


def test_a_correction_is_tracked_on_as_far_as_the_next_checked_frame(drafts):
    drafts.draw(2, (110, 80, 32, 32))
    drafts.draw(20, BOXES[20])
    timeline(drafts)
    later = [drafts.rows[index] for index in range(20, 30)]
    drafts.draw(10, BOXES[10])
    assert timeline(drafts)[10:] == ("B" + "b" * 9) * 2
    assert not drafts.rows[9].box or not drafts.rows[9].box.overlap(Box(*BOXES[9]))
    assert drafts.rows[19].box.overlap(Box(*BOXES[19])) > 0.6
    assert [drafts.rows[index] for index in range(20, 30)] == later


def test_absence_lasts_until_the_next_box_and_can_be_taken_back(drafts):
    drafts.draw(0, BOXES[0])
    drafts.draw(10, None)
    drafts.draw(15, BOXES[15])
    assert timeline(drafts) == "B" + "b" * 9 + "Aaaaa" + "B" + "b" * 14
    drafts.withdraw(10)
    assert timeline(drafts) == "B" + "b" * 14 + "B" + "b" * 14


def test_undo_brings_back_every_row_that_an_edit_took(drafts):
    drafts.draw(0, BOXES[0])
    timeline(drafts)
    drafts.confirm(20, list(drafts.rows[20].box))
    before = dict(drafts.rows)
    drafts.draw(5, None)
    timeline(drafts)
    after = dict(drafts.rows)
    assert (drafts.undo(), drafts.rows) == (5, before)
    assert (drafts.redo(), drafts.rows) == (5, after)


def test_a_draft_that_changed_since_it_was_shown_is_not_confirmed(drafts):
    drafts.draw(0, BOXES[0])
    timeline(drafts)
    shown = list(drafts.rows[20].box)
    drafts.draw(5, None)
    timeline(drafts)
    with pytest.raises(ValueError, match="changed since it was shown"):
        drafts.confirm(20, shown)


def test_resuming_does_not_learn_the_occluder(data, out):
    """On frame 118 another person is walking in front of the target."""
    sequence = data / "sequences" / "BoBoT-Ja"
    roi = (sequence / "groundtruth_rect.txt").read_text().splitlines()[0]
    line = "label", sequence, "--roi", roi, "--out", out, "--draft-only"
    assert cli(*line) == 0
    whole = out.read_text()
    out.write_text("\n".join(whole.splitlines()[: 1 + 119]))
    assert cli(*line) == 0
    for ours, theirs in zip(out.read_text().splitlines(), whole.splitlines(), strict=True):
        assert ours == theirs


def test_a_confirmed_box_is_not_learned_from_either(video, out):
    """A person lets a box pass that is only about right, here one that is mostly background."""
    out.write_text(f"frame,x,y,w,h,score,checked,drawn\n0,{ROI},1,1,1\n9,10,2,32,32,.6,1,0\n")
    assert draft(video, out) == 0
    assert Box(*box_in(read_rows(out)[29])).overlap(Box(*BOXES[29])) > 0.6


def test_a_second_command_on_one_file_is_refused_with_the_firsts_address(video, out, capsys):
    (link := out.with_name("link.csv")).symlink_to(out)
    with serving("label", video, "--roi", ROI, "--out", out, *QUICK) as (first, url):
        for name in out, link:
            assert draft(video, name, "--roi", WRONG) == 1
            assert url in capsys.readouterr().err
        first.send_signal(signal.SIGKILL)
        first.wait()
    assert draft(video, out) == 0
    assert set(out.parent.iterdir()) == {video, out, link}


def test_bad_boxes_are_refused_and_an_edit_survives_a_kill(video, out):
    with serving("label", video, "--out", out, *QUICK) as (_, url):
        bad_boxes = [(0, [float("nan"), 1, 2, 3]), (0, [900, 0, 5, 5]), (0, 7), (99, None)]
        for frame, box in bad_boxes:
            with pytest.raises(HTTPError, match="400"):
                post(url, "draw", frame=frame, box=box)
        assert not out.exists()
        post(url, "draw", frame=0, box=[1, 2, 30, 40])
    assert read_labels(out).rows[0][:2] == ((1, 2, 30, 40), True)


def test_the_same_command_resumes_after_the_first_box_was_redrawn_or_unchecked(video, out):
    line = "label", video, "--roi", ROI, "--out", out, *QUICK
    with serving(*line) as (_, url):
        post(url, "draw", frame=0, box=[110, 80, 32, 32])
    with serving(*line) as (_, url):
        assert post(url, "state", frame=0)["labels"]["0"]["box"] == [110, 80, 32, 32]
        post(url, "withdraw", frame=0)
    assert draft(video, out, "--roi", ROI) == 0
    assert read_rows(out) == []


def test_a_script_can_add_a_later_box(video, out):
    assert draft(video, out, "--roi", WRONG) == 0
    assert draft(video, out, "--roi", "40,30,32,32", "--start", 10) == 0
    rows = read_rows(out)
    assert [row["frame"] for row in rows if row["checked"] == "1"] == ["0", "10"]
    assert Box(*box_in(rows[29])).overlap(Box(*BOXES[29])) > 0.6


def test_drafting_again_keeps_the_work_and_refuses_another_bag(tmp_path, out, capsys):
    bag = write_bag(tmp_path / "b", FRAMES)
    assert draft(bag, out, "--roi", ROI) == 0
    assert [row["checked"] for row in read_rows(out)] == ["1"] + ["0"] * 29
    before = out.read_bytes()
    assert draft(bag, out, "--roi", WRONG) == 0
    assert draft(write_bag(tmp_path / "other", FRAMES, stamps=range(1, 31)), out) == 1
    assert "another bag" in capsys.readouterr().err
    assert out.read_bytes() == before


@pytest.mark.parametrize("frames", [20, 30, 40])
def test_the_labels_of_another_video_are_not_resumed(tmp_path, video, out, capsys, frames):
    assert draft(video, out, "--roi", ROI) == 0
    before = out.read_bytes()
    other = write_video(tmp_path / "other.avi", footage(frames, seed=1)[0])
    assert draft(other, out, "--roi", ROI) == 1
    assert "another recording" in capsys.readouterr().err
    assert out.read_bytes() == before


def test_nor_are_those_of_another_take_from_the_same_fixed_camera(tmp_path, video, out, capsys):
    assert draft(video, out, "--roi", ROI) == 0
    assert draft(write_video(tmp_path / "other.avi", FRAMES[:5] + FRAMES[:4:-1]), out) == 1
    assert "another recording" in capsys.readouterr().err


def test_a_speck_of_strong_colour_does_not_make_its_own_recording_another(tmp_path):
    frame = np.random.default_rng(0).integers(0, 2, (64, 64, 3), np.uint8) * 255
    with closing(FrameStore(ImageFolder(write_images(tmp_path / "i", [frame] * 3), 30))) as frames:
        while frames.read_next():
            pass
        drafts = Drafts(frames, create_tracker("mean_shift"), {})
        for place in range(60):
            drafts.draw(0, (place, place, 1, 1))
            assert matches(drafts.rows[0].footage, frame)


def test_a_version_1_file_is_resumed_whole(video, out):
    rows = f"0,0,cart,{ROI},1.0,1", "1,0,cart,22,30,32,32,0.8,1", "2,0,cart,,,,,0.1,1"
    out.write_text("\n".join(["frame,stamp,id,x,y,w,h,score,checked", *rows]))
    before = read_labels(out).rows
    assert draft(video, out, "--roi", ROI) == 0
    after = read_labels(out)
    assert (after.id, {index: after.rows[index] for index in before}) == ("cart", before)
    assert after.rows[29].box.overlap(Box(*BOXES[29])) > 0.6


def test_a_column_added_in_a_spreadsheet_is_not_lost(video, out, capsys):
    out.write_text(text := "Frame,x,y,w,h,Checked,Notes\n0,20,30,32,32,1,the red one\n")
    assert draft(video, out) == 1
    assert "column 'notes'" in capsys.readouterr().err
    assert cli("track", video, *QUICK, "--roi", ROI, "--csv", out) == 1
    assert out.read_text() == text
