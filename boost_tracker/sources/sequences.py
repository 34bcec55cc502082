"""Finding footage and its labels under a path: bags, videos, image folders and benchmarks."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from boost_tracker.extras import require
from boost_tracker.sources.base import DEFAULT_RATE, RecordedFrame, Source, visible_children
from boost_tracker.sources.image_folders import IMAGE_SUFFIXES, ImageFolder, images_in
from boost_tracker.sources.label_files import read_labels
from boost_tracker.sources.labels import Label, Labels

if TYPE_CHECKING:
    from boost_tracker.sources.bags.reading import Bag

_STORAGE = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_BAG_FILES = (*_STORAGE, ".bag", ".bag.active")
_VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
"""Files with these names count as videos even when damaged. Of any other, FFmpeg is asked."""
_TEXT_SUFFIXES = (".txt", ".csv", ".json", ".yaml", ".yml", ".xml", ".md", ".html", ".label")
_FRAME_FOLDERS = ("img", "color", "img1")
_LABEL_FILES = (
    "labels.csv",
    "groundtruth_rect.txt",
    "groundtruth.txt",
    "groundtruth_rect.?.txt",
    "gt/gt.txt",
    "gt.txt",
    "annotations.xml",
)


@dataclass(frozen=True)
class Sequence:
    """Where one target's footage and labels are, and how to read them. Nothing is open yet."""

    name: str
    path: Path
    labels: Path | None = None
    labels_topic: str | None = None
    topic: str | None = None
    id: str | None = None
    origin: int = 0
    rate: float = DEFAULT_RATE

    @property
    def labelled(self) -> bool:
        return bool(self.labels or self.labels_topic)

    def open(self) -> Source:
        """The frames."""
        if _is_bag(self.path):
            bag = open_bag(self.path)
            from boost_tracker.sources.bags.camera import BagCamera

            return BagCamera(bag, self.topic)
        footage = _footage_in(self.path) if self.path.is_dir() else self.path
        if footage is None:
            raise ValueError(f"{self.path} has labels, but neither images nor one video")
        if footage.is_dir():
            return ImageFolder(footage, self.rate)
        require("reading a video", "av")
        from boost_tracker.sources.videos import Video

        return Video(footage)

    def absolute(self) -> "Sequence":
        """The same sequence, for a process in another folder."""
        return replace(
            self, path=self.path.absolute(), labels=self.labels and self.labels.absolute()
        )

    def read_labels(self) -> Labels:
        """The labels, from their file or topic."""
        path = self.labels or self.path
        if self.labels_topic or _is_bag(path):
            bag = open_bag(path)
            from boost_tracker.sources.bags.label_topics import read_label_topic

            return read_label_topic(bag, self.labels_topic, self.id)
        if self.labels is None:
            raise ValueError(f"{self.path} has no labels")
        return read_labels(path, self.origin, self.id)


def with_labels(source: Source, labels: Labels) -> Iterator[tuple[RecordedFrame, Label | None]]:
    """Each frame with its label, from the first that has a box. ValueError if they do not fit."""
    if not labels.fit(source.count):
        # The container's count may be wrong, so the frames are counted before refusing.
        for _ in source:
            pass
        labels.check_fit(source)
    started, stamps = False, dict[int, int]()
    for frame in source:
        label = labels.at(frame, source)
        if label and labels.by_stamp and stamps.setdefault(frame.stamp, frame.index) != frame.index:
            raise ValueError(
                f"frames {stamps[frame.stamp]} and {frame.index} of {source.path} have the same "
                "stamp, so labels need frame numbers"
            )
        started = started or bool(label and label.box)
        if started:
            yield frame, label
    labels.check_fit(source)
    if not started:
        raise ValueError(f"{labels.name} has no box for any frame of {source.path}")


def open_recording(path: Path, topic: str | None = None, rate: float = DEFAULT_RATE) -> Source:
    """The frames of the one recording at a path; ValueError if it holds none, or several."""
    found = find_sequences([path])
    found = [sequence for sequence in found if sequence.path == path] or found
    if len({sequence.path for sequence in found}) > 1:
        names = ", ".join(sequence.name for sequence in found[:5])
        raise ValueError(f"{path} holds {len(found)} recordings ({names}); name one")
    return replace(found[0], topic=topic, rate=rate).open()


def find_sequences(
    paths: Iterable[Path], on_skip: Callable[[Path], object] = lambda _: None
) -> list[Sequence]:
    """Every sequence at or below these paths, in natural order, each with a name of its own.

    `on_skip` is called with each file or folder that is left out.
    """
    found: list[Sequence] = []
    for path in paths:
        if not path.exists():
            raise ValueError(f"{path} does not exist")
        if not (below := list(_sequences_at(path, (), on_skip))):
            raise ValueError(f"{path} holds no bag, video or images")
        found += below
    found = list({(s.path.resolve(), s.labels and s.labels.name): s for s in found}.values())
    uses = Counter(sequence.name for sequence in found)
    return [replace(s, name=f"{s.path.parent}/{s.name}") if uses[s.name] > 1 else s for s in found]


