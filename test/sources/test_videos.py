import struct

import av
import numpy as np
import pytest
from recordings import PERIOD, ROI, cli, encode_video, number_on, numbered, read_rows, write_video

from boost_tracker.sources.sequences import open_recording
from boost_tracker.sources.videos import video_writer

FRAMES = numbered(30)
KINDS = [
    ("v.mp4", "libx264", 0),
    ("v.mp4", "libx264", 2),
    ("v.mkv", "libx264", 2),
    ("v.mp4", "libx265", 2),
    ("v.avi", "libx264", 2),
    ("v.avi", "mpeg4", 0),
    ("v.avi", "mjpeg", 0),
    ("v.webm", "libvpx", 0),
]


@pytest.mark.parametrize(
    ("name", "codec", "b_frames"),
    [*KINDS, ("v.ts", "libx264", 2), ("v.avi", "mpeg4", 2), ("v.hevc", "libx265", 2)],
)
def test_a_whole_video_gives_every_frame_at_its_time(tmp_path, name, codec, b_frames):
    source = open_recording(encode_video(tmp_path / name, FRAMES, codec, b_frames=b_frames))
    assert (source.count, source.rate()) == (30, 25)
    found = [(frame.index, number_on(frame.pixels), frame.stamp) for frame in source]
    assert found == [(i, i, i * PERIOD) for i in range(30)]
    assert not source.warnings


@pytest.mark.parametrize("damaged", [10, 13, 14])
@pytest.mark.parametrize(("name", "codec", "b_frames"), KINDS)
def test_a_damaged_frame_is_skipped_and_the_rest_keep_their_numbers(
    tmp_path, name, codec, b_frames, damaged
):
    path = encode_video(tmp_path / name, FRAMES, codec, b_frames=b_frames, damaged=damaged)
    source = open_recording(path)
    frames = {frame.index: frame for frame in source}
    assert "skipped" in source.warnings
    assert damaged not in frames or (name == "v.avi" and b_frames)
    # Up to the next key frame, pictures are built on the one that is missing.
    for i in *range(8), *range(20, 30):
        assert (number_on(frames[i].pixels), frames[i].stamp) == (i, i * PERIOD)
    assert source.count == 30


def test_frames_keep_their_numbers_after_a_hole_in_the_container(tmp_path):
    path = encode_video(tmp_path / "v.mkv", numbered(200))
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 3] + bytes(2000) + data[len(data) // 3 + 2000 :])
    source = open_recording(path)
    last = list(source)[-1]
    assert (last.index, number_on(last.pixels)) == (199, 199)
    assert "damaged near frame" in source.warnings["damage"]


@pytest.mark.parametrize(("name", "codec"), [("v.avi", "mjpeg"), ("v.mkv", "libx264")])
def test_a_cut_off_video_says_how_much_was_read(tmp_path, name, codec):
    path = encode_video(tmp_path / name, FRAMES, codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 5])
    source = open_recording(path)
    stamps = [frame.stamp for frame in source]
    assert stamps == [i * PERIOD for i in range(len(stamps))]
    assert 10 <= len(stamps) < 30 and "cut off" in source.warnings["damage"]


@pytest.mark.parametrize("name", ["v.mkv", "v.mov", "v.avi"])
def test_a_variable_rate_and_longer_audio_are_no_damage(tmp_path, name):
    times = [*range(10), *range(10, 40, 3), *range(40, 50)]
    source = open_recording(encode_video(tmp_path / name, FRAMES, times=times, audio=5))
    assert [(frame.index, frame.stamp / PERIOD) for frame in source] == list(enumerate(times))
    assert not source.warnings


def test_a_variable_rate_from_the_field_is_no_damage(data):
    source = open_recording(data / "field_files/variable_rate.mkv")
    steps = np.diff([frame.stamp for frame in source])
    assert (len(steps), source.warnings) == (89, {})
    assert steps[45] == pytest.approx(3 * steps[5], rel=0.05)


@pytest.mark.parametrize(
    ("name", "codec", "more"),
    [("v.mkv", "libx264", {}), ("v.webm", "libvpx", {}), ("v.h264", "libx264", {"b_frames": 2})],
)
def test_a_video_that_does_not_state_its_length_is_like_any_other(tmp_path, name, codec, more):
    path = encode_video(tmp_path / name, FRAMES, codec, piped=True, **more)
    source = open_recording(path)
    assert source.count == 30
    assert [(number_on(f.pixels), f.stamp) for f in source] == [(i, i * PERIOD) for i in range(30)]
    assert not source.warnings
    line = "label", path, "--roi", ROI, "--tracker", "mean_shift", "--draft-only"
    assert cli(*line, "--out", tmp_path / "l.csv") == cli(*line, "--out", tmp_path / "l.csv") == 0
    assert len(read_rows(tmp_path / "l.csv")) == 30


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = encode_video(tmp_path / "v.avi", FRAMES[:3], "mjpeg")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(list(open_recording(path))) == 3


def test_a_phones_portrait_video_is_upright(tmp_path):
    frame = np.zeros((48, 64, 3), np.uint8)
    frame[:16, :16] = 255
    data = bytearray(write_video(path := tmp_path / "v.mp4", [frame] * 2, "mp4v").read_bytes())
    # The track header's matrix, set to a quarter turn clockwise.
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -(1 << 16), 0)
    path.write_bytes(data)
    pixels = next(iter(open_recording(path))).pixels
    assert pixels.shape == (64, 48, 3)
    assert pixels[:12, -12:].min() > 200


@pytest.mark.parametrize(
    ("name", "codec"),
    [("v.mp4", "h264"), ("v.MKV", "h264"), ("v.webm", "vp9"), ("100%d: v.avi", "mjpeg")],
)
def test_a_written_video_has_a_common_codec_and_true_colours_at_any_size(tmp_path, name, codec):
    colour = np.array([30, 60, 220], np.uint8)
    with video_writer(tmp_path / name, 29.97, (101, 75)) as write:
        for shape in (75, 101), (75, 101), (150, 202):
            write(np.tile(colour, (*shape, 1)))
    with av.open(tmp_path / name) as video:
        assert video.streams.video[0].codec_context.name == codec
    source = open_recording(tmp_path / name)
    pictures = np.array([frame.pixels for frame in source], int)
    assert pictures.shape == (3, 76, 102, 3) and abs(pictures - colour).max() <= 4
    assert source.rate() == pytest.approx(29.97, abs=0.01)
