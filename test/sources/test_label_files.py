import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from recordings import HOSTILE

from boost_tracker.geometry import Box
from boost_tracker.sources import label_files
from boost_tracker.sources.label_files import RowWriter, read_labels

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
