"""Label files and result files, which are one format. docs/file-formats.md defines it."""

import csv
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TextIO

from boost_tracker.geometry import Box
from boost_tracker.limits import MAX_LABEL_BYTES, MAX_LABEL_ROWS
from boost_tracker.sources import fingerprints
from boost_tracker.sources.cvat import cvat_boxes
from boost_tracker.sources.label_tables import number, read_table, whole_number
from boost_tracker.sources.labels import Label, Labels, chosen_id, plain_id

MAX_LINE = 2**17

RESULT_COLUMNS = ("frame", "stamp", "id", "x", "y", "w", "h", "score")
LABEL_COLUMNS = (*RESULT_COLUMNS, "checked", "drawn", "footage")
POSITION_COLUMNS = (
    *(f"{vector}_{axis}" for vector in ("position", "velocity") for axis in "xyz"),
    "position_frame",
)

_MOT_COLUMNS = ["frame", "id", "x", "y", "w", "h", "conf", "class", "visibility", "world_z"]
_ABSENCE_FILES = ("absence.label", "full_occlusion.txt", "out_of_view.txt")
"""GOT-10k's and LaSOT's, beside groundtruth.txt: a 1 for each frame without the target."""
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": None}
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\s]")

Cell = str | float | None


class RowWriter:
    """Writes results, or with LABEL_COLUMNS labels, to a file opened with `newline=""`."""

    def __init__(self, file: TextIO, columns: tuple[str, ...] = RESULT_COLUMNS) -> None:
        self._csv = csv.writer(file)
        self._csv.writerow(columns)

    def write(
        self, frame: int, stamp: int, id: str, box: Box | None, score: float, *more: Cell
    ) -> None:
        """One row. `more` fills the columns after `score`; None leaves one empty."""
        sides = [round(value, 3) for value in box] if box else [None] * 4
        self._csv.writerow(map(_spelt, [frame, stamp, id, *sides, score, *more]))


def write_labels(file: TextIO, id: str, rows: Mapping[int, Label]) -> None:
    """One target's labels by frame, to a file opened with `newline=""`."""
    writer = RowWriter(file, LABEL_COLUMNS)
    for frame, label in sorted(rows.items()):
        more = bool(label.checked), label.drawn, label.footage
        writer.write(frame, label.stamp or 0, id, label.box, label.score, *more)


def _spelt(cell: Cell) -> Cell:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    if isinstance(cell, float):
        return round(float(cell), 4)
    return int(cell) if isinstance(cell, bool) else cell


