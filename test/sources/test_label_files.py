from types import SimpleNamespace

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import HOSTILE, footage

from boost_tracker.geometry import Box
from boost_tracker.sources import label_files
from boost_tracker.sources.base import RecordedFrame
from boost_tracker.sources.fingerprints import fingerprint
from boost_tracker.sources.label_files import RowWriter, read_labels, write_labels
from boost_tracker.sources.labels import Label

CLEAN = "10,20,30.5,40\nNaN,NaN,NaN,NaN\n11,21,30,40\n"
BOXES = {0: (10, 20, 30.5, 40), 1: None, 2: (11, 21, 30, 40)}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "l.csv"


@pytest.fixture(scope="module")
def read(path):
    def read(content, **how):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_labels(path, **how)

    return read


def boxes(labels):
    return {key: label.box for key, label in labels.rows.items()}


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", mark) for mark in (",", "\t", " ", "   ", ";", ", ", " , ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "  \n", "\n\n")),
        *(CLEAN.replace("NaN", absent) for absent in ("0", "nan", "", "-1", "#N/A")),
        CLEAN.replace("NaN,NaN,NaN,NaN", "0"),
        CLEAN.replace("NaN", "").replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("11,21,30,40", "11\t21\t30\t40"),
        "\ufeff" + CLEAN.strip(),
        "x,y,w,h\n" + CLEAN,
        "x,y,w,h\n---,---,---,---\n" + CLEAN + "==========\nx,y,w,h\n",
        "frame,id,x,y,w,h\n0,\u00e9,10,20,30.5,40\n-,-,-,-,-,-\n1,\u00e9 \n2,e\u0301,11,21,30,40",
        "# x, y, w, h\n" + CLEAN + "# the end\n",
        "Run 7 of the red cart,,,\n,,,\nLeft (px),Top (px),Width,Height\n" + CLEAN,
        'h,w,frame,y,x,note\n"40","30",2,21,11,"a, b"\n,,1,,,gone\n40,30.5,0,20,10,\n,,,,,\n',
        "xmin,ymin,xmax,ymax\n10,20,40.5,60\n,,,\n11,21,41,61",
        "10,20,40.5,20,40.5,60,10,60\nnan,nan,nan,nan,nan,nan,nan,nan\n26,21,41,40,26,61,11,40",
        "frame;stamp;id;x;y;w;h\n0;1,7E+18;a;10;20;30,5;40\n1;1,7E+18;a\n2;1,7E+18;a;11;21;30;40",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    assert boxes(read(content)) == BOXES