def open_bag(path: Path) -> "Bag":
    if not (path.exists() and _is_bag(path)):
        raise ValueError(f"{path} {'is not a bag' if path.exists() else 'does not exist'}")
    require("reading a bag", "rosbags", "mcap")
    from boost_tracker.sources.bags.reading import Bag

    return Bag(path, _storage_in(path) if path.is_dir() else [path])


def _sequences_at(
    path: Path, above: tuple[Path, ...], on_skip: Callable[[Path], object]
) -> Iterator[Sequence]:
    name = Path(os.path.normpath(path.absolute())).name
    if path.name == "metadata.yaml":
        yield from _sequences_at(path.parent, above, on_skip)
    elif not path.is_dir():
        yield Sequence(name, path)
    elif (files := _label_files_in(path)) or _is_bag(path):
        for file in files:
            # OTB numbers the files of a sequence with two targets.
            yield Sequence(name + (Path(file.stem).suffix if files[1:] else ""), path, file)
        if not files:
            yield Sequence(name, path)
        used = [None if _storage_in(path) else _footage_in(path), *(file.parent for file in files)]
        for child in visible_children(path):
            if child not in used and not child.name.endswith(_STORAGE) and _may_be_recording(child):
                on_skip(child)
    elif path.resolve() not in above:
        yield from _collection_at(path, name, (*above, path.resolve()), on_skip)


def _collection_at(
    folder: Path, name: str, above: tuple[Path, ...], on_skip: Callable[[Path], object]
) -> list[Sequence]:
    """The sequences in a folder that is neither a bag nor labelled."""
    footage = _footage_in(folder)
    images = images_in(footage) if footage and footage.is_dir() else []
    found, left_out, own = [], [], {footage, *images} if images else set()
    for child in visible_children(folder):
        if child in own:
            continue
        below = list(_sequences_at(child, above, on_skip)) if _may_be_recording(child) else []
        found += below
        left_out += [] if below else [child]
    # A picture or two beside recordings is a thumbnail, not footage.
    if len(images) > (2 if found else 0):
        found.insert(0, Sequence(name, folder))
    else:
        left_out += images
    # A folder with nothing to track is named as a whole, by its parent.
    for child in left_out if found else ():
        on_skip(child)
    return found


def _label_files_in(folder: Path) -> list[Path]:
    for pattern in _LABEL_FILES:
        if files := sorted(folder.glob(pattern)):
            return [file for file in files if file.stat().st_size] or files
    return []


def _footage_in(folder: Path) -> Path | None:
    places = [place for place in (*map(folder.joinpath, _FRAME_FOLDERS), folder) if place.is_dir()]
    for place in places:
        if len(images_in(place)) > 2:
            return place
    videos = [path for path in visible_children(folder) if _is_video(path)]
    videos = [path for path in videos if path.stem == "video"] or videos
    videos = [path for path in videos if path.suffix.lower() in _VIDEO_SUFFIXES] or videos
    places = [place for place in places if images_in(place)]
    return videos[0] if len(videos) == 1 else next(iter(places), None)


def _storage_in(folder: Path) -> list[Path]:
    """`ros2 bag play` leaves an unpacked copy beside each compressed file; one is enough."""
    files = [path for path in visible_children(folder) if path.name.endswith(_STORAGE)]
    return [path for path in files if path.with_name(f"{path.name}.zstd") not in files]


def _is_bag(path: Path) -> bool:
    """Without metadata, a folder is one bag if it holds one recording, numbered as rosbag2 does."""
    if not path.is_dir():
        return path.name.lower().endswith(_BAG_FILES)
    files = _storage_in(path)
    if not files or (path / "metadata.yaml").exists():
        return bool(files)
    stems = [file.name.removesuffix(".zstd").rpartition(".")[0] for file in files]
    split = stems[0].endswith("_0") and len({stem.rstrip("0123456789") for stem in stems}) == 1
    return split or list(filter(_may_be_recording, visible_children(path))) == files[:1]


def _may_be_recording(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(_BAG_FILES) or _is_video(path)


def _is_video(path: Path) -> bool:
    name = path.name.lower()
    if name.endswith(_BAG_FILES + IMAGE_SUFFIXES + _TEXT_SUFFIXES) or not path.is_file():
        return False
    if name.endswith(_VIDEO_SUFFIXES):
        return True
    if find_spec("av") is None:
        return False
    from boost_tracker.sources.videos import is_video

    return is_video(path)
