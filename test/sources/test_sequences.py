import numpy as np
import pytest
from PIL import Image
from recordings import (
    FIRST_STAMP,
    PERIOD,
    ROI,
    cli,
    encode_video,
    footage,
    write_bag,
    write_images,
    write_sequence,
    write_video,
)

from boost_tracker.sources.sequences import Sequence, find_sequences, open_recording, with_labels

FRAMES, BOXES = footage(12)
RECTANGLES = "".join("{},{},{},{}\n".format(*box) for box in BOXES)
POLYGONS = "".join(f"{x},{y},{x + w},{y},{x + w},{y + h},{x},{y + h}\n" for x, y, w, h in BOXES)
FLAGS = ["0"] * 11 + ["1"]


def labelled(sequence):
    return list(with_labels(sequence.open(), sequence.read_labels()))


@pytest.mark.parametrize(
    ("frames_in", "files", "last"),
    [
        ("img", {"groundtruth_rect.txt": RECTANGLES}, BOXES[-1]),
        ("img", {"groundtruth_rect.1.txt": "", "groundtruth_rect.2.txt": RECTANGLES}, BOXES[-1]),
        ("color", {"groundtruth.txt": POLYGONS}, BOXES[-1]),
        ("", {"groundtruth.txt": RECTANGLES, "absence.label": "\n".join(FLAGS)}, None),
        ("img", {"groundtruth.txt": RECTANGLES, "out_of_view.txt": ",".join(FLAGS)}, None),
    ],
    ids=["OTB", "OTB's Human4", "VOT", "GOT-10k", "LaSOT"],
)
def test_benchmark_layouts_are_found_in_natural_order(tmp_path, frames_in, files, last):
    folder = tmp_path / "category" / "cart-1"
    (write_images(folder / frames_in, FRAMES) / "._img1.png").write_text("a desktop's litter")
    for name, text in files.items():
        (folder / name).write_text(text)
    [sequence] = find_sequences([tmp_path])
    shots, labels = zip(*labelled(sequence), strict=True)
    assert sequence.name == "cart-1"
    assert np.array_equal([shot.pixels for shot in shots], FRAMES)
    assert [label.box for label in labels] == [*BOXES[:-1], last]


def test_a_phones_photographs_are_turned_as_a_viewer_shows_them(tmp_path):
    upright = np.zeros((64, 32, 3), np.uint8)
    upright[:16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # The orientation: turn clockwise to show.
    Image.fromarray(np.rot90(upright)).save(tmp_path / "1.jpg", exif=exif)
    [shot] = find_sequences([tmp_path])[0].open()
    assert np.array_equal(shot.pixels > 127, upright > 127)


def test_each_recording_in_a_folder_has_a_name_of_its_own(tmp_path):
    for day in ("monday", "tuesday"):
        write_sequence(tmp_path / day / "run", 3)
    write_bag(tmp_path / "bag", FRAMES)
    write_video(tmp_path / "clip.avi", FRAMES)
    (tmp_path / "loop").symlink_to(tmp_path)
    names = [sequence.name for sequence in find_sequences([tmp_path, tmp_path / "bag"])]
    assert names == ["bag", "clip.avi", f"{tmp_path}/monday/run", f"{tmp_path}/tuesday/run"]


@pytest.mark.parametrize("rows", [11, 13])
def test_too_few_or_too_many_labels_give_both_counts(tmp_path, rows):
    (tmp_path / "l.txt").write_text("1,2,3,4\n" * rows)
    sequence = Sequence("", write_video(tmp_path / "v.avi", FRAMES), tmp_path / "l.txt")
    with pytest.raises(ValueError, match=f"{rows} labels, but .* has 12 frames"):
        labelled(sequence)


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y,w,h\n1,,,,\n3,1,2,3,4\n5,,,,\n",
        f"stamp,x,y,w,h\n{FIRST_STAMP + 3 * PERIOD - 6789},1,2,3,4\n{FIRST_STAMP + 5 * PERIOD},,,,",
    ],
)
def test_sparse_labels_start_at_the_first_box(tmp_path, text):
    (tmp_path / "l.csv").write_text(text)
    found = labelled(Sequence("", write_bag(tmp_path / "b", FRAMES), tmp_path / "l.csv"))
    assert found[0][0].index == 3
    assert {shot.index: label.box for shot, label in found if label} == {3: (1, 2, 3, 4), 5: None}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,stamp,x,y,w,h\n0,12345,1,2,3,4", "another bag or topic"),
        ("frame,x,y,w,h\n12,1,2,3,4", "frame 12, but .* has 12 frames"),
        ("stamp,x,y,w,h\n12345,1,2,3,4", "no box for any frame"),
    ],
)
def test_the_labels_of_another_recording_are_refused(tmp_path, text, cause):
    (tmp_path / "l.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        labelled(Sequence("", write_bag(tmp_path / "b", FRAMES), tmp_path / "l.csv"))


def test_labels_by_stamp_are_refused_when_frames_share_one(tmp_path):
    (tmp_path / "l.csv").write_text("stamp,x,y,w,h\n0,1,2,3,4")
    bag = write_bag(tmp_path / "b", FRAMES, stamps=[0] * 12)
    with pytest.raises(ValueError, match=r"frames 0 and 1 .* same stamp"):
        labelled(Sequence("", bag, tmp_path / "l.csv"))


@pytest.mark.parametrize(
    "names",
    [
        "img2 img10 img11",
        "12.0 12.067 12.1 12.133 100.05",
        "t_1.0_left t_1.25_left t_1.5_left t_1.75_left",
        "take1.2 take1.9 take1.10 take1.11 take2.1",
        "1700.9000000 1700.42000000 1700.975000000 1701.8000000",
        "2024.01.05_0.033 2024.01.05_0.1 2024.01.05_0.133 2024.01.06_0.0",
    ],
)
def test_images_are_read_in_order_of_time(tmp_path, names):
    for grey, name in enumerate(names.split()):
        Image.new("L", (8, 8), grey).save(tmp_path / f"{name}.png")
    greys = [frame.pixels[0, 0] for frame in open_recording(tmp_path)]
    assert greys == list(range(len(names.split())))


def test_a_folder_gives_whatever_track_reads_and_names_the_rest(tmp_path, capsys):
    write_images(tmp_path / "mixed", FRAMES)
    for name in "a.ts", "b.h264", "c.FLV", "mixed/d.mp4":
        encode_video(tmp_path / name, FRAMES, form="flv" if "FLV" in name else None)
    write_video(write_sequence(tmp_path / "seq", 3) / "other.avi", FRAMES)
    (tmp_path / "unknown.svo").write_bytes(bytes(range(256)))
    (tmp_path / "empty").mkdir()
    Image.new("L", (8, 8)).save(tmp_path / "still.gif")
    skipped = []
    names = [sequence.name for sequence in find_sequences([tmp_path], skipped.append)]
    assert names == ["a.ts", "b.h264", "c.FLV", "mixed", "d.mp4", "seq"]
    assert {path.name for path in skipped} == {"other.avi", "unknown.svo", "empty", "still.gif"}
    assert open_recording(tmp_path / "mixed").count == 12
    cli("evaluate", tmp_path, "--roi", ROI, "--tracker", "mean_shift", "--jobs", 1)
    assert str(tmp_path / "unknown.svo") in capsys.readouterr().err
