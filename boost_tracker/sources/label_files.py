"""Label files and result files, which are one format. docs/file-formats.md defines it."""

import csv
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TextIO

from boost_tracker.geometry import Box
from boost_tracker.limits import MAX_LABEL_BYTES, MAX_LABEL_ROWS
from boost_tracker.sources.labels import Label, Labels, chosen_id

MAX_LINE = 2**17
MAX_TITLE_LINES = 200
MAX_COORDINATE = 1e6

RESULT_COLUMNS = ("frame", "stamp", "id", "x", "y", "w", "h", "score")
LABEL_COLUMNS = (*RESULT_COLUMNS, "checked", "drawn", "footage")
POSITION_COLUMNS = (
    *(f"{vector}_{axis}" for vector in ("position", "velocity") for axis in "xyz"),
    "position_frame",
)

_ALIASES = {"left": "x", "top": "y", "width": "w", "height": "h", "frame_index": "frame"}
_ALIASES |= {"xmin": "x", "ymin": "y", "x1": "x", "y1": "y", "xmax": "x2", "ymax": "y2"}
_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-")
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": None}
_COMMENT = re.compile(r"^ *[#%]+(?!N/A) *")
_THOUSANDS = re.compile(r"[1-9],[0-9]{3}")
# A spreadsheet runs a cell that starts like this, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\s]")

Cell = str | float | None
Row = tuple[int, list[str]]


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
        with path.open(encoding="utf-8-sig", newline="") as file:
            _check_lines(file)
            columns, rows = _table(file)
            targets, shapes = _targets(columns, rows, origin)
        id = chosen_id(targets, id) if "id" in columns else ""
    except UnicodeDecodeError:
        raise ValueError(f"{path}: not UTF-8 text; save it as CSV UTF-8") from None
    except (csv.Error, ValueError) as error:
        raise ValueError(f"{path}: {error}") from None
    if not targets[id] and not (allow_empty and "frame" in columns):
        raise ValueError(f"{path} holds no labels")
    convention = f"{' and '.join(sorted(shapes)) or 'x, y, w, h'}, {('zero', 'one')[origin]}-based"
    by_stamp = "frame" not in columns and "stamp" in columns
    dense = "frame" not in columns and not by_stamp
    return Labels(str(path), targets[id], convention, id, by_stamp, dense, tuple(columns))


def _check_lines(file: TextIO) -> None:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise ValueError(f"line {number} is longer than the limit of {MAX_LINE} characters")
        if number > MAX_LABEL_ROWS:
            raise ValueError(f"longer than the limit of {MAX_LABEL_ROWS} lines")
    file.seek(0)


def _table(lines: Iterator[str]) -> tuple[list[str], Iterator[Row]]:
    """The header's names, if there is one, and the rows. Titles above them are passed over."""
    title = ""
    for number, line in enumerate(itertools.islice(lines, MAX_TITLE_LINES), 1):
        # Beside the first two, a comma is a decimal mark.
        delimiter = next((mark for mark in ";\t," if mark in line.strip()), " ")
        bare = _COMMENT.sub("", line)
        cells = next(_rows([bare], delimiter, 0), (0, []))[1]
        names = [re.sub(r"\s*[(\[].*", "", cell).strip().lower() for cell in cells]
        names = [_ALIASES.get(name, name) for name in names]
        if "y4" in names and len(names) == 8:
            return [], _rows(lines, delimiter, number)
        if {"x", "y", "w", "h"} <= set(names) or {"x", "y", "x2", "y2"} <= set(names):
            if "x3" in names or any(names.count(name) > 1 for name in LABEL_COLUMNS):
                raise ValueError(f"line {number}: the header names more than one box or column")
            return names, _rows(lines, delimiter, number)
        if bare == line and any(names) and all(map(_is_value, names)):
            if title:
                break
            return [], _rows(itertools.chain([line], lines), delimiter, number - 1)
        if len([name for name in names if name]) >= 4 and (bare == line or delimiter != " "):
            title = f"line {number} ({line.strip()[:60]!r})"
    if title:
        raise ValueError(f"{title} is neither a box nor a header that names x, y, w and h")
    return [], iter(())


def _is_value(cell: str) -> bool:
    return cell in _MISSING or bool(re.fullmatch(r"m?[-+−]?[0-9.,]+(e[-+]?[0-9]+)?", cell))