def read_labels(
    path: Path, origin: int = 0, id: str | None = None, allow_empty: bool = False
) -> Labels:
    """One target's labels. `origin` is the number that the file gives the first pixel."""
    try:
        if path.stat().st_size > MAX_LABEL_BYTES:
            raise ValueError(f"larger than the limit of {MAX_LABEL_BYTES} bytes")
        content = _cvat(path) if path.suffix.lower() == ".xml" else _text(path)
        columns = content.columns
        id = chosen_id(content.spellings(), id) if "id" in columns else ""
        rows, empty = content.rows_of(id, origin)
    except UnicodeDecodeError:
        raise ValueError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (csv.Error, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
    if not rows and not (allow_empty and "frame" in columns):
        raise ValueError(f"{path} holds no labels")
    warnings = [f"{path}: {warning}" for warning in content.warnings]
    if empty:
        more = f", nor are {len(empty) - 1} more like it" * (len(empty) > 1)
        warnings.append(f"{path}: {empty[0]} has no area, so its frame is not labelled{more}")
    by_stamp = "frame" not in columns and "stamp" in columns
    length = None if "frame" in columns or by_stamp else len(rows) + len(empty)
    if length and path.name == "groundtruth.txt":
        rows |= dict.fromkeys(_absent_frames(path, length), Label(None))
    shapes = " and ".join(sorted(content.shapes - {""})) or "x, y, w, h"
    convention = f"{content.dialect}{shapes}, {('zero', 'one')[origin]}-based"
    return Labels(
        str(path),
        rows,
        convention,
        id,
        by_stamp,
        length,
        tuple(columns),
        warnings,
        content.blank_tail,
    )


class _Entry(NamedTuple):
    """A row for `frames` frames from `key` on, or for a stamp. One with no label is ignored."""

    place: int
    key: int
    frames: int
    label: Label | None


@dataclass
class _Content:
    """All the targets of a file.

    Attributes:
        targets: The rows, by `plain_id`.
        unit: What an entry's place counts.
        exhaustive: Whether a frame that has other targets and not this one shows its absence.
    """

    columns: list[str]
    dialect: str = ""
    unit: str = "line"
    exhaustive: bool = False
    first_frame: int = 0
    targets: dict[str, list[_Entry]] = field(default_factory=dict)
    shapes: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    blank_tail: int = 0
    _spellings: dict[str, str] = field(default_factory=dict)

    def add(
        self, id: str, place: int, key: int | None, label: Label | None, frames: int = 1
    ) -> None:
        """With no `key`, the row is for its target's next frame."""
        rows = self.targets.setdefault(plain := plain_id(id), [])
        rows.append(_Entry(place, len(rows) if key is None else key, frames, label))
        if self._spellings.setdefault(plain, id) != id:
            self._spellings[plain] = plain

    def keys(self) -> Iterator[int]:
        """The frame or stamp of each row, counted from 0."""
        return (each.key - self.first_frame for rows in self.targets.values() for each in rows)

    def spellings(self) -> list[str]:
        """Each id as the file writes it, or plainly where that varies."""
        return list(self._spellings.values())

    def rows_of(self, id: str, origin: int) -> tuple[dict[int, Label], list[str]]:
        """One target's labels, and its rows whose box has no area."""
        rows, empty, unlabelled = dict[int, Label](), list[str](), set[int]()
        for place, first, frames, label in self.targets.get(plain_id(id), []):
            keys = range(first - self.first_frame, first - self.first_frame + frames)
            if label and label.box and min(label.box[2:]) <= 0:
                empty.append("{} {}: ({:g}, {:g}, {:g}, {:g})".format(self.unit, place, *label.box))
                label = None
            if label is None:
                unlabelled.update(keys)
                continue
            if origin and (box := label.box):
                label = label._replace(box=box._replace(x=box.x - origin, y=box.y - origin))
            for key in keys:
                if rows.setdefault(key, label) != label:
                    kind = "frame" if "frame" in self.columns else "stamp"
                    raise ValueError(
                        f"{self.unit} {place}: {kind} {first} has two different labels"
                    )
        if empty and len(empty) >= len(rows):
            raise ValueError(f"{empty[0]} is neither a box nor an absence")
        if self.exhaustive:
            rows = dict.fromkeys(sorted(set(self.keys()) - unlabelled), Label(None)) | rows
        return rows, empty


def _cvat(path: Path) -> _Content:
    content = _Content(["frame", "id"], "CVAT's ", unit="frame")
    for id, frames, sides in cvat_boxes(path):
        content.add(id, frames[0], frames[0], Label(Box(*sides) if sides else None), len(frames))
    content.shapes.add("two corners")
    return content


def _text(path: Path) -> _Content:
    with path.open(encoding="utf-8-sig", newline="") as file:
        _check_lines(file)
        columns, rows = read_table(file, LABEL_COLUMNS)
        first = list(itertools.islice(rows, 1))
        mot = _is_mot(path, columns, first[0][1] if first else [])
        content = _Content((columns or _MOT_COLUMNS) if mot else columns, exhaustive=mot)
        for line, cells in itertools.chain(first, rows):
            content.blank_tail = 0 if "".join(cells).strip() else content.blank_tail + 1
            try:
                _add_row(content, line, cells)
            except ValueError as error:
                raise ValueError(f"line {line}: {error}") from None
    lowest = min(content.keys(), default=0)
    if mot:
        content.first_frame = int(lowest > 0)
        content.dialect = f"MOT's frames from {content.first_frame}, and "
    elif lowest == 1 and not {"stamp", "checked"} & set(columns):
        content.warnings.append(
            "its first frame is 1, which is taken for the second of the recording. If it counts "
            "from 1 as MOT does, give it an id column and name it gt.txt"
        )
    return content


def _is_mot(path: Path, columns: list[str], first: list[str]) -> bool:
    """By its name, or by columns that no other format has."""
    named = path.stem.lower() == "gt"
    if columns:
        foreign = {"frame", "id"} <= set(columns) and not {"stamp", "checked"} & set(columns)
        return foreign and (named or "visibility" in columns or columns[6::3] == ["conf", "z"])
    width = max((count for count, cell in enumerate(first, 1) if cell.strip()), default=0)
    if named and width == 8:
        raise ValueError("8 values could be MOT's or a polygon; add a header that names them")
    return (width in (9, 10) or (named and width in (6, 7))) and not first[0].startswith("m")


def _add_row(content: _Content, line: int, cells: list[str]) -> None:
    columns = content.columns
    key_column = next((name for name in ("frame", "stamp") if name in columns), None)
    if (key_column or "id" in columns) and not "".join(cells).strip(" -"):
        return
    if columns and "".join(cells[len(columns) :]).strip():
        raise ValueError(f"{len(cells)} values under a header of {len(columns)}")
    named = dict(itertools.zip_longest(columns, cells, fillvalue=""))
    box, shape = _named_box(named) if columns else _bare_box(cells)
    content.shapes.add(shape)
    id = named.get("id", "")
    id = id[1:] if id.startswith("'") and _FORMULA.match(id) else id
    key = whole_number(named[key_column], key_column) if key_column else None
    if content.exhaustive:
        # MOT's flag of 0 says to ignore the row. With ten values, the ninth is no visibility.
        ignored = number(named.get("conf", named.get("not ignored", ""))) == 0
        hidden = number(named.get("visibility", "")) == 0 and not named.get("world_z")
        content.add(id, line, key, None if ignored else Label(None if hidden else box))
        return
    score = number(named["score"]) if named.get("score", "").strip() else 1.0
    label = Label(
        box, _checked(named), _stamp(named), score, _flag(named, "drawn"), _footage(named)
    )
    content.add(id, line, key, label)


def _absent_frames(labels: Path, length: int) -> Iterator[int]:
    for file in filter(Path.exists, map(labels.with_name, _ABSENCE_FILES)):
        flags = file.read_bytes().replace(b",", b" ").split()
        if len(flags) != length:
            raise ValueError(f"{file} has {len(flags)} flags for {length} labels")
        yield from (frame for frame, flag in enumerate(flags) if flag == b"1")


def _check_lines(file: TextIO) -> None:
    for count, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise ValueError(f"line {count} is longer than the limit of {MAX_LINE} characters")
        if count > MAX_LABEL_ROWS:
            raise ValueError(f"longer than the limit of {MAX_LABEL_ROWS} lines")
    file.seek(0)


def _named_box(cells: dict[str, str]) -> tuple[Box | None, str]:
    if "w" in cells and "h" in cells:
        return _box([number(cells[name]) for name in "xywh"]), "x, y, w, h"
    x, y, right, bottom = (number(cells[name]) for name in ("x", "y", "x2", "y2"))
    return _box([x, y, right - x, bottom - y]), "two corners"


def _bare_box(cells: list[str]) -> tuple[Box | None, str]:
    if cells[0].startswith("m") and len(cells) >= 4:
        return _box([number(c) for c in (cells[0][1:], *cells[1:4])]), "the bounds of VOT masks"
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    values = [number(cell) for cell in cells]
    if all(math.isnan(value) or value == 0 for value in values):
        return None, ""
    if len(values) == 4:
        return _box(values), "x, y, w, h"
    if len(values) == 8 and not any(map(math.isnan, values)):
        xs, ys = values[::2], values[1::2]
        bounds = [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
        return _box(bounds), "the upright bounds of polygons"
    raise ValueError(
        f"{len(values)} values, not x, y, w, h or a polygon's 8; a header can name the columns"
    )


def _box(values: list[float]) -> Box | None:
    box = Box(*values)
    if all(map(math.isnan, box)) or box.w == box.h == 0 or box == (-1, -1, -1, -1):
        return None
    if any(map(math.isnan, box)):
        raise ValueError("({:g}, {:g}, {:g}, {:g}) is neither a box nor an absence".format(*box))
    return box


def _stamp(cells: dict[str, str]) -> int | None:
    """None also for a stamp that a spreadsheet has shortened to 1.7E+18."""
    text = cells.get("stamp", "").strip()
    return int(text) if re.fullmatch(r"[0-9]{1,19}", text) else None


def _checked(cells: dict[str, str]) -> bool | None:
    """A file with scores and no `checked` is a tracker's result, so every row is a draft."""
    return bool(_flag(cells, "checked")) if "checked" in cells or "score" in cells else None


def _flag(cells: dict[str, str], column: str) -> bool | None:
    if (text := cells.get(column, "")) not in _FLAGS:
        text = re.sub(r"[.,]0+$", "", text.strip().lower())
    if text not in _FLAGS:
        raise ValueError(f"{column} must be 1 or 0, not {text[:40]!r}")
    return _FLAGS[text]


def _footage(cells: dict[str, str]) -> str:
    """Empty also where another program has a column of that name."""
    text = cells.get("footage", "").strip().lower()
    return text if fingerprints.PATTERN.fullmatch(text) else ""
