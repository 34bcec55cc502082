"""Tables of boxes as people and programs write them: from text to a header, cells and numbers."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator

MAX_TITLE_LINES = 200
MAX_COORDINATE = 1e6

_ALIASES = {
    alias: name
    for name, aliases in {
        "frame": "frame_index frame_id frame_number frame_no",
        "id": "track_id target_id object_id",
        "x": "left bb_left xmin x1",
        "y": "top bb_top ymin y1",
        "w": "width bb_width",
        "h": "height bb_height",
        "x2": "xmax",
        "y2": "ymax",
    }.items()
    for alias in aliases.split()
}
_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-")
_COMMENT = re.compile(r"^ *[#%]+(?!N/A) *")
_THOUSANDS = re.compile(r"[1-9],[0-9]{3}")
_THOUSANDS_POINT = re.compile(r"[1-9]\.[0-9]{3}")
_RULE = re.compile(r"[-=_*~+|:—– ]*")

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def read_table(lines: Iterator[str], unique: Iterable[str]) -> tuple[list[str], Iterator[Row]]:
    """The header's names, if there is one, and the rows. Titles above them are passed over.

    The header may name none of `unique` twice.
    """
    title = ""
    for count, line in enumerate(itertools.islice(lines, MAX_TITLE_LINES), 1):
        # Beside the first two, a comma is a decimal mark.
        delimiter = next((mark for mark in ";\t," if mark in line.strip()), " ")
        bare = _COMMENT.sub("", line)
        cells = next(_rows([bare], delimiter, 0), (0, []))[1]
        names = [re.sub(r"\s*[(\[].*", "", cell).strip().lower() for cell in cells]
        if "bb_left" in names:  # In MOT's own header, x and y are a position in the world.
            names = [f"world_{name}" if name in ("x", "y") else name for name in names]
        names = [_ALIASES.get(name.replace(" ", "_"), name) for name in names]
        if "y4" in names and len(names) == 8:
            return [], _rows(lines, delimiter, count)
        if {"x", "y", "w", "h"} <= set(names) or {"x", "y", "x2", "y2"} <= set(names):
            if "x3" in names or any(names.count(name) > 1 for name in unique):
                raise ValueError(f"line {count}: the header names more than one box or column")
            # Joined files repeat their header.
            return names, (row for row in _rows(lines, delimiter, count) if row[1] != cells)
        if bare == line and any(names) and all(map(_is_value, names)):
            if title:
                break
            return [], _rows(itertools.chain([line], lines), delimiter, count - 1)
        if len([name for name in names if name]) >= 4 and (bare == line or delimiter != " "):
            title = f"line {count} ({line.strip()[:60]!r})"
    if title:
        raise ValueError(f"{title} is neither a box nor a header that names x, y, w and h")
    return [], iter(())


def _is_value(cell: str) -> bool:
    return cell in _MISSING or bool(re.fullmatch(r"m?[-+−]?[0-9.,]+(e[-+]?[0-9]+)?", cell))


def _is_rule(cells: list[str]) -> bool:
    """Whether a row only separates others, as `---,---` does. Single dashes are missing values."""
    return all(map(_RULE.fullmatch, cells)) and any(c.strip() not in ("", "-") for c in cells)


def _rows(lines: Iterable[str], delimiter: str, before: int) -> Iterator[Row]:
    if delimiter in " \t":
        lines = (line.strip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    doubt, marks = "", {"," if delimiter == ";" else ""}
    for cells in reader:
        if len(cells) == 1:
            # Benchmarks mix separators within one file.
            cells = re.split(r"[,\s]+", cells[0].strip())
        for cell in filter(_THOUSANDS.fullmatch, cells if delimiter != ";" else []):
            raise ValueError(
                f"line {before + reader.line_num}: the comma in {cell!r} could mark thousands or "
                "decimals; write numbers as in 1234.5"
            )
        if cells and cells != [""] and not _COMMENT.match(cells[0]) and not _is_rule(cells):
            yield before + reader.line_num, cells
            for cell in cells if delimiter in ";\t" and "." not in marks else ():
                if _THOUSANDS_POINT.fullmatch(cell):
                    doubt = doubt or f"line {before + reader.line_num}: the point in {cell!r}"
                elif _is_value(cell):
                    marks |= {".", ","} & set(cell)
    # Where commas may be the decimal marks, and nothing else shows that points are.
    if doubt and "," in marks and "." not in marks:
        raise ValueError(f"{doubt} could mark thousands or decimals; write numbers as in 1234.5")


def number(cell: str) -> float:
    if cell.strip().lower() in _MISSING:
        return math.nan
    try:
        value = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None
    if not abs(value) <= MAX_COORDINATE:
        raise ValueError(f"{cell[:40]!r} is not a position in a frame")
    return value


def whole_number(cell: str, column: str) -> int:
    if not (found := re.fullmatch(r"([0-9]{1,19})([.,]0{1,2})?", cell.strip())):
        unit = " of nanoseconds" if column == "stamp" else ""
        raise ValueError(f"{column} {cell[:40]!r} is not a whole number{unit}")
    return int(found[1])
