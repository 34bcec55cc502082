"""The three storage formats, each streamed from front to back.

Indexes are written last, so a power loss takes them, and the libraries' own readers then refuse
the whole file. These readers need no index: they yield what is intact and then raise.
"""

import bz2
import io
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import lz4.frame
import zstandard
from mcap import records as mcap
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.writer import MCAP0_MAGIC
from rosbags.rosbag1 import reader as ros1

from boost_tracker.imaging.compressed import ZSTD_MAGIC
from boost_tracker.limits import MAX_MESSAGE_BYTES

_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "": lambda stream: stream,
    "none": lambda stream: stream,
    "bz2": bz2.open,
    "lz4": lz4.frame.open,
    "zstd": lambda stream: zstandard.ZstdDecompressor().stream_reader(
        stream, read_across_frames=True
    ),
}


class Topic(NamedTuple):
    """`type` is spelt as in ROS 2; `encoding` is "cdr" for ROS 2 and "ros1" for ROS 1."""

    name: str
    type: str
    encoding: str


class Record(NamedTuple):
    """One stored message and the time of its recording, in nanoseconds."""

    topic: Topic
    time: int
    data: bytes


def read_records(path: Path, topics: Collection[str] | None = None) -> Iterator[Record]:
    """The messages on these topics, or on all. Damage raises whatever the library raises."""
    suffix = Path(path.name.lower().removesuffix(".zstd")).suffix
    with ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        if path.suffix == ".zstd":
            file = _decompressed(file, "zstd")
        if suffix != ".db3":
            records = _mcap_records(file) if suffix == ".mcap" else _ros1_records(file)
        elif path.suffix == ".zstd":
            copy = stack.enter_context(tempfile.NamedTemporaryFile(suffix=suffix))
            shutil.copyfileobj(file, copy)
            copy.flush()
            records = _sqlite_records(Path(copy.name), topics)
        else:
            records = _sqlite_records(path, topics)
        yield from (r for r in records if topics is None or r.topic.name in topics)


def indexed_topics(path: Path) -> Counter[Topic] | None:
    """How many messages each topic has by the file's index; None without a sound index."""
    counts: Counter[Topic] = Counter()
    with suppress(Exception):
        if path.suffix == ".mcap":
            with path.open("rb") as file:
                summary: Any = SeekingReader(file).get_summary()
            for key, count in summary.statistics.channel_message_counts.items():
                counts[_mcap_topic(summary.channels[key], summary.schemas)] += count
        elif path.suffix == ".bag":
            with ros1.Reader(path) as reader:
                for link in reader.connections:
                    counts[Topic(link.topic, link.msgtype, "ros1")] += link.msgcount
        return counts or None
    return None


def payload(record: Record) -> bytes:
    """The serialised message, unpacked if the recorder compressed each one."""
    if record.topic.encoding != "cdr" or not record.data.startswith(ZSTD_MAGIC):
        return record.data
    stream, parts = _decompressed(io.BytesIO(record.data), "zstd"), []
    while part := stream.read(2**20):
        parts.append(part)
        _check_length(len(parts) * 2**20)
    return b"".join(parts)


def _decompressed(stream: BinaryIO, compression: str) -> Any:
    """A stream that unpacks as it is read, so that a size limit can stop it early."""
    if compression not in _DECOMPRESSORS:
        raise ValueError(f"unknown compression {compression!r}")
    return _DECOMPRESSORS[compression](stream)


def _check_length(length: int) -> int:
    if length > MAX_MESSAGE_BYTES:
        raise ValueError(f"a record is past the limit of {MAX_MESSAGE_BYTES} bytes")
    return length


def _ros2_name(message_type: str) -> str:
    return message_type.replace("/", "/msg/") if message_type.count("/") == 1 else message_type


