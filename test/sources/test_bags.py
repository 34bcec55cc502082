import shutil
import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.writer import CompressionType, Writer
from recordings import (
    FIRST_STAMP,
    PERIOD,
    image_message,
    write_bag,
    write_ros1_bag,
)

from boost_tracker.sources.bags import storage
from boost_tracker.sources.bags.definitions import IMAGE_TYPES, ros2_types
from boost_tracker.sources.sequences import Sequence, find_sequences

FRAMES = list(np.random.default_rng(0).integers(0, 256, (24, 120, 160, 3), np.uint8))


def write_mcap(path, frames, compression):
    with path.open("wb") as file:
        writer = Writer(file, chunk_size=200_000, compression=CompressionType[compression])
        writer.start()
        schema = writer.register_schema(IMAGE_TYPES[0], "ros2msg", b"")
        channel = writer.register_channel("/cam", "cdr", schema)
        for i, frame in enumerate(frames):
            message = image_message(ros2_types(), frame, FIRST_STAMP + i * PERIOD)
            data = bytes(ros2_types().serialize_cdr(message, IMAGE_TYPES[0]))
            writer.add_message(channel, i * PERIOD, data, 0)
        writer.finish()
    return path


WRITERS = {
    "sqlite": lambda at, frames: write_bag(at / "b", frames),
    "sqlite, zstd file": lambda at, frames: write_bag(at / "b", frames, zstd="FILE"),
    "sqlite, zstd messages": lambda at, frames: write_bag(at / "b", frames, zstd="MESSAGE"),
    "png": lambda at, frames: write_bag(at / "b", frames, compressed=True),
    "mcap": lambda at, frames: write_bag(at / "b", frames, "MCAP"),
    "mcap, zstd file": lambda at, frames: write_bag(at / "b", frames, "MCAP", "FILE"),
    "bare mcap, zstd": lambda at, frames: write_mcap(at / "b.mcap", frames, "ZSTD"),
    "bare mcap, lz4": lambda at, frames: write_mcap(at / "b.mcap", frames, "LZ4"),
    "ros1": lambda at, frames: write_ros1_bag(at / "b.bag", frames),
    "ros1, lz4": lambda at, frames: write_ros1_bag(at / "b.bag", frames, "LZ4"),
    "ros1, bz2": lambda at, frames: write_ros1_bag(at / "b.bag", frames, "BZ2"),
}


def opened(path, topic=None):
    [sequence] = find_sequences([path])
    return Sequence("", sequence.path, topic=topic).open()


def storage_file(bag):
    return next(bag.glob("b*")) if bag.is_dir() else bag


def assert_frames(source, frames):
    shots = list(source)
    assert np.array_equal([shot.pixels for shot in shots], frames)
    return shots


@pytest.mark.parametrize("kind", WRITERS)
def test_every_storage_gives_the_frames_and_their_stamps(tmp_path, kind):
    source = opened(WRITERS[kind](tmp_path, FRAMES))
    assert (source.count, source.rate()) == (24, 25)
    shots = assert_frames(source, FRAMES)
    assert [shot.stamp for shot in shots] == [FIRST_STAMP + i * PERIOD for i in range(24)]
    assert not source.warnings


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if "bz2" not in kind])
def test_a_file_cut_off_by_a_power_loss_gives_what_it_holds(tmp_path, kind):
    bag = WRITERS[kind](tmp_path, FRAMES)
    file = storage_file(bag)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
    source = opened(bag)
    read = len(list(source))
    assert 8 <= read < 24
    assert_frames(source, FRAMES[:read])
    assert ("metadata" in source.warnings) == bag.is_dir()
    assert any("cut off" in each and " messages" in each for each in source.warnings.values())