def test_one_based_corners_are_moved_and_the_convention_is_stated(read):
    labels = read("11,21,30.5,40\n0,0,0,0\n12,22,30,40", origin=1)
    assert boxes(labels) == BOXES
    assert "one-based" in labels.convention
    assert "polygons, zero-based" in read("0,0,4,0,4,4,0,4").convention
    assert boxes(read("m3,4,5,6,0,10,20")) == {0: (3, 4, 5, 6)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no labels"),
        ("x,y,w,h\n", "no labels"),
        ('"1,041",2,3,4', "line 1: .* thousands or decimals"),
        ("1.041;2;3,5;4", "line 1: .* thousands or decimals"),
        ("0,10,20,30,40\n", "line 1: 5 values"),
        ("cx,cy,w,h\n1,2,3,4\n", "line 1 .* names x, y, w and h"),
        ("1,2,3,4\n1,2,x,4\n", "line 2: 'x' is not a number"),
        ("1,2,x,4\n1,2,3,4\n", "line 1"),
        ("1,2,3,4\n1,2,-3,4\n", "line 2: .* neither a box nor an absence"),
        ("1,2,3,4\n1,2,,4\n", "line 2: .* neither a box nor an absence"),
        ("1,2,3,4\n1,2,inf,4\n", "line 2: 'inf'"),
        ("x,y,w,h\n1,5,2,5,3,5,4,5\n", "line 2: 8 values under a header of 4"),
        ("frame,x,y,w,h\n1,1,2,3,4\n1,1,2,3,5\n", "line 3: frame 1 has two"),
        ("frame,x,y,w,h\n-1,1,2,3,4\n", "not a whole number"),
        ("stamp,x,y,w,h\n17.25,1,2,3,4\n", "of nanoseconds"),
        ("id,x,y,w,h\na,1,2,3,4\nb,1,2,3,4\n", "--id from 'a', 'b'"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_an_ambiguous_file_is_named_with_its_fault(read, content, cause):
    with pytest.raises(ValueError, match=f"l.csv.*{cause}"):
        read(content)


def test_one_target_is_chosen_among_several(read):
    assert boxes(read("id,x,y,w,h\na,1,2,3,4\nb,5,6,7,8\n", id="b")) == {0: (5, 6, 7, 8)}


def test_checked_labels_are_told_from_drafts(read):
    rows = read("frame,x,y,w,h,score,checked\n0,1,2,3,4,1,TRUE\n1,1,2,3,4,0.5,0").rows
    assert [label.checked for label in rows.values()] == [True, False]
    assert read("frame,x,y,w,h,score\n0,1,2,3,4,1").rows[0].checked is False
    assert read(CLEAN).rows[0].checked is None


def test_a_row_with_no_area_is_unlabelled_with_one_warning(tmp_path):
    (path := tmp_path / "groundtruth.txt").write_text("1,2,3,4\n1,1,-1,-1\n" * 2 + "5,6,7,8\n")
    path.with_name("out_of_view.txt").write_text("0,0,0,1,0")
    labels = read_labels(path)
    assert boxes(labels) == {0: (1, 2, 3, 4), 2: (1, 2, 3, 4), 3: None, 4: (5, 6, 7, 8)}
    assert (labels.fit(5), labels.fit(4)) == (True, False)
    (warning,) = labels.warnings
    assert "line 2" in warning


def test_empty_rows_at_the_end_are_absences_only_if_there_are_frames_for_them(read):
    labels = read(CLEAN + ",,,\n,,,\n")
    assert [labels.fit(frames) for frames in range(2, 7)] == [False, True, False, True, False]
    assert boxes(read("1.041;2;3.5;4")) == {0: (1.041, 2, 3.5, 4)}


def test_lasots_own_file_is_read(data):
    labels = read_labels(data / "field_files" / "lasot_lion-5.txt")
    assert (552 in labels.rows, 553 in labels.rows, len(labels.warnings)) == (False, True, 1)


MOT = "1,7,10,20,30.5,40,1,1,1\n2,8,1,1,5,5,1,1,1\n3,7,11,21,30,40,1,1,0.4\n4,7,9,9,9,9,0,1,1\n"
CVAT = """<?xml version="1.0" encoding="utf-8"?>
<annotations><version>1.1</version><meta><task><stop_frame>2</stop_frame></task></meta>
<track id="7" label="cart">
<box frame="0" outside="0" occluded="0" xtl="10" ytl="20" xbr="40.5" ybr="60"/>
<box frame="1" outside="1" occluded="0" xtl="10" ytl="20" xbr="40.5" ybr="60"/>
<box frame="2" outside="0" occluded="1" xtl="6" ytl="26" xbr="46" ybr="56" rotation="90"/>
</track><track id="8"><box frame="0" outside="1" xtl="1" ytl="1" xbr="5" ybr="5"/></track>
</annotations>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("gt.txt", MOT),
        ("walk.txt", MOT),
        ("gt.txt", "1,7,10,20,30.5,40\n2,8,1,1,5,5\n3,7,11,21,30,40"),
        ("gt.txt", MOT.replace("2,8,1,1,5,5,1,1,1", "2,7,1,1,5,5,1,1,0")),
        ("gt.txt", "frame,id,x,y,w,h,conf,a,b\n" + MOT),
        ("walk.csv", "frame,id,x,y,w,h,conf,class,visibility\n" + MOT),
        ("walk.csv", "frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n" + MOT),
        ("walk.xml", CVAT),
    ],
)
def test_mot_and_cvat_give_the_same_boxes_as_our_csv(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    found = boxes(read_labels(tmp_path / name, id="7"))
    assert found == {frame: box and pytest.approx(box) for frame, box in BOXES.items()}


def test_cvat_for_images_a_lasting_absence_and_other_xml(tmp_path):
    (path := tmp_path / "a.xml").write_text(
        CVAT.replace(">2<", ">4<").replace('"1" occ', '"0" occ')
    )
    assert list(boxes(read_labels(path, id="7"))) == [0, 1, 2]
    assert boxes(read_labels(path, id="8")) == dict.fromkeys(range(5))
    box = '<box label="cart" xtl="1" ytl="2" xbr="4" ybr="6"/>'
    path.write_text(f'<annotations><image id="0"/><image id="1">{box}</image></annotations>')
    assert boxes(read_labels(path)) == {1: (1, 2, 3, 4)}
    for content, cause in ("<annotation/>", "not CVAT's"), (CVAT[:-30], "not XML"):
        path.write_text(content)
        with pytest.raises(ValueError, match=cause):
            read_labels(path)


def test_a_table_that_may_count_from_1_is_not_read_in_silence(read):
    assert "gt.txt" in read("frame,id,x,y,w,h\n1,7,1,2,3,4").warnings[0]
    assert not read("frame,id,x,y,w,h\n0,7,1,2,3,4").warnings


def test_labels_read_back_whole_and_know_their_footage(path):
    (first, *_, later), (box, *_) = footage()
    box = Box(*box)
    rows = {
        0: Label(box, True, 5, 1.0, True, fingerprint(first, box)),
        1: Label(box, True, 6, 0.5, False),
        2: Label(None, False, 7, 0.0, True),
        3: Label(box, True, 8, 0.5, None),
    }
    with path.open("w", newline="") as file:
        write_labels(file, "cart", rows)
    labels, source = read_labels(path), SimpleNamespace(path="other.mp4", stamped=False)
    assert labels.rows == rows
    assert [label.confirmed for label in rows.values()] == [False, True, False, False]
    again = cv2.imdecode(cv2.imencode(".jpg", first, [cv2.IMWRITE_JPEG_QUALITY, 40])[1], 1)
    assert labels.at(RecordedFrame(0, 0, 0, again), source) == rows[0]
    for other in later, footage(seed=1)[0][0], cv2.resize(first, (320, 240)):
        with pytest.raises(ValueError, match="another recording"):
            labels.at(RecordedFrame(0, 0, 0, other), source)


def test_files_past_the_limits_are_refused(read, path, monkeypatch):
    with pytest.raises(ValueError, match="line 1 is longer than the limit"):
        read("1," * 10**6)
    with path.open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(ValueError, match="larger than the limit"):
        read_labels(path)
    monkeypatch.setattr(label_files, "MAX_LABEL_ROWS", 2)
    with pytest.raises(ValueError, match="limit of 2 lines"):
        read(CLEAN)


eighths = st.integers(1, 80_000).map(lambda n: n / 8)
ids = st.text(st.characters(blacklist_categories=["Cs"], blacklist_characters="\0"))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    ids | st.sampled_from([HOSTILE, "'=a", "'a", " a ", "-1", "#a", "@a", "a\r\nb"]),
    st.lists(st.none() | st.builds(Box, eighths, eighths, eighths, eighths), min_size=1),
)
def test_results_read_back_unchanged_and_no_id_becomes_a_formula(path, id, written):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = RowWriter(file)
        for frame, box in enumerate(written):
            writer.write(frame, 2**62 + frame, id, box, 0.5)
    labels = read_labels(path)
    assert (labels.id, boxes(labels)) == (id, dict(enumerate(written)))
    assert labels.rows[0].stamp == 2**62
    cell = path.read_text(encoding="utf-8").split(",", 9)[9].lstrip('"')
    assert not cell.startswith(tuple("=+-@\t"))


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*',;\t \n\r"#m-.e019', "x,y,w,h", "1,2,3,4", "frame,", "nan"])))
def test_any_text_gives_real_boxes_or_a_message(read, pieces):
    try:
        labels = read("".join(pieces))
    except ValueError as error:
        assert "l.csv" in str(error)
    else:
        assert all(box is None or min(box.w, box.h) > 0 for box in boxes(labels).values())