def _sqlite_records(path: Path, topics: Collection[str] | None) -> Iterator[Record]:
    # Immutable needs no lock files beside the bag, but would miss a write-ahead log's messages.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    address = f"{path.resolve().as_uri()}?{mode}"
    with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
        # SQLite then accepts a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
        known = {int(key): Topic(*map(str, topic)) for key, *topic in rows}
        keys = [str(key) for key, topic in known.items() if topics is None or topic.name in topics]
        for key, time, length, data in database.execute(
            "SELECT topic_id, timestamp, length(data), CASE WHEN length(data) <= ? THEN data END "
            f"FROM messages WHERE topic_id IN ({','.join(keys)}) ORDER BY id",
            (MAX_MESSAGE_BYTES,),
        ):
            _check_length(length)
            yield Record(known[key], int(time), data)


def _mcap_topic(channel: mcap.Channel, schemas: dict[int, mcap.Schema]) -> Topic:
    name = schemas[channel.schema_id].name if channel.schema_id in schemas else ""
    return Topic(channel.topic, _ros2_name(name), channel.message_encoding)


def _mcap_records(file: BinaryIO) -> Iterator[Record]:
    if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
        raise ValueError("it does not start as an MCAP file does")
    schemas: dict[int, mcap.Schema] = {}
    topics: dict[int, Topic] = {}
    for opcode, data in _mcap_unchunked(file):
        fields = ReadDataStream(io.BytesIO(data))
        if opcode == Opcode.MESSAGE:
            message = mcap.Message.read(fields, len(data))
            yield Record(topics[message.channel_id], message.log_time, message.data)
        elif opcode == Opcode.SCHEMA:
            schema = mcap.Schema.read(fields)
            schemas[schema.id] = schema
        elif opcode == Opcode.CHANNEL:
            channel = mcap.Channel.read(fields)
            topics[channel.id] = _mcap_topic(channel, schemas)
        elif opcode in (Opcode.DATA_END, Opcode.FOOTER):
            return
    raise EOFError


def _mcap_unchunked(stream: BinaryIO, outer: bool = True) -> Iterator[tuple[int, bytes]]:
    """mcap's own StreamReader unpacks a chunk whole, with no limit, and drops one that is cut."""
    while prefix := stream.read(9):
        # No record has the opcode 0, but a disk may fill the end of a file with zeros.
        if len(prefix) < 9 or not prefix[0]:
            raise EOFError
        length = _check_length(int.from_bytes(prefix[1:], "little"))
        data = stream.read(length)
        if outer and prefix[0] == Opcode.CHUNK:
            chunk = mcap.Chunk.read(ReadDataStream(io.BytesIO(data)))
            inside = _decompressed(io.BytesIO(chunk.data), chunk.compression)
            yield from _mcap_unchunked(inside, outer=False)
        elif len(data) == length:
            yield prefix[0], data
        if len(data) < length:
            raise EOFError


def _ros1_records(file: BinaryIO) -> Iterator[Record]:
    magic = b"#ROSBAG V2.0\n"
    if file.read(len(magic)) != magic:
        raise ValueError("it does not start as a ROS 1 bag of version 2.0 does")
    topics: dict[int, Topic] = {}
    for header, data in _ros1_unchunked(file):
        kind = header.get_uint8("op")
        if kind == ros1.RecordType.MSGDATA:
            yield Record(topics[header.get_uint32("conn")], header.get_time("time"), data)
        elif kind == ros1.RecordType.CONNECTION:
            name, message_type = header.get_string("topic"), _ros1_fields(data).get_string("type")
            topic = Topic(ros1.normalize(name), _ros2_name(message_type), "ros1")
            topics[header.get_uint32("conn")] = topic


def _ros1_fields(data: bytes) -> ros1.Header:
    return ros1.Header.read(io.BytesIO(len(data).to_bytes(4, "little") + data))


def _ros1_unchunked(stream: BinaryIO, outer: bool = True) -> Iterator[tuple[ros1.Header, bytes]]:
    while prefix := stream.read(4):
        header = _ros1_fields(stream.read(_check_length(int.from_bytes(prefix, "little"))))
        length = _check_length(ros1.read_uint32(stream))
        data = stream.read(length)
        if outer and header.get_uint8("op") == ros1.RecordType.CHUNK:
            inside = _decompressed(io.BytesIO(data), header.get_string("compression"))
            yield from _ros1_unchunked(inside, outer=False)
        elif len(data) == length:
            yield header, data
        if len(data) < length:
            raise EOFError