@pytest.mark.parametrize("metadata", [None, "rosbag2_bagfile_information: {version: 5"])
def test_split_files_are_read_in_natural_order_without_metadata(tmp_path, metadata):
    (bag := tmp_path / "what? 100% #1").mkdir()
    for part in (0, 2, 10):
        piece = write_bag(tmp_path / f"p{part}", FRAMES[2 * part : 2 * part + 2])
        next(piece.glob("*.db3")).rename(bag / f"run_{part}.db3")
    if metadata is not None:
        (bag / "metadata.yaml").write_text(metadata)
    source = opened(bag)
    assert_frames(source, FRAMES[:2] + FRAMES[4:6] + FRAMES[20:22])
    assert "3 storage files hold 6 messages" in source.warnings["metadata"]


def test_messages_still_in_the_write_ahead_log_are_read(tmp_path):
    bag = write_bag(tmp_path / "b", FRAMES[:2])
    with closing(sqlite3.connect(storage_file(bag), isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute(
            "INSERT INTO messages SELECT id + 9, topic_id, timestamp, data FROM messages"
        )
        shutil.copytree(bag, tmp_path / "crashed")
    assert_frames(opened(tmp_path / "crashed"), FRAMES[:2] * 2)


def test_an_unpacked_copy_beside_a_compressed_file_is_not_read_twice(tmp_path):
    bag = write_bag(tmp_path / "b", FRAMES, zstd="FILE")
    with zstandard.open(packed := storage_file(bag)) as file:
        packed.with_suffix("").write_bytes(file.read())
    assert_frames(opened(bag), FRAMES)


def test_frames_stay_in_recorded_order_and_keep_odd_stamps(tmp_path):
    stamps = [9 * 10**9, 0, 5, 5]
    shots = assert_frames(opened(write_bag(tmp_path / "b", FRAMES[:4], stamps=stamps)), FRAMES[:4])
    assert [shot.stamp for shot in shots] == stamps


def test_a_bad_frame_is_skipped_and_the_others_keep_their_numbers(tmp_path):
    source = opened(write_bag(tmp_path / "b", [FRAMES[0], b"\0\1\0\0junk", FRAMES[2]]))
    assert [shot.index for shot in source] == [0, 2]
    assert "frame 1: not a valid sensor_msgs/msg/Image" in source.warnings["skipped"]


def test_several_cameras_are_listed_to_choose_from(tmp_path):
    bag = write_bag(tmp_path / "b", FRAMES[:2], topics=["/left", "/right"])
    for topic in (None, "/middle"):
        with pytest.raises(ValueError, match=r"--topic from /left \(2 x Image\), /right"):
            opened(bag, topic)
    assert_frames(opened(bag, "right"), FRAMES[:2])


@pytest.mark.parametrize(
    "kind", ["sqlite", "sqlite, zstd messages", "bare mcap, zstd", "ros1, lz4"]
)
def test_a_message_past_the_limit_is_refused_before_it_is_held(tmp_path, monkeypatch, kind):
    bag = WRITERS[kind](tmp_path, [np.zeros((2000, 4000, 3), np.uint8)])
    monkeypatch.setattr(storage, "MAX_MESSAGE_BYTES", 2**20)
    tracemalloc.start()
    with pytest.raises(ValueError, match="past the limit of 1048576"):
        list(opened(bag))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6


@pytest.mark.parametrize("kind", ["sqlite", "mcap", "bare mcap, zstd", "ros1"])
def test_any_damage_gives_frames_or_a_message(tmp_path, kind):
    bag = WRITERS[kind](tmp_path, [frame[:8, :8] for frame in FRAMES[:3]])
    intact = storage_file(bag).read_bytes()
    used = [i for i, byte in enumerate(intact) if byte not in b"\0 "]

    @settings(derandomize=True, max_examples=60, deadline=None)
    @given(st.dictionaries(st.sampled_from(used), st.integers(0, 255), min_size=1))
    def check(changes):
        storage_file(bag).write_bytes(bytes(changes.get(i, old) for i, old in enumerate(intact)))
        try:
            assert list(opened(bag))
        except ValueError as error:
            assert str(bag) in str(error)

    check()
