"""The highest point of a map of scores."""

from typing import Any

from numpy.typing import NDArray


def peak(scores: NDArray[Any]) -> tuple[int, int]:
    """The row and column of the highest value of a 2-D map."""
    return divmod(int(scores.argmax()), scores.shape[1])


def vertex(before: float, at: float, after: float) -> float:
    """Where a parabola through three scores one step apart is highest, from -1 to 1."""
    bend = 2 * at - before - after
    if bend <= abs(after - before) / 2:
        return float(after > before) - float(after < before)
    return (after - before) / (2 * bend)
