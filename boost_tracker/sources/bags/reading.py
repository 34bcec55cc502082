"""A bag as a whole: its files, its topics and their messages."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from boost_tracker.sources.bags.definitions import CAMERA_INFO, CAMERA_TYPES, deserialized
from boost_tracker.sources.bags.storage import Record, Topic, indexed_topics, read_records


class Bag:
    """One recording, in one storage file or split over several."""

    def __init__(self, path: Path, files: list[Path]) -> None:
        self.path, self.files = path, files
        self.warnings: dict[str, str] = {}
        self.topics = (path.is_dir() and self._from_metadata()) or self._from_files()
        if not self.topics:
            raise ValueError("; ".join([f"{path} holds no message", *self.warnings.values()]))

    def of_types(self, types: Collection[str]) -> list[Topic]:
        return [topic for topic in self.topics if topic.type in types]

    def first_message(self, topic: Topic) -> Any:
        """The first valid message of an image or CameraInfo topic; None if there is none."""
        return self._first_messages.get(topic)

    @cached_property
    def _first_messages(self) -> dict[Topic, Any]:
        wanted, found = self.of_types((*CAMERA_TYPES, CAMERA_INFO)), dict[Topic, Any]()
        for record in self.records(*wanted):
            if record.topic not in found:
                with suppress(ValueError):
                    found[record.topic] = deserialized(record)
                if len(found) == len(wanted):
                    break
        return found

    def choose(self, types: Collection[str], name: str | None, what: str, flag: str) -> Topic:
        """The topic of that name, or the only one of these types; ValueError lists the choices."""
        fitting = self.of_types(types)
        found = [t for t in fitting if name is None or t.name.strip("/") == name.strip("/")]
        if len(found) == 1:
            return found[0]
        listed = ", ".join(
            f"{topic.name} ({self.topics[topic]} x {topic.type.rpartition('/')[2]})"
            for topic in sorted(fitting or self.topics)
        )
        if not fitting:
            raise ValueError(f"{self.path} has no {what} topic, only {listed}")
        problem = f"several {what} topics" if found else f"no {what} topic {name}"
        raise ValueError(f"{self.path} has {problem}; choose with {flag} from {listed}")

    def records(self, *topics: Topic) -> Iterator[Record]:
        """These topics' messages in recorded order, as far as each file can be read."""
        names = [topic.name for topic in topics]
        for file in self.files:
            yield from (record for record in self._intact(file, names) if record.topic in topics)

    def _intact(self, file: Path, topics: list[str] | None) -> Iterator[Record]:
        count, first, last = 0, None, 0
        try:
            for record in read_records(file, topics):
                count, first, last = count + 1, record.time if first is None else first, record.time
                yield record
        except Exception as error:  # Each library has its own ways to fail on damaged bytes.
            self.warnings[file.name] = (
                f"{file} is cut off or damaged ({str(error) or 'it ends early'}); "
                f"{count} messages, {(last - (first or 0)) / 1e9:.1f} s, were read before that"
            )

    def _from_metadata(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        try:
            text = (self.path / "metadata.yaml").read_bytes()
            metadata = yaml.safe_load(text)["rosbag2_bagfile_information"]
            for entry in metadata["topics_with_message_count"]:
                about = entry["topic_metadata"]
                topic = Topic(*(str(about[k]) for k in ("name", "type", "serialization_format")))
                counts[topic] += int(entry["message_count"])
            listed = [Path(n).name.removesuffix(".zstd") for n in metadata["relative_file_paths"]]
        except (OSError, yaml.YAMLError, LookupError, TypeError, ValueError, RecursionError):
            counts = self._from_files()
            self.warnings["metadata"] = (
                f"{self.path} has no readable metadata.yaml; "
                f"its {len(self.files)} storage files hold {counts.total()} messages"
            )
            return counts
        self.files = [f for f in self.files if f.name.removesuffix(".zstd") in listed] or self.files
        return +counts

    def _from_files(self) -> Counter[Topic]:
        counts: Counter[Topic] = Counter()
        for file in self.files:
            counts.update(indexed_topics(file) or (r.topic for r in self._intact(file, None)))
        return +counts
