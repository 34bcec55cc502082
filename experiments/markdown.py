"""Tables as Markdown, for the experiments and the benchmarks."""

from collections.abc import Iterable


def table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """Cells appear as `str` gives them, so format numbers first."""
    header = list(header)
    lines = [header, ["---"] * len(header), *rows]
    cells = [" | ".join(str(cell).replace("|", r"\|") for cell in line) for line in lines]
    return f"{title}\n\n" + "".join(f"| {line} |\n" for line in cells)