def _rows(lines: Iterable[str], delimiter: str, before: int) -> Iterator[Row]:
    if delimiter in " \t":
        lines = (line.strip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if len(cells) == 1:
            # Benchmarks mix separators within one file.
            cells = re.split(r"[,\s]+", cells[0].strip())
        for cell in filter(_THOUSANDS.fullmatch, cells if delimiter != ";" else []):
            raise ValueError(
                f"line {before + reader.line_num}: the comma in {cell!r} could mark thousands or "
                "decimals; write numbers as in 1234.5"
            )
        if cells and cells != [""] and not _COMMENT.match(cells[0]):
            yield before + reader.line_num, cells


def _targets(
    columns: list[str], rows: Iterator[Row], origin: int
) -> tuple[dict[str, dict[int, Label]], set[str]]:
    """Each id's labels, and the shapes in which the file gave them."""
    targets: dict[str, dict[int, Label]] = defaultdict(dict)
    shapes = set()
    key_column = next((name for name in ("frame", "stamp") if name in columns), None)
    for number, cells in rows:
        if key_column and not "".join(cells).strip():
            continue
        try:
            if "".join(cells[len(columns) :]).strip() and columns:
                raise ValueError(f"{len(cells)} values under a header of {len(columns)}")
            named = dict(itertools.zip_longest(columns, cells, fillvalue=""))
            box, shape = _named_box(named) if columns else _bare_box(cells)
            id = named.get("id", "")
            id = id[1:] if id.startswith("'") and _FORMULA.match(id) else id
            key = _whole(named[key_column], key_column) if key_column else len(targets[id])
            score = _number(named["score"]) if named.get("score", "").strip() else 1.0
            box = box and _shifted(box, origin)
            label = Label(
                box, _checked(named), _stamp(named), score, _flag(named, "drawn"), _footage(named)
            )
            if targets[id].setdefault(key, label) != label:
                raise ValueError(f"{key_column} {key} has two different labels")
            shapes.add(shape)
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    return targets, shapes - {""}


def _named_box(cells: dict[str, str]) -> tuple[Box | None, str]:
    if "w" in cells and "h" in cells:
        return _box([_number(cells[name]) for name in "xywh"]), "x, y, w, h"
    x, y, right, bottom = (_number(cells[name]) for name in ("x", "y", "x2", "y2"))
    return _box([x, y, right - x, bottom - y]), "two corners"


def _bare_box(cells: list[str]) -> tuple[Box | None, str]:
    if cells[0].startswith("m") and len(cells) >= 4:
        return _box([_number(c) for c in (cells[0][1:], *cells[1:4])]), "the bounds of VOT masks"
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    values = [_number(cell) for cell in cells]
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
    if any(map(math.isnan, box)) or min(box.w, box.h) <= 0:
        raise ValueError("({:g}, {:g}, {:g}, {:g}) is neither a box nor an absence".format(*box))
    return box


def _shifted(box: Box, origin: int) -> Box:
    return Box(box.x - origin, box.y - origin, box.w, box.h)


def _number(cell: str) -> float:
    if cell.strip().lower() in _MISSING:
        return math.nan
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None
    if not abs(value) <= MAX_COORDINATE:
        raise ValueError(f"{cell[:40]!r} is not a position in a frame")
    return value


def _whole(cell: str, column: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,19})([.,]0{1,2})?", cell.strip())):
        unit = " of nanoseconds" if column == "stamp" else ""
        raise ValueError(f"{column} {cell[:40]!r} is not a whole number{unit}")
    return int(found[1])


def _stamp(cells: dict[str, str]) -> int | None:
    """None also for a stamp that a spreadsheet has shortened to 1.7E+18."""
    text = cells.get("stamp", "").strip()
    return int(text) if re.fullmatch(r"[0-9]{1,19}", text) else None


def _checked(cells: dict[str, str]) -> bool | None:
    """A file with scores and no `checked` is a tracker's result, so every row is a draft."""
    return bool(_flag(cells, "checked")) if "checked" in cells or "score" in cells else None


def _flag(cells: dict[str, str], column: str) -> bool | None:
    text = re.sub(r"[.,]0+$", "", cells.get(column, "").strip().lower())
    if text not in _FLAGS:
        raise ValueError(f"{column} must be 1 or 0, not {text[:40]!r}")
    return _FLAGS[text]


def _footage(cells: dict[str, str]) -> str:
    """Empty also where another program has a column of that name."""
    text = cells.get("footage", "").strip().lower()
    return text if re.fullmatch("p[0-9a-f]{32}", text) else ""
